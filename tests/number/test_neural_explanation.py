"""The slot network, and `number explain` for both networks."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from gridmcmc.number.fitting.survey import read_survey
from gridmcmc.number.models.network import AttentionNetwork, SlotNetwork
from gridmcmc.number.models.network_file import load_network
from gridmcmc.number.networks.agreement import held_out_sets
from gridmcmc.number.networks.explanation import explain_number_network
from gridmcmc.number.networks.observations import ground_truth
from gridmcmc.number.networks.recipe import checked_recipe
from gridmcmc.number.networks.training import train_number_network, train_side_by_side
from support import FIXTURES, run, run_json, shared_data

PAPER, SLOTS = (FIXTURES / f"number-network-{kind}-v1.safetensors" for kind in ("paper", "slots"))
CONCEPTS = [tuple(range(k, 31, k)) for k in (2, 3, 4, 5)]
CONCEPTS += [tuple(range(first, first + 10)) for first in (1, 11, 21)]


def membership(sets, n=30):
    return np.array([[x in members for x in range(1, n + 1)] for members in sets], float)


@pytest.mark.slow
def test_nine_seeds_of_ten_find_the_seven_concepts_and_follow_the_bayesian_model():
    successes = 0
    for seed in range(10):
        trained = train_number_network(architecture="slots", seed=seed)
        found = [concept.members for concept in explain_number_network(trained.network).concepts]
        successes += sorted(found) == sorted(CONCEPTS) and trained.held_out_r >= 0.99
    assert successes >= 9


def test_held_out_r_is_over_unseen_sets_against_the_size_principle():
    trained = train_number_network(architecture="slots", steps=15, seed=2)
    data, members = ground_truth(2), membership(CONCEPTS)
    weights = np.array([1 / 8] * 4 + [1 / 6] * 3) / members.sum(axis=1) ** 4
    unseen = [sorted(set(itertools.combinations(c, 4)) - set(data.sets)) for c in CONCEPTS]
    assert sorted(held_out_sets(data).values()) == sorted(unseen)
    means = []
    for sets in unseen:
        bayesian = ((membership(sets) @ members.T == 4) * weights) @ members
        pairs = zip(trained.network._distributions(sets), bayesian, strict=True)
        means.append(np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs]))
    assert trained.held_out_r == pytest.approx(np.mean(means))


def test_the_best_start_is_kept():
    data, recipe = ground_truth(0), checked_recipe("slots", steps=10)
    runs = [train_side_by_side(replace(recipe, starts=k), data, 0)[0] for k in (1, 2, 4, 16)]
    losses = [data.loss(trained.network) for trained in runs]
    assert losses == pytest.approx([trained.loss for trained in runs], abs=1e-5)
    assert np.diff(losses).max() < 1e-5 < losses[0] - losses[-1]


def test_slots_are_read_as_they_are_though_the_paper_has_no_such_concept():
    odd, squares, unused = tuple(range(1, 30, 2)), (1, 4, 9, 16, 25), (2, 3)
    queries = 9 * membership([odd, squares, odd, unused]).T
    keys = queries / 3 - [0, 0, 0, 20]
    explanation = explain_number_network(SlotNetwork(keys=keys, queries=queries), "1, 9")
    assert {(c.members, c.slots) for c in explanation.concepts} == {(odd, (1, 3)), (squares, (2,))}
    assert max(concept.overlap for concept in explanation.concepts) < 0.5
    attention = {entry.concept.members: entry.weight for entry in explanation.readings[0].attention}
    assert attention == pytest.approx({odd: 2 / 3, squares: 1 / 3})


def test_concepts_are_found_in_blended_dimensions():
    planted = [(1, 2, 3), (4, 6, 8, 10), (5, 7, 9, 11, 12)]
    blend = np.random.default_rng(0).normal(size=(3, 3))
    table = membership(planted, 12).T
    network = AttentionNetwork(keys=table @ blend, queries=table @ np.linalg.inv(blend).T)
    found = explain_number_network(network).concepts
    assert {concept.members for concept in found} >= set(planted)
    assert all(set(c.members) & set(p) in (set(), set(p)) for c in found for p in planted)
    assert {concept.nearest for concept in found} == {None}


def test_components_rebuild_the_network_and_ignore_its_arbitrary_axes():
    network = load_network(PAPER)
    blend = np.random.default_rng(0).normal(size=(5, 5))
    same = AttentionNetwork(
        keys=network.keys @ blend, queries=network.queries @ np.linalg.inv(blend).T + 3
    )
    ours, theirs = (explain_number_network(each, [12, 16]) for each in (network, same))
    queries = np.array([component.queries for component in ours.components])
    assert queries == pytest.approx(np.array([c.queries for c in theirs.components]))
    f = np.exp(np.array(ours.readings[0].summed_keys) @ queries)
    assert f / f.sum() == pytest.approx(network._distributions([[12, 16]])[0])
    variances = np.linalg.eigvalsh(np.cov(network.keys @ network.queries.T))[:-6:-1]
    assert [c.share for c in ours.components] == pytest.approx(variances / variances.sum())
    evens = np.corrcoef(queries[0], membership(CONCEPTS)[0])[0, 1]
    assert ours.components[0].correlations["even numbers"] == pytest.approx(evens)


def test_peoples_queries_against_the_summed_keys_give_their_mean_logit(capsys):
    survey = shared_data("mao-survey.csv")
    readings = run_json(capsys, "number", "explain", "--model", PAPER, "--survey", survey)[
        "readings"
    ]
    assert len(readings) == 27
    (reading,) = (entry for entry in readings if entry["examples"] == [1, 5, 13])
    log_f = load_network(PAPER)._log_distributions([[1, 5, 13]])[0]
    answers = [a.numbers for a in read_survey(survey).answers if a.prompt.examples == (1, 5, 13)]
    given = [log_f[x - 1] for numbers in answers for x in numbers - {1, 5, 13}]
    queries, keys = reading["answer_queries"], reading["summed_keys"]
    assert np.dot(queries, keys) == pytest.approx(np.mean(given) - log_f.mean())
    assert reading["cosine"] * np.linalg.norm(queries) * np.linalg.norm(keys) == pytest.approx(
        np.dot(queries, keys)
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "expected"),
    [(SLOTS, "100%  multiples of 3: {3, 6, 9, 12"), (PAPER, "Principal components")],
)
def test_explain_prints_and_draws(capsys, tmp_path, model, expected):
    words = ["3,9", 27, 21, "--model", model, "--plot", tmp_path / "network.svg"]
    code, out, _ = run(capsys, "number", "explain", *words)
    assert code == 0
    assert expected in out
    assert "{3, 9, 27, 21} suggests" in out
    assert "<svg" in (tmp_path / "network.svg").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [([31], "from 1 to 30"), (["--plot", "a.gif"], ".svg"), (["--model", "mao"], "no such file")],
)
def test_explain_refuses_bad_input(capsys, words, message):
    code, _, err = run(capsys, "number", "explain", "--model", SLOTS, *words)
    assert code == 2
    assert message in err
