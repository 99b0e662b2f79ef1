import pytest

from gridmcmc import Interrupted
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.study.design.ranking import rank_trials
from support import FIXTURES


def test_an_interruption_ranks_by_the_models_that_finished():
    def stop(task, done, total):
        if "chunk" in task:
            raise KeyboardInterrupt

    trials = TrialSet.load(FIXTURES / "trials-v1.json")
    with pytest.raises(Interrupted) as caught:
        rank_trials(trials, models=["pixel", "patch", "chunk"], threads=1, progress=stop)
    assert caught.value.partial == rank_trials(trials, models=["pixel", "patch"], threads=1)
