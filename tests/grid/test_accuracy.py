"""Bounds travel with their values, and no probability is above 1."""

import itertools
import json
import math
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest

import gridmcmc as g
from gridmcmc.cli.posterior_text import describe
from gridmcmc.grid.models import accuracy
from own_models import Coins, Density
from planted_shapes import plant_shape
from support import FIXTURES, run, run_json

EXAMPLES = ["110/000/000", "000/011/000"]
QUERIES = ["000/000/110", "111/101/111", "111/000/000"]
TRIALS = g.TrialSet.load(FIXTURES / "trials-v1.json")
HIDDEN, FILLED = (
    g.read_images(FIXTURES / "inputs" / "answers" / f"mostly-hidden{end}.txt")
    for end in ("", "-filled")
)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class CutShort(Density):
    """Leaves out part of each sum, and admits to the most that it could."""

    sees_hidden_cells = True

    def __init__(self, gap=0.5):
        super().__init__()
        self.gap = gap

    def log_evidences(self, sets, settings):
        whole = Density().log_evidences(sets, settings)
        lost = [self.gap * (sum(images.bits) % 7) / 6 for images in sets]
        return [g.LogEstimate(x.value - y, gap=self.gap) for x, y in zip(whole, lost, strict=True)]

    def findings(self, examples, settings):
        [found] = self.log_evidences([examples], settings)
        facts = g.Diagnostics(log_evidence_gap=found.gap)
        return g.Findings(method="exact", log_evidence=found.value, diagnostics=facts)


def test_one_rough_estimate_does_not_blind_the_check():
    class Rough(Density):
        def log_evidences(self, sets, settings):
            whole = Density().log_evidences(sets, settings)
            return [
                g.LogEstimate(x.value - 0.5 * (len(images) > 1), 0.2 * ([*images.bits] == [1]))
                for x, images in zip(whole, sets, strict=True)
            ]

    with pytest.raises(g.InputError, match='"subsets"'):
        g.check_model(Rough())


def not_exact():
    return pytest.warns(g.Notice, match="not exact")


def assert_within(found, truth, bounds):
    errors = np.abs(np.subtract(found, truth))
    assert (errors <= np.add(bounds, 1e-12)).all()
    assert errors.max() > np.max(bounds) / 20


def test_the_bounds_on_shares_are_the_extremes_over_all_corners():
    rng = np.random.default_rng(0)
    for _ in range(50):
        joints, divisors = (
            [g.LogEstimate(-5 - 5 * rng.random(), gap=rng.choice([0, 0.1, 3])) for _ in range(3)]
            for _ in range(2)
        )
        found = accuracy.shares([*map(accuracy.log_ratio, joints, divisors)], range(3))
        ends = [(x.value, x.value + x.gap) for x in joints + divisors]
        corners = np.array([*itertools.product(*ends)])
        weights = np.exp(corners[:, :3] - corners[:, 3:])
        weights /= weights.sum(1, keepdims=True)
        assert [share.low for share in found] == pytest.approx(weights.min(0))
        assert [share.high for share in found] == pytest.approx(weights.max(0))


def test_a_sum_that_found_nothing_may_have_missed_anything():
    nothing, known = g.LogEstimate(-math.inf, gap=math.inf), g.LogEstimate(-9.0)
    first, second = accuracy.shares([*map(accuracy.approximate, (nothing, known))], range(2))
    assert (first, second) == (0, 1)
    assert first.error_bound == pytest.approx(1, abs=1e-3) == second.error_bound


def test_a_posterior_says_in_words_that_it_is_not_exact():
    with not_exact():
        posterior = g.infer(EXAMPLES, model=CutShort())
    facts = posterior.diagnostics
    assert (posterior.method, facts.converged, facts.stopped) == ("bounded", False, "bounded")
    assert "could hold 39% of the posterior" in posterior.notices[0]
    assert "NOT exact" in describe(posterior) and "up to 0.5" in describe(posterior)
    assert g.infer(EXAMPLES, model=CutShort(1e-5)).method == "exact"


@pytest.mark.parametrize("rule", ["ratio", "predictive"])
def test_classify(rule):
    truth = g.classify(EXAMPLES, QUERIES, model=Density(), rule=rule)
    with not_exact():
        found = g.classify(EXAMPLES, QUERIES, model=CutShort(), rule=rule)
    assert (found.method, truth.method, truth.error_bounds) == ("bounded", "exact", None)
    assert_within(found.probabilities, truth.probabilities, found.error_bounds)
    assert tuple(found.to_frame()["error_bound"]) == found.to_dict()["error_bounds"]


@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: g.FittedModel(base=m, sharpness=2)])
def test_complete(wrap):
    truth = g.complete("1??/0?0/000", EXAMPLES, model=wrap(Density()))
    with not_exact():
        found = g.complete("1??/0?0/000", EXAMPLES, model=wrap(CutShort()))
    assert (found.method, truth.method, truth.error_bounds) == ("bounded", "exact", None)
    assert_within(found.probabilities, truth.probabilities, found.error_bounds)
    assert found.to_frame()["error_bound"].min() > 0 == found.error_bounds[0][0][0]


def test_complete_by_mcmc_has_standard_errors():
    exact, found = (
        g.complete("1??/0?0/000", EXAMPLES[:1], model="chunk", method=method, tolerance=0.01)
        for method in ("exact", "mcmc")
    )
    errors = np.abs(np.subtract(found.probabilities, exact.probabilities))
    assert exact.standard_errors is None and np.max(found.standard_errors) > 0
    assert (errors <= 6 * np.array(found.standard_errors) + 1e-3).all()


def test_log_predictive():
    truth = g.infer(EXAMPLES, model=Density()).log_predictive([*QUERIES, "???/???/???"])
    with not_exact():
        found = g.infer(EXAMPLES, model=CutShort()).log_predictive([*QUERIES, "???/???/???"])
    assert all(x.low - 1e-12 <= y <= x.high <= 0 for x, y in zip(found, truth, strict=True))
    assert found[0].high - found[0].low == pytest.approx(1)
    assert vars(pickle.loads(pickle.dumps(found[0]))) == vars(found[0])


def test_a_mixture_is_exact_only_if_the_part_that_was_cut_short_cannot_matter():
    truth = g.Mixture([Density(), "pixel"]).log_evidence(EXAMPLES, 0)
    with not_exact():
        found = g.infer(EXAMPLES, model=g.Mixture([CutShort(), "pixel"]))
    assert found.method == "bounded"
    assert 0 < truth - found.log_evidence <= found.diagnostics.log_evidence_gap + 1e-12
    assert g.infer(EXAMPLES, model=g.Mixture([CutShort(), "pixel"], [1e-9, 1])).method == "exact"
    with not_exact():
        sampled = g.infer(EXAMPLES, model=g.Mixture([CutShort(), "chunk"], [1e3, 1]))
    assert (sampled.method, sampled.diagnostics.converged) == ("mcmc", False)


@pytest.mark.parametrize("top", [0, 1])
def test_batch(top):
    with not_exact():
        result = g.batch({"a": EXAMPLES}, models=CutShort(), top=top)
    row = result.to_frame().iloc[0]
    assert (row.status, row.method, row.log_evidence_error) == ("unconverged", "bounded", 0.5)
    assert result.unconverged == 1


@pytest.mark.parametrize("task", ["drawings", "completions"])
def test_fit(task):
    table = pd.DataFrame({"image": QUERIES * 2, "examples": " ".join(EXAMPLES)})
    if task == "completions":
        table = table.assign(image=[f"?{x[1:]}" for x in table.image], answer=[0, 1, 1, 0, 1, 0])
    with not_exact():
        found = g.fit(table, {"short": CutShort(), "whole": Density()}, noise=0, folds=2)
    assert list(found.to_dict()["error_bounds"]) == ["short"]
    short, whole = (found.measures[label][0].value for label in ("short", "whole"))
    assert 0 < abs(short - whole) < found.error_bounds["short"]


def test_compare_also_from_saved_answers(tmp_path):
    with not_exact():
        predictions = g.predict_trials(TRIALS, models={"short": CutShort(), "whole": Density()})
    assert predictions.methods == {"short": "bounded", "whole": "exact"}
    found, truth = predictions.probabilities.values()
    assert_within(found, truth, predictions.error_bounds["short"])
    predictions.save("p.csv")
    assert g.predict_trials(TRIALS, models=[], own="p.csv").error_bounds == predictions.error_bounds
    choices = g.simulate_choices(predictions, "whole", participants=8)
    with not_exact():
        comparison = g.compare_models(choices, predictions, resamples=100)
    assert list(comparison.to_dict()["error_bounds"]) == ["short"]
    g.write_report(comparison, "report")
    assert "the short model could not finish" in (tmp_path / "report/report.html").read_text()


class Sampled(Density):
    """Overrides no `findings`, so the default has to pass the errors on."""

    def __init__(self, **errors):
        super().__init__()
        self.errors = errors

    def log_evidences(self, sets, settings):
        return [x._replace(**self.errors) for x in Density().log_evidences(sets, settings)]

    log_evidence = g.Model.log_evidence


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: g.FittedModel(base=g.Mixture([m]))])
@pytest.mark.parametrize(("error", "method"), [("standard_error", "mcmc"), ("gap", "bounded")])
def test_no_task_calls_a_model_exact_that_states_an_error(wrap, error, method):
    model = wrap(Sampled(**{error: 0.25}))
    tables = [g.batch({"a": EXAMPLES}, models=model, top=top).to_frame() for top in (0, 1)]
    assert [(x.method[0], x.log_evidence_error[0]) for x in tables] == [(method, 0.25)] * 2
    assert g.infer(["1??/000/000"], model=model).method == method
    assert [*g.predict_trials(TRIALS, models=model).methods.values()] == [method]
    for found in g.classify(EXAMPLES, QUERIES, model=model), g.complete("1?/00", model=model):
        assert found.method == method
        assert np.max(found.standard_errors or found.error_bounds) > 0.01
    fitted = g.fit(pd.DataFrame({"image": QUERIES}), model, noise=0, folds=2)
    if error == "gap":  # of which a lapse takes a little away
        assert 0.2 < max(fitted.error_bounds.values()) <= 0.25
    else:
        assert "standard errors up to 0.25" in fitted.notices[0]


def test_a_subclass_keeps_the_figure_models_bound(monkeypatch):
    class Sub(g.FigureModel):
        def log_evidence(self, images, noise):
            return super().log_evidence(images, noise)

    monkeypatch.setattr("gridmcmc.grid.models.figure.model.tolerance", lambda *_: 0.5)
    with not_exact():
        found = g.infer(EXAMPLES, model=Sub(), noise=0.1)
    assert found.method == "bounded"
    with not_exact():
        g.FigureModel().name_concepts(EXAMPLES, 0.1)


def test_an_exact_log_evidence_is_a_plain_float():
    assert type(g.FigureModel().log_evidence(FILLED, 0.02)) is float


def test_stored_bounds_open():
    stored = json.loads((FIXTURES / "posterior-v3.json").read_text())
    posterior = g.Posterior.load(FIXTURES / "posterior-v3.json")
    assert (posterior.method, posterior.to_dict()["diagnostics"]) == (
        "bounded",
        stored["diagnostics"] | {"typicality": None},
    )
    table = FIXTURES / "predictions-v1-bounds.csv"
    found = g.predict_trials(TRIALS, models=[], own=table).error_bounds["short"]
    assert np.ravel(found) == pytest.approx(pd.read_csv(table)["error_bound"])


def test_wrong_answers_that_were_stored_as_exact_do_no_more_harm():
    with not_exact():
        posterior = g.Posterior.load(FIXTURES / "posterior-v2-cut-short.json")
    assert posterior.log_evidence == pytest.approx(-85.222, abs=1e-3)
    assert posterior.log_predictive(FILLED[0])[0] == pytest.approx(math.log(1 / 4), abs=0.01)
    shutil.copy(FIXTURES / "checkpoint-v1-figure.sqlite", "out.csv.checkpoint")
    result = g.batch({"hidden": HIDDEN, "filled": FILLED}, "out.csv", models="figure")
    assert (result.solved, result.resumed) == (1, 1)
    assert result.to_frame()["log_evidence"].min() > -37.14


@pytest.mark.slow
def test_commands_say_when_the_figure_model_is_not_exact(capsys):
    examples = plant_shape(3, side=5, count=8, damage=(0.35, 0)).examples.texts()
    words = ["--model", "figure", "--noise", 0.45, "--examples", *(f"{x}/....." for x in examples)]
    code, out, err = run(capsys, "sample", *words)
    assert code == 0 and "NOT exact" in out and "not exact" in err
    found = run_json(capsys, "classify", *words, "--queries", *words[-2:])
    assert found["method"] == "bounded" and min(found["error_bounds"]) > 0


class NoLogarithm(Density):
    def log_evidence(self, images, noise):
        return self.scores(images, noise).sum()


class NoLogarithms(Density):
    def log_evidences(self, sets, settings):
        return [g.LogEstimate(math.exp(x.value)) for x in Density().log_evidences(sets, settings)]

    def findings(self, examples, settings):
        return g.Findings(method="exact", log_evidence=1e-30, diagnostics=g.Diagnostics())


class Averaging(Density):
    """Each evidence is below zero, but a likely image raises it."""

    sees_hidden_cells = True

    def log_evidence(self, images, noise):
        return -np.nanmean(np.asarray(images, float)) - 1


LARGE = ["/".join(["01101001"] * 8)] * 3  # whose probability is far under any rounding


@pytest.mark.parametrize("model", [NoLogarithm(), NoLogarithms(), g.Mixture([NoLogarithms()])])
def test_a_log_evidence_above_zero_is_refused_everywhere(model):
    for task in (
        lambda: g.infer(LARGE, model=model),
        lambda: g.classify(LARGE, LARGE, model=model),
        lambda: g.fit(pd.DataFrame({"image": LARGE}), model, folds=2),
        lambda: g.predict_trials(TRIALS, models=model),
        lambda: g.check_model(model),
    ):
        with pytest.raises(g.InputError, match=r"log_evidence returned .* 0 or less"):
            task()
    for top in (0, 1):
        with pytest.warns(g.Notice, match="0 or less"):
            assert g.batch({"a": LARGE}, models=model, top=top).failed == 1


def test_a_forgotten_logarithm_is_told_from_rounding():
    class Certain(g.Model):
        name = "certain"

        def log_evidence(self, images, noise):
            return -math.inf if any(images.bits) else 4.4e-16

    class Halves(Coins):
        sees_hidden_cells = True

        def log_evidence(self, images, noise):
            return 0.5 ** np.isfinite(np.asarray(images, float)).sum()

    assert g.classify("00/00", ["00/00", "01/00"], model=Certain()).probabilities == (1, 0)
    with pytest.raises(g.InputError, match="0 or less"):
        g.complete(f"??{LARGE[0][2:]}", model=Halves())


def test_single_precision_is_no_log_predictive_above_zero():
    given = np.float32(-25.56)
    joint = g.LogEstimate(float(np.nextafter(given, np.float32(0))))
    assert accuracy.log_conditional("mine", joint, g.LogEstimate(float(given))) == 0


def test_chances_of_ink_may_come_as_an_array():
    model = type("Own", (Coins,), {"ink_chances": lambda *_: np.full(2, 0.25)})()
    assert g.complete("1?/0?", model=model).probabilities == (((1, 0.25), (0, 0.25)),)


def test_a_fitted_model_needs_only_an_evidence_for_a_batch():
    table = g.batch({"a": EXAMPLES}, models=g.FittedModel(base=Coins())).to_frame()
    assert table.log_evidence[0] == pytest.approx(-18 * math.log(2))


def test_fillings_that_sum_to_more_than_one_are_refused_but_rounding_is_not():
    flat = type("Flat", (g.Model,), {"name": "flat", "log_evidence": lambda *_: -0.1})()
    with pytest.raises(g.InputError, match="0 or less"):
        g.complete("1?/??", model=flat)
    assert g.complete("???/???/???", model=Coins()).probabilities[0][0] == pytest.approx([0.5] * 3)


def test_a_log_predictive_above_zero_is_refused():
    drawings = pd.DataFrame({"image": ["00/00", "01/00"], "examples": "11/11"})
    for task in (
        lambda: g.infer("11/11", model=Averaging()).log_predictive("00/00"),
        lambda: g.fit(drawings, Averaging(), folds=2, noise=0),
    ):
        with pytest.raises(g.InputError, match=r"log predictive of \+"):
            task()


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
@pytest.mark.parametrize(
    "name",
    [
        *["figure", "fitted", "patch", "pixel"],
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("program", "chunk", "all")),
    ],
)
@pytest.mark.parametrize("damage", [(0, 0), (0, 0.6), (0.1, 0), (0.05, 0.5)])
def test_no_built_in_model_gives_a_probability_above_one(name, damage):
    """These are the models' own values, before any task has checked or rounded them."""
    model, noise = g.load_model(name), damage[0]
    is_sampled = noise > 0 and not model.always_exact
    settings = g.Settings.checked(
        method="mcmc" if is_sampled else "exact", noise=noise, tolerance=0.05, max_steps=200_000
    )
    for seed in range(1 if is_sampled else 3):
        side = 3 if not model.always_exact else 5
        images = plant_shape(seed, side=side, count=4, damage=damage).examples
        unseen = g.read_images("/".join(["?" * side] * side))
        sets = [unseen, *(images[:n] for n in (1, 2, 3, 4)), [*images, *unseen]]
        found = model.log_evidences([g.Images(shown) for shown in sets], settings)
        for before, after in itertools.pairwise([g.LogEstimate(0.0), *found]):
            error = math.hypot(before.standard_error, after.standard_error)
            assert after.value <= before.value + before.gap + 6 * error + 1e-9


def test_a_lone_query_is_told_what_its_probability_means(capsys):
    words = ["--model", "pixel", "--examples", *EXAMPLES, "--queries", QUERIES[1]]
    _, out, err = run(capsys, "classify", *words)
    assert "the one target" in out and "not the chance that the query belongs" in err
