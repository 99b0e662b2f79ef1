import numpy as np
import pytest

from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.stats.distances import Average
from gridmcmc.study.report.pair_table import pair_table
from gridmcmc.study.report.trial_bars import trial_bars
from support import FIXTURES


def test_bars_show_the_answers_and_silence_is_named():
    trials = TrialSet.load(FIXTURES / "trials-v1.json")[:1]
    (axes,) = trial_bars(trials, {"people $x$": [[0.5, 0.2, 0.3]], "program": [None]}).axes
    (bars,) = [drawn for drawn in axes.collections if drawn.get_label() == "people $x$"]
    heights = np.array([np.ptp(bar.vertices[:, 1]) for bar in bars.get_paths()])
    assert heights / heights.sum() == pytest.approx([0.5, 0.2, 0.3])
    assert "program (no answer)" in [text.get_text() for text in axes.texts]


def test_long_and_many_series_keep_their_own_label_and_colour():
    trials = TrialSet.load(FIXTURES / "trials-v1.json")[:1]
    names = [f"people: {'long ' * 9}{n}{' long' * 9}" for n in range(20)] + ["program", "pixel"]
    (axes,) = trial_bars(trials, {name: [[0.5, 0.2, 0.3]] for name in names}).axes
    bars = [drawn for drawn in axes.collections if drawn.get_label() in names]
    floors_and_colours = {(b.get_paths()[0].vertices[0, 1], *b.get_facecolor()[0]) for b in bars}
    assert len(floors_and_colours) == len(names)
    assert len({text.get_text() for text in axes.texts if "people" in text.get_text()}) == 20
    pairs = {(names[0], name): Average(0.5, 3) for name in names[1:3]}
    (axes,) = pair_table(pairs, "title", "").axes
    assert len({text.get_text() for text in axes.texts if "people" in text.get_text()}) == 3
