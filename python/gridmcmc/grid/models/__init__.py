"""The grid models, and the interface that they share."""
