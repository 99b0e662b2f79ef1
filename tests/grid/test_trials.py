import json
from collections import Counter

import pytest

from gridmcmc import InputError, Interrupted
from gridmcmc.grid.trials.builder import build_trials
from gridmcmc.grid.trials.stimuli import Stimuli
from gridmcmc.grid.trials.trial_set import TrialSet
from support import FIXTURES, goodness_of_fit

STIMULI = Stimuli.builtin()
SMALL = FIXTURES / "stimuli-v1.json"


def test_each_test_image_is_the_target_of_one_trial():
    trials = build_trials(infer_concepts=False)
    assert [t.queries[t.target] for t in trials] == [image for c in STIMULI for image in c.test]
    for trial in trials:
        assert trial.examples == STIMULI[trial.concept].learn
        assert len(set(trial.query_concepts)) == 9
        for name, query in zip(trial.query_concepts, trial.queries, strict=True):
            assert query in STIMULI[name].test


@pytest.mark.slow
def test_places_and_foils_are_uniform_and_ids_tell_seeds_apart():
    trials = [t for seed in range(20) for t in build_trials(seed=seed, infer_concepts=False)]
    assert len({trial.id for trial in trials}) == len(trials)
    places = Counter(trial.target for trial in trials)
    assert goodness_of_fit(places, dict.fromkeys(range(9), 1 / 9)) > 0.001
    foils = Counter(q for t in trials for i, q in enumerate(t.queries) if i != t.target)
    assert goodness_of_fit(foils, {image: 1 / 60 for c in STIMULI for image in c.test}) > 0.001


def test_version_1_opens_and_its_seed_still_gives_the_same_trials(tmp_path):
    stored = TrialSet.load(FIXTURES / "trials-v1.json")
    assert stored == build_trials(SMALL, ways=3, seed=5)
    stored[1:].save(tmp_path / "part.json")
    assert list(TrialSet.load(tmp_path / "part.json")) == list(stored)[1:]


@pytest.mark.parametrize(
    ("key", "value"),
    [("target", 3), ("target", "0"), ("concept", "other"), ("examples", []), ("queries", None)],
)
def test_damaged_trials_are_refused(tmp_path, key, value):
    document = json.loads((FIXTURES / "trials-v1.json").read_text())
    document["trials"][1][key] = value
    (tmp_path / "t.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="damaged"):
        TrialSet.load(tmp_path / "t.json")


@pytest.mark.parametrize(
    ("foil", "kind", "reason"),
    [
        ("0000/0000/0011/0011", "duplicate", "same image as the target"),
        ("1100/1100/0011/0011", "duplicate", "one of the examples"),
        ("1100/1100/0000/0000", "ambiguous", "has the shape"),
        ("1111/1111/0000/0000", "ambiguous", "can be drawn"),
        ("1001/0000/0000/0000", None, None),
    ],
)
def test_flags(tmp_path, foil, kind, reason):
    squares = ["1100/1100/0011/0011", "0011/0011/1100/1100", "1100/1110/0110/0000"]
    stimuli = {"squares": [*squares, "0000/0000/0011/0011"], "other": [*squares, foil]}
    (tmp_path / "s.json").write_text(json.dumps(stimuli))
    trial = build_trials(tmp_path / "s.json", ways=2)[0]
    assert [(f.kind, f.query) for f in trial.flags] == ([(kind, 1 - trial.target)] if kind else [])
    assert all(reason in flag.reason for flag in trial.flags)


def test_too_few_concepts():
    with pytest.raises(InputError, match="need 9 concepts, but there are 3"):
        build_trials(SMALL)


def test_an_interruption_keeps_the_trials_so_far():
    def stop(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        build_trials(SMALL, ways=3, progress=stop)
    assert caught.value.partial == build_trials(SMALL, ways=3)[:2]
