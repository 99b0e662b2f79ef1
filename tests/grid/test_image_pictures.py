"""Random images, rendered in the ways that people do it, are read back or refused."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image as Pillow
from PIL import ImageFilter

from gridmcmc import InputError, Notice, read_images

CROSS = np.array(list("1010001000101000000100011"), dtype=int).reshape(5, 5)


def grey(cells, ink=0, blank=255):
    return Pillow.fromarray(np.where(cells, ink, blank).astype(np.uint8))


def enlarged(picture, factor, method="NEAREST"):
    size = [round(side * factor) for side in picture.size]
    return picture.resize(size, Pillow.Resampling[method])


def padded(picture, width, level):
    return Pillow.fromarray(np.pad(np.asarray(picture), width, constant_values=level))


def lined(cells, rng, outer=True):
    side, width, level = rng.integers(14, 40), rng.integers(1, 4), rng.choice([0, 128, 220])
    pixels = np.pad(np.asarray(enlarged(grey(cells), side + width)), (0, width))
    for axis in (pixels, pixels.T):
        axis[np.arange(len(axis)) % (side + width) < width] = level
    return Pillow.fromarray(pixels if outer else pixels[width:-width, width:-width])


def transparent(cells, rng):
    picture = Pillow.new("RGBA", cells.shape[::-1])
    picture.putalpha(grey(cells, 255, 0))
    return enlarged(picture, rng.integers(1, 30))


def palette(cells, rng):
    picture = grey(cells, 1, 0)
    picture.putpalette([0, 0, 0, 200, 30, 30])
    picture.info["transparency"] = 0
    return enlarged(picture, 10)


def smoothed(method):
    return lambda cells, rng: enlarged(grey(cells, 20, 240), rng.uniform(8, 40), method)


RENDERINGS = {
    "a pixel a cell": lambda cells, rng: grey(cells).convert("1"),
    "whole factor": lambda cells, rng: enlarged(grey(cells), rng.integers(5, 50)).convert("RGB"),
    "fractional factor": lambda cells, rng: enlarged(grey(cells, 60, 200), rng.uniform(4.5, 50)),
    **{method.lower(): smoothed(method) for method in ("BILINEAR", "BICUBIC", "LANCZOS")},
    "blurred": lambda cells, rng: enlarged(grey(cells), 30).filter(ImageFilter.GaussianBlur(2)),
    "lines": lined,
    "inner lines": lambda cells, rng: lined(cells, rng, outer=False),
    "lines, resized": lambda cells, rng: enlarged(lined(cells, rng), rng.uniform(1, 2), "BILINEAR"),
    "lines and margin": lambda cells, rng: padded(lined(cells, rng), rng.integers(1, 90), 255),
    "inner lines and margin": lambda cells, rng: padded(lined(cells, rng, False), 35, 255),
    "border": lambda cells, rng: padded(
        enlarged(grey(cells), 24), rng.integers(1, 9), rng.choice([0, 128])
    ),
    "margin": lambda cells, rng: padded(enlarged(grey(cells), 24), rng.integers(2, 18), 255),
    "frame and uneven margins": lambda cells, rng: padded(
        padded(enlarged(grey(cells), 30), rng.integers(1, 4), 0), rng.integers(3, 70, (2, 2)), 255
    ),
    "transparent": transparent,
    "palette": palette,
    "16 bits": lambda cells, rng: Pillow.fromarray(
        np.kron(np.where(cells, 900, 60_000), np.ones((7, 7))).astype(np.uint16)
    ),
}


def outcome(path, **options):
    try:
        return np.asarray(read_images(path, **{"ink": "dark", **options})[0]).tolist()
    except InputError:
        return None


def tally(tmp_path, name, count, sides=(3, 9)):
    """The shares that are read with and without the grid. None may be misread."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    read = []
    for _ in range(count):
        usual = (sides[0] + 2,) * 2
        shape = usual if rng.random() < 0.5 else tuple(rng.integers(*sides, 2).tolist())
        cells = (rng.random(shape) < rng.uniform(0.1, 0.6)).astype(int)
        RENDERINGS[name](cells, rng).save(tmp_path / "p.png", compress_level=1)
        results = [outcome(tmp_path / "p.png", grid=shape), outcome(tmp_path / "p.png")]
        assert all(result in (None, cells.tolist()) for result in results), (cells, results)
        read.append([result is not None for result in results])
    return np.mean(read, axis=0)


@pytest.mark.parametrize("name", RENDERINGS)
def test_a_rendering_is_read(tmp_path, name):
    RENDERINGS[name](CROSS, np.random.default_rng(1)).save(tmp_path / "p.png")
    assert outcome(tmp_path / "p.png") == CROSS.tolist()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*blank cells all round", "ignore:.*so it may be")
@pytest.mark.parametrize("name", RENDERINGS)
def test_random_pictures_are_never_misread(tmp_path, name):
    with_grid, without = tally(tmp_path, name, 8)
    assert with_grid >= 7 / 8
    assert without >= 1 / 2


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*so it may be")
@pytest.mark.parametrize("name", RENDERINGS)
def test_large_random_pictures_are_never_misread(tmp_path, name):
    assert tally(tmp_path, name, 4, (9, 33)).min() >= 3 / 4


@pytest.mark.parametrize("name", ["a pixel a cell", "fractional factor", "lines", "margin"])
def test_a_large_rendering_is_read(tmp_path, name):
    assert tally(tmp_path, name, 1, (9, 33)).all()


def plot(path, cells, style):
    from matplotlib.figure import Figure
    from matplotlib.image import imsave

    if style == "imsave":
        return imsave(path, cells, cmap="binary")
    figure = Figure(figsize=(3, 3) if style == "grid" else None)
    axes = figure.subplots()
    colours = {"viridis": None, "viridis, bare": None, "gray": "gray"}.get(style, "binary")
    draw = axes.matshow if style == "matshow" else axes.imshow
    draw(cells, cmap=colours, vmin=0, vmax=1)
    if style == "grid":
        axes.set_xticks(np.arange(cells.shape[1] + 1) - 0.5, [])
        axes.set_yticks(np.arange(cells.shape[0] + 1) - 0.5, [])
        axes.grid()
    if style == "title":
        axes.set(title="Example 1", xlabel="column")
    if "bare" in style:
        axes.axis("off")
    figure.savefig(path, bbox_inches="tight" if "tight" in style else None)


STYLES = ["plain", "title", "matshow", "grid", "tight", "bare, tight", "imsave"]
LIGHT_STYLES = ["viridis", "viridis, bare", "gray"]


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES + LIGHT_STYLES)
def test_what_matplotlib_saves(tmp_path, style):
    large = [np.tri(32, dtype=int), np.eye(12, 9, dtype=int)]
    for cells in (CROSS, np.pad(np.eye(3, dtype=int), 1), *large):
        plot(tmp_path / "p.png", cells, style)
        ink = "light" if style in LIGHT_STYLES else "dark"
        assert outcome(tmp_path / "p.png", ink=ink, grid=cells.shape) == cells.tolist()


def test_an_ambiguous_size_comes_from_the_others_or_is_asked_for(tmp_path):
    blocks = np.kron(np.eye(2), np.ones((2, 2)))
    enlarged(grey(blocks), 20).save(path := tmp_path / "blocks.png")
    with pytest.raises(InputError, match=r"blocks.png: .*2x2 or 4x4 or 6x6 or 8x8.*--grid"):
        read_images(path)
    assert read_images(path, grid=4).texts() == ["##../##../..##/..##"]
    assert read_images([path, "10/00"]).texts() == ["#./.#", "#./.."]
    with pytest.raises(InputError, match="but the grid is 5x5"):
        read_images(path, grid=5)
    enlarged(grey(0 * CROSS), 20).save(tmp_path / "blank.png")
    enlarged(grey(CROSS), 20).save(tmp_path / "cross.png")
    assert not np.any(read_images([tmp_path / "blank.png", tmp_path / "cross.png"])[0].cells())


def test_light_ink_is_pointed_out(tmp_path):
    enlarged(grey(CROSS, 255, 0), 9).save(path := tmp_path / "p.png")
    with pytest.warns(Notice, match="--ink light"):
        assert np.array_equal(read_images(path)[0], 1 - CROSS)
    assert outcome(path, ink="light") == CROSS.tolist()


def white_on_nothing():
    picture = Pillow.new("RGBA", (5, 5), "white")
    picture.putalpha(grey(CROSS, 255, 0))
    return picture


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (white_on_nothing(), "--ink light"),
        (grey(CROSS, 1, 0), "hardly be told apart"),
        (enlarged(grey(CROSS, blank=np.linspace(200, 255, 5)), 20), "two colours"),
        (enlarged(grey(np.eye(33)), 6), "33x33 cells, but images go from 2x2 to 32x32"),
        (padded(enlarged(grey(CROSS), 20), ((7, 50), (33, 11)), 255), "Crop"),
    ],
)
def test_doubtful_pictures_are_refused(tmp_path, picture, cause):
    picture.save(tmp_path / "p.png")
    with pytest.raises(InputError, match=f"p.png: .*{cause}"):
        read_images(tmp_path / "p.png")


@pytest.mark.parametrize("suffix", ["pbm", "pgm", "bmp", "gif", "tif", "webp", "jpg"])
def test_other_formats_are_read_or_refused_but_never_misread(tmp_path, suffix):
    rng, read = np.random.default_rng(0), 0
    for factor in [1, 2, 5, 8, 13, 20, 32, 40]:
        cells = rng.random((5, 5)) < 0.4
        picture = enlarged(grey(cells), factor).convert("1" if suffix == "pbm" else "L")
        picture.save(tmp_path / f"p.{suffix}", lossless=True)
        try:
            [image] = read_images(tmp_path / f"p.{suffix}", grid=5, ink="dark")
        except InputError:
            continue
        read += 1
        assert np.array_equal(image, cells)
    assert read == 8 or (suffix == "jpg" and read >= 4)


def test_plain_pbm_is_a_picture_but_a_title_like_it_is_not(tmp_path):
    for text in "P1\n# a comment\n3 2\n0 1 0\n0 0 1\n", "P1\n010/001\n":
        (tmp_path / "p.pbm").write_text(text)
        assert read_images(tmp_path / "p.pbm").texts() == [".#./..#"]


def test_a_huge_declared_size_is_refused(tmp_path):
    grey(CROSS).save(file := io.BytesIO(), "png")
    content = bytearray(file.getvalue())
    content[16:24] = struct.pack(">II", 100_000, 100_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "p.png").write_bytes(content)
    with pytest.raises(InputError, match="limit of 20,000,000"):
        read_images(tmp_path / "p.png")


def test_a_margin_that_passes_for_cells_is_pointed_out(tmp_path):
    padded(enlarged(grey(CROSS), 20), 20, 255).save(tmp_path / "wide.png")
    with pytest.warns(Notice, match="read as 7x7, with blank cells all round"):
        read_images(tmp_path / "wide.png")
    [image] = read_images(tmp_path / "wide.png", grid=7)
    assert np.array_equal(image, np.pad(CROSS, 1))


KINDS = ["frame", "dots", "a stray cell"]


@pytest.mark.filterwarnings("ignore:.*is read as 13x13")
@pytest.mark.parametrize("factor", [1, 4])
@pytest.mark.parametrize(
    ("kind", "rim"),
    # A thin enough cross is the lines of a blank 2x2.
    [
        ("cross", 4),
        *((kind, 4) for kind in KINDS),
        *(pytest.param(kind, 15, marks=pytest.mark.slow) for kind in KINDS),
    ],
)
def test_a_large_image_never_loses_ink_to_fit(tmp_path, kind, factor, rim):
    cells = np.pad(CROSS if kind in ("frame", "a stray cell") else 0 * CROSS, rim)
    if kind == "cross":
        cells[rim + 2] = cells[:, rim + 2] = 1
    elif kind == "frame":
        cells[[0, -1]] = cells[:, [0, -1]] = 1
    else:
        cells[0, 1] = cells[3, 9] = 1
    enlarged(grey(cells), factor).save(tmp_path / "p.png")
    if len(cells) <= 32:
        assert outcome(tmp_path / "p.png") == cells.tolist()
    else:
        with pytest.raises(InputError, match="35x35 cells, but images go from 2x2 to 32x32"):
            read_images(tmp_path / "p.png", ink="dark")


def test_a_margin_that_may_be_cells_is_never_cut_off_silently(tmp_path):
    cells = np.eye(8, dtype=int)
    for width, other in (27, "10x10"), (10, "18x18"):
        padded(enlarged(grey(cells), 20), width, 255).save(path := tmp_path / "p.png")
        with pytest.warns(Notice, match=f"read as 8x8, .* may be {other}"):
            assert outcome(path) == cells.tolist()
        assert outcome(path, grid=8) == cells.tolist()


@pytest.mark.slow
def test_lines_show_the_size_of_a_blank_rim(tmp_path):
    lined(np.pad(CROSS, 15), np.random.default_rng(0)).save(path := tmp_path / "p.png")
    for grid in None, 31:
        with pytest.raises(InputError, match="35x35 cells"):
            read_images(path, grid=grid)


def test_an_image_of_blocks_is_as_fine_as_the_others(tmp_path):
    for name, cells in ("coarse", CROSS), ("fine", np.eye(10)), ("other", np.eye(3)):
        grey(cells).resize((120, 120), 0).save(tmp_path / f"{name}.png")
    doubled = np.kron(CROSS, np.ones((2, 2))).tolist()
    assert outcome(tmp_path / "coarse.png") == CROSS.tolist()
    assert outcome([tmp_path / "coarse.png", tmp_path / "fine.png"]) == doubled
    with pytest.raises(InputError, match="the same size"):  # though both fit 15x15
        read_images([tmp_path / "coarse.png", tmp_path / "other.png"])


def ring(side):
    cells = np.zeros((side, side), int)
    cells[6:25, 6:23], cells[7:24, 7:22] = 1, 0
    return cells


@pytest.mark.parametrize(("suffix", "cause"), [("png", "33x33 cells"), ("jpg", "Say which")])
def test_a_ring_of_ink_is_no_frame(tmp_path, suffix, cause):
    path = tmp_path / f"ring.{suffix}"
    padded(enlarged(grey(ring(28)), 13), 10, 255).save(path)
    assert np.array_equal(read_images(path, grid=28), [ring(28)])
    enlarged(grey(ring(33)), 10).save(path)
    with pytest.raises(InputError, match=cause):
        read_images(path)


def test_white_lines_do_not_crop_a_picture_that_is_too_large(tmp_path):
    cells = np.zeros((40, 40))
    cells[4:36, 1] = cells[35, 1:22] = 1
    pixels = np.pad(enlarged(grey(cells), 12), (0, 1))
    pixels[::12] = pixels[:, ::12] = 255
    Pillow.fromarray(pixels).save(tmp_path / "f.png")
    with pytest.raises(InputError, match="32x32"):
        read_images(tmp_path / "f.png")


def test_stretched_cells_that_pass_for_square_ones_are_pointed_out(tmp_path):
    cells = np.random.default_rng(0).random((15, 10)) < 0.4
    grey(cells).resize((256, 256), Pillow.Resampling.NEAREST).save(tmp_path / "f.png")
    with pytest.warns(Notice, match="read as 30x30.*--grid 15x10"):
        read_images(tmp_path / "f.png")
    assert np.array_equal(read_images(tmp_path / "f.png", grid=(15, 10)), [cells])


@pytest.mark.parametrize("has_frame", [False, True])
def test_too_many_cells_of_no_whole_size_are_named(tmp_path, has_frame):
    cells = np.random.default_rng(0).random((40, 36)) < 0.3
    picture = grey(cells).resize((333, 370), Pillow.Resampling.NEAREST)
    framed = padded(padded(picture, 1, 0), [(30, 50), (60, 20)], 255)
    (framed if has_frame else picture).save(tmp_path / "f.png")
    with pytest.raises(InputError, match="seems to have 40x36 cells"):
        read_images(tmp_path / "f.png")
