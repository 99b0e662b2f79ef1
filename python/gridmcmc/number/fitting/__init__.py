"""Fitting number models to people's answers, and judging them on held-out sets."""
