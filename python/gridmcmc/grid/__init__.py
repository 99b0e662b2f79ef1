"""Concepts on small binary grids."""
