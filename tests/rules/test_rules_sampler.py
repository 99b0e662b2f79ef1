"""The sampler against the exact method and planted rules."""

import itertools
import math
import operator
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gridmcmc import Interrupted, Notice, rules
from gridmcmc.rules import AND, EVERY, ITEM, NOT, OBJECT, OR, OUTER, SAME, SOME, learn
from rules.enumeration import OBJECTS, language_of

SLOW = pytest.mark.slow
LONG = [SLOW, pytest.mark.long]


def switches(count):
    """All the items with this many true or false features, and a language without iff."""
    joins = [("Rule", AND, ["Rule"] * 2), ("Rule", OR, ["Rule"] * 2), ("Rule", NOT, ["Rule"])]
    tests = [("Rule", operator.itemgetter(i), [ITEM], 4 / count) for i in range(count)]
    return language_of([*joins, *tests]), list(itertools.product([False, True], repeat=count))


def arbitrary(count, noise):
    """Labels that no short rule gives."""
    random, (language, items) = np.random.default_rng(count), switches(5)
    chosen = [items[i] for i in random.permutation(32)[:count]]
    return language, chosen, random.random(count) < 0.5, noise


def summary(posterior, items):
    values = [posterior.log_evidence, *posterior.predict(items)]
    return np.array([values, [posterior.log_evidence_error, *posterior.errors(items)]])


def check_calibration(misses, errors):
    """By seed and quantity. Those of one seed may all move together, so only seeds count."""
    z, seeds = np.array(misses) / np.array(errors), len(misses)
    # Errors come from at least eight stretches, so z should be no wider than Student's t.
    law, farthest = stats.t(7), np.abs(z).max(1)
    assert farthest.max() < law.isf(0.005 / z.size)
    assert np.sum(farthest > law.isf(0.01 / z.shape[1])) <= stats.binom.isf(0.002, seeds, 0.02)
    assert np.sqrt(np.mean(z**2)) < law.std() * (1 + 3 / math.sqrt(2 * seeds))
    assert (np.abs(np.sum(misses, 0)) < 4.5 * np.linalg.norm(errors, axis=0)).all()
    assert np.sqrt(np.mean(z**2)) > 0.3, "the errors are far too large"


@pytest.mark.parametrize(
    ("count", "noise", "seeds"),
    [
        (16, 0.05, 2),
        pytest.param(16, 0.02, 30, marks=SLOW),
        pytest.param(18, 0.02, 40, marks=LONG),
        pytest.param(20, 0.01, 40, marks=LONG),
    ],
)
def test_errors_are_calibrated_where_much_is_unlisted(count, noise, seeds):
    case = arbitrary(count, noise)
    truth = summary(learn(*case, method="exact", top=1), case[1])[0]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The rules that were found get")
        found = [learn(*case, method="mcmc", tolerance=0.03, seed=s) for s in range(seeds)]
    assert {posterior.method for posterior in found} == {"mcmc"}
    assert np.mean([posterior.sampled_share for posterior in found]) > 0.05
    values, errors = np.array([summary(p, case[1]) for p in found]).transpose(1, 0, 2)
    check_calibration(values - truth, errors)


@SLOW
def test_queries_and_the_size_principle_are_sampled_rightly():
    language, items = switches(4)
    case = language, [items[i] for i in (1, 2, 7, 12, 7, 2, 1, 12)], [True] * 8, 0.02
    truth = summary(learn(*case, drawn_from=items, method="exact"), items)[0]
    sampled = learn(*case, drawn_from=items, method="mcmc", tolerance=0.02)
    values, errors = summary(sampled, items)
    assert sampled.converged and sampled.sampled_share > 0.01
    assert np.abs((values - truth) / errors).max() < 5


def trials_of_switches():
    _, items, labels, _ = arbitrary(14, 0)
    table = pd.DataFrame(items, columns=list("abcde"))
    return pd.concat([table.assign(label=labels)] * 2, ignore_index=True)


@pytest.mark.parametrize(
    ("forgetting", "seeds"),
    [(0.5, 1), pytest.param(0.3, 16, marks=SLOW), pytest.param(0, 30, marks=LONG)],
)
def test_errors_are_calibrated_trial_by_trial(forgetting, seeds):
    table = trials_of_switches()
    language = rules.logic(table.drop(columns="label"), False).with_weights(
        {"Rule.Rule iff Rule": 0}
    )
    given = {"noise": 0.03, "forgetting": forgetting}
    truth = rules.learn_trials(table, language, method="exact", **given).probabilities
    found = [
        rules.learn_trials(table, language, method="mcmc", seed=seed, **given)
        for seed in range(seeds)
    ]
    assert all(curves.methods == {"1": "mcmc"} for curves in found)
    check_calibration([c.probabilities - truth for c in found], [c.errors for c in found])


def found_or_doubted(language, items, labels, seen, scenes=None, **given):
    """Whether the planted rule was found. A wrong answer must come with a doubt."""
    with warnings.catch_warnings(record=True, action="always", category=Notice) as notices:
        posterior = learn(
            language, items[:seen], labels[:seen], 0.01, scenes=scenes and scenes[:seen], **given
        )
        assert posterior.converged == (not notices) == (not posterior.notices)
        if posterior.converged:
            assert [*map(posterior.rules[0], items, scenes or [None] * len(items))] == labels
            assert np.abs(posterior.predict(items, scenes) - labels).max() < 0.3
    return posterior.converged


@pytest.mark.parametrize("count", [4, pytest.param(5, marks=SLOW), pytest.param(6, marks=SLOW)])
def test_parity_is_found_with_iff(count):
    items = [dict(zip("abcdef", row, strict=False)) for row in switches(count)[1]]
    labels = [sum(item.values()) % 2 == 1 for item in items]
    language = rules.logic(items, quantifiers=False)
    is_found = found_or_doubted(language, items * 2, labels * 2, 2 << count, method="mcmc")
    assert is_found or count == 6


@SLOW
@pytest.mark.parametrize("count", [4, 5])
def test_parity_without_iff_is_found_or_doubted(count):
    """Its shortest rules have count squared tests, and twelve labels of each item outweigh that."""
    language, items = switches(count)
    labels = [sum(item) % 2 == 1 for item in items] * 12
    is_found = found_or_doubted(
        language, items * 12, labels, len(labels), method="mcmc", max_steps=1_000_000
    )
    assert not is_found or count == 4


def scenes_of_objects(count):
    random = np.random.default_rng(count)
    scenes = [random.choice(OBJECTS, random.integers(1, 6)).tolist() for _ in range(count)]
    return [scene[0] for scene in scenes], scenes


@pytest.mark.parametrize(
    "rule",
    [
        lambda x, others: any(y["colour"] == x["colour"] for y in others),
        pytest.param(
            lambda x, others: (
                sum(y["shape"] == x["shape"] and y["size"] == 2 for y in others) == 1
                or x["colour"] == "red"
            ),
            marks=SLOW,
        ),
    ],
    ids=["same colour as another", "red or like exactly one large other"],
)
def test_quantified_rules_of_logic_are_found(rule):
    items, scenes = scenes_of_objects(110)
    labels = [rule(scene[0], scene[1:]) for scene in scenes]
    assert found_or_doubted(rules.logic(OBJECTS), items, labels, 100, scenes)


@SLOW
def test_a_nested_quantifier_is_found():
    """Some object has a colour that no other has."""
    grammar = [("Rule", AND, ["Rule"] * 2), ("Rule", OR, ["Rule"] * 2), ("Rule", NOT, ["Rule"])]
    grammar += [
        ("Rule", q, ["Rule"], 0.3, others) for q in (SOME, EVERY) for others in (False, True)
    ]
    grammar += [("Rule", SAME, ["Test"], 5), ("Test", lambda x: x["size"] == 1, [ITEM])]
    for feature, other in itertools.product(OBJECTS[0], (ITEM, OUTER)):
        grammar += [("Test", lambda a, b, f=feature: a[f] == b[f], [OBJECT, other])]
    scenes = scenes_of_objects(70)[1]
    labels = [1 in pd.Series([x["colour"] for x in s]).value_counts().to_numpy() for s in scenes]
    items = [{"colour": "grey", "shape": "ring", "size": 1}] * 70
    assert found_or_doubted(language_of(grammar), items, labels, 60, scenes)


def fingerprint(**given):
    items, scenes = scenes_of_objects(70)
    labels = [len(scene) > 2 for scene in scenes]
    sampled = learn(
        rules.logic(OBJECTS), items, labels, 0.3, scenes=scenes, tolerance=0.05, **given
    )
    exact = learn(*arbitrary(14, 0.05), method="exact", **given)
    assert sampled.method == "mcmc"
    return [
        (p.log_evidence, p.log_evidence_error, p.steps, p.rules, p.predict(*asked).tolist())
        for p, asked in [(sampled, (items, scenes)), (exact, arbitrary(14, 0)[1:2])]
    ]


@pytest.fixture(scope="module")
def on_one_thread():
    return fingerprint(threads=1)


def test_a_seed_gives_one_result_on_any_number_of_threads(on_one_thread):
    assert fingerprint(threads=2) == fingerprint(threads=5) == on_one_thread


@SLOW
def test_a_seed_gives_one_result_on_each_simd_path(on_one_thread, simd_path):
    assert fingerprint() == on_one_thread


@SLOW
def test_too_few_steps_are_owned_up_to():
    with pytest.warns(Notice, match="had not settled"):
        posterior = learn(*arbitrary(16, 0.02), method="mcmc", tolerance=0.002, max_steps=1)
    assert not posterior.converged and "had not settled" in str(posterior)


@SLOW
def test_ctrl_c_keeps_the_estimate_so_far():
    def press(task, done, total):
        if done > 200_000:  # past the rounds that only warm the chains up
            raise KeyboardInterrupt

    case = arbitrary(16, 0.05)
    with pytest.warns(Notice, match="had not settled"), pytest.raises(KeyboardInterrupt) as stop:
        learn(*case, method="mcmc", tolerance=1e-4, max_steps=10**8, progress=press)
    assert isinstance(stop.value, Interrupted)
    assert not stop.value.partial.converged and stop.value.partial.rules
    values, errors = summary(stop.value.partial, case[1])
    assert np.abs((values - summary(learn(*case, method="exact"), case[1])[0]) / errors).max() < 8
