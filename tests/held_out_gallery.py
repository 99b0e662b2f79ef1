"""Forty model-designed rules, written without sight of the scene model and not used in tuning it.

Generators and tests are written separately, and a test accepts every image that
fits the rule's name, so it may accept more than its generator draws. An "object"
is a set of cells joined by sides or corners. Run this file to check each
generator against its test.
"""

import numpy as np

from scene_gallery import (
    SIDES,
    Rule,
    between,
    bitmap,
    blob,
    box,
    crop,
    frame,
    halo,
    holes,
    is_frame,
    objects,
    ones,
    place,
    pyramid,
    retry,
    same,
    shapes,
    zeros,
)

# ---------------------------------------------------------------- helpers


def turn(rng, s):
    return None if s is None else np.rot90(s, rng.integers(4))


def turns(s):
    return [np.rot90(s, k) for k in range(4)]


def poses(s):
    return turns(s) + turns(s.T)


def stack(*parts):
    """The parts one under another, centred."""
    w = max(p.shape[1] for p in parts)
    return np.vstack([np.pad(p, ((0, 0), ((w - p.shape[1]) // 2,) * 2)) for p in parts])


def squeeze(a):
    """The figure with each run of equal rows, or of equal columns, cut to one."""
    s = crop(a)
    for _ in range(2):
        s = s[np.r_[True, np.diff(s, axis=0).any(1)]].T
    return s


def stretched(text, rows, cols, turned=False):
    """Generator: a pattern, each row and column repeated from once up to its digit's times."""

    def draw(rng, n):
        s = bitmap(text)
        for axis, limits in enumerate((rows, cols)):
            s = s.repeat([between(rng, 1, int(k)) for k in limits], axis)
        return place(rng, n, turn(rng, s) if turned else s)

    return draw


def like(texts, turned=False):
    """Test: one of the patterns, in any proportions and any stroke width."""
    forms = [p for t in texts.split() for p in (poses(bitmap(t)) if turned else [bitmap(t)])]
    return lambda a: any(same(squeeze(a), f) for f in forms)


def single(a):
    return len(objects(a)) == 1


def unbroken(s):
    """Whether each row is one run of cells."""
    return all(row.any() and crop(row[None]).all() for row in s)


def symmetric(s):
    return same(s, s[:, ::-1])


def is_line(s):
    return min(s.shape) == 1 < s.size


def by_size(a):
    return sorted(objects(a), key=np.sum)


# ---------------------------------------------------------------- Bongard


def draw_triangle(rng, n):
    return place(rng, n, turn(rng, np.tri(between(rng, 3, 6), dtype=int)))


def is_triangle(a):
    s = crop(a)
    return len(s) > 1 and any(same(p, np.tri(len(p))) for p in turns(s))


def draw_diamond(rng, n):
    k = between(rng, 1, 3)
    return place(rng, n, (abs(np.indices((2 * k + 1,) * 2) - k).sum(0) == k).astype(int))


def is_diamond(a):
    s = crop(a)
    d = abs(np.indices(s.shape) - (len(s) - 1) / 2).sum(0)
    return (
        len(s) == len(s.T)
        and holes(s)
        and any(same(s, abs(d - len(s) // 2 + e) <= e) for e in (0, 0.5))
    )


def draw_big_above(rng, n):
    a = place(rng, n, blob(rng, between(rng, 7, 11), 4, 4), blob(rng, between(rng, 1, 3)))
    return a if a is not None and is_big_above(a) else None


def is_big_above(a):
    o = by_size(a)
    return len(o) == 2 and o[0].sum() < o[1].sum() and box(o[1])[2] < box(o[0])[0]


def draw_solid_hollow(rng, n):
    return place(rng, n, frame(*rng.integers(3, 6, 2)), ones(*rng.integers(2, 5, 2)))


def is_solid_hollow(a):
    s = sorted(shapes(a), key=np.mean)
    return len(s) == 2 and is_frame(s[0]) and s[1].all() and min(s[1].shape) > 1


def draw_tall(rng, n):
    s = blob(rng, between(rng, 8, 14), n, between(rng, 2, 3))
    return place(rng, n, s) if len(s) > 2 * len(s.T) else None


def is_tall(a):
    return single(a) and len(crop(a)) >= 2 * len(crop(a).T)


def draw_perpendicular(rng, n):
    return place(rng, n, ones(1, between(rng, 3, 6)), ones(between(rng, 3, 6), 1))


def is_perpendicular(a):
    s = shapes(a)
    if len(s) != 2:
        return False
    straight = all(map(is_line, s)) and (len(s[0]) == 1) != (len(s[1]) == 1)
    slanted = any(
        all(len(p) > 1 and same(p, np.eye(len(p))) for p in (x, y[::-1])) for x, y in (s, s[::-1])
    )
    return straight or slanted


def draw_tail(rng, n):
    h, w, k = between(rng, 3, 5), between(rng, 3, 5), between(rng, 2, 4)
    s = np.vstack([frame(h, w), zeros(k, w)])
    s[h:, between(rng, 0, w - 1)] = 1
    return place(rng, n, turn(rng, s))


def is_tail(a):
    if len(holes(a)) != 1 or not single(a):
        return False
    ring = a & halo(holes(a)[0])
    tail = a - ring
    thick = tail[1:, 1:] & tail[:-1, 1:] & tail[1:, :-1] & tail[:-1, :-1]
    return is_frame(crop(ring)) and single(tail) and not thick.any()


def draw_divided(rng, n):
    a, r = zeros(n, n), between(rng, 2, n - 3)
    a[r] = a[between(rng, 0, r - 2), rng.integers(n)] = a[
        between(rng, r + 2, n - 1), rng.integers(n)
    ] = 1
    return turn(rng, a)


def is_divided(a):
    o = by_size(a)
    if len(o) != 3 or o[1].sum() != 1 or o[2].sum() < 3:
        return False
    line = np.argwhere(o[2])
    d = line[-1] - line[0]

    def side(cells):
        return (cells - line[0]) @ [d[1], -d[0]]

    return not side(line).any() and side(np.argwhere(o[0] | o[1])).prod() < 0


def draw_concentric(rng, n):
    h, w = between(rng, 5, n), between(rng, 5, n)
    return place(rng, n, frame(h, w) | np.pad(ones(h - 4, w - 4), 2)) if h * w > 25 else None


def is_concentric(a):
    o = sorted(objects(a), key=lambda p: crop(p).size)
    if len(o) != 2 or not is_frame(crop(o[1])) or not crop(o[0]).all():
        return False
    return same(crop(a), crop(a)[::-1, ::-1])


# ---------------------------------------------------------------- Zendo


def several(make, low, high):
    """Generator: some pieces, turned at random."""
    return lambda rng, n: place(
        rng, n, *(turn(rng, make(rng)) for _ in range(between(rng, low, high)))
    )


def is_dominoes(a):
    return all(s.size == 2 for s in shapes(a))


def is_ells(a):
    return all(map(like("10/11", True), objects(a)))


def is_five_dots(a):
    return a.sum() == len(objects(a)) == 5


def draw_block_dots(rng, n):
    return place(rng, n, ones(*rng.integers(2, 5, 2)), *[ones(1, 1)] * between(rng, 2, 5))


def is_block_dots(a):
    s = sorted(shapes(a), key=np.sum)
    return len(s) > 1 and s[-2].size == 1 and s[-1].all() and min(s[-1].shape) > 1


def draw_unequal(rng, n):
    return place(
        rng, n, *(turn(rng, ones(1, k)) for k in rng.choice(range(2, 7), 3, replace=False))
    )


def is_unequal(a):
    s = shapes(a)
    return len(s) == len({p.size for p in s}) == 3 and all(map(is_line, s))


def draw_cornered(rng, n):
    a = zeros(n, n)
    for view in turns(a):
        s = blob(rng, between(rng, 1, 4))
        view[: len(s), : len(s.T)] = s
    return a if a[:: n - 1, :: n - 1].all() else None


def is_cornered(a):
    return [o[:: len(a) - 1, :: len(a) - 1].sum() for o in objects(a)] == [1] * 4


def draw_hover(rng, n):
    s = zeros(between(rng, 3, 6), between(rng, 3, 6))
    s[-1] = s[0, rng.integers(len(s.T))] = 1
    return place(rng, n, s)


def is_hover(a):
    s = crop(a)
    o = shapes(a)
    return len(o) == 2 and o[0].size == 1 and o[1].all() and len(o[1]) < len(s.T) and s[-1].all()


def draw_walls(rng, n):
    a = zeros(n, n)
    for view in (a, a[:, ::-1]):
        s = blob(rng, between(rng, 3, 6), 4, 3)
        r = between(rng, 0, n - len(s))
        view[r : r + len(s), : len(s.T)] = s
    return a


def is_walls(a):
    return sorted((o[:, 0].any(), o[:, -1].any()) for o in objects(a)) == [
        (False, True),
        (True, False),
    ]


def draw_has_ring(rng, n):
    return place(
        rng, n, frame(3, 3), *(blob(rng, between(rng, 1, 5)) for _ in range(between(rng, 1, 3)))
    )


def is_has_ring(a):
    return any(map(is_frame, shapes(a)))


def draw_level(rng, n):
    h = between(rng, 2, 5)
    parts = [blob(rng, between(rng, h, 2 * h), h, 2) for _ in range(between(rng, 2, 3))]
    if any(len(p) != h for p in parts):
        return None
    a = place(
        rng, n, crop(np.hstack([np.pad(p, ((0, 0), (0, between(rng, 1, 2)))) for p in parts]))
    )
    return None if a is None else np.roll(a, n - 1 - box(a)[2], 0)


def is_level(a):
    o = objects(a)
    return len(o) > 1 and all(p[-1].any() and box(p)[0] == box(a)[0] for p in o)


# ---------------------------------------------------------------- letters and digits


def is_e(a):
    s = crop(a)
    w = s.sum(1)
    return s[:, 0].all() and unbroken(s) and np.diff(np.r_[False, w > w.min(), False]).sum() == 6


def draw_x(rng, n):
    d = np.eye(between(rng, 3, n), dtype=int)
    return place(rng, n, d | d[::-1])


def is_x(a):
    s = squeeze(a)
    k = len(s)
    d = abs(np.subtract.outer(range(k), range(k)))
    return k > 2 and not s.all() and any(same(s, (d <= t) | (d <= t)[::-1]) for t in (0, 1))


def draw_y(rng, n):
    d = np.eye(between(rng, 1, 3), dtype=int)
    return place(
        rng, n, stack(np.hstack([d, zeros(len(d), 1), d[::-1]]), ones(between(rng, 2, 5), 1))
    )


def is_y(a):
    vees = "101/010 10001/01010/00100 1000001/0100010/0010100/0001000 10001/11011/01110/00100"
    forks = "101/111/010 10001/01110/00100 10001/01010/01110/00100"
    return like(f"{vees} {forks}")(a) and same(*crop(a)[-2:])


def draw_z(rng, n):
    s = np.eye(between(rng, 4, n), dtype=int)[::-1].copy()
    s[[0, -1]] = 1
    return place(rng, n, s)


def is_z(a):
    s = crop(a)
    if len(s) < 4 or not (single(a) and unbroken(s) and s[[0, -1]].sum(1).min() >= len(s.T) - 1):
        return False
    x = [np.flatnonzero(row).mean() for row in s[1:-1]]
    return (np.diff(x) <= 0).all() and x[0] > (len(s.T) - 1) / 2 > x[-1]


FORMS_A = (
    "111/101/111/101 010/101/111/101 010/111/101/111/101 01110/11011/11111/11011 "
    "00100/01010/10001/11111/10001 00100/01010/11111/10001 00100/01010/01110/10001"
)
FORMS_P = "111/101/111/100 110/101/110/100 110/101/111/100 111/101/110/100 010/101/110/100"
FORMS_U = "101/111 101/010 101/011 101/111/010 10001/11011/01110"
FORMS_4 = (
    "101/111/001 100/101/111/001 001/101/111/001 1010/1111/0010 1000/1010/1111/0010 101/011/001 "
    "0010/0110/1010/1111/0010 00010/00110/01010/10010/11111/00010 001/011/101/111/001"
)
FORMS_5 = (
    "111/100/111/001/111 111/100/110/001/110 111/100/111/001/110 111/100/110/001/101/010 "
    "111/100/111/001/101/111 110/100/111/001/111 1110/1000/1110/0001/1110"
)

# ---------------------------------------------------------------- pictograms, SVRT, ConceptARC


def draw_arrow(rng, n):
    return place(rng, n, turn(rng, stack(pyramid(between(rng, 2, 3)), ones(between(rng, 2, 5), 1))))


def is_arrow(a):
    """A head, solid or open, that widens from its tip, and a shaft behind it."""
    for s in turns(crop(a)):
        k = (len(s.T) + 1) // 2
        if 1 < k < len(s) and symmetric(s) and s[:, k - 1].all() and s[0].sum() <= 2:
            spans = np.array([len(crop(row[None]).T) for row in s])
            if (
                (np.diff(spans[:k]) == 2).all()
                and spans[-1] < len(s.T)
                and (np.diff(spans[k:]) <= 0).all()
            ):
                return True
    return False


def draw_house(rng, n):
    k = between(rng, 3, 4)
    return place(
        rng, n, stack(pyramid(k), frame(between(rng, 3, 5), 2 * between(rng, k - 1, k) - 1)[1:])
    )


def is_house(a):
    """A pitched roof on upright walls, whatever lies between them."""
    s = crop(a)
    if not single(a):
        return False
    left, right = s.argmax(1), s[:, ::-1].argmax(1)
    eaves = left.argmin()
    walls = left[eaves + 1 :]
    roof = eaves > 0 and s[0].sum() <= 3 and (np.diff(left[: eaves + 1]) == -1).all()
    return (
        roof
        and same(left, right)
        and len(walls) > 1
        and len(set(walls)) == 1
        and walls[0] < min(2, eaves)
    )


def draw_ladder(rng, n):
    s = zeros(between(rng, 5, n), between(rng, 3, 6))
    s[:, [0, -1]] = s[1:-1:2] = 1
    return place(rng, n, s)


def is_ladder(a):
    """Two rails and at least two rungs, upright or lying."""
    for s in (squeeze(a), squeeze(a).T):
        if len(s.T) == 3 and s[:, ::2].all() and s[:, 1].sum() >= 2 + (s[0, 1] & s[-1, 1]) * 2:
            return True
    return False


def draw_flag(rng, n):
    s = zeros(between(rng, 5, n), between(rng, 3, 6))
    s[:, 0] = s[: between(rng, 2, len(s) - 3)] = 1
    return place(rng, n, s)


def is_flag(a):
    """A cloth, at least two cells deep, on one side of the top of a pole."""
    for s in (crop(a), crop(a)[:, ::-1]):
        cloth = s[:, 1:]
        if s[:, 0].all() and single(cloth) and cloth[:2].any() and not cloth[-2:].any():
            return min(crop(cloth).shape) > 1 and (cloth.sum() > crop(cloth).size / 2)
    return False


def draw_face(rng, n):
    w = between(rng, 5, n)
    eyes, mouth = zeros(between(rng, 2, 3), w), zeros(2, w)
    eyes[0, [1, -2]] = mouth[0, [0, -1]] = mouth[1, 1:-1] = 1
    return place(rng, n, np.vstack([eyes, mouth]))


def is_face(a):
    """Two eyes, perhaps a nose, and a mouth that curves up; with or without an outline."""
    o = [p for p in objects(a) if not any((h & a).any() for h in holes(p))]
    if len(o) not in (3, 4) or not symmetric(crop(a)) or box(o[0])[0] != box(o[1])[0]:
        return False
    mouth = crop(o[-1])
    return (
        symmetric(mouth)
        and box(o[0])[2] < box(o[-1])[0]
        and mouth[0, 0] > mouth[0, len(mouth.T) // 2]
    )


def draw_hourglass(rng, n):
    k, w = between(rng, 2, 4), between(rng, 1, 2)
    half = np.array([[0] * i + [1] * (w + 2 * (k - 1 - i)) + [0] * i for i in range(k)])
    return place(rng, n, np.vstack([half, half[::-1][between(rng, 0, 1) :]])) if k * w > 2 else None


def is_hourglass(a):
    s = crop(a)
    for h in holes(s):
        s = s | h
    d = np.diff(s.sum(1)[: (len(s) + 1) // 2])
    return (
        unbroken(s) and symmetric(s) and symmetric(s.T) and d.any() and ((d == 0) | (d == -2)).all()
    )


def draw_reflected(rng, n):
    s = blob(rng, between(rng, 4, 7), 4, 3)
    return (
        None
        if symmetric(s)
        else place(rng, n, np.hstack([s, zeros(len(s), between(rng, 1, 3)), s[:, ::-1]]))
    )


def is_reflected(a):
    o = objects(a)
    return len(o) == 2 and symmetric(crop(a)) and not (o[0].any(0) & o[1].any(0)).any()


def draw_ray(rng, n):
    a, k = zeros(n, n), between(rng, 2, 3)
    r, c = rng.integers(0, n - k - 1, 2)
    a[r : r + k, c : c + k] = 1
    a[r:, c:] |= np.eye(n - r, n - c, dtype=int)
    return turn(rng, a)


def is_ray(a):
    parts = sorted(objects(a, SIDES), key=np.sum)
    block, ray = crop(parts[-1]), a - parts[-1]
    if not (single(a) and ray.any() and block.all() and min(block.shape) > 1):
        return False
    for p, q in zip(turns(ray), turns(parts[-1]), strict=True):
        if same(box(p)[:2], np.add(box(q)[2:], 1)) and same(crop(p), np.eye(p.sum())):
            return p[-1].any() or p[:, -1].any()
    return False


def draw_cup(rng, n):
    s = frame(between(rng, 5, n + 1), between(rng, 4, n))[1:]
    s[between(rng, 1, len(s) - 3) :] = 1
    return place(rng, n, s)


def is_cup(a):
    s = crop(a)
    return like("101/111 101/111/010")(a) and s[0].sum() == 2 and (s.sum(1) > 2).sum() > 1


# ---------------------------------------------------------------- the rules

GROUPS = {
    "Bongard": [
        ("solid right triangle", 7, draw_triangle, is_triangle),
        ("diamond outline", 8, draw_diamond, is_diamond),
        ("large shape above a small one", 8, draw_big_above, is_big_above),
        ("one solid box and one hollow", 8, draw_solid_hollow, is_solid_hollow),
        ("one tall, narrow figure", 7, draw_tall, is_tall),
        ("two separate perpendicular lines", 7, draw_perpendicular, is_perpendicular),
        ("box with a tail", 8, draw_tail, is_tail),
        ("a dot on each side of a line", 6, draw_divided, is_divided),
        ("block centred in a box", 8, draw_concentric, is_concentric),
        (
            "two blocks meeting at a corner",
            7,
            stretched("1100/1100/0011/0011", "1313", "1313", True),
            like("10/01", True),
        ),
    ],
    "Zendo": [
        ("all are dominoes", 6, several(lambda rng: ones(1, 2), 2, 5), is_dominoes),
        (
            "all are L-shaped",
            8,
            several(lambda rng: frame(*rng.integers(3, 5, 2))[1:, 1:], 2, 4),
            is_ells,
        ),
        ("five dots", 5, several(lambda rng: ones(1, 1), 5, 5), is_five_dots),
        ("one block among dots", 7, draw_block_dots, is_block_dots),
        ("three sticks of different lengths", 7, draw_unequal, is_unequal),
        ("one piece in each corner", 7, draw_cornered, is_cornered),
        ("dot hovering over a bar", 6, draw_hover, is_hover),
        ("one piece on each side wall", 7, draw_walls, is_walls),
        ("contains a hollow box", 8, draw_has_ring, is_has_ring),
        ("grounded pieces of equal height", 7, draw_level, is_level),
    ],
    "letters": [
        ("letter A", 7, stretched("010/101/111/101", "1213", "141"), like(FORMS_A)),
        ("letter E", 7, stretched("111/100/111/100/111", "12121", "123"), is_e),
        ("letter L", 5, stretched("100/100/100/111", "2111", "112"), like("10/11")),
        ("letter P", 7, stretched("111/101/111/100", "1213", "131"), like(FORMS_P)),
        ("letter U", 6, stretched("101/101/111", "141", "141"), like(FORMS_U)),
        ("letter X", 7, draw_x, is_x),
        ("letter Y", 7, draw_y, is_y),
        ("letter Z", 7, draw_z, is_z),
        ("digit 4", 7, stretched("101/101/111/001/001", "12112", "131"), like(FORMS_4)),
        ("digit 5", 7, stretched("111/100/111/001/111", "12121", "131"), like(FORMS_5)),
    ],
    "pictograms": [
        ("arrow, any direction", 7, draw_arrow, is_arrow),
        ("house", 8, draw_house, is_house),
        ("ladder", 7, draw_ladder, is_ladder),
        ("flag", 7, draw_flag, is_flag),
        ("smiling face", 7, draw_face, is_face),
        ("hourglass", 8, draw_hourglass, is_hourglass),
        ("table", 7, stretched("11111/01010/01010", "213", "11311"), like("11111/01010 111/101")),
    ],
    "SVRT": [("a shape beside its mirror image", 8, draw_reflected, is_reflected)],
    "ConceptARC": [
        ("block with a diagonal ray to the edge", 7, draw_ray, is_ray),
        ("partly filled cup", 7, draw_cup, is_cup),
    ],
}

RULES = [
    Rule(name, size, source, retry(draw), follows)
    for source, group in GROUPS.items()
    for name, size, draw, follows in group
]

if __name__ == "__main__":
    for rule in RULES:
        rng = np.random.default_rng(0)
        images = [rule.draw(rng) for _ in range(200)]
        assert all(map(rule.follows, images)), rule.name
        distinct = len({i.tobytes() for i in images})
        assert distinct >= 12, rule.name
        chance = np.mean([rule.follows(rng.random(i.shape) < i.mean()) for i in images])
        print(f"{rule.name:38} {distinct:4} distinct of 200, chance {chance:.0%}")
