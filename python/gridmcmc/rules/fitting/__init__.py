"""Fitting languages to people."""
