"""The figures of docs/scoring.md, all from simulated answers. It takes a few minutes."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import gridmcmc

TRIALS = gridmcmc.build_trials(infer_concepts=False)
PILOTS, STUDIES = 300, 20


def small_pilots():
    """Five people answer five trials each, under a model that is always sure."""
    own = {"sure": [[1] + [0] * 8] * 5}
    predictions = gridmcmc.predict_trials(TRIALS[::12], models=[], own=own)
    for lapse in (0.03, 0.08, 0.2):
        chances, hits = np.array([1 - lapse, *[0] * 8]) + lapse / 9, 0
        for seed in range(PILOTS):
            options = {"participants": 5, "lapse": lapse, "seed": seed}
            choices = gridmcmc.simulate_choices(predictions, "sure", **options)
            found = gridmcmc.compare_models(choices, predictions, resamples=100).conditions["sure"]
            low, high = found.scores["sure"].log_likelihood.over_participants
            hits += low <= chances @ np.log(chances) <= high
        print(f"lapse {lapse}: {hits / PILOTS:.0%} of the intervals cover the truth", flush=True)


def personal_lapses():
    """Forty people answer 60 trials each. Their lapses are normal on the logit scale."""
    rng = np.random.default_rng(0)
    own = {"mine": rng.dirichlet([0.1] * 9, len(TRIALS))}
    predictions = gridmcmc.predict_trials(TRIALS, models=[], own=own)
    for spread in (0, 0.5, 1):
        rows = []
        for _ in range(STUDIES):
            lapses, answers = expit(rng.normal(-1, spread, 40)), []
            for person, lapse in enumerate(lapses):
                options = {"per_participant": 60, "lapse": lapse, "seed": int(rng.integers(2**32))}
                drawn = gridmcmc.simulate_choices(predictions, "mine", participants=1, **options)
                answers += [replace(answer, participant=person) for answer in drawn.answers]
            choices = gridmcmc.Choices(tuple(answers), simulated=True)
            found = gridmcmc.compare_models(
                choices, predictions, resamples=100, vary="participant=lapse"
            ).variations["mine"]
            ends = found.to_frame().dropna()
            covered = ((ends["low"] < lapses) & (lapses < ends["high"])).mean()
            rows.append((logit(lapses).std(), found.spreads["lapse"], covered, found.is_better))
        table = pd.DataFrame(rows, columns=["true spread", "spread", "covered", "better"])
        print(table.mean().round(2).to_dict(), flush=True)


class Forty(gridmcmc.Model):
    """One of forty images, with noise. Their prior has a weight for each, or one decay."""

    name, calls, decay = "forty", 0, 0.5
    images = np.random.default_rng(0).random((40, 3, 3)) < 0.5

    def __init__(self, has_weights):
        self.weights = [f"w{i}" for i in range(40)] * has_weights
        vars(self).update(dict.fromkeys(self.weights, 1.0))

    def parameters(self, grid):
        weights = dict.fromkeys(self.weights, gridmcmc.Parameter(1.0, 0, group="w"))
        return weights or {"decay": gridmcmc.Parameter(0.5, 0, 1)}

    def log_evidence(self, images, noise):
        Forty.calls += 1
        prior = [getattr(self, w) for w in self.weights] or self.decay ** self.images.sum((1, 2))
        chances = np.where(np.asarray(images)[0] == self.images, 1 - noise, noise).prod((1, 2))
        return float(np.log(np.average(chances, weights=prior)))


def calls():
    rng = np.random.default_rng(1)
    cells = Forty.images[rng.integers(12, size=200)] ^ (rng.random((200, 3, 3)) < 0.05)
    drawings = pd.DataFrame({"image": gridmcmc.read_images(cells).texts()})
    completions = drawings.assign(answer=drawings["image"], image="??" + drawings["image"].str[2:])
    for table, has_weights in (drawings, True), (drawings, False), (completions, False):
        Forty.calls = 0
        task = gridmcmc.fit(table, Forty(has_weights)).task
        print(
            f"{task}, {'weights' if has_weights else 'a decay'}: {Forty.calls:,} calls", flush=True
        )


if __name__ == "__main__":
    calls()
    small_pilots()
    personal_lapses()
