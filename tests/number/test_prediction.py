import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridmcmc import InputError, Notice
from gridmcmc.number import Family, HypothesisSpace, Intervals, predict, predict_sets
from gridmcmc.number.hypotheses import rules
from gridmcmc.number.models import space as hypotheses
from plain_numbers import plain_scores, plain_space
from support import FIXTURES, TESTS, run, run_json

REFERENCE = json.loads((TESTS / "reference" / "number.json").read_text())


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
@pytest.mark.parametrize("model", REFERENCE)
def test_reference_probabilities(model):
    for case in REFERENCE[model]:
        found = predict(case["examples"], model, noise=case["noise"]).probabilities
        expected = case["probabilities"]
        assert found == (None if expected is None else pytest.approx(expected, abs=1e-9))


@given(
    model=st.sampled_from(["tenenbaum", "mixture"]),
    n=st.sampled_from([2, 7, 30, 65]),
    noise=st.sampled_from([0, 1e-9, 0.1, 1]),
    data=st.data(),
)
def test_matches_listing_every_hypothesis(model, n, noise, data):
    examples = data.draw(st.lists(st.integers(1, n), min_size=1, max_size=12))
    [expected], [evidence], [posterior] = plain_scores(*plain_space(model, n), [examples], noise)
    found = predict(examples, model, n=n, noise=noise, top=20)
    assert found.probabilities == pytest.approx(expected, abs=1e-10)
    assert found.log_evidence == pytest.approx(evidence, abs=1e-10)
    best = np.sort(posterior[posterior > 0])[::-1][:20]
    assert [h.probability for h in found.hypotheses] == pytest.approx(best, rel=1e-9)


def test_hypotheses_are_named_in_words():
    assert predict("16, 8, 2, 64").hypotheses[0].name == "powers of 2"
    best = predict([16, 23, 19, 20], "tenenbaum").hypotheses[0]
    assert (best.name, best.size) == ("numbers from 16 to 23", 8)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_many_examples_on_a_large_range(noise):
    examples = np.random.default_rng(0).integers(4001, 6001, 400)
    found = predict(examples, n=10_000, noise=noise)
    assert found.hypotheses[0].name == f"numbers from {examples.min()} to {examples.max()}"
    assert np.array(found.probabilities)[[0, 4999, 9999]] == pytest.approx([0, 1, 0], abs=1e-9)
    assert found.log_evidence < -3000


def test_all_intervals_on_the_largest_range_match_a_closed_form():
    n = 10_000
    # The example 1 lies in the intervals 1..s, each with likelihood 1 / s.
    weights = 1 / np.arange(1, n + 1)
    expected = np.cumsum(weights[::-1])[::-1] / weights.sum()
    found = predict([1], HypothesisSpace.of(n, [Intervals()])).probabilities
    assert np.abs(found - expected).max() < 1e-10


def test_zero_likelihood_is_a_named_outcome():
    with pytest.warns(Notice, match="Going on with noise 0.1"):
        fallen = predict([1, 5, 13], "mao")
    assert fallen.noise == 0.1
    assert fallen.probabilities == predict([1, 5, 13], "mao", noise=0.1).probabilities
    with pytest.warns(Notice, match="likelihood is zero"):
        zero = predict([1, 5, 13], "mao", noise=0)
    assert (zero.outcome, zero.probabilities, zero.hypotheses) == ("zero likelihood", None, ())


def test_a_batch_has_one_noise_level():
    with pytest.warns(Notice, match="for all sets"):
        assert [p.noise for p in predict_sets([[2, 4], [1, 5, 13]], "mao")] == [0.1, 0.1]


def test_chunks_and_threads_do_not_change_a_batch(monkeypatch):
    sets = np.random.default_rng(0).integers(1, 101, (20, 3))
    alone = [predict(examples, noise=0.1).probabilities for examples in sets]
    monkeypatch.setattr(hypotheses, "_WORK_PER_CHUNK", 100_000)
    assert [p.probabilities for p in predict_sets(sets, noise=0.1, threads=3)] == alone


def test_a_composed_space_and_its_stored_form():
    rules = Family.multiples([3]) + Family.odd() + Family.sets({"dozen": [12]})
    composed = predict([12], HypothesisSpace.of(12, [rules, Intervals(scale=2)], [3, 1]))
    assert predict([12], FIXTURES / "space-v1.toml").probabilities == pytest.approx(
        composed.probabilities
    )
    weight = {s: s * math.exp(-s / 2) for s in range(1, 13)}
    intervals = sum(w / s for s, w in weight.items()) / sum(w * (13 - s) for s, w in weight.items())
    assert composed.log_evidence == pytest.approx(math.log(0.25 * (1 / 4 + 1) + 0.25 * intervals))


@pytest.mark.parametrize("text", ["6 , 8", "6;8", "6 8", "{6, 8}", "6_ 8", "6.0,8.0,", "6 and 8"])
def test_lists_as_people_type_them(text):
    assert predict(text).examples == (6, 8)


@pytest.mark.parametrize(
    ("examples", "options", "cause"),
    [
        ("6, 101", {}, "'101' is not a whole number from 1 to 100.*\n  6, 101\n     \\^\\^\\^$"),
        ("6.8", {}, "'6.8' is not"),
        ("-3", {}, "'-3' is not"),
        ("5-Jan", {}, "date"),
        ("2020-05-01T00:00:00", {}, "date"),
        ("1,001", {}, "thousands"),
        ("1,500 2,500", {"n": 10_000}, "thousands"),
        ([], {}, "no example"),
        ([[1, 2]], {}, "flat list"),
        ([1], {"n": 10_001}, "10,000"),
        ([1], {"noise": 2}, "noise"),
        ([1], {"model": "tenenbam"}, "Did you mean tenenbaum"),
    ],
)
def test_bad_input_names_the_cause(examples, options, cause):
    with pytest.raises(InputError, match=cause):
        predict(examples, **options)


def test_the_command(capsys, tmp_path):
    _, out, _ = run(capsys, "number", "predict", 16, 8, 2, 64)
    assert "powers of 2" in out
    assert " 32 1.00 ========" in out
    (tmp_path / "sets.txt").write_bytes("# sets\r\n12, 16\r\n\r\n1;5;13\r\n".encode("utf-16"))
    words = ["number", "predict", "--sets", tmp_path / "sets.txt", "--model", "mao", "--noise", 0]
    first, second = run_json(capsys, *words)["predictions"]
    assert first["probabilities"] == pytest.approx(REFERENCE["mao"][2]["probabilities"])
    assert (second["probabilities"], second["hypotheses"]) == (None, [])
    (tmp_path / "sets.txt").write_text("1 2\n3 x\n")
    code, _, err = run(capsys, *words)
    assert code == 2
    assert "sets.txt: line 2: 'x'" in err


@pytest.mark.slow
def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    # A file in each folder's place defeats the cache even for root, whom permissions do not stop.
    (tmp_path / "__pycache__").touch()
    shutil.copy(Path(rules.__file__).with_name("rule_kernels.py"), tmp_path / "copied.py")
    blocked = {name: str(tmp_path / "__pycache__") for name in ("HOME", "XDG_CACHE_HOME")}
    script = "import copied, numpy; print(copied.enumerate_rules(numpy.array([[0, 2, 1]]), 4))"
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | blocked | {"NUMBA_CACHE_DIR": ""},
        capture_output=True,
        text=True,
    )
    assert done.stdout == "[[5]]\n", done.stderr
