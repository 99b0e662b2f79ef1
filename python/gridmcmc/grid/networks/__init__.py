"""Networks trained on a model's own trials to give its answers to the 9-way task.

`training`, `gap` and `predict` are the ways in, and load torch only when they are called.
"""
