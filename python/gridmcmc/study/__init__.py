"""Comparing models with each other and with people."""
