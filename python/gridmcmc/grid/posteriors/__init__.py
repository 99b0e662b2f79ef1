"""From examples to a posterior, and what can be done with it."""
