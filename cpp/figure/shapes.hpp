// Turning shapes, and how two placed shapes lie.
#pragma once

#include <vector>

#include "bitmap/bitboard.hpp"

namespace gridmcmc::figure {

inline constexpr int kOrientations = 8;

// The ink is pushed into the corner.
Shape shape_of(Bitboard ink);
// Bit 0 of `orientation` mirrors left and right, bit 1 top and bottom, and bit 2 then transposes.
// The whole 8x8 board is turned.
Bitboard turned_board(Bitboard board, int orientation);
inline Shape oriented(Bitboard ink, int orientation) {
  return shape_of(turned_board(ink, orientation));
}
std::vector<Bitboard> placements(const Grid& grid, const Shape& shape);

// Any two placed shapes overlap, or stand in one of the other three relations.
enum Relation { kOverlapping, kTouching, kApart, kInside, kRelationCount };
// In a concept, the first value stands for all four.
inline constexpr Relation kAnywhere = kOverlapping;

class Surroundings {
 public:
  explicit Surroundings(Bitboard ink);

  Relation relation_of(Bitboard other) const {
    const int outside = other & beside_ ? kTouching : kApart;
    return static_cast<Relation>((other & ~inside_ ? outside : kInside) * !(other & ink_));
  }
  // Between copies, which are never said to be inside each other.
  bool has(Relation relation, Bitboard other) const {
    return !(other & ink_) && (relation == kTouching) == bool(other & beside_);
  }
  // Adds the number of placements of `other` in each relation.
  void count(const Grid& grid, const Shape& other, int* counts) const;

 private:
  Bitboard ink_;
  Bitboard beside_;  // the cells that share a side with the ink
  Bitboard inside_;  // the blank cells between ink, along their row or their column
};

}  // namespace gridmcmc::figure
