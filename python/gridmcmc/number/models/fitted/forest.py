"""The boosted trees of a hybrid model, which predict a yes from arithmetic."""

from dataclasses import dataclass

import numpy as np

from gridmcmc.number.jit import entry_kernel
from gridmcmc.stats.arrays import Floats, Integers

LEAF = -1
_MOST_NODES = 200_000


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of all trees in one list, in which a left child follows its parent."""

    features: Floats  # by node: the feature that it tests, or LEAF
    values: Floats  # by node: the most that goes left, or a leaf's addition to the log odds
    rights: Floats  # by node: its right child
    roots: Floats  # by tree
    share: Floats  # one number: the weight of the forest's answer in the model's

    def chances(self, features: Floats) -> Floats:
        tested, rights, roots = (
            part.astype(np.int64) for part in (self.features, self.rights, self.roots)
        )
        flat = features.reshape(-1, features.shape[-1])
        log_odds = _sum_leaves(tested, rights, roots, self.values, flat).reshape(
            features.shape[:-1]
        )
        return np.asarray(1 / (1 + np.exp(-log_odds.clip(-30, 30))))

    def blend(self, answers: Floats, features: Floats) -> Floats:
        return np.asarray(answers + self.share * (self.chances(features) - answers))

    def check(self, feature_count: int) -> None:
        """For a forest that was read from a file, since the kernel trusts every index."""
        count, inner = len(self.features), self.features != LEAF
        shapes = {self.features.shape, self.values.shape, self.rights.shape}
        if shapes != {(count,)} or self.roots.ndim != 1 or self.share.shape != (1,):
            raise ValueError("its tables do not agree in size")
        if not (
            len(self.roots) <= count <= _MOST_NODES
            and np.all((self.roots >= 0) & (self.roots < count))
            and np.all((self.features[inner] >= 0) & (self.features[inner] < feature_count))
            and np.all((self.rights >= np.arange(count) + 2)[inner] & (self.rights < count)[inner])
            and 0 <= self.share[0] <= 1
        ):
            raise ValueError("its trees are not trees")


@entry_kernel
def _sum_leaves(
    tested: Integers, rights: Integers, roots: Integers, values: Floats, cells: Floats
) -> Floats:
    sums = np.zeros(len(cells))
    for cell in range(len(cells)):
        for node in roots:
            while tested[node] != LEAF:
                node = node + 1 if cells[cell, tested[node]] <= values[node] else rights[node]
            sums[cell] += values[node]
    return sums
