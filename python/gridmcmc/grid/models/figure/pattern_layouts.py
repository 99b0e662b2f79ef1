"""Every place of every tying, as arrays. An image lies in the corner of a flat, square canvas."""

from collections import defaultdict
from itertools import chain

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gridmcmc.grid.images.boards import cells_of
from gridmcmc.grid.images.image import MAX_SIDE, SMALL_SIDE, Grid, Image
from gridmcmc.grid.models.figure.patterns import Crossings, PatternTable, Tying
from gridmcmc.stats.arrays import Floats, Integers, Mask, sum_by

CANVAS = MAX_SIDE**2


def canvas_cells(rows: int, columns: int) -> Integers:
    return MAX_SIDE * np.arange(rows)[:, None] + np.arange(columns)


class Seen:
    """A cell votes 1 for ink, -1 for blank, and 0 if it is hidden."""

    def __init__(self, image: Image) -> None:
        grid = image.grid
        both = np.zeros((2, MAX_SIDE + SMALL_SIDE - 1, MAX_SIDE + SMALL_SIDE - 1), np.int8)
        blank = grid.all_cells & ~image.bits & ~image.hidden
        both[:, : grid.rows, : grid.columns] = cells_of([image.bits, blank], grid)
        self.counts = both.sum((1, 2))
        self.votes = (both[0] - both[1])[:MAX_SIDE, :MAX_SIDE].ravel()
        # The ink and the blanks of the 8x8 window at each cell.
        windows = sliding_window_view(both, (SMALL_SIDE, SMALL_SIDE), (1, 2))
        self.words = np.packbits(windows.ravel(), bitorder="little").view("<u8").reshape(2, CANVAS)


class Windows:
    """Tyings that span the same box, at each place where that fits."""

    def __init__(self, grid: Grid, box: Grid, tyings: list[tuple[int, Tying]]) -> None:
        self.patterns = np.array([pattern for pattern, _ in tyings])
        self.sizes = np.array([len(tying) for _, tying in tyings])
        groups = [group for _, tying in tyings for group in tying]
        self._cells = np.array([*chain(*groups)])
        self._groups = np.repeat(np.arange(len(groups)), [*map(len, groups)])
        self._corners = canvas_cells(
            grid.rows - box.rows + 1, grid.columns - box.columns + 1
        ).ravel()
        self.count = len(self._corners)
        # A group is one word for each 8x8 piece of the box.
        down, right = self._cells // MAX_SIDE % SMALL_SIDE, self._cells % SMALL_SIDE
        starts, pieces = np.unique(self._cells - MAX_SIDE * down - right, return_inverse=True)
        self._starts = starts[:, None] + self._corners
        self._masks = np.zeros((len(groups), len(starts), 1), np.uint64)
        bits = np.uint64(1) << (SMALL_SIDE * down + right).astype(np.uint64)
        np.bitwise_or.at(self._masks[..., 0], (self._groups, pieces), bits)
        self._cover = np.bitwise_or.reduce(self._masks)

    def possible(self, seen: Seen) -> Integers:
        """The places that may do without noise, since they hold all the ink or all the blanks."""
        held = np.bitwise_count(seen.words[:, self._starts] & self._cover).sum(1)
        return np.flatnonzero((held == seen.counts[:, None]).any(0))

    def votes(self, seen: Seen, places: Integers) -> tuple[Integers, Integers | int]:
        """Those of each group at each place, and those of the cells that are always inked."""
        ink, blank = (
            np.bitwise_count(self._masks & words).sum(1, np.int16)
            for words in seen.words[:, self._starts[:, places]]
        )
        return ink - blank, 0

    def spread(self, places: Integers, of_groups: Floats, of_ink: Floats) -> Floats:
        """The reverse of `votes`: for each cell, the sum over all that hold it."""
        cells = self._cells[:, None] + self._corners[places]
        return sum_by(cells.ravel(), of_groups[self._groups].ravel(), CANVAS)

    def painted(self, place: int, is_ink: Mask) -> Integers:
        """The inked cells, given which groups are."""
        return np.asarray(self._cells[is_ink[self._groups]] + self._corners[place])


class Lines:
    """Like `Windows`, for the `Crossings` of one direction. A place is a pick of lines."""

    def __init__(self, pattern: int, lines: Integers) -> None:
        self.patterns, self.sizes = np.array([pattern]), np.array([lines.shape[1]])
        self._lines = lines
        picks = Crossings.picks(range(len(lines)))
        self.count = len(picks)
        self._is_picked = np.zeros((len(lines), self.count), np.int8)
        self._is_picked[[*chain(*picks)], np.repeat(np.arange(self.count), [*map(len, picks)])] = 1

    def possible(self, seen: Seen) -> Integers:
        """The picks of which no line has both ink and blank."""
        votes = seen.votes[self._lines]
        return np.flatnonzero(~self._is_picked[np.ptp(votes, axis=1) == 2].any(0))

    def votes(self, seen: Seen, places: Integers) -> tuple[Integers, Integers | int]:
        votes = seen.votes[self._lines]
        picked = np.einsum("lg,lp->gp", votes, self._is_picked.take(places, 1))
        return votes.sum(0)[:, None] - picked, picked.sum(0)

    def spread(self, places: Integers, of_groups: Floats, of_ink: Floats) -> Floats:
        picked = np.einsum("lp,gp->lg", self._is_picked[:, places], of_ink - of_groups)
        return sum_by(self._lines.ravel(), (of_groups.sum(1) + picked).ravel(), CANVAS)

    def painted(self, place: int, is_ink: Mask) -> Integers:
        return np.asarray(self._lines[(self._is_picked[:, place, None] > 0) | is_ink])


def layouts_of(grid: Grid, table: PatternTable) -> list[Windows | Lines]:
    """Each has the pattern and the number of groups of its tyings, and a count of places."""
    layouts: list[Windows | Lines] = []
    alike = defaultdict(list)
    for pattern, (tyings, _) in enumerate(table.patterns):
        if isinstance(tyings, Crossings):
            layouts += [Lines(pattern, canvas_cells(*grid)), Lines(pattern, canvas_cells(*grid).T)]
            continue
        for tying in tyings:
            if len(tying) > 1:
                cells = [*chain(*tying)]
                box = Grid(max(cells) // MAX_SIDE + 1, max([c % MAX_SIDE for c in cells]) + 1)
                # Small groups have few different votes, and are summed faster by themselves.
                alike[box, max(map(len, tying)) > 4].append((pattern, tying))
    return layouts + [Windows(grid, box, tyings) for (box, _), tyings in alike.items()]
