"""What the number models share, and their predictions."""
