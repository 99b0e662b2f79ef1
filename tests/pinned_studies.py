"""Simulated studies of ordinary size, whose scores and parameters a release must keep.

Run as a script under a released version, it prints that version's fixture, for the studies
named or else for all.
"""

import itertools
import json
import math
import sys
from dataclasses import asdict
from unittest import mock

import numpy as np
import pandas as pd

import gridmcmc as g
from gridmcmc import number

N = 20


class Streaks(g.Model):
    """Each cell repeats the one before it with some chance."""

    name = "streaks"
    stay = 0.5

    def log_evidence(self, images, noise):
        cells = np.asarray(images).reshape(len(images), -1)
        same = self.stay * (1 - noise) + noise / 2
        chances = np.where(cells[:, 1:] == cells[:, :-1], same, 1 - same)
        return float(np.log(chances).sum()) - len(images) * math.log(2)

    def parameters(self, grid):
        return {"stay": g.Parameter(self.stay, 0, 1)}


class Near(number.NumberModel):
    name, n, width = "near", N, 5.0
    free_parameters = {"width": (0.1, 50)}  # noqa: RUF012

    def probabilities(self, examples):
        gaps = np.subtract.outer(np.arange(1, N + 1), examples)
        return np.exp(-np.abs(gaps).min(axis=1) / self.width)


def _choices(trials, rows, people, rng):
    chances = 0.8 * np.array(rows) + 0.2 / len(rows[0])
    return [
        {
            "participant": person,
            "trial_id": trials[t].id,
            "choice": rng.choice(len(rows[t]), p=chances[t]),
        }
        for person in range(people)
        for t in rng.choice(len(trials), 15, replace=False).tolist()
    ]


def compare():
    rng, trials = np.random.default_rng(0), g.build_trials(infer_concepts=False)
    first, other = rng.dirichlet([0.3] * 9, (2, len(trials)))
    own = {"first": first.tolist(), "second": (0.7 * first + 0.3 * other).tolist()}
    choices = g.read_choices(_choices(trials, first, 80, rng), trials)
    found = g.compare_models(choices, g.predict_trials(trials, models=[], own=own))
    result = asdict(found.conditions["all"])
    people = {key: result["individuals"][key] for key in ("shares", "fits", "gain")}
    return {"scores": result["scores"], "people": people}


def _of_grid(result):
    told = result.to_dict()
    return {key: told[key] for key in ("measures", "differences", "parameters", "best_shares")}


def grid_choices():
    rng, trials = np.random.default_rng(1), g.build_trials(infer_concepts=False, ways=3)[::3]
    rows = g.classify_trials(trials, model="patch").probabilities
    table = pd.DataFrame(_choices(trials, [r or [1 / 3] * 3 for r in rows], 60, rng))
    return _of_grid(g.fit(table, ["patch", "pixel"], trials=trials, noise=0))


def grid_drawings():
    rng, images = np.random.default_rng(2), ["110/000", "000/011", "110/110", "100/100", "101/010"]
    shown = rng.choice(images, 600, p=[0.3, 0.25, 0.2, 0.2, 0.05])
    table = pd.DataFrame({"image": shown, "participant": np.arange(600) // 10})
    return _of_grid(g.fit(table, g.ProgramModel(g.Grammar(max_length=3)), free="lengths"))


def grid_completions():
    rng = np.random.default_rng(3)
    seen = ["".join(cells) for cells in itertools.product("01", repeat=3)]
    rows = [
        (f"{s[:2]}/?{s[2]}", int(rng.random() < [0.2, 0.55, 0.9][int(s[1]) + int(s[2])]), n // 10)
        for n, s in enumerate(rng.choice(seen, 600))
    ]
    return _of_grid(g.fit(pd.DataFrame(rows, columns=["image", "answer", "chain"]), Streaks()))


def _number_sets(rng):
    drawn = (rng.choice(N, 1 + i % 4, replace=False) + 1 for i in range(130))
    sets = sorted({tuple(sorted(examples.tolist())) for examples in drawn})
    beliefs = [p.probabilities for p in number.predict_sets(sets, "mixture", n=N, noise=0.3)]
    return [" ".join(map(str, examples)) for examples in sets], 0.1 + 0.8 * np.array(beliefs)


def _of_numbers(result):
    told = result.to_dict()
    fits = {
        label: {key: entry[key] for key in ("measures", "intervals")}
        for label, entry in told["models"].items()
    }
    return {"fits": fits, **{key: told[key] for key in ("minus_best", "shares")}}


def number_judgments():
    rng = np.random.default_rng(4)
    sets, chances = _number_sets(rng)
    rows = [
        (person, sets[s], x + 1, int(rng.random() < chances[s, x]))
        for person in range(200)
        for s in rng.choice(len(sets), 10, replace=False)
        for x in rng.choice(N, 10, replace=False)
    ]
    table = pd.DataFrame(rows, columns=["participant", "set", "target", "response"])
    return _of_numbers(number.fit(table, ["mixture", Near(), "fitted"], n=N, learners=1, folds=3))


def short_learner_fit():
    """So few steps leave rounding no time to grow, as it does in the whole fit."""
    with mock.patch("gridmcmc.number.fitting.learner_fit._ITERATIONS", 15):
        told = number_judgments()
    return {key: told[key]["fitted"] for key in ("fits", "minus_best", "shares")}


def number_lists():
    rng = np.random.default_rng(5)
    sets, chances = _number_sets(rng)
    rows = [
        (text, " ".join(map(str, rng.choice(N, 3, replace=False, p=row / row.sum()) + 1)))
        for text, row in zip(sets, chances**2, strict=True)
        for _ in range(5)
    ]
    table = pd.DataFrame(rows, columns=["set", "answer"])
    return _of_numbers(number.fit(table, ["mixture", Near()], n=N, folds=3))


STUDIES = [
    compare,
    grid_choices,
    grid_drawings,
    grid_completions,
    number_judgments,
    number_lists,
    short_learner_fit,
]


def figures(value, path=""):
    """Each number by its path. An estimate is one entry, of its value and its two ends."""
    if isinstance(value, dict) and "low" in value:
        yield path, [value["value"], value["low"], value["high"]]
    elif isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from figures(item, f"{path}/{key}")
    else:
        yield path, value


if __name__ == "__main__":
    for study in [each for each in STUDIES if each.__name__ in sys.argv] or STUDIES:
        for path, figure in figures(study()):
            print(json.dumps([study.__name__, path, figure]))
