"""Whatever is passed or stored, the outcome is a result or an InputError."""

import contextlib
import inspect
import json
import math
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas import DataFrame

import gridmcmc as g
from support import FIXTURES

pytestmark = pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

WILD = [
    *[None, True, -1, 0, 2.5, math.nan, math.inf, 10**5000, 1j, b"1", object(), "", "?", "a\0"],
    *[[], [None], [[]], ("?", 1), {}, {1: 2}, {"BEGIN": np.ones(2)}, {3}, range(10**30)],
    *[np.ones(2), np.array(3), np.array(["a", "b"])],
]
PAIR = ["10/00", "00/01"]
STIMULI = FIXTURES / "stimuli-v1.json"
POSTERIOR = g.Posterior.load(FIXTURES / "posterior-v1.json")
TRIALS = g.TrialSet.load(FIXTURES / "trials-v1.json")
PIXEL = g.infer(PAIR, model="pixel")

QUICK = [
    *map(partial, [g.Grammar, g.ProgramModel, g.ChunkModel, g.PatchModel, g.PixelModel]),
    *(partial(kind.load, path="") for kind in (g.Grammar, g.Posterior, g.Stimuli, g.TrialSet)),
    *(partial(value.save, path="out") for value in (PIXEL, TRIALS, g.Stimuli.load(STIMULI))),
    *map(partial, [POSTERIOR.draw, POSTERIOR.draw_programs, g.draw_concepts]),
    partial(PIXEL.log_predictive, queries=PAIR),
    partial(g.Stimuli, concepts=g.Stimuli.load(STIMULI)),
    partial(g.TrialSet, trials=TRIALS),
    partial(g.infer, examples=PAIR, model="pixel"),
    partial(g.score, program="ADD(1x1)", examples=PAIR),
    partial(g.draw, program="ADD(1x1)"),
    partial(g.classify, examples=PAIR, queries=PAIR, model="pixel"),
    partial(g.classify_trials, trials=TRIALS, model="pixel"),
    partial(g.build_trials, stimuli=STIMULI, ways=2, infer_concepts=False),
]
SLOW = [
    partial(g.batch, problems={"a": PAIR}, out="out.csv", models="pixel", threads=1),
    partial(g.complete, images="1?/00", model="pixel"),
    partial(g.fit, data=DataFrame({"image": ["10/00", "01/00"]}), models="pixel", noise=0, folds=0),
    partial(g.check_model, model="pixel"),
    partial(g.Mixture, models=["pixel", "patch"]),
    partial(g.FigureModel),
    partial(g.ShapeFamily, shapes="##/#."),
    partial(g.FittedModel, base="pixel"),
    partial(g.train_network, model="pixel", out="net", grid=2, steps=1),
    partial(
        g.amortization_gap,
        model="pixel",
        network=FIXTURES / "network-v1.safetensors",
        grid=2,
        trials=2,
    ),
]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "call",
    [*QUICK, *(pytest.param(call, marks=pytest.mark.slow) for call in SLOW)],
    ids=lambda call: call.func.__qualname__,
)
def test_wild_arguments(call):
    faults = []
    for name in sorted(inspect.signature(call).parameters.keys() - {"progress"}):
        for index, value in enumerate(WILD):
            if name == "scheduler" and isinstance(value, str) and value:
                continue  # Dask would look for a host of this name
            try:
                call(**{name: value})
            except g.InputError:
                pass
            except Exception as error:
                faults.append(f"{name}=WILD[{index}]: {error!r}")
            Path("net").unlink(missing_ok=True)
    assert not faults, "\n".join(faults)


VALUES = st.sampled_from(
    [
        *[None, True, -1, 0, 1, 8, 0.5, 1e308, 2**70, math.nan, [], {}, [[]], [0], {"a": 1}],
        *["", "\x1b[2J", "\ud800", "$^$", "exact", "pixel", "10/01", ["10/01"], "ADD(1x1)"],
    ]
)


@st.composite
def damaged(draw, document):
    """The document with one part, at any depth, replaced or left out."""
    if not isinstance(document, dict | list) or not document:
        return draw(VALUES)
    copy = document.copy()
    key = draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    change = draw(st.sampled_from(["within", "within", "within", "replace", "remove"]))
    if change == "remove":
        del copy[key]
    else:
        copy[key] = draw(damaged(copy[key]) if change == "within" else VALUES)
    return copy


def use_posterior(posterior):
    grids = {image.grid for image in (*posterior.examples, *posterior.samples, *posterior.slips)}
    assert len(grids) == 1
    posterior.draw(2)
    posterior.draw_programs(2)


def use_trials(trials):
    assert len(g.classify_trials(trials, model="pixel").probabilities) == len(trials)


def use_stimuli(stimuli):
    assert all(t.id.isprintable() for t in g.build_trials(stimuli, ways=2, infer_concepts=False))


def stored(name):
    return json.loads((FIXTURES / f"{name}-v1.json").read_text())


@pytest.mark.parametrize(
    ("kind", "document", "use"),
    [
        (g.Posterior, stored("posterior"), use_posterior),
        (g.TrialSet, stored("trials"), use_trials),
        (g.Stimuli, stored("stimuli"), use_stimuli),
        (g.Stimuli, {n: {"learn": PAIR, "test": [[[0, 1], [1, 0]]]} for n in "ab"}, use_stimuli),
        (g.Stimuli, [{"concept": n, "image": "10/01"} for n in "ab" * 4], use_stimuli),
    ],
)
@in_one_folder
@given(data=st.data())
def test_damaged_json(kind, document, use, data):
    Path("file.json").write_text(json.dumps(data.draw(damaged(document))))
    with contextlib.suppress(g.InputError):
        loaded = kind.load("file.json")
        loaded._repr_html_().encode()
        use(loaded)


@given(
    damaged(
        stored("posterior")["model_settings"]["grammar"]
        | {"sizes": {"ADD": {"min": 1, "max": 2}}, "length_weights": [1, 2]}
    )
)
def test_damaged_grammars(fields):
    with contextlib.suppress(g.InputError):
        model = g.ProgramModel(g.Grammar(**fields))
        [(program, images)] = g.draw_concepts(model, grid=3)
        assert g.score(program, images, grammar=model.grammar).log_likelihood > -math.inf


def resume(path):
    g.batch({"a": "10/00"}, "out.csv", models="pixel", threads=1)


def answer(path):
    result = g.classify([*PAIR, "11/00"], PAIR, model="pixel", network=path)
    assert sum(result.probabilities) == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("checkpoint-v1.sqlite", resume),
        ("network-v1.safetensors", answer),
        ("grammar-v1.toml", g.Grammar.load),
    ],
)
@in_one_folder
@given(data=st.data())
def test_damaged_bytes(name, use, data):
    content = bytearray((FIXTURES / name).read_bytes())
    used = [place for place, byte in enumerate(content[:16384]) if byte]
    for place in data.draw(st.lists(st.sampled_from(used), min_size=1, max_size=3)):
        content[place] = data.draw(st.integers(0, 255))
    Path("out.csv.checkpoint").write_bytes(content)
    with contextlib.suppress(g.InputError):
        use("out.csv.checkpoint")
