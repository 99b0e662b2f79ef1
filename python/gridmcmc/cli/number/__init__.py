"""`gridmcmc number`, whose commands are the modules of this package."""

COMMANDS = {
    "predict": "give the probability of every number, from a few examples",
    "fit": "fit a model to people's answers, and cross-validate it",
    "evaluate": "measure how well a model predicts people",
    "train": "train an attention network",
    "explain": "show what an attention network has learnt",
}
