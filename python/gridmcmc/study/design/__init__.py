"""Planning a study: the models' answers to its trials, foils, simulated participants, recovery."""
