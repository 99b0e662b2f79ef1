"""Twenty model-designed rules for bitmaps with sides 12 to 16.

They were written without sight of the scene model and are kept aside: nothing is
tuned on them. Generators and tests are written separately, and a test accepts every
image that fits the rule's name, so it may accept more than its generator draws. An
"object" is a set of cells joined by sides or corners, a "dot" is an object of one
cell, a "box" is a rectangular outline one cell thick, and shapes are "alike" if a
shift makes them equal. Run this file to check each generator against its test.
"""

from collections import Counter
from itertools import combinations, pairwise, permutations

import numpy as np

from scene_gallery import (
    AROUND,
    SIDES,
    Rule,
    between,
    box,
    crop,
    holes,
    objects,
    ones,
    same,
    shapes,
    zeros,
)

DOT = ones(1, 1)


class Crowded(Exception):
    """The parts drawn do not fit, so the image is begun again."""


def persist(draw):
    def again(rng, n):
        while True:
            try:
                return draw(rng, n)
            except Crowded:
                pass

    return again


def scatter(rng, h, w, parts):
    """The parts at random places in an h x w field, their bounding boxes apart."""
    a, taken = zeros(h, w), zeros(h + 2, w + 2)
    for p in parts:
        i, j = p.shape
        if i > h or j > w:
            raise Crowded
        free = np.argwhere(
            ~np.lib.stride_tricks.sliding_window_view(taken, (i + 2, j + 2)).any((2, 3))
        )
        if not len(free):
            raise Crowded
        r, c = rng.choice(free)
        a[r : r + i, c : c + j] = p
        taken[r + 1 : r + i + 1, c + 1 : c + j + 1] = 1
    return a


def pieces(rng, count, low=3, high=6, side=3):
    """Different random shapes, of low to high cells each."""
    found = {}
    while len(found) < count:
        a, size = zeros(side, side), between(rng, low, high)
        r = c = side // 2
        while a.sum() < size:
            a[r, c] = 1
            r, c = np.clip(np.add(rng.choice(SIDES), (r, c)), 0, side - 1)
        found[key(a)] = crop(a)
    return list(found.values())


def boxed(inner):
    """A box round a field, one cell clear of it."""
    return np.pad(np.pad(inner, 1), 1, constant_values=1)


def outline(h, w):
    return np.pad(zeros(h - 2, w - 2), 1, constant_values=1)


def turn(rng, a):
    return np.rot90(a, between(rng, 0, 3))


def key(a):
    return tuple(map(tuple, crop(a).tolist()))


def kinds(a):
    return Counter(map(key, objects(a)))


def cells(a):
    return {(r, c) for r, c in np.argwhere(a).tolist()}


def is_box(a):
    s = crop(a)
    return min(s.shape) >= 3 and same(s, outline(*s.shape))


def within(inner, outer):
    return any((h >= inner).all() for h in holes(outer))


def stroke(a):
    """The cells from end to end, if they form one thin, open, unbranched line."""
    on = cells(a)
    near = {
        (r, c): {
            (r + i, c + j)
            for i, j in AROUND
            if (r + i, c + j) in on and not (i and j and {(r + i, c), (r, c + j)} & on)
        }
        for r, c in on
    }
    line = [p for p in sorted(on) if len(near[p]) == 1][:1]
    while line and len(ahead := near[line[-1]] - set(line)) == 1:
        line += ahead
    return line if len(line) == len(on) and all(len(v) <= 2 for v in near.values()) else []


def rooms(a):
    """The outline round each hole; none at all unless every hole is a rectangle."""
    found = []
    for h in holes(a):
        top, left, bottom, right = box(h)
        wall = zeros(*a.shape)
        wall[top - 1 : bottom + 2, left - 1 : right + 2] = 1
        if not crop(h).all() or (wall - h > a).any():
            return []
        found.append(wall - h)
    return found


# ---------------------------------------------------------------- side 12


def draw_winding(rng, n):
    a, r, c, down = zeros(n, n), between(rng, 0, 4), 0, True
    while (to := c + between(rng, 2, 3)) < n - 1:
        end = between(rng, 7, n - 1) if down else between(rng, 0, 4)
        a[r, c:to] = a[min(r, end) : max(r, end) + 1, to] = 1
        r, c, down = end, to, not down
    a[r, c:] = 1
    return a[:: rng.choice([1, -1])]


def is_winding(a):
    line = stroke(a)
    if not line or {line[0][1], line[-1][1]} != {0, len(a) - 1}:
        return False
    return sum(np.count_nonzero(np.diff(d[d != 0])) for d in np.diff(line, axis=0).T) >= 2


def draw_z(rng, n):
    h = between(rng, 8, n)
    w = between(rng, 7, h)
    z = zeros(h, w)
    z[[0, -1]] = z[np.arange(h), np.rint(np.linspace(w - 1, 0, h)).astype(int)] = 1
    return scatter(rng, n, n, [z])


def is_z(a):
    s = crop(a)
    h, w = s.shape
    rows = np.flatnonzero(s.sum(1) < w - 1)
    if (
        len(objects(a)) > 1
        or min(h, w) < len(a) / 2
        or len(rows) < h / 2
        or rows[0] == 0
        or rows[-1] == h - 1
    ):
        return False
    runs = [np.flatnonzero(row) for row in s[rows]]
    if (np.diff(rows) > 1).any() or any((np.diff(r) > 1).any() or len(r) > w / 2 for r in runs):
        return False
    mid = np.array([r.mean() for r in runs])
    straight = np.abs(mid - np.linspace(mid[0], mid[-1], len(mid))).max() <= 1
    return straight and runs[0][-1] >= w - 3 and runs[-1][0] <= 2 and mid[0] - mid[-1] >= 2


def draw_comb(rng, n):
    gap = between(rng, 2, 3)
    teeth = between(rng, 4, (n - 1) // gap + 1)
    comb = zeros(between(rng, 4, 9), (teeth - 1) * gap + 1)
    comb[0] = comb[:, ::gap] = 1
    return turn(rng, scatter(rng, n, n, [comb]))


def is_comb(a):
    for s in (np.rot90(crop(a), k) for k in range(4)):
        teeth = s[s.all(1).sum() :]
        if (
            s[0].all()
            and len(teeth)
            and (np.diff(s, axis=0) <= 0).all()
            and len(objects(teeth)) >= 4
        ):
            return all(t.all() for t in shapes(teeth))
    return False


def draw_reflected(rng, n):
    (p,) = pieces(rng, 1, 9, 15, 5)
    if same(p, p[:, ::-1]):
        raise Crowded
    return scatter(rng, n, n, [p, p[:, ::-1]])


def is_reflected(a):
    s = shapes(a)
    return len(s) == 2 and same(s[0], s[1][:, ::-1]) and not same(*s)


# ---------------------------------------------------------------- side 13


def draw_flock(rng, n):
    return scatter(rng, n, n, pieces(rng, 1, 3, 5) * between(rng, 6, 9))


def is_flock(a):
    k = kinds(a)
    return len(k) == 1 and k.total() >= 6 and key(DOT) not in k


def draw_doubled(rng, n):
    (p,) = pieces(rng, 1, 4, 9, 4)
    return scatter(rng, n, n, [np.kron(p, ones(2, 2)), p])


def is_doubled(a):
    s = sorted(shapes(a), key=np.sum)
    return len(s) == 2 and same(np.kron(s[0], ones(2, 2)), s[1])


def draw_rain(rng, n):
    a, k = zeros(n, n), between(rng, -8, -4)
    for _ in range(between(rng, 3, 5)):
        rows, cols = np.nonzero(np.eye(n, k=k))
        if len(rows) >= 5:
            length = between(rng, 5, len(rows))
            start = between(rng, 0, len(rows) - length)
            a[rows[start : start + length], cols[start : start + length]] = 1
        k += between(rng, 3, 4)
    return turn(rng, a)


def is_rain(a):
    s = shapes(a)
    return len(s) >= 3 and any(
        all(len(p) >= 5 and same(p[::d], np.eye(len(p))) for p in s) for d in (1, -1)
    )


def draw_cheese(rng, n):
    h, w = between(rng, 7, 11), between(rng, 7, 11)
    slab = np.pad(1 - scatter(rng, h, w, pieces(rng, 3, 1, 5)), 1, constant_values=1)
    return scatter(rng, n, n, [slab])


def is_cheese(a):
    gaps = holes(a)
    return (
        len(gaps) == 3
        and len(objects(a)) == 1
        and crop(a + sum(gaps)).all()
        and crop(a).mean() > 0.6
    )


# ---------------------------------------------------------------- side 14


def draw_nested(rng, n):
    a = outline(between(rng, 3, 6), between(rng, 3, 6))
    for most in (n - 8, n - 4):
        a = boxed(scatter(rng, between(rng, a.shape[0], most), between(rng, a.shape[1], most), [a]))
    return scatter(rng, n, n, [a])


def is_nested(a):
    o = sorted(objects(a), key=np.sum)
    return len(o) == 3 and all(map(is_box, o)) and all(within(p, q) for p, q in pairwise(o))


def draw_odd(rng, n):
    usual, odd = pieces(rng, 2)
    return scatter(rng, n, n, [odd] + [usual] * between(rng, 4, 7))


def is_odd(a):
    counts = sorted(kinds(a).values())
    return len(counts) == 2 and counts[0] == 1 and counts[1] >= 4 and key(DOT) not in kinds(a)


def draw_sample(rng, n):
    p, *others = pieces(rng, between(rng, 2, 3))
    held = boxed(scatter(rng, between(rng, 3, 4), between(rng, 3, 4), [p]))
    return scatter(rng, n, n, [held, p, *others])


def is_sample(a):
    o = objects(a)
    held = [p for b in o if is_box(b) for p in o if within(p, b)]
    return len(held) == 1 and kinds(a)[key(held[0])] == 2


def draw_overlap(rng, n):
    a = zeros(n, n)
    rows, cols = (np.sort(rng.choice(n - 3, 4, replace=False)) + np.arange(4) for _ in range(2))
    for i in (0, 1):
        a[rows[i : i + 3 : 2], cols[i] : cols[i + 2] + 1] = a[
            rows[i] : rows[i + 2] + 1, cols[i : i + 3 : 2]
        ] = 1
    return turn(rng, a)


def is_overlap(a):
    if len(objects(a)) > 1 or not holes(a):
        return False
    found = [
        (
            t,
            b,
            x,
            y,
            np.pad(outline(b - t + 1, y - x + 1), ((t, len(a) - b - 1), (x, len(a) - y - 1))),
        )
        for t, b in combinations(range(len(a)), 2)
        for x, y in combinations(np.flatnonzero(a[t : b + 1].all(0)), 2)
        if b - t > 1 and y - x > 1 and a[[t, b], x:y].all()
    ]
    return any(
        same(p | q, a)
        and (p & q).sum() in (2, 4)
        and max(t, u) < min(b, c)
        and max(x, v) < min(y, w)
        for (t, b, x, y, p), (u, c, v, w, q) in combinations(found, 2)
    )


# ---------------------------------------------------------------- side 15


def draw_pairs(rng, n):
    return scatter(rng, n, n, pieces(rng, between(rng, 3, 4)) * 2)


def is_pairs(a):
    k = kinds(a)
    return len(k) >= 3 and set(k.values()) == {2}


def draw_pens(rng, n):
    pens = [
        boxed(scatter(rng, between(rng, 1, 3), between(rng, 1, 3), [DOT]))
        for _ in range(between(rng, 3, 4))
    ]
    return scatter(rng, n, n, pens)


def is_pens(a):
    o = objects(a)
    pens = [b for b in o if is_box(b)]
    return len(pens) >= 3 and all([p.sum() for p in o if within(p, b)] == [1] for b in pens)


def draw_gap(rng, n):
    i, j = between(rng, 2, 4), between(rng, 2, 4)
    a = zeros(i * between(rng, 3, 5) + 1, j * between(rng, 3, 5) + 1)
    a[::i, ::j] = 1
    a[tuple(rng.choice(np.argwhere(a)))] = 0
    return scatter(rng, n, n, [a])


def is_gap(a):
    rows, cols = np.flatnonzero(a.any(1)), np.flatnonzero(a.any(0))
    even = all(len(x) >= 3 and len(set(np.diff(x))) == 1 and x[1] - x[0] > 1 for x in (rows, cols))
    return even and a.sum() == len(rows) * len(cols) - 1


def draw_table(rng, n):
    rows, cols = (np.cumsum([0, *rng.integers(2, 6, between(rng, 2, 4))]) for _ in range(2))
    a = zeros(rows[-1] + 1, cols[-1] + 1)
    a[rows] = a[:, cols] = 1
    return scatter(rng, n, n, [a])


def is_table(a):
    s = crop(a)
    rows, cols = s.all(1), s.all(0)
    return same(s, rows[:, None] | cols) and all(
        x[0] and x[-1] and np.diff(x).sum() >= 4 for x in (rows, cols)
    )


# ---------------------------------------------------------------- side 16


def draw_clusters(rng, n):
    count = between(rng, 3, 6)
    groups = [crop(scatter(rng, 5, 5, [DOT] * count)) for _ in range(2)]
    return scatter(rng, n + 4, n + 4, [np.pad(g, 2) for g in groups])[2:-2, 2:-2]


def is_clusters(a):
    if set(kinds(a)) != {key(DOT)}:
        return False
    for reach in range(2, 6):  # Dots this near each other belong together.
        near = [(i, j) for i in range(-reach, reach + 1) for j in range(-reach, reach + 1)]
        groups = objects(a, near)
        if len(groups) == 2 and groups[0].sum() == groups[1].sum() >= 3:
            apart = min(
                max(abs(r - i), abs(c - j))
                for r, c in cells(groups[0])
                for i, j in cells(groups[1])
            )
            if apart >= 1.5 * reach:
                return True
    return False


def draw_sorted(rng, n):
    at = between(rng, 5, n - 6)
    p, q = ([s] * between(rng, 2, 4) for s in pieces(rng, 2))
    wall = np.pad(ones(1, n), ((1, 1), (0, 0)))
    return turn(rng, np.vstack([scatter(rng, at - 1, n, p), wall, scatter(rng, n - at - 2, n, q)]))


def is_sorted(a):
    for b in (a, a.T):
        for wall in objects(b):
            sides = objects(1 - wall, SIDES)
            if len(sides) == 2 and wall[:, 0].any() and wall[:, -1].any():
                p, q = (kinds(b * side) for side in sides)
                if len(p) == len(q) == 1 and set(p) != set(q) and min(p.total(), q.total()) >= 2:
                    return True
    return False


def draw_chain(rng, n):
    a, last, c = zeros(n, n), None, between(rng, 0, 2)
    for _ in range(3):
        h, w, r = between(rng, 3, 7), between(rng, 3, 4), between(rng, 0, n - 3)
        if r + h > n or c + w > n:
            raise Crowded
        a[r : r + h, c : c + w] = outline(h, w)
        rows = set(range(r + 1, r + h - 1))
        if last:
            if not rows & last[0]:
                raise Crowded
            a[rng.choice(sorted(rows & last[0])), last[1] : c] = 1
        last, c = (rows, c + w), c + w + between(rng, 1, 3)
    return turn(rng, a)


def is_chain(a):
    walls = rooms(a)
    if len(walls) != 3 or len(objects(a)) > 1 or len(objects(sum(walls))) != 3:
        return False
    links = objects(a - sum(walls))
    return len(links) == 2 and all(
        (p.sum() == 1 or stroke(p)) and sum(len(objects(p + w)) == 1 for w in walls) == 2
        for p in links
    )


def draw_growing(rng, n):
    parts = [
        pieces(rng, 1, size, size, 4)[0] for size in np.sort(rng.choice(11, 4, replace=False)) + 1
    ]
    strips = [np.pad(scatter(rng, n, p.shape[1], [p]), ((0, 0), (0, 1))) for p in parts]
    return scatter(rng, n, n, [crop(np.hstack(strips))])


def is_growing(a):
    o = [(box(p)[1], box(p)[3], p.sum()) for p in objects(a)]
    return len(o) >= 4 and all(
        p[0] + p[1] < q[0] + q[1] for p, q in permutations(o, 2) if p[2] <= q[2]
    )


RULES = [
    Rule(name, size, source, persist(draw), follows)
    for name, size, source, draw, follows in [
        (
            "one line winding from the left edge to the right",
            12,
            "Bongard",
            draw_winding,
            is_winding,
        ),
        ("a large letter Z", 12, "letters", draw_z, is_z),
        ("a comb with four or more teeth", 12, "Bongard", draw_comb, is_comb),
        (
            "a lopsided shape and its left-right mirror image",
            12,
            "SVRT",
            draw_reflected,
            is_reflected,
        ),
        ("six or more objects, all alike and not dots", 13, "SVRT", draw_flock, is_flock),
        ("a shape and its copy at twice the size", 13, "SVRT", draw_doubled, is_doubled),
        ("three or more long parallel diagonals", 13, "Bongard", draw_rain, is_rain),
        ("a solid rectangle with three holes", 13, "ConceptARC", draw_cheese, is_cheese),
        ("three boxes, one within another", 14, "Bongard", draw_nested, is_nested),
        ("five or more shapes, no dots, all alike but one", 14, "ConceptARC", draw_odd, is_odd),
        ("the one shape in a box has one twin outside", 14, "ConceptARC", draw_sample, is_sample),
        ("two boxes whose outlines cross", 14, "Bongard", draw_overlap, is_overlap),
        ("three or more different pairs of twins", 15, "SVRT", draw_pairs, is_pairs),
        ("three or more boxes, each holding just one dot", 15, "Zendo", draw_pens, is_pens),
        ("a regular array of dots with one missing", 15, "perceived complexity", draw_gap, is_gap),
        ("a table ruled into rows and columns", 15, "perceived complexity", draw_table, is_table),
        ("two clusters with equally many dots", 16, "Bongard", draw_clusters, is_clusters),
        (
            "a wall parts two different groups of like shapes",
            16,
            "ConceptARC",
            draw_sorted,
            is_sorted,
        ),
        ("three boxes linked in a chain by lines", 16, "Bongard", draw_chain, is_chain),
        ("four or more objects growing from left to right", 16, "Zendo", draw_growing, is_growing),
    ]
]

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    drawn = {rule.name: [rule.draw(rng) for _ in range(200)] for rule in RULES}
    for rule in RULES:
        images = drawn[rule.name]
        distinct = len({i.tobytes() for i in images})
        chance = np.mean([rule.follows(rng.random(i.shape) < i.mean()) for i in images])
        rivals = [r for r in RULES if r.size == rule.size and r is not rule]
        others = np.mean([rule.follows(i) for r in rivals for i in drawn[r.name]])
        print(f"{rule.name:50} {distinct:4} distinct, chance {chance:.0%}, others {others:.0%}")
        assert all(map(rule.follows, images)) and distinct >= 100 and max(chance, others) <= 0.02, (
            rule.name
        )
