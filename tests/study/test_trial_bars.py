import numpy as np
import pytest

from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.study.report.trial_bars import trial_bars
from support import FIXTURES


def test_bars_show_the_answers_and_silence_is_named():
    trials = TrialSet.load(FIXTURES / "trials-v1.json")[:1]
    (axes,) = trial_bars(trials, {"people $x$": [[0.5, 0.2, 0.3]], "program": [None]}).axes
    (bars,) = [drawn for drawn in axes.collections if drawn.get_label() == "people $x$"]
    heights = np.array([np.ptp(bar.vertices[:, 1]) for bar in bars.get_paths()])
    assert heights / heights.sum() == pytest.approx([0.5, 0.2, 0.3])
    assert "no answer: program" in [text.get_text() for text in axes.texts]
