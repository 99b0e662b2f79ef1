"""Twenty-four exacting, model-designed rules for small bitmaps.

They were written without sight of the scene model and are kept aside from tuning,
and most of them are rules that its language cannot say.
"""

from itertools import pairwise, product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from scene_gallery import (
    Rule,
    between,
    blob,
    box,
    crop,
    frame,
    halo,
    is_frame,
    objects,
    ones,
    retry,
    same,
    shapes,
    zeros,
)

# ---------------------------------------------------------------- helpers


def strokes(*lines):
    """The cropped drawing of some lines, each a list of (row, column) corners."""
    cells = np.vstack(
        [
            np.linspace(p, q, abs(np.subtract(p, q)).max() + 1).round().astype(int)
            for line in lines
            for p, q in pairwise(line)
        ]
    )
    cells -= cells.min(0)
    a = zeros(*(cells.max(0) + 1))
    a[tuple(cells.T)] = 1
    return a


def scatter(rng, n, *parts):
    """The parts at random free places, none touching another; None if one has no room."""
    a = zeros(n, n)
    for p in parts:
        free = np.argwhere(~(sliding_window_view(halo(a), p.shape) & p).any((2, 3)))
        if not len(free):
            return None
        a[tuple((np.argwhere(p) + rng.choice(free)).T)] = 1
    return a


def key(s):
    return s.shape, s.astype(bool).tobytes()


def listed(make, *ranges, turns=(0,), usual=lambda *_: True):
    """Generator and test for a figure anywhere: any member passes, `usual` ones are drawn."""
    grid = product(*(range(low, high + 1) for low, high in ranges))
    made = [(np.rot90(make(*p), k), usual(*p)) for p in grid for k in turns]
    known = {key(crop(s)) for s, _ in made}
    drawn = [s for s, is_usual in made if is_usual and max(s.shape) <= 8]
    return (
        lambda rng, n: scatter(rng, n, drawn[rng.integers(len(drawn))]),
        lambda a: key(crop(a)) in known,
    )


# ---------------------------------------------------------------- letters and digits


def letter_z(h, w):
    return strokes([(0, 0), (0, w), (h, 0), (h, w)])


def letter_y(arm, stem):
    return strokes([(-arm, -arm), (0, 0), (-arm, arm)], [(0, 0), (stem, 0)])


def letter_k(up, down, joint):
    return strokes([(-up, 0), (down, 0)], [(-up, up + joint), (0, joint), (down, down + joint)])


def letter_m(dip, leg, flat):
    w = 2 * dip + flat
    h = dip + leg
    return strokes([(h, 0), (0, 0), (dip, dip), (dip, dip + flat), (0, w), (h, w)])


def digit_4(slant, foot, tip):
    return strokes([(slant + foot, 0), (0, 0), (slant, -slant), (slant, tip)])


# ---------------------------------------------------------------- pictograms


def arrow(head, tail):
    return strokes([(head, -head), (0, 0), (head, head)], [(0, 0), (head + tail, 0)])


def house(roof, wall, flat, ceiling):
    w = 2 * roof + flat
    walls = [(0, 0), (wall, 0), (wall, w), (0, w)]
    top = [(0, 0), (-roof, roof), (-roof, roof + flat), (0, w)]
    return strokes(walls, top, [(0, 0), (0, w * ceiling)])


def figure(neck, arm, lift, trunk, leg):
    arms = [(-lift * arm, -arm), (0, 0), (-lift * arm, arm)]
    legs = [(trunk + leg, -leg), (trunk, 0), (trunk + leg, leg)]
    return strokes([(-neck, 0), (trunk, 0)], arms, legs)


def umbrella(half, depth, shaft, side):
    canopy = [[(-r, r - half), (-r, half - r)] for r in range(min(depth, half + 1))]
    return strokes(*canopy, [(0, 0), (shaft, 0), (shaft, 4 * side - 2), (shaft - 1, 4 * side - 2)])


# ---------------------------------------------------------------- curls and repeats


def battlements(h, run, phase, w):
    x = np.arange(w) + phase
    a = zeros(h, w)
    a[x // run % 2 * (h - 1), np.arange(w)] = a[:, x % run == 0] = 1
    return a


def nested_corners(count, step, inner):
    end = step * (count - 1) + inner
    return strokes(*([(end, k), (k, k), (k, end)] for k in range(0, step * count, step)))


def double_curl(h, w, hook, flip):
    half = [(0, 0), (0, w), (h, w), (h, w - hook)]
    return strokes(half, [(-r, -c) for r, c in half])[:, :: 1 - 2 * flip]


def draw_pinwheel(rng, n):
    k = between(rng, 5, n)
    arm = blob(rng, between(rng, 3, 6), 3, 4)
    a = np.pad(arm, [(0, k - side) for side in arm.shape])
    a = np.max([np.rot90(a, t) for t in range(4)], 0)
    return scatter(rng, n, a) if is_pinwheel(a) else None


def is_pinwheel(a):
    s = crop(a)
    return same(s, np.rot90(s)) and not same(s, s.T)


# ---------------------------------------------------------------- textures

ROW, COL = np.indices((8, 8))


def stripes(period, thick, phase, flip):
    return ((ROW + (1 - 2 * flip) * COL + phase) % period < min(thick, period - 1)).astype(int)


def bricks(course, half, down, across):
    r = ROW + down
    return ((r % course == 0) | ((COL + across + r // course * half) % (2 * half) == 0)).astype(int)


def texture(make, *ranges):
    """Generator and test for a listed pattern that fills the whole grid."""
    made = [make(*p) for p in product(*(range(low, high + 1) for low, high in ranges))]
    known = {key(a): a for a in made}
    drawn = list(known.values())
    return lambda rng, n: drawn[rng.integers(len(drawn))], lambda a: key(a) in known


def draw_flawed(rng, n):
    tile = rng.integers(0, 2, (between(rng, 2, 3), between(rng, 2, 3)))
    a = np.tile(tile, (4, 4))[:n, :n]
    a[rng.integers(n), rng.integers(n)] ^= 1
    return a if 0 < tile.mean() < 1 else None


def is_flawed(a):
    for h, w in product(range(2, 5), repeat=2):
        tile = np.array([[a[r::h, c::w].mean() > 0.5 for c in range(w)] for r in range(h)])
        if 0 < tile.mean() < 1 and (tile[ROW % h, COL % w] != a).sum() == 1:
            return True
    return False


# ---------------------------------------------------------------- one part answers another


def draw_jigsaw(rng, n):
    h = between(rng, 3, 4)
    cut = rng.integers(1, h, between(rng, 3, 6))
    top = (np.arange(h)[:, None] < cut).astype(int)
    a = scatter(rng, n, crop(top), crop(1 - top))
    return np.rot90(a, rng.integers(2)) if a is not None and is_jigsaw(a) else None


def is_jigsaw(a):
    s = shapes(a)
    if len(s) != 2 or s[0].all() or s[1].all():
        return False
    total = int(a.sum())
    for h in (h for h in range(2, total) if total % h == 0):
        for p, q in (s, s[::-1]):
            down, across = h - p.shape[0], total // h - p.shape[1]
            for r, c in product(range(down + 1), range(across + 1)):
                if same(crop(1 - np.pad(p, ((r, down - r), (c, across - c)))), q):
                    return True
    return False


def draw_turned(rng, n):
    s = blob(rng, between(rng, 5, 7), 3, 4)
    return None if same(s, np.rot90(s, 2)) else scatter(rng, n, s, np.rot90(s))


def is_turned(a):
    s = shapes(a)
    return len(s) == 2 and not same(*s) and any(same(np.rot90(s[0], k), s[1]) for k in (1, 3))


def draw_negative(rng, n):
    half = scatter(rng, n // 2, blob(rng, between(rng, 3, 7)))
    top = between(rng, 0, n // 2)
    half = np.pad(half, ((top, n // 2 - top), (0, 0)))
    return np.hstack([half, 1 - half])


def is_negative(a):
    left, right = np.hsplit(a, 2)
    return same(left, 1 - right)


def draw_outline(rng, n):
    h, a = between(rng, 3, 7), zeros(n, n)
    for part, left in ((ones(h, 3), between(rng, 0, 1)), (frame(h, 3), between(rng, 4, 5))):
        a[:, left : left + 3] = np.roll(np.pad(part, ((0, n - h), (0, 0))), rng.integers(n - h), 0)
    return np.rot90(a, rng.integers(4)) if is_outline(a) else None


def is_outline(a):
    s = sorted(shapes(a), key=np.sum)
    return len(s) == 2 and is_frame(s[0]) and same(s[1], ones(*s[0].shape))


def draw_tally(rng, n):
    k = between(rng, 2, 6)
    return scatter(rng, n, np.rot90(ones(1, k), rng.integers(2)), *[ones(1, 1)] * k)


def is_tally(a):
    *dots, bar = sorted(shapes(a), key=np.sum)
    return min(bar.shape) == 1 < bar.size == len(dots) and all(d.size == 1 for d in dots)


def draw_shadow(rng, n):
    a = np.pad(scatter(rng, n - 2, blob(rng, between(rng, 4, 9), 4, 5)), ((0, 2), (1, 1)))
    a = np.roll(a, between(rng, -1, 1), 1)
    a[-1] = a.any(0)
    return a


def is_shadow(a):
    return len(objects(a[:-1])) == 1 and not a[-2].any() and same(a[-1], a[:-1].any(0))


# ---------------------------------------------------------------- growing sequences


def growing_bars(count, first, step, gap):
    return strokes(*([(0, k * gap), (1 - first - k * step, k * gap)] for k in range(count)))


def draw_growing_squares(rng, n):
    a = zeros(n, n)
    for k, left in ((1, 0), (2, 2), (3, 5)):
        top = between(rng, 0, n - k)
        a[top : top + k, left : left + k] = 1
    return a


def is_growing_squares(a):
    o = sorted(objects(a), key=lambda p: box(p)[1])
    return len(o) == 3 and all(same(crop(p), ones(k, k)) for k, p in enumerate(o, 1))


ANY_WAY = range(4)

LETTERS = {
    "letter Z": listed(letter_z, (3, 7), (2, 7), usual=lambda h, w: h == w),
    "letter Y": listed(letter_y, (1, 3), (1, 6), usual=lambda arm, stem: min(arm, stem) > 1),
    "letter K": listed(letter_k, (2, 4), (2, 4), (0, 2), usual=lambda u, d, j: u == d and j > 0),
    "letter M": listed(letter_m, (1, 3), (1, 6), (0, 1), usual=lambda dip, *_: dip > 1),
    "digit 4": listed(digit_4, (2, 6), (1, 4), (0, 2), usual=lambda s, f, t: s > 2 and t == 1),
}
PICTOGRAMS = {
    "arrow, any direction": listed(arrow, (1, 3), (1, 6), turns=ANY_WAY, usual=lambda h, _: h > 1),
    "house with a pitched roof": listed(house, (2, 3), (2, 5), (0, 1), (0, 1)),
    "stick figure": listed(
        figure, (1, 2), (1, 3), (-1, 1), (1, 4), (1, 3), usual=lambda *p: p[2] == 0 and p[3] > 1
    ),
    "umbrella with a hooked handle": listed(umbrella, (2, 3), (2, 4), (3, 6), (0, 1)),
}
CURLS = {
    "battlements": listed(battlements, (3, 8), (2, 3), (0, 5), (7, 8), usual=lambda h, *_: h < 6),
    "nested corners": listed(nested_corners, (2, 4), (2, 3), (1, 5), turns=ANY_WAY),
    "bar whose ends curl opposite ways": listed(
        double_curl, (2, 3), (2, 3), (1, 3), (0, 1), turns=(0, 1), usual=lambda *p: p[2] < p[1]
    ),
    "pinwheel": (draw_pinwheel, is_pinwheel),
}
TEXTURES = {
    "even diagonal stripes": texture(stripes, (3, 6), (1, 5), (0, 5), (0, 1)),
    "brick wall": texture(bricks, (2, 4), (2, 3), (0, 3), (0, 5)),
    "wallpaper with one flaw": (draw_flawed, is_flawed),
}
MATCHES = {
    "two pieces that make a rectangle": (draw_jigsaw, is_jigsaw),
    "a shape and its quarter turn": (draw_turned, is_turned),
    "right half is the negative of the left": (draw_negative, is_negative),
    "a block and its outline": (draw_outline, is_outline),
    "as many dots as the bar is long": (draw_tally, is_tally),
    "a shape and its shadow on the floor": (draw_shadow, is_shadow),
}
SEQUENCES = {
    "spaced bars growing by equal steps": listed(growing_bars, (3, 4), (1, 6), (1, 3), (2, 3)),
    "squares growing from left to right": (draw_growing_squares, is_growing_squares),
}

RULES = [
    Rule(name, 8, source, retry(draw), follows)
    for source, rules in [
        ("letters", LETTERS),
        ("pictograms", PICTOGRAMS),
        ("curls and repeats", CURLS),
        ("textures", TEXTURES),
        ("matching parts", MATCHES),
        ("sequences", SEQUENCES),
    ]
    for name, (draw, follows) in rules.items()
]
