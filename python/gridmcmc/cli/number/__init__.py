"""`gridmcmc number`, whose commands are the modules of this package."""

COMMANDS = {
    "predict": "give the probability of every number, from a few examples",
    "train": "train an attention network",
    "explain": "show what an attention network has learnt",
}
