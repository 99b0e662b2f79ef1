"""Fitting grid models to drawings, completions and choices."""
