"""The number models, what they share, and their predictions."""
