"""People's files in, and ours out."""
