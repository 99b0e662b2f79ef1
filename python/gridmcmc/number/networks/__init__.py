"""Networks for the number game. Only training needs torch."""
