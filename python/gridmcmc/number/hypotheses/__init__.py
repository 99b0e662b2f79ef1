"""Spaces of number concepts, and the kernels that list and score them."""
