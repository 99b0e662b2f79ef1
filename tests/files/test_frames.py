"""What a notebook needs: DataFrames in and out, dictionaries, and plots on given axes."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import gridmcmc
from gridmcmc import InputError, Stimuli, read_images
from gridmcmc.grid.batch.problems import read_problems
from gridmcmc.grid.images.image import SHADES
from gridmcmc.number.lists import parse_numbers
from gridmcmc.number.set_files import read_sets

CLEAN = ["#../.#./.##", ".../###/..#"]
CELLS = np.array(read_images(CLEAN))
FLAT = pd.DataFrame(CELLS.reshape(2, 9)).add_prefix("c")


@pytest.mark.parametrize(
    "frame",
    [
        read_images(CLEAN).to_frame(),
        pd.DataFrame({"id": [1, 2], "Image": list(CELLS), "note": ["a", None]}),
        pd.DataFrame({"examples": CLEAN, "queries": ["10/01", None]}),
        pd.DataFrame({"drawing": CLEAN}),
        FLAT,
        FLAT.assign(label=[1, 0], shape=["hook", "tee"]),
        FLAT.replace({0: ".", 1: "#"}),
        FLAT.convert_dtypes(),
    ],
)
@pytest.mark.filterwarnings("ignore:.*passed over the columns? .(note|label).")
def test_images_from_a_frame(frame):
    assert read_images(frame).texts() == CLEAN


def test_a_frame_of_several_problems_is_a_batch_and_not_one_set():
    frame = pd.DataFrame({"problem": ["a\x1b", "b"], "image": list(CELLS)})
    with pytest.raises(InputError, match="several groups"):
        read_images(frame)
    _, problems = read_problems(frame, None, "image")
    assert [(*p.name, *p.images.texts()) for p in problems] == [
        ("a\\x1b", CLEAN[0]),
        ("b", CLEAN[1]),
    ]


def test_stimuli_from_a_dictionary_or_a_frame():
    stimuli = Stimuli(Stimuli.builtin().concepts[:3])
    trials = gridmcmc.build_trials(stimuli, ways=3, infer_concepts=False)
    by_role = {c.name: {"learn": c.learn.texts(), "test": c.test} for c in stimuli}
    for source in by_role, {c.name: np.array(c.images) for c in stimuli}, stimuli.to_frame():
        assert Stimuli(source).to_frame().equals(stimuli.to_frame())
        assert gridmcmc.build_trials(source, ways=3, infer_concepts=False) == trials
    with pytest.raises(InputError, match=r"concept 'a': .*'2' is not a cell"):
        Stimuli({"a": ["120/010"]})


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame([[16, 8, 2], [6, 6, None]]),
        pd.DataFrame([[16, 8, 2], [6, 6, None]], columns=[1, 2, 3]),
        pd.DataFrame({"set": [[16, 8, 2], "6, 6"], "rt": [900, 850]}),
        pd.DataFrame(["16 8 2", "6 6"]),
    ],
)
def test_sets_from_a_frame(frame):
    assert read_sets(frame, 100) == [((16, 8, 2), ()), ((6, 6), ())]
    with pytest.raises(InputError, match="DataFrame is not one list"):
        parse_numbers(frame, 100)


def test_column_labels_that_could_be_a_set_are_refused():
    with pytest.raises(InputError, match="look like a set"):
        read_sets(pd.DataFrame([[16, 8, 2]], columns=[10, 11, 12]), 100)


def test_responses_from_a_frame_come_back_as_one():
    frame = pd.DataFrame({"subject": ["x", "y"], "set": "4 12 16", "answer": [[20, 8], 24]})
    table = gridmcmc.tabulate_responses(frame).to_frame()
    assert table[["participant", "answer"]].values.tolist() == [[0, "8 20"], [1, "24"]]
    assert gridmcmc.tabulate_responses(table).to_frame().equals(table)


def test_images_draw_on_given_axes():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    images = read_images("10/?0 01/11")
    assert images[0].plot(ax=left) is images.plot(ax=right) is figure
    drawn = left.collections[0]
    shades = [
        to_hex(colour)
        for middle in [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)]
        for path, colour in zip(drawn.get_paths(), drawn.get_facecolor(), strict=True)
        if path.contains_point(middle)
    ]
    assert shades == [SHADES[cell] for cell in (1, 0, None, 0)]
    assert len(right.collections) == 2 and right.yaxis_inverted()
