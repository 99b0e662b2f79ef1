"""Many problems at once, from a table into a table."""
