import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gridmcmc import InputError, Notice, read_images
from gridmcmc.grid.images.image import Image

CLEAN = ["#../.#./.##", ".../###/..."]
CELLS = [[[1, 0, 0], [0, 1, 0], [0, 1, 1]], [[0, 0, 0], [1, 1, 1], [0, 0, 0]]]
TEXTS = [
    "100/010/011\n000/111/000\n",
    "100/010/011 000/111/000",
    '"100/010/011","000/111/000",\n',
    "X../.x./.XX\n\n\n.../XXX/...",
    "100\n010\n011\n\n000\n111\n000\n",
    "1,0,0,\n0,1,0,\n0,1,1,\n,,,\n0,0,0,\n1,1,1,\n0,0,0,\n",
    "1\t0\t0\n0\t1\t0\n0\t1\t1\n\n. . .\n# # #\n. . .",
    "1 0 0 / 0 1 0 / 0 1 1\n0 0 0 / 1 1 1 / 0 0 0",
    "100 010 011\n000 111 000",
    "100010011\n000111000",
    "1,0,0,0,1,0,0,1,1\n0,0,0,1,1,1,0,0,0",
    "1.0 0.0 0.0\n0.0 1.0 0.0\n0.0 1.0 1.0\n\n0.0 0.0 0.0\n1.0 1.0 1.0\n0.0 0.0 0.0",
    json.dumps(CLEAN),
    json.dumps(CELLS, indent=1),
    json.dumps({"examples": [image.split("/") for image in CLEAN]}),
]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_files_as_people_save_them(tmp_path, text, encoding, line_end):
    path = tmp_path / "examples.txt"
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_images(str(path)).texts() == CLEAN


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32])
@pytest.mark.parametrize("shape", [(2, 3, 3), (2, 9)])
def test_arrays(tmp_path, dtype, shape):
    array = np.array(CELLS, dtype=dtype).reshape(shape)
    np.save(tmp_path / "examples.npy", array)
    for source in (array, list(array), array.tolist(), tmp_path / "examples.npy"):
        assert read_images(source).texts() == CLEAN


@given(arrays(bool, st.tuples(st.integers(2, 8), st.integers(2, 8))))
def test_an_image_survives_its_text_and_array_forms(cells):
    [image] = read_images(cells)
    assert np.array_equal(np.asarray(image), cells)
    assert read_images(str(image)) == (image,)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            ["100/010/011", "100/01/011"],
            "example 2: row 2 has 2 cells.*\n  100/01/011\n {6}\\^\\^$",
        ),
        (["100/020/011"], "example 1: '2' is not a cell.*\n.*\n {7}\\^$"),
        (["100/010/011", "10/01"], "example 2 .* is 2x2, but example 1 is 3x3"),
        (["/".join(["100" * 11] * 33)], "33x33.*32x32"),
        (["10101"], "1x5"),
        (["1" * 24], "leading zeros"),
        (["1.01E+24"], "spreadsheet"),
        (["missing.txt"], "missing.txt: there is no such file"),
        (["10/01", ""], "example 2: it is empty"),
        ([], "no example"),
        (np.array([[0, 255], [1, 0]]), r"index \[0, 1\] is 255"),
        (np.array([[0, np.inf], [0, 0]]), "inf"),
        (np.zeros((2, 2, 2, 2)), "shape"),
        ([[0, 1], [1]], "row 2 has 1"),
        (["10/01"] * 1001, "1,000"),
        (Image((2, 2), 4), "outside its 2x2 grid"),
        ([None], "None is not an image"),
    ],
)
def test_bad_images_show_the_place(source, message):
    with pytest.raises(InputError, match=message):
        read_images(source, noun="example")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"10\n01\n\n10\n0\n11\n", "line 5: row 2 has 1"),
        (b"100\n" * 33, "empty line between images"),
        (b'["10/01",]', "line 1, column"),
        (b"[" * 100_000, "nested too deeply"),
        (b'["bad.txt"]', "'b' is not a cell"),
        (b"1,,0\n0,,1\n", "line 1: this cell is empty"),
        (b"## \n ##\n", "spaced unevenly"),
        (b"1,1,\n,1,1\n", "spaced unevenly"),
        (b"\n\n", "holds no image"),
        (bytes(range(256)), "not a text file"),
    ],
)
def test_bad_files_are_named(tmp_path, content, message):
    path = tmp_path / "bad.txt"
    path.write_bytes(content)
    with pytest.raises(InputError, match=message) as caught:
        read_images(path)
    assert str(caught.value).startswith(str(path))


def test_an_image_that_ends_like_a_file_name():
    assert read_images("X.../.XXX").texts() == ["#.../.###"]


def test_a_pickled_array_is_not_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], dtype=object))
    with pytest.raises(InputError, match="Python objects"):
        read_images(tmp_path / "objects.npy")


@pytest.mark.parametrize("dtype", [">i2", "f2", "c8"])
def test_npy_of_any_type_order_and_channel(tmp_path, dtype):
    np.save(path := tmp_path / "a.npy", np.asfortranarray(np.array(CELLS, dtype)[:, np.newaxis]))
    assert read_images(path).texts() == CLEAN


def test_0_and_255_are_black_and_white():
    mask = 255 * np.array(CELLS, np.uint8)
    assert read_images(255 - mask).texts() == read_images(mask, ink="light").texts() == CLEAN
    with pytest.warns(Notice, match="--ink light"):
        read_images(mask)


@pytest.mark.parametrize("source", [np.eye(36), ("100" * 12 + "\n") * 36], ids=["array", "text"])
def test_a_large_image_does_not_pass_for_flat_ones(source):
    with pytest.raises(InputError, match=r"the image is 36x36.*--grid 6x6"):
        read_images(source)
    assert len(read_images(source, grid=6)) == 36


def test_an_arc_task(tmp_path):
    first, second = (7 * np.array(CELLS)).tolist()
    task = {"train": [{"input": second, "output": first}], "test": [{"input": second}]}
    (path := tmp_path / "task.json").write_text(json.dumps(task))
    with pytest.warns(Notice, match="output is taken as one example"):
        assert read_images(path, noun="example").texts() == CLEAN[:1]
    assert read_images(path, noun="query").texts() == CLEAN[1:]
    with pytest.warns(Notice, match="colours 2, 3 all count as ink"):
        assert read_images({"train": [{"output": [[2, 0], [0, 3]]}]}).texts() == ["#./.#"]


@pytest.mark.parametrize(
    ("grid", "cause"),
    [([[0] * 33] * 3, "3x33"), ([[0, 1], [10, 0]], "row 2, column 1: 10"), (None, "not a grid")],
)
def test_bad_arc_grids(grid, cause):
    with pytest.raises(InputError, match=f"train: pair 1, output: .*{cause}"):
        read_images({"train": [{"output": grid}]})
