"""Scoring models against people: what every task shares, once it has given its predictions."""
