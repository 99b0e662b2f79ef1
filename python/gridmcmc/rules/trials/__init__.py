"""Learning trial by trial, as the participants of an experiment do."""
