"""The paper's network: its formula, its training and its published figures."""

import itertools
import json
import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from gridmcmc.errors import InputError, Interrupted
from gridmcmc.number import Family, HypothesisSpace, predict
from gridmcmc.number.fitting.survey import read_survey
from gridmcmc.number.models.network import AttentionNetwork, SlotNetwork
from gridmcmc.number.models.network_file import load_network
from gridmcmc.number.networks.agreement import SENSIBLE_SETS, mean_correlation
from gridmcmc.number.networks.observations import Observations, ground_truth, human_answers
from gridmcmc.number.networks.recipe import checked_recipe
from gridmcmc.number.networks.training import (
    batch_stream,
    initial_weights,
    train_number_network,
    train_side_by_side,
)
from support import shared_data

ROWS = [((1, 2), (1, 2, 3)), ((2, 1), (2, 6)), ((5,), (4, 5, 6, 1)), ((3, 3, 4), (3,))]


def plain_f(architecture, keys, queries, examples):
    summed = sum(keys[z - 1] for z in examples)
    if architecture == "paper":
        return (queries @ summed).softmax(0)
    return queries.softmax(0) @ summed.softmax(0)


def plain_loss(f, batch):
    rows, columns = zip(*((row, x - 1) for row in batch for x in ROWS[row][1]), strict=True)
    return -f[list(rows), list(columns)].log().mean()


@pytest.mark.parametrize(("architecture", "widths"), [("paper", (1, 4, 2)), ("slots", (3,))])
def test_training_equals_autograd_on_one_network_and_one_row_at_a_time(architecture, widths):
    recipe = checked_recipe(architecture, widths=widths, steps=25, learning_rate=0.05)
    recipe = replace(recipe, starts=1, batch_rows=recipe.batch_rows and 7)
    data = Observations.of(ROWS, 6)
    for width, run in zip(widths, train_side_by_side(recipe, data, seed=3), strict=True):
        start = initial_weights(checked_recipe(architecture, widths=(width,)), 6, seed=3)
        keys, queries = (torch.tensor(table[0]).double().requires_grad_() for table in start)
        optimizer = torch.optim.Adam([keys, queries], lr=0.05)
        batches = batch_stream(3)
        for step in range(26):
            f = torch.stack([plain_f(architecture, keys, queries, shown) for shown, _ in ROWS])
            assert run.curve[step] == (
                step,
                pytest.approx(plain_loss(f, range(4)).item(), abs=1e-4),
            )
            batch = batches.integers(4, size=recipe.batch_rows) if recipe.batch_rows else range(4)
            loss = plain_loss(f, batch)
            optimizer.zero_grad()
            (loss + recipe.key_penalty * keys.square().sum()).backward()
            optimizer.step()
        ours = run.network._distributions([shown for shown, _ in ROWS])
        assert ours == pytest.approx(f.detach().numpy(), abs=1e-4)
        assert data.loss(run.network) == pytest.approx(run.loss, abs=1e-5)


def test_ground_truth_follows_table_1():
    sizes = {frozenset(range(k, 31, k)): 4 if k < 4 else 3 for k in (2, 3, 4, 5)}
    sizes |= {frozenset(range(first, first + 10)): 4 for first in (1, 11, 21)}
    data = ground_truth(0)
    for examples, target in zip(data.sets, data.targets(), strict=True):
        fitting = [c for c, size in sizes.items() if c >= {*examples} and size == len({*examples})]
        positives = set(np.flatnonzero(target) + 1)
        assert positives == set().union(*(c for c in fitting if c <= positives))
    # 1,024 rows are 146 of each concept, and two more.
    even = np.array([sum(x in concept for concept in sizes) for x in range(1, 31)])
    assert data.targets().sum(axis=0) == pytest.approx(
        even / even.sum(), abs=2 / (146 * even.sum())
    )
    assert data.sets == ground_truth(0).sets != ground_truth(1).sets


def test_the_published_embeddings_give_their_losses_over_1_to_30():
    tables = json.loads(shared_data("mao-published-embeddings.json").read_text())
    survey = read_survey(shared_data("mao-survey.csv"))
    expected = {
        "1": (3.541, 3.619),
        "2": (3.680, 4.258),
        "3": (3.671, 4.767),
        "5": (3.549, 4.686),
        "7": (3.662, 5.088),
        "10": (3.771, 5.725),
    }
    for dimension, losses in expected.items():
        network = AttentionNetwork(
            keys=tables[dimension]["key"], queries=tables[dimension]["query"]
        )
        ours = [human_answers(part).loss(network) for part in (survey.sensible, survey.nonsense)]
        assert ours == pytest.approx(losses, abs=0.001)


@pytest.mark.long
def test_retraining_agrees_with_independent_runs():
    """Seeds vary by up to 0.02 here. bench/test_attention.py checks ten, at every dimension."""
    sweep = train_side_by_side(checked_recipe("paper", widths=(2, 10)), ground_truth(0), 0)
    losses = [run.loss for run in sweep]
    r = [mean_correlation(run.network, SENSIBLE_SETS) for run in sweep]
    assert losses == pytest.approx([2.95, 2.47], abs=3 * 0.02)
    assert r == pytest.approx([0.60, 0.91], abs=3 * 0.02)


@pytest.mark.parametrize(("small", "large"), [(5, 10), (7, 15), (8, 10)])
def test_the_network_of_eq_7_tends_to_the_bayesian_odds_of_eq_6(small, large):
    c = large / small
    table = [
        [(z <= size) * math.sqrt(math.log(c)) for size in (small, large)] for z in range(1, 31)
    ]
    network = AttentionNetwork(keys=table, queries=table)
    nested = Family.sets({"inner": range(1, small + 1), "outer": range(1, large + 1)})
    space = HypothesisSpace.of(30, [nested])
    ratios = []
    for count in (1, 2, 5, 20, 60):
        examples = list(itertools.islice(itertools.cycle(range(1, small + 1)), count))
        bayesian = predict(examples, space, noise=0).probabilities
        odds = bayesian[0] / bayesian[large - 1]
        log_f = network._log_distributions([examples])[0]
        assert odds == pytest.approx(1 + c**count)
        assert log_f[0] - log_f[large - 1] == pytest.approx(count * math.log(c))
        # Outside both concepts the two differ for ever, as the paper says.
        assert bayesian[29] == 0 < math.exp(log_f[29])
        ratios.append(math.exp(log_f[0] - log_f[large - 1]) / odds)
    assert ratios[0] < ratios[1] < ratios[2] < ratios[3]
    assert ratios[-1] == pytest.approx(1, abs=2e-6)


@pytest.mark.parametrize("kind", [AttentionNetwork, SlotNetwork])
def test_many_examples_do_not_overflow_and_strange_ones_are_refused(kind):
    keys, queries = np.random.default_rng(0).normal(size=(2, 30, 4)) * 30
    network = kind(keys=keys, queries=queries)
    assert network._distributions([[7] * 500, []]).sum(axis=1) == pytest.approx(1)
    assert np.isfinite(network._log_distributions([[7] * 500])).all()
    for example in (0, 31, 1.5):
        with pytest.raises(InputError, match="from 1 to 30"):
            predict([example], network)


def test_the_seed_alone_decides_the_weights():
    def keys(seed, threads):
        torch.set_num_threads(threads)
        trained = train_number_network(steps=30, seed=seed).network.keys
        assert torch.get_num_threads() == threads
        return trained.tolist()

    before = torch.get_num_threads()
    try:
        assert keys(1, threads=1) == keys(1, threads=2) != keys(2, threads=1)
    finally:
        torch.set_num_threads(before)


def test_ctrl_c_keeps_the_network_so_far(tmp_path):
    def progress(task, done, total):
        if done >= 200:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        train_number_network(tmp_path / "n.safetensors", progress=progress)
    steps = stop.value.partial.steps
    assert 200 <= steps < 400
    expected = train_number_network(steps=steps).network
    assert np.array_equal(load_network(tmp_path / "n.safetensors").keys, expected.keys)
