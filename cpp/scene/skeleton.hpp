// Merge equal neighbouring rows, and then columns, and what remains of a shape is its skeleton.
//
// A *cut* lies before each row that differs from the one above it, and after the last ink. A
// skeleton and the cuts in both directions give the ink back, so moving a cut stretches it.
#pragma once

#include "scene/things.hpp"
#include "support/random.hpp"

namespace gridmcmc::scene {

struct Cuts {
  unsigned rows = 0, columns = 0;  // bit i is the cut before line i

  bool operator==(const Cuts&) const = default;
};

Cuts cuts_of(Bitboard ink);
Shape skeleton_of(Bitboard ink);
Bitboard stretched(Bitboard skeleton, Cuts cuts);

// The orientation in which a shape's skeleton is least, and among those the shape itself.
int standard_orientation(const Shape& shape);
// The least ink of all its orientations.
Bitboard in_any_orientation(const Shape& shape);
// Each cell becomes a square. It has no ink if it would not fit the board.
Shape enlarged(const Shape& shape, int times);

// `count` bits among the lowest `places`, all choices being equally likely; and their number.
Bitboard draw_subset(int places, int count, Random& random);
double subset_count(int places, int count);

// One of these cells, all being equally likely.
inline Bitboard pick_cell(Bitboard cells, Random& random) {
  for (std::size_t skipped = random.below(ink_count(cells)); skipped; --skipped) cells &= cells - 1;
  return cells & (0 - cells);
}

}  // namespace gridmcmc::scene
