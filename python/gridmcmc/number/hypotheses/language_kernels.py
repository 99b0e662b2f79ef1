"""Growing a store of distinct sets by the operators of the concept language.

A store is (bitsets, origins, slots). A row of `origins` is (operator, left, right), and `slots` is
an open-addressed hash table of row numbers plus one. Every kernel takes the number of rows in use
and returns the new number; it stops when the store is full.
"""

import numpy as np
from numpy.typing import NDArray

from gridmcmc.number.hypotheses.bitsets import Bitsets
from gridmcmc.number.jit import entry_kernel, kernel

Store = tuple[Bitsets, NDArray[np.int32], NDArray[np.int32]]


@kernel
def _keep_if_new(store: Store, used: int, operator: int, left: int, right: int) -> int:
    """The candidate has been written to the first free row."""
    bitsets, origins, slots = store
    mixed, members = np.uint64(0), np.uint64(0)
    for word in bitsets[used]:
        members |= word
        mixed = (mixed ^ word) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9)
    if members == 0:
        return used
    slot = np.int64(mixed >> np.uint64(33)) & (len(slots) - 1)
    while slots[slot] != 0:
        word_index = 0
        while bitsets[slots[slot] - 1, word_index] == bitsets[used, word_index]:
            word_index += 1
            if word_index == bitsets.shape[1]:
                return used
        slot = (slot + 1) & (len(slots) - 1)
    slots[slot] = used + 1
    origins[used, 0], origins[used, 1], origins[used, 2] = operator, left, right
    return used + 1


@entry_kernel
def add_sets(store: Store, used: int, sets: Bitsets, origins: NDArray[np.int32]) -> int:
    for i in range(len(sets)):
        if used == len(store[0]):
            break
        for word in range(sets.shape[1]):
            store[0][used, word] = sets[i, word]
        used = _keep_if_new(store, used, origins[i, 0], origins[i, 1], origins[i, 2])
    return used


@entry_kernel
def add_pairs(
    store: Store,
    used: int,
    operator: int,
    unite: bool,
    lefts: tuple[int, int],
    rights: tuple[int, int],
) -> int:
    """The union or intersection of each row in `lefts` with each later row in `rights`."""
    bitsets = store[0]
    for left in range(lefts[0], lefts[1]):
        for right in range(max(rights[0], left + 1), rights[1]):
            if used == len(bitsets):
                return used
            for word in range(bitsets.shape[1]):
                a, b = bitsets[left, word], bitsets[right, word]
                bitsets[used, word] = a | b if unite else a & b
            used = _keep_if_new(store, used, operator, left, right)
    return used


@entry_kernel
def map_affinely(sets: Bitsets, n: int, factor: int, shift: int) -> Bitsets:
    """factor * x + shift for each member x, as far as that lies in 1..n."""
    images = np.zeros_like(sets)
    for i in range(len(sets)):
        for x in range(1, n + 1):
            y = factor * x + shift
            if 1 <= y <= n and sets[i, (x - 1) >> 6] >> np.uint64((x - 1) & 63) & np.uint64(1):
                images[i, (y - 1) >> 6] |= np.uint64(1) << np.uint64((y - 1) & 63)
    return images
