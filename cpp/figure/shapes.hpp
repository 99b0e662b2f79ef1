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

// Any two placed shapes overlap, touch or lie apart. In the last two cases one may also be inside.
enum Relation { kOverlapping, kTouching, kApart, kInside, kRelationCount };
// In a concept, the first value stands for any placement.
inline constexpr Relation kAnywhere = kOverlapping;

class Surroundings {
 public:
  explicit Surroundings(Bitboard ink);

  // One of the first three.
  Relation contact(Bitboard other) const {
    return other & ink_ ? kOverlapping : other & beside_ ? kTouching : kApart;
  }
  bool has(Relation relation, Bitboard other) const {
    if (relation == kInside) return !(other & ~inside_);
    return relation == kAnywhere || relation == contact(other);
  }
  bool has_inside() const { return inside_ != 0; }
  // Adds the number of placements of `other` in each relation.
  void count(const Grid& grid, const Shape& other, int* counts) const;

 private:
  Bitboard ink_;
  Bitboard beside_;  // the cells that share a side with the ink
  Bitboard inside_;  // the blank cells between ink, along their row or their column
};

}  // namespace gridmcmc::figure
