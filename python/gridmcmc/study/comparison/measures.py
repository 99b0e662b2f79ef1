"""What the measures are called, and how to read them."""

TITLES = {
    "log_likelihood": "Held-out log likelihood",
    "hellinger": "Hellinger distance",
    "agreement": "Same top choice",
}
MEASURES = tuple(TITLES)
READINGS = {
    "log_likelihood": "nats an answer; higher is better",
    "hellinger": "nothing fitted; lower is better",
    "agreement": "nothing fitted; higher is better",
}
