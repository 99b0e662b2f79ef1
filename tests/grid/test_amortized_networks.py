import json
import math
import subprocess
import sys

import numpy as np
import pytest
import safetensors
import safetensors.numpy
import torch
from scipy.special import logit, softmax
from torch.nn import functional

from gridmcmc import InputError, Interrupted, PixelModel
from gridmcmc.grid.images.boards import cells_of, to_corner
from gridmcmc.grid.images.image import Grid
from gridmcmc.grid.images.reading.sources import read_images
from gridmcmc.grid.models.catalogue import MODEL_NAMES
from gridmcmc.grid.networks.networks import Convolution
from gridmcmc.grid.networks.predict import network_probabilities
from gridmcmc.grid.networks.ratios import Summary, log_ratios, paired_log_ratios
from gridmcmc.grid.networks.streams import held_out_trials
from gridmcmc.grid.trials.amortization_gap import amortization_gap, compare
from support import FIXTURES, GRID, TWO_DIAGONALS, run, run_json

FIVE, TWO = Grid(5, 5), Grid(2, 2)
# From: gridmcmc train --model pixel --grid 2 --steps 1000 --out network-v1.safetensors
FIXTURE = FIXTURES / "network-v1.safetensors"
# The same with 300 steps, for a model with settings of its own.
FIXTURE_V2, SPARSE = FIXTURES / "network-v2.safetensors", PixelModel(alpha=0.5, beta=2)


def answers(model, boards, network=None, grid=FIVE):
    return network_probabilities(model, grid, boards[:, :3], boards[:, 3:], network)


def boards_of(*texts):
    return np.array(read_images(texts).bits, dtype=np.uint64)


def test_bitboards_become_cells_and_move_to_the_corner():
    texts = ["0001/0011/0000", "0000/0000/0001", "0000/0000/0000", "0100/0000/1001"]
    moved = ["0100/1100/0000", "1000/0000/0000", "0000/0000/0000", "0100/0000/1001"]
    assert np.array_equal(cells_of(boards_of(*texts), Grid(3, 4)), read_images(texts))
    assert np.array_equal(to_corner(boards_of(*texts)), boards_of(*moved))
    assert to_corner(np.array([1 << 63], dtype=np.uint64)) == 1


def test_the_convolution_is_torchs():
    torch.manual_seed(0)
    layer, cells = Convolution(Grid(3, 6), 4), torch.rand(7, 3, 6).round()
    summed, placed = (
        functional.conv2d(cells[:, None], f.weight.view(-1, 1, 5, 5), f.bias, padding=2).relu()
        for f in (layer.filters, layer.filters_with_position)
    )
    expected = torch.cat([summed.sum((2, 3)) / 5, placed.permute(0, 2, 3, 1).flatten(1)], 1)
    torch.testing.assert_close(layer(cells), expected)


def test_the_read_out_is_the_sum_over_concepts_in_both_forms():
    torch.manual_seed(0)
    examples, queries = (Summary(torch.randn(4, 3), torch.randn(4, 6)) for _ in range(2))
    expected = (examples.log_weights[:, None] + queries.log_weights).logsumexp(2)
    expected += examples.vector @ queries.vector.T
    scores = log_ratios(examples, queries)
    torch.testing.assert_close(scores.softmax(1), expected.softmax(1))
    torch.testing.assert_close(paired_log_ratios(examples, queries)[:, 0], scores.diagonal())


@pytest.mark.slow
@pytest.mark.parametrize("network", [None, "paper"])
@pytest.mark.parametrize("model", MODEL_NAMES)
def test_order_does_not_matter(model, network):
    boards = held_out_trials(model, FIVE, 50, seed=1)
    order = np.random.default_rng(0).permutation(9)
    first = answers(model, boards, network)
    shuffled = answers(model, boards[:, [2, 0, 1, *(3 + order)]], network)
    np.testing.assert_allclose(first.sum(1), 1)
    np.testing.assert_allclose(shuffled, first[:, order], rtol=1e-5)


def test_a_trial_has_the_same_answer_alone_and_in_a_long_set():
    boards = held_out_trials("program", FIVE, 800, seed=2)
    alone = answers("program", boards[-1:])
    np.testing.assert_allclose(answers("program", boards)[-1:], alone, atol=1e-4)


def test_the_measures_on_a_worked_case():
    exact = np.array([[0.5, 0.5, 0.0], [0.75, 0.25, 0.0]])
    network = np.array([[0.5, 0.25, 0.25], [0.25, 0.75, 0.0]])
    measures = compare(exact, network)
    assert {name: mean.value for name, mean in measures.items()} == pytest.approx(
        {
            "exact_accuracy": 0.75,
            "network_accuracy": 0.5,
            "accuracy_gap": 0.25,
            "expected_gap": 0.25,
            "kl": (math.log(2) + math.log(3)) / 4,
            "agreement": 0.5,
        }
    )
    assert measures["accuracy_gap"].standard_error == pytest.approx(0.75)


def test_classify_uses_the_shipped_network(capsys):
    queries = ["11111/00000/00000/00000/00000", TWO_DIAGONALS[0], "11000/11000/00000/00000/00000"]
    words = ["classify", "--examples", *TWO_DIAGONALS, "--queries", *queries]
    assert run_json(capsys, *words, "--method", "network")["probabilities"][1] > 0.99


def test_the_gap_prints_as_a_table(capsys):
    code, out, _ = run(capsys, "train", "--model", "pixel", "--gap", "--trials", 20)
    assert code == 0
    assert "20 fresh trials" in out
    assert out.count("+/-") == 7


def test_a_version_1_file_still_answers_as_the_pixel_model_does():
    boards = held_out_trials("pixel", TWO, 200, seed=0)
    cells = cells_of(boards.ravel(), TWO).reshape(200, 12, 4)
    counts = cells[:, :3].sum(1, keepdims=True).astype(int)

    def from_log_odds(by_count):
        return softmax((by_count[counts] * cells[:, 3:]).sum(2), axis=1)

    log_odds = logit((np.arange(4) + 0.2) / 3.4)
    truth = from_log_odds(log_odds)
    # A dot product with summed examples is linear in a cell's count; the true log odds are not.
    linear = from_log_odds(np.polyval(np.polyfit(range(4), log_odds, 1), range(4)))
    error = np.abs(answers("pixel", boards, FIXTURE, TWO) - truth).mean()
    assert error < np.abs(linear - truth).mean()


def test_a_version_2_file_answers_for_its_own_settings_only():
    assert amortization_gap(SPARSE, FIXTURE_V2, grid=2, trials=50).kl.value < 0.01
    with pytest.raises(InputError, match="other settings"):
        amortization_gap("pixel", FIXTURE_V2, grid=2, trials=2)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "trials"), [("pixel", 500), ("patch", 30), ("chunk", 30)])
def test_shipped_networks_are_within_three_points_of_exact(model, trials):
    gap = amortization_gap(model, trials=trials, seed=1)
    assert gap.expected_gap.value < 0.03 + 2 * gap.expected_gap.standard_error
    assert gap.kl.value < 0.2


def test_the_default_program_network_is_closer_to_the_reference_than_the_papers():
    trials = GRID["trials"]
    boards = np.array([boards_of(*trial["examples"], *trial["queries"]) for trial in trials])
    exact = np.array([trial["program"]["ratio"] for trial in trials])
    best, paper, uniform = (
        compare(exact, answer)["kl"].value
        for answer in (
            answers("program", boards),
            answers("program", boards, "paper"),
            np.full(exact.shape, 1 / 9),
        )
    )
    assert best < paper < uniform / 2
    assert best < 0.1


def test_a_network_answers_only_what_it_was_trained_for():
    boards = held_out_trials("pixel", TWO, 1, seed=0)
    with pytest.raises(InputError, match="pixel model on 2x2, not the chunk model on 2x2"):
        answers("chunk", boards, FIXTURE, TWO)
    with pytest.raises(InputError, match=r"shipped pixel network.*train --model pixel --grid 2x2"):
        answers("pixel", boards, None, TWO)
    with pytest.raises(InputError, match="3 examples, but a trial has 2"):
        network_probabilities("pixel", TWO, boards[:, :2], boards[:, 3:], FIXTURE)


@pytest.mark.parametrize(
    ("arrays", "description", "message"),
    [
        ({}, {"version": 3}, "Upgrade gridmcmc"),
        ({}, {"format": "other"}, "not a stored gridmcmc network"),
        ({}, {"recipe": {}}, "damaged .'model' is missing"),
        ({"weights/log_prior": np.zeros(3, np.float16)}, {}, "log_prior does not fit"),
        ({"weights/extra": np.zeros(3, np.float16)}, {}, "extra does not fit"),
        ({"weights/log_prior": np.full(100, np.nan, np.float16)}, {}, "not finite"),
        ({"weights/log_prior": np.zeros(100, np.int16)}, {}, "has the type int16"),
    ],
)
def test_a_changed_file_is_refused(tmp_path, arrays, description, message):
    with safetensors.safe_open(FIXTURE, "numpy") as file:
        metadata = {"gridmcmc": json.dumps(json.loads(file.metadata()["gridmcmc"]) | description)}
    changed = tmp_path / "changed"
    safetensors.numpy.save_file(safetensors.numpy.load_file(FIXTURE) | arrays, changed, metadata)
    with pytest.raises(InputError, match=f"changed: .*{message}"):
        amortization_gap("pixel", changed, grid=2, trials=2)


def test_other_files_are_refused(tmp_path):
    torch.save({"weights": torch.zeros(2)}, tmp_path / "pickled")
    (tmp_path / "cut").write_bytes(FIXTURE.read_bytes()[:-1])
    (tmp_path / "empty").touch()
    safetensors.numpy.save_file({"weights": np.zeros(2)}, tmp_path / "foreign")
    messages = {"foreign": "not a stored gridmcmc network", "absent": "no such file"}
    for name in ("pickled", "cut", "empty", *messages):
        with pytest.raises(InputError, match=messages.get(name, "cannot be read as safetensors")):
            amortization_gap("pixel", tmp_path / name, grid=2, trials=2)


def test_without_torch_the_command_gives_the_install_line():
    script = (
        "import sys; sys.modules['torch'] = None; from gridmcmc.cli.main import main;"
        "sys.exit(main(['train', '--model', 'pixel', '--gap']))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 2
    assert "[neural]" in result.stderr


def test_ctrl_c_keeps_the_gap_of_the_trials_so_far():
    def stop(task, done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        amortization_gap("pixel", FIXTURE, grid=2, trials=20, progress=stop)
    whole = amortization_gap("pixel", FIXTURE, grid=2, trials=5)
    assert caught.value.partial.trials == 5
    assert caught.value.partial.kl.value == pytest.approx(whole.kl.value, rel=1e-3)
