"""A user's model is never asked the same question twice in one fit."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import gridmcmc as g

ASKED = Counter()


@pytest.fixture(autouse=True)
def _forget():
    ASKED.clear()


class Inky(g.Model):
    name, chance = "inky", 0.5

    def __init__(self, is_free=True):
        self.free_parameters = {"chance": (0, 1)} if is_free else {}

    def log_evidence(self, images, noise):
        ASKED[self.chance, noise, images] += 1
        ink = self.chance + noise - 2 * self.chance * noise
        return float(np.log(np.where(np.asarray(images), ink, 1 - ink)).sum())


class Near(g.number.NumberModel):
    name, n, width = "near", 12, 2.0

    def __init__(self, free):
        self.free_parameters = free

    def probabilities(self, examples):
        ASKED[self.width, examples] += 1
        return np.exp(-np.abs(np.arange(1, 13) - np.mean(examples)) / self.width)


def drawings():
    cells = np.random.default_rng(0).random((100, 2, 2)) < 0.3
    return pd.DataFrame({"image": g.read_images(cells).texts(), "participant": np.arange(100) % 5})


@pytest.mark.parametrize("noise", [None, 0.01])
@pytest.mark.parametrize("is_free", [True, False])
@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_grid_model(noise, is_free, is_hidden):
    table = drawings()
    if is_hidden:
        table = table.assign(answer=table["image"], image="??" + table["image"].str[2:])
    g.fit(table, Inky(is_free), noise=noise, folds=2)
    assert set(ASKED.values()) == {1}


def test_a_part_of_a_mixture_while_another_part_changes():
    model = g.Mixture([Inky(is_free=False), "pixel"])
    g.fit(drawings(), model, free=["shares", "alpha"], noise=0, folds=2)
    assert ASKED.total() == drawings()["image"].nunique()


class Templates(g.Model):
    """One of 12 images, with noise. With a power of 1, its weights are their prior."""

    name = "templates"
    images = np.random.default_rng(2).random((12, 2, 2)) < 0.3

    def __init__(self, power):
        self.power, self.free_parameters = power, {}
        for i in range(12):
            setattr(self, f"w{i}", 1.0)
            self.free_parameters[f"w{i}"] = g.Parameter(1.0, 0, group="w")

    def log_evidence(self, images, noise):
        weights = np.array([getattr(self, f"w{i}") for i in range(12)]) ** self.power
        ASKED[weights.tobytes(), noise, images] += 1
        chances = np.where(np.asarray(images)[0] == self.images, 1 - noise, noise).prod((1, 2))
        return float(np.log(weights @ chances / weights.sum()))


def test_each_hypothesis_of_a_weighted_sum_is_asked_for_once():
    table, found, calls = drawings(), [], []
    # The second is as good as the first, but is no weighted sum, and so is asked for every value.
    for power in (1, 1 + 1e-5):
        found.append(g.fit(table, Templates(power), noise=0.1, folds=2))
        calls.append(ASKED.total() / table["image"].nunique())
        ASKED.clear()
    assert calls[0] == 12 + 3 + 2  # three tests, the model as it came, and the fitted one
    assert calls[1] > 300
    for ours, theirs in (
        [result.measures["templates"][0] for result in found],
        *zip(*(result.parameters["templates"].values() for result in found), strict=True),
    ):
        assert ours.value == pytest.approx(theirs.value, abs=2e-3)


def test_a_weighted_sum_loses_nothing_when_its_noise_is_fitted_and_keeps_its_own_weights():
    quick, slow = (g.fit(drawings(), Templates(power), folds=0).model for power in (1, 1 + 1e-5))
    assert quick.noise == pytest.approx(slow.noise, rel=0.01)
    with pytest.warns(g.Notice, match="fitted before"):
        again = g.fit(drawings(), quick, noise=quick.noise, folds=2)
    chances = np.exp([quick.log_evidence(image, 0) for image in drawings()["image"]])
    expected = -np.log((1 - quick.lapse) * chances + quick.lapse / 16).mean()
    assert again.measures["fitted (unchanged)"][0].value == pytest.approx(expected)


@pytest.mark.parametrize("below_one", [0.5, 0])
def test_a_model_that_is_flat_or_impossible_at_small_values_is_no_weighted_sum(below_one):
    class Odds(g.Model):
        name, ink, blank = "odds", 5.0, 5.0
        free_parameters = dict.fromkeys(["ink", "blank"], g.Parameter(5.0, 0))

        def log_evidence(self, images, noise):
            chance = self.ink / (self.ink + self.blank) if self.ink + self.blank > 1 else below_one
            with np.errstate(divide="ignore"):
                return float(np.log(np.where(np.asarray(images), chance, 1 - chance)).sum())

    base = g.fit(drawings(), Odds(), noise=0, folds=0).model.base
    assert base.ink / (base.ink + base.blank) == pytest.approx(0.27, abs=0.06)


def test_models_that_use_these_names_otherwise_still_work():
    class Odd(Inky):
        def __init__(self):
            self.free_parameters, self.both = 1, np.array([0.5, 0.5])

        def parameters(self, grid):
            return {**super().parameters(grid), "both": g.Parameter(0.5, 0, 1)}

        def with_parameters(self, values):
            return g.Model.with_parameters(self, {"chance": values.get("both", 0.5)})

    assert g.fit(drawings(), Odd(), noise=0, folds=0).model.base.chance < 0.4
    model = Inky()
    model.free_parameters = {"chance": 0.5}
    with pytest.warns(g.Notice, match="Nothing in free_parameters is fitted.*range of chance"):
        assert g.fit(drawings(), model, noise=0, folds=0).model.base.chance == 0.5


def test_a_model_that_draws_for_all_its_sets_at_once_is_always_given_the_same_ones():
    class Sampled(Near):
        def probability_table(self, sets):
            jitter = np.random.default_rng(0).uniform(0.9, 1, (len(sets), 12))
            return jitter * np.array([self.probabilities(examples) for examples in sets])

    rows = [(s, x, abs(x - s) < 2) for s in range(1, 13) for x in range(1, 13)]
    table, model = (
        pd.DataFrame(rows, columns=["set", "target", "response"]),
        Sampled({"width": (0.1, 50)}),
    )
    first, second = (g.number.fit(table, model, threads=threads) for threads in (1, 4))
    assert first.evaluation.measures[1].value == second.evaluation.measures[1].value
    assert first.model.base.width == second.model.base.width != model.width


def test_bounds_declare_a_grid_models_parameter_as_they_do_a_number_models():
    found = g.fit(drawings(), Inky(), noise=0, folds=0).parameters["inky"]["chance"]
    assert 0.2 < found.low < 0.3 < found.high < 0.4


@pytest.mark.parametrize("free", [{}, {"width": (0.1, 50)}, {"width": g.Parameter(2.0, 0)}])
def test_a_number_model(free):
    rng = np.random.default_rng(1)
    rows = [
        (shown, x, int(rng.random() < np.exp(-abs(x - shown) / 4)))
        for shown in range(1, 13)
        for x in [*range(1, 13)] * 8
    ]
    table = pd.DataFrame(rows, columns=["set", "target", "response"])
    result = g.number.fit(table, Near(free), threads=3)
    assert set(ASKED.values()) == {1}
    assert free or ASKED.total() == 12
    assert not free or result.intervals["width"].low < 4 < result.intervals["width"].high
