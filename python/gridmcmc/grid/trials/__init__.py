"""Stimuli, trials of the 9-way task, and their answers."""
