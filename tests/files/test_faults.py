"""Whatever comes in, the outcome is a result or an InputError, and limits hold in little memory."""

import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_strategies
from PIL import Image as Pillow

from gridmcmc import InputError, read_images
from gridmcmc.files.tensors import read_tensors
from gridmcmc.files.text import read_settings
from gridmcmc.number.lists import parse_numbers
from gridmcmc.number.set_files import read_sets
from processes import run_limited
from support import read_table

pytestmark = pytest.mark.filterwarnings("ignore::gridmcmc.Notice")

WORDS = [*'01.#x/,,,;\t\n\n\n "2²', "image", "set", "id", "TRUE", "1.0", "1E+24", "sep=", "5-Jan"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=40).map("".join)
CELLS = st.sampled_from(["", "", "0", "1", "1", "2", "010", "10/01", "image", "id", "a", "name"])
SHEETS = st.lists(st.lists(CELLS, max_size=10).map(",".join), max_size=6).map("\n".join)
KEYS = st.sampled_from(["train", "test", "input", "output", "examples", "images"])
VALUES = st.recursive(
    st.none() | st.integers(0, 1) | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3),
)
ARRAYS = numpy_strategies.arrays(
    numpy_strategies.scalar_dtypes(),
    numpy_strategies.array_shapes(min_dims=0, min_side=0, max_dims=4),
)
READERS = [
    read_images,
    lambda path: read_sets(path, 100),
    lambda path: read_table(path, ["image"]),
    lambda path: read_settings(path, ["image"], 1),
    read_tensors,
]


def written(save):
    save(file := io.BytesIO())
    return file.getvalue()


def workbook():
    book = openpyxl.Workbook()
    for row in (["image"], ["10/01"]):
        book.active.append(row)
    return written(book.save)


WHOLE_FILES = [
    written(lambda file: np.save(file, np.eye(3))),
    written(lambda file: Pillow.fromarray(np.eye(5, dtype=bool)).save(file, "png")),
    workbook(),
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("faults") / "file.csv"


def read_in_every_way(source):
    for reader in READERS:
        with suppress(InputError):
            assert reader(source)


@pytest.mark.slow
@given(TEXTS | SHEETS | VALUES.map(json.dumps))
def test_any_text(path, text):
    path.write_bytes(text.encode())
    read_in_every_way(path)


@pytest.mark.slow
@given(st.sampled_from(WHOLE_FILES), st.integers(0, 5000), st.binary(max_size=3), st.integers(0, 3))
def test_any_damaged_file(path, content, place, new, lost):
    place %= len(content)
    path.write_bytes(content[:place] + new + content[place + lost :])
    read_in_every_way(path)


@given(VALUES | ARRAYS | st.binary() | st.sampled_from([object(), int, 10**5000, [10**5000] * 9]))
def test_any_value(value):
    with suppress(InputError):
        assert read_images(value)
    with suppress(InputError):
        assert all(1 <= number <= 100 for number in parse_numbers(value, 100))


@pytest.mark.slow
@given(
    numpy_strategies.arrays(
        np.uint8,
        st.tuples(st.integers(1, 20), st.integers(1, 20)),
        elements=st.sampled_from([0, 99, 255]),
    )
)
def test_any_picture(path, pixels):
    Pillow.fromarray(pixels).save(path, "png")
    with suppress(InputError):
        assert len(read_images(path)) == 1


def huge_array(file):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 5, 5)}
    np.lib.format.write_array_header_1_0(file, header)


def huge_archive(file):
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as member,
    ):
        for _ in range(257):
            member.write(bytes(2**20))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (huge_array, "damaged"),
        (huge_archive, "limit of 256 MB"),
        (lambda file: Pillow.new("1", (9000, 9000)).save(file, "png"), "limit of 20,000,000"),
        (lambda file: file.truncate(2**32), "limit of 32 MB"),
        (lambda file: file.write(b"10/01\n" * 300_000), "1,000 images"),
        (lambda file: file.write(b"image\n" + b"10/01\n" * 300_000), "limit of 128,000 rows"),
        (lambda file: file.write(b"[" * 10**6), "nested too deeply"),
    ],
)
def test_limits_hold_in_little_memory(tmp_path, save, cause):
    with (tmp_path / "big").open("wb") as file:
        save(file)
    words = ["sample", "--examples", tmp_path / "big"]
    code, err = run_limited(*words, spare_megabytes=100, preload="numpy openpyxl PIL.Image")
    assert code == 2
    assert cause in err
