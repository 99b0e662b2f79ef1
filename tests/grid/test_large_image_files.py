"""Images of up to 32x32 are read from every form, and a second reading is never passed over."""

import csv
import json
import zlib

import numpy as np
import openpyxl
import pytest
from pandas import DataFrame
from PIL import Image as Pillow

from gridmcmc import InputError, Notice, read_images
from gridmcmc.grid.batch.problems import read_problems
from support import FIXTURES

IMAGES = FIXTURES / "inputs" / "images"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="f.txt"):
    with open(name, "w") as file:  # noqa: PTH123
        file.write(text)
    return name


def sheet(rows):
    with open("f.csv", "w", newline="") as file:  # noqa: PTH123
        csv.writer(file).writerows(rows)
    return "f.csv"


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("f.xlsx")
    return "f.xlsx"


def array_file(cells):
    np.save("f.npy", cells)
    return "f.npy"


def spelled(cells, marks="01?"):
    return np.array([*marks])[np.nan_to_num(cells, nan=2).astype(int)].tolist()


def runs(rows, between="", marks=".#?"):
    return [between.join(row) for row in spelled(rows, marks)]


def listed(cells):
    return np.where(np.isnan(cells), None, np.nan_to_num(cells).astype(int)).tolist()


def flat(cells):
    return cells.reshape(len(cells), -1)


def spaced(images):
    return [row for image in images for row in [*image, []]]


def headings(cells):
    return [f"x{n}" for n in range(cells[0].size)]


def random_cells(shape, seed=0):
    return np.random.default_rng(seed).choice([0, 1, np.nan], shape, p=[0.55, 0.4, 0.05])


# Those that show where each image ends, whatever its size.
CERTAIN = {
    "slashes": lambda c: saved("\n".join("/".join(runs(image)) for image in c)),
    "array": lambda c: c,
    "npy": array_file,
    "named": lambda c: saved(json.dumps({f"k{n}": listed(i) for n, i in enumerate(c)}), "f.json"),
    "arc": lambda c: {"train": [{"output": image} for image in listed(c)]},
    "an image a cell": lambda c: sheet([["image"], *(["/".join(runs(i))] for i in c)]),
}
BLOCKS = {
    "drawn": lambda c: saved("\n\n".join("\n".join(runs(image)) for image in c)),
    "titled": lambda c: saved("".join("Letter A\n" + "\n".join(runs(i)) + "\n\n" for i in c)),
    "digits": lambda c: saved("\n\n".join("\n".join(runs(i, " ", "01?")) for i in c)),
    "json": lambda c: saved(json.dumps(listed(c)), "f.json"),
    "json rows": lambda c: saved(json.dumps([runs(image) for image in c]), "f.json"),
    "arrays": list,
    "frames": lambda c: [DataFrame(image) for image in c],
    "arrays in a frame": lambda c: DataFrame({"image": list(c)}),
    "csv": lambda c: sheet(spaced(spelled(c))),
    "xlsx": lambda c: workbook(spaced(spelled(c))),
    "rows across": lambda c: sheet(map(runs, c)),
    "lists in cells": lambda c: sheet([["image"], *([json.dumps(i)] for i in listed(c))]),
}
FLAT = {
    "runs": lambda c: saved("\n".join(runs(flat(c)))),
    "runs in a line": lambda c: " ".join(runs(flat(c))),
    "a list of runs": lambda c: runs(flat(c)),
    "flat array": flat,
    "flat lists": lambda c: listed(flat(c)),
    "flat csv": lambda c: sheet([headings(c), *spelled(flat(c))]),
    "flat frame": lambda c: DataFrame(spelled(flat(c))),
}
JOINED = {
    "stacked": lambda c: sheet(spelled(np.vstack(c))),
    "stacked lists": lambda c: listed(np.vstack(c)),
    "side by side": lambda c: saved("\n".join(runs(np.hstack(c)))),
    "last axis": np.dstack,
}
FORMS = CERTAIN | BLOCKS | FLAT | JOINED


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(
    "grids",
    [[(9, 9), (12, 9)], pytest.param([(3, 20), (16, 16), (32, 32)], marks=pytest.mark.slow)],
)
def test_random_images_are_read_back(name, grids):
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    for grid in *grids, tuple(rng.integers(10, 16, 2)):
        cells = random_cells((2, *grid), rng)
        source = FORMS[name](cells)
        np.testing.assert_array_equal(read_images(source, grid=grid), cells)
        is_square = grid[0] == grid[1]
        is_plain = is_square or grid[1] not in (9, 16, 25)
        if name in CERTAIN or (name in BLOCKS and is_plain) or (name in FLAT and is_square):
            np.testing.assert_array_equal(read_images(source), cells)


@pytest.mark.parametrize("name", [*BLOCKS, *FLAT])
def test_rows_that_may_each_be_an_image_get_a_notice(name):
    cells = random_cells((2, 12, 16) if name in BLOCKS else (12, 4, 4))
    source = FORMS[name](cells)
    with pytest.warns(Notice, match="12 rows of 16 cells are read as .*4x4.*--grid 12x16") as told:
        np.testing.assert_array_equal(read_images(source), cells.reshape(-1, 4, 4))
    assert len(told) == 1
    read_images(source, grid=4)


def test_ordinary_flat_images_get_no_notice():
    for count in 1, 6, 33:
        assert len(read_images(flat(random_cells((count, 5, 5))))) == count
    cells = random_cells((16, 4, 4))
    named = [["id", *headings(cells)], *([n, *row] for n, row in enumerate(spelled(flat(cells))))]
    np.testing.assert_array_equal(read_images(sheet(named)), cells)
    np.testing.assert_array_equal(read_images(sheet(zip(["image", *runs(flat(cells))]))), cells)
    assert len(read_images([flat(cells)[:12], "1000/0000/0000/0000"])) == 13


@pytest.mark.parametrize(
    ("shape", "other"),
    [
        ((16, 16), "16 images of 4x4"),
        ((20, 10), "2 images of 10x10"),
        ((10, 15), "10 images of 5x3"),
    ],
)
def test_a_lone_rectangle_is_one_image_but_may_be_several(shape, other):
    cells = random_cells(shape)
    with pytest.warns(Notice, match=f"read as one image. If they are {other}"):
        np.testing.assert_array_equal(read_images(cells), [cells])


def test_a_list_of_runs_stays_flat_even_if_it_is_square():
    with pytest.warns(Notice, match="read as 9 images of 3x3.*--grid 9x9"):
        assert len(read_images(runs(np.eye(9)))) == 9


def test_named_rows_are_not_taken_for_one_image():
    cells = random_cells((10, 5, 3))
    rows = [["id", *headings(cells)], *([n, *row] for n, row in enumerate(spelled(flat(cells))))]
    with pytest.raises(InputError, match="15 cells make no square"):
        read_images(sheet(rows))
    np.testing.assert_array_equal(read_images("f.csv", grid=(5, 3)), cells)


def test_blanks_left_empty():
    cells = np.eye(12, 10, dtype=int)[::-1]
    marks = np.where(cells, "x", "")
    assert np.array_equal(read_images(sheet(marks), grid=(12, 10)), [cells])
    with pytest.raises(InputError, match=r"left empty.*--grid"):
        read_images("f.csv")
    assert np.array_equal(read_images(saved(DataFrame(marks).to_csv(), "f.csv")), [cells])
    square = np.stack([np.eye(10), np.eye(10)[::-1]])
    assert np.array_equal(read_images(sheet(np.where(flat(square), "x", ""))), square)


@pytest.mark.parametrize("shape", [(40, 40), (1, 10), (33, 10), (10, 33), (2, 40, 40)])
@pytest.mark.parametrize("form", [np.asarray, listed, array_file])
def test_a_refused_size_is_named_as_the_cause(shape, form):
    size = "x".join(map(str, shape[-2:]))
    with pytest.raises(InputError, match=f"the image is {size} .* 2x2 to 32x32") as caught:
        read_images(form(np.ones(shape)))
    assert "spreadsheet" not in str(caught.value)


def test_a_message_does_not_spell_out_a_large_image():
    with pytest.raises(InputError, match=r"is 32x32, but image 1 is 2x2") as caught:
        read_images(["10/01", np.eye(32)])
    assert len(str(caught.value)) < 200


def test_arrays_in_a_batch():
    def grids(shape):
        _, problems = read_problems(np.ones(shape), None, "image")
        return [[str(image.grid) for image in problem.images] for problem in problems]

    assert grids((2, 16, 16)) == [["16x16"]] * 2
    assert grids((2, 100)) == [["10x10"]] * 2
    assert grids((20, 10)) == [["20x10"]]
    with pytest.warns(Notice, match="one image of 12x9. If it is 12 of 3x3"):
        assert grids((2, 12, 9)) == [["12x9"]] * 2
    with pytest.warns(Notice, match=r"If it is one image, give it the shape \(1, 12, 9\)"):
        assert grids((12, 9)) == [["3x3"]] * 12


def centres(path, side):
    pixels = np.asarray(Pillow.open(path).convert("L"))
    places = ((np.arange(side) + 0.5) * len(pixels) / side).astype(int)
    return [pixels[np.ix_(places, places)] < 128]


@pytest.mark.parametrize(
    ("name", "side"), [("grid-10x10-at-256px.png", 10), ("grid-15x15-read-as-blank.png", 15)]
)
def test_a_blank_rim_is_kept(name, side):
    with pytest.warns(Notice, match="blank cells all round"):
        assert np.array_equal(read_images(IMAGES / name), centres(IMAGES / name, side))


@pytest.mark.parametrize(("name", "side"), [("grid-10x10-grey-lines.png", 10), ("shape.pbm", 3)])
def test_pictures_that_show_their_size(name, side):
    assert np.array_equal(read_images(IMAGES / name, ink="dark"), centres(IMAGES / name, side))


def test_a_letter():
    path = IMAGES / "letter-12x9.txt"
    assert read_images(path, grid=(12, 9)).texts() == ["/".join(path.read_text().split())]
    with pytest.warns(Notice, match="letter-12x9.txt: .*12 images of 3x3.*--grid 12x9"):
        assert len(read_images(path)) == 12


def test_images_under_their_names():
    assert read_images(IMAGES / "named-letters.json").texts() == ["###/.#./.#.", "#../#../###"]
    for source in {"queries": "10/01"}, {"a": ["10/01", "11/00"]}, {"input": [[1, 0], [0, 1]]}:
        with pytest.raises(InputError, match='no "examples"'):
            read_images(source)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["slashes", "digits", "json", "csv", "flat csv", "stacked lists"])
def test_the_most_images_of_the_largest_size(name):
    cells = random_cells((1001, 32, 32))
    np.testing.assert_array_equal(read_images(FORMS[name](cells[1:]), grid=32), cells[1:])
    with pytest.raises(InputError, match="1,000 images"):
        read_images(FORMS[name](cells), grid=32)


def test_equal_blocks_of_a_few_wide_rows_get_the_notice_too(tmp_path):
    (tmp_path / "wide.txt").write_text("\n\n".join(["\n".join(["0110" * 4] * 5)] * 3))
    with pytest.warns(Notice, match="one image of 5x16"):
        assert len(read_images(tmp_path / "wide.txt")) == 15
    assert len(read_images(tmp_path / "wide.txt", grid=(5, 16))) == 3


def labelled(cells, heading, is_first):
    frame = DataFrame(np.vstack(cells).astype(int))
    numbers = np.repeat(np.arange(len(cells)), cells.shape[1])
    frame.insert(0 if is_first else cells.shape[2], heading, numbers)
    return frame


TABLES = {
    "frame": lambda frame: frame,
    "csv": lambda frame: saved(frame.to_csv(index=False), "f.csv"),
    "csv of floats": lambda frame: saved(frame.astype(float).to_csv(index=False), "f.csv"),
    "csv with an index": lambda frame: saved(frame.to_csv(), "f.csv"),
}


@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.parametrize("form", TABLES)
def test_a_column_that_numbers_the_images_sets_them_apart(form, is_first):
    for side in 4, 10, 16:
        cells = random_cells((3, side, side)) > 0
        source = TABLES[form](labelled(cells, "image", is_first))
        np.testing.assert_array_equal(read_images(source), cells)

    # Sixteen images of 4x4 from each participant look just the same.
    source = TABLES[form](labelled(cells, "participant", is_first))
    with pytest.warns(Notice, match="16 images of 4x4. If they are one image of 16x16"):
        found = read_images(source, columns={"ignore": "participant"})
    np.testing.assert_array_equal(found, cells.reshape(-1, 4, 4))
    found = read_images(source, grid=16, columns={"ignore": "participant"})
    np.testing.assert_array_equal(found, cells)


@pytest.mark.parametrize("heading", ["row_id", "Row #", "Letter A"])
def test_numbered_rows_under_any_heading_may_be_one_image(heading):
    def read(cells):
        text = DataFrame(cells.astype(int)).rename_axis(heading).to_csv()
        return read_images(saved(text, "f.csv"), columns={"ignore": heading})

    cells = random_cells((16, 16)) > 0
    np.testing.assert_array_equal(read(cells[:10, :10]), [cells[:10, :10]])
    with pytest.warns(Notice, match="16 images of 4x4. If they are one image of 16x16"):
        read(cells)


@pytest.mark.parametrize(
    ("shape", "length", "other"),
    [
        ((1, 16, 16), 8, "one image of 16x16"),
        ((1, 12, 10), 5, "one image of 12x10"),
        ((2, 10, 10), 10, "2 images of 10x10"),
        ((2, 9, 9), 9, "2 images of 9x9"),
        ((3, 5, 5), 5, "3 images of 5x5"),
    ],
)
def test_lines_with_spaces_may_be_rows(shape, length, other):
    cells = random_cells(shape)
    text = "\n".join(" ".join(runs(row.reshape(-1, length))) for row in np.hstack(cells))
    with pytest.warns(Notice, match=f"If they are {other}, give --grid {shape[1]}x{shape[2]}"):
        each = read_images(text)
    np.testing.assert_array_equal(np.ravel(each), np.hstack(cells).ravel())
    assert read_images(text, grid=each[0].grid) == each
    np.testing.assert_array_equal(read_images(text, grid=shape[1:]), cells)


def test_an_image_a_line_with_spaces_between_its_rows_gets_no_notice():
    for shape in (8, 5, 5), (3, 7, 5), (10, 12, 12):
        cells = random_cells(shape)
        np.testing.assert_array_equal(
            read_images("\n".join(map(" ".join, map(runs, cells)))), cells
        )


@pytest.mark.parametrize(
    ("source", "other"),
    [
        ([np.ones((rows, 9)) for rows in (12, 11, 14)], "one image of 12x9, give"),
        (np.ones((48, 16)), "3 images of 16x16, give --grid 16x16"),
        ([np.ones((20, 36))] * 3, "one image of 20x36, that is too large"),
        (runs(np.eye(64)), "one image of 64x64, that is too large"),
    ],
)
def test_rows_are_not_cut_up_silently_if_they_look_like_large_images(source, other):
    with pytest.warns(Notice, match=f"If they are {other}"):
        read_images(source)


def test_a_colour_axis_is_pointed_out():
    with pytest.warns(Notice, match="If it holds 3 of 12x10"):
        read_images(np.dstack([np.eye(12, 10)] * 3))


def test_rows_of_text_name_a_refused_size():
    rows = runs(np.eye(40))
    files = saved("\n".join(["Letter", *rows])), sheet([["", "image"], [0, "/".join(rows)]])
    for source in rows, *files:
        with pytest.raises(InputError, match="the image is 40x40"):
            read_images(source)
