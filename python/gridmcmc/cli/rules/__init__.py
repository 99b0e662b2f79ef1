"""`gridmcmc rules`, whose commands are the modules of this package."""

COMMANDS = {
    "learn": "predict each row of a table from the earlier trials of its problem",
    "fit": "fit languages to people's answers, and compare them on held-out problems",
}

LANGUAGE_HELP = (
    "logic, which is made from the table's features; boolean, which lacks its quantifiers; or a "
    "TOML file of weights (default: logic)"
)
