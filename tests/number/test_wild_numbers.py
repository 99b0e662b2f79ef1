"""Any argument or file gives a sound result or an InputError."""

import itertools
import json
import math
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridmcmc import InputError, number
from gridmcmc.files.tensors import read_tensors, write_tensors
from gridmcmc.number import Family, HypothesisSpace, Intervals
from support import FIXTURES

pytestmark = pytest.mark.filterwarnings("ignore::gridmcmc.Notice", "error::RuntimeWarning")

NETWORK = FIXTURES / "number-network-paper-v1.safetensors"
FITTED = FIXTURES / "fitted-model-v1.safetensors"
WITH_TREES = FIXTURES / "fitted-model-v2.safetensors"
SPACE = FIXTURES / "fitted-space-v1.safetensors"
SURVEY = "Accepts: 2 4,Accepts: 3\n6 8,9\n"
WILD = [
    *[-1, 10**5000, math.nan, "", "x\0", b"1", object(), [[]], [None], {"a": None}],
    *[np.array(3.5), np.zeros((2, 2)), range(10**12), itertools.repeat(1), Path("absent.toml")],
]
# Good arguments, and the names of the others.
CALLS = [
    (number.predict, {"examples": [2]}, "model noise n top"),
    (number.predict_sets, {"sets": [[2]], "n": 5}, "model noise top threads progress"),
    (number.load_model, {"model": "fitted"}, "n"),
    (number.language_space, {"n": 5, "size": 9}, ""),
    (number.read_survey, {"path": "survey.csv"}, "unite n"),
    (number.read_responses, {"path": "ratings.csv", "scale": (1, 7)}, "n leave_out"),
    (number.fit, {"data": "survey.csv"}, "model n learners folds seed threads progress"),
    (number.evaluate, {"data": "survey.csv", "model": "mao"}, "refit noise folds seed threads"),
    (number.explain_number_network, {"network": NETWORK}, "examples survey"),
    (
        number.train_number_network,
        {"steps": 1},
        "out architecture width survey unite learning_rate seed progress",
    ),
    (HypothesisSpace.of, {"n": 5, "families": [Intervals()]}, "weights"),
    (Family.multiples, {"factors": [2]}, ""),
    (Family.sets, {"members_by_name": {"a": [1]}}, ""),
    (Intervals, {}, "scale"),
]


@pytest.mark.parametrize(("function", "good", "others"), CALLS, ids=[c[0].__name__ for c in CALLS])
def test_wild_arguments_are_refused(function, good, others, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("survey.csv").write_text(SURVEY)
    Path("ratings.csv").write_text("set,target,rating\n1,2,3\n")
    for name, value in itertools.product([*good, *others.split()], WILD):
        with pytest.raises(InputError):
            function(**good | {name: value})
            pytest.fail(f"{name} took a {type(value).__name__}")


def assert_sound(model):
    prediction = number.predict([1, 2], model)
    assert all(0 <= p <= 1 for p in prediction.probabilities)
    assert all(0 <= h.probability <= 1.001 and h.name.isprintable() for h in prediction.hypotheses)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("wild")


SETTINGS = {
    "weight": [2, 1e-12, 0, "x"],
    "intervals": [True, False, 1],
    "scale": [0.1, 1e9, True],
    "multiples": [[1], [2, 9999], [], [0], 3],
    "powers": [[2], [10_000], [1]],
    "ends_in": [[0, 9], [10], "1"],
    "primes": [True, False, [2]],
    "sets": [{"a": [1]}, {"a": "2 3"}, {"a": [70]}, {"\x1b": [1]}, {"a": {"1": 2}}, {}, [1]],
}
LINES = [
    f"{key} = {json.dumps(value).replace(':', ' =')}"
    for key, values in SETTINGS.items()
    for value in values
]


@given(
    n=st.sampled_from([2, 64, 65, 1, 2.5]),
    families=st.lists(st.lists(st.sampled_from(LINES), min_size=1, max_size=2), max_size=2),
)
def test_any_space_file(folder, n, families):
    lines = [f"n = {n}", *("\n".join(["[[family]]", *family]) for family in families)]
    (folder / "space.toml").write_text("\n".join(lines))
    with suppress(InputError):
        assert_sound(folder / "space.toml")


HEADERS = [
    *["set,target,yes,no", "set,target,rating,room", "set,answer,room,n"],
    "Accepts: 2 4,Accepts: 3,Accepts: 2 4 4,id",
]
CELLS = ["1", "2", "5", "0", "1", "3", "6", "2 4", "1 2 3 4 5 6", "", "yes", "nan", "²", "9" * 5000]


@given(
    header=st.sampled_from(HEADERS),
    rows=st.lists(st.tuples(*[st.sampled_from(CELLS)] * 4), min_size=1, max_size=3),
)
def test_any_table_of_answers(folder, header, rows):
    (folder / "answers.csv").write_text("\n".join([header, *map(",".join, rows)]), "utf-8")
    with suppress(InputError):
        responses = number.read_responses(folder / "answers.csv", n=6)
        assert np.all(responses.sums <= responses.counts)
        assert math.isfinite(number.evaluate(responses, "mixture").measures[-1].value)


DAMAGE = [
    lambda t: t[1:],
    lambda t: t[..., :1],
    lambda t: t[:0],
    lambda t: t[np.newaxis],
    lambda t: t.ravel()[:1].reshape(()),
    lambda t: t.astype(np.float64 if t.dtype != np.float32 else np.int8),
    np.zeros_like,
    np.negative,
    lambda t: np.full_like(t, 3e38) if t.dtype == np.float32 else ~np.zeros_like(t),
    lambda t: np.full(t.shape, np.nan, np.float32),
]


@pytest.mark.parametrize("source", [FITTED, WITH_TREES, SPACE, NETWORK], ids=lambda path: path.stem)
def test_any_damage_to_a_stored_model(folder, source):
    description, tensors = read_tensors(source)
    cases = [
        *((description, tensors | {k: harm(t)}) for k, t in tensors.items() for harm in DAMAGE),
        *((description, {k: t for k, t in tensors.items() if k != gone}) for gone in tensors),
        *(
            (description | {key: value}, tensors)
            for key in description
            for value in (None, [], 0, 10_000, "\x1b")
        ),
    ]
    refused = 0
    for case in cases:
        write_tensors(folder / "model.safetensors", *case)
        try:
            model = number.load_model(folder / "model.safetensors")
        except InputError:
            refused += 1
            continue
        assert_sound(model)
        if source == NETWORK:
            assert number.explain_number_network(model, [1]).readings[0].leading
    assert len(cases) / 2 < refused < len(cases)


def test_a_name_stays_text_in_a_notebook():
    space = HypothesisSpace.of(5, [Family.sets({"<script>": [1]})])
    assert "&lt;script&gt;" in number.predict([1], space)._repr_html_()
