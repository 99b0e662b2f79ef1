import json

import numpy as np
import pandas as pd
import pytest

from gridmcmc import InputError, Stimuli, read_images
from gridmcmc.cli.pictures import side_by_side
from gridmcmc.grid.images.reading.sources import stored_images

CLEAN = ["#.?/?#./.##"]
ROWS = [[1, 0, None], [None, 1, 0], [0, 1, 1]]
ARRAY = np.array(ROWS, float)
MASKED = np.ma.array([[1, 0, 1], [7, 1, 0], [0, 1, 1]], mask=np.isnan(ARRAY))


@pytest.mark.parametrize(
    "source",
    [
        *("10?/?10/011", "10??10011", ["10?", "?10", "011"], ROWS, [ROWS]),
        *(ARRAY, ARRAY.ravel(), ARRAY.tolist(), 255 - 255 * ARRAY, np.array(ROWS)),
        *(MASKED, [MASKED], list(MASKED), MASKED[None], MASKED.ravel(), MASKED > 0),
        *(pd.DataFrame(ROWS), {"train": [{"output": ROWS}]}, stored_images(CLEAN)),
    ],
)
@pytest.mark.filterwarnings("ignore:Dark is read")
def test_hidden_cells_in_memory(source):
    assert read_images(source).texts() == CLEAN


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "1 0 ?\n? 1 0\n0 1 1"),
        ("a.txt", "1.0 0.0 nan\nnan 1.0 0.0\n0.0 1.0 1.0"),
        ("a.csv", "1,0,?\n?,1,0\n0,1,1"),
        ("a.csv", "1,0,nan\nnan,1,0\n0,1,1"),
        ("a.csv", "X,,?\n?,X,\n,X,X"),
        ("a.csv", "id,image\n1,10?/?10/011"),
        ("a.json", json.dumps(ROWS)),
        ("a.json", json.dumps(ARRAY.tolist())),
    ],
)
def test_hidden_cells_in_files(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_images(tmp_path / name, grid=3).texts() == CLEAN


@pytest.mark.parametrize("rows", [[[1, None], [None, 1]], [[1, 0], [None, None], [0, 1]]])
def test_missing_values_that_may_be_blanks_or_gaps_are_refused(rows):
    with pytest.raises(InputError, match="blank or hidden"):
        read_images(pd.DataFrame(rows))


def test_hidden_cells_are_shown_or_refused(tmp_path):
    assert side_by_side(read_images("1?/01")) == "  # ?\n  . #"
    (path := tmp_path / "stimuli.json").write_text(json.dumps({"a": CLEAN * 4}))
    with pytest.raises(InputError, match="hidden cells, which a set of stimuli cannot take"):
        Stimuli.load(path)
