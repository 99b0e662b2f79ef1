import csv
import datetime

import openpyxl
import pytest

from gridmcmc import InputError, read_images

# tests/files/test_schema.py has these notices.
pytestmark = pytest.mark.filterwarnings("ignore:.*passed over the column")

CLEAN = ["#../.#./.##", ".../###/..#"]
FIRST, SECOND = [[1, 0, 0], [0, 1, 0], [0, 1, 1]], [[0, 0, 0], [1, 1, 1], [0, 0, 1]]
FLAT = [[cell for row in image for cell in row] for image in (FIRST, SECOND)]
NAMES = [f"x{n}" for n in range(9)]


def indexed(rows):
    return [[None, *range(len(rows[0]))], *([n, *row] for n, row in enumerate(rows))]


def spelled(rows, blank, ink):
    return [[ink if cell else blank for cell in row] for row in rows]


LAYOUTS = {
    "a cell a cell": [*FIRST, [], *SECOND],
    "titles": [["My images, week 2"], [], ["Image 1"], *FIRST, ["Image 2"], *SECOND],
    "headings": [["a", "b", "c"], *FIRST, [], [], *SECOND],
    "indented": [[], *([None, *row, None] for row in [*FIRST, [], *SECOND])],
    "side by side": [[*a, None, *b] for a, b in zip(FIRST, SECOND, strict=True)],
    "truth values": spelled([*FIRST, [], *SECOND], False, True),
    "decimal commas": spelled([*FIRST, [], *SECOND], "0,0", "1,0"),
    "joined frames": [*indexed(FIRST), *indexed(SECOND)[1:]],
    "numbered images": [
        ["image", "c1", "c2", "c3"],
        *([1, *row] for row in FIRST),
        *([2, *row] for row in SECOND),
    ],
    "a row an image": FLAT,
    "pandas": indexed(FLAT),
    "pandas without an index": [list(range(9)), *FLAT],
    "named rows": [["one", *FLAT[0]], ["two", *FLAT[1]]],
    "labels": [["ID", *NAMES, "label", "note"], [7, *FLAT[0], 1, "good"], [], [3, *FLAT[1], 0]],
    "flat, with blanks empty": [NAMES, *spelled(FLAT, None, "x")],
    "an image a cell": [["name", "Image", "rt"], ["a", CLEAN[0], 512], ["b", CLEAN[1], 1]],
    "images in a row": [CLEAN],
    "line breaks in cells": [[image.replace("/", "\n")] for image in CLEAN],
    "runs of digits": [["image"], ["100010011"], ["000111001"]],
    "a row a cell": [["100"], ["010"], ["011"], [], ["000"], ["111"], ["001"]],
    "rows across": [["100", "010", "011"], ["000", "111", "001"]],
    "examples and queries": [["examples", "queries"], [CLEAN[0], "10/01"], [CLEAN[1]]],
}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def saved(folder, rows, form):
    if form == "xlsx":
        return workbook(folder / "t.xlsx", data=rows)
    with (folder / "t.csv").open("w", newline="", encoding="utf-8-sig") as file:
        file.write("sep=;\r\n" if form == "sep=;" else "")
        csv.writer(file, delimiter=form[-1]).writerows(rows)
    return folder / "t.csv"


@pytest.mark.parametrize("form", [",", "\t", "sep=;", "xlsx"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(tmp_path, layout, form):
    assert read_images(saved(tmp_path, LAYOUTS[layout], form)).texts() == CLEAN


def test_sheets_follow_each_other_unless_they_have_roles(tmp_path):
    path = workbook(tmp_path / "t.xlsx", notes=[["Week two"]], one=FIRST, two=SECOND)
    assert read_images(path).texts() == CLEAN
    workbook(path, Queries=SECOND, Examples=FIRST)
    assert [*read_images(path).texts(), *read_images(path, noun="query").texts()] == CLEAN


@pytest.mark.parametrize("form", [",", "xlsx"])
def test_empty_blanks_need_a_size(tmp_path, form):
    path = saved(tmp_path, spelled(SECOND, None, "X"), form)
    with pytest.raises(InputError, match=r"left empty.*--grid"):
        read_images(path)
    assert read_images(path, grid=(3, 4)).texts() == ["..../###./..#."]
    assert read_images([CLEAN[0], path]).texts() == CLEAN
    path = saved(tmp_path, indexed(spelled([[0, 0, 0], [0, 1, 0], [0, 0, 0]], None, 1)), form)
    assert read_images(path).texts() == [".../.#./..."]


@pytest.mark.parametrize("form", [";", "xlsx"])
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["image"], [CLEAN[0]], [1.01e24]], "row 3, column 1: .*into a number"),
        ([["image"], [datetime.date(2001, 11, 10)]], "row 2, column 1: .*into a date"),
        ([["#NAME?"], [CLEAN[0]]], "row 1, column 1: .*for a formula"),
        ([[100], [10], [11]], "row 2, column 1: .*leading zeros"),
        ([[10]] * 3, "row 1, column 1: .*leading zeros"),
        ([["100000000000000" + "0" * 10]], "rounded"),
        ([[1, 0, 0], [0, 2, 0], [0, 1, 1]], "row 2, column 2: '2' is not a cell"),
        ([[1, 0, 0], [0, None, 0], [0, 1, 1]], "row 2, column 2: this cell is empty"),
        ([[1, 0, 0], [0, 1], [0, 1, 1]], "row 2, column 3: this cell is empty"),
        ([[CLEAN[0]], ["missing"], [CLEAN[1]]], "row 2, column 1: 'm' is not a cell"),
        ([["name", "image"], ["a", CLEAN[0]], ["b"]], "row 3 has no image"),
        ([["problem", "image"], ["a", CLEAN[0]], ["b", CLEAN[1]]], "gridmcmc batch"),
        ([["c1", "c10", "c2"], *FIRST], "'c10' stands before 'c2'"),
        ([[1, 0, 0] * 12] * 36, "the image is 36x36"),
        ([[1, None, 1], *[[]] * 8, [1]], "not clear where an image ends"),
    ],
)
def test_bad_sheets_name_the_place(tmp_path, rows, cause, form):
    with pytest.raises(InputError, match=rf"t\.(csv|xlsx: sheet 'data'): .*{cause}"):
        read_images(saved(tmp_path, rows, form))
