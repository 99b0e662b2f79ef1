// Shapes of up to 8x8 cells, given the size of their box.
//
// A shape is a familiar one, in any orientation, or else new. A new one may mirror itself, and the
// part that is free is a sketch, or blocks or single cells that are inked at random.
// That is repeated until the ink reaches all four sides of the box and,
// for an object, is in one piece.
#pragma once

#include <array>

#include "shapes/skeleton.hpp"
#include "support/crew.hpp"

namespace gridmcmc::shapes {

template <class Value, int side = kMaxSide>
using ByBox = std::array<std::array<Value, side + 1>, side + 1>;

inline int free_lines(int lines, bool is_mirrored) { return is_mirrored ? (lines + 1) / 2 : lines; }

// Whether no two neighbouring rows or columns are equal.
bool is_skeleton(const Shape& shape);

// How many successes go into an estimate of the chance that a draw is kept.
inline constexpr int kPilotDraws = 4000;

class SmallShapes {
 public:
  SmallShapes(const Grid& grid, std::span<const Bitboard> familiar, Crew& crew);

  Shape draw(int rows, int columns, bool is_object, Random& random) const;
  double chance(const Shape& shape, bool is_object) const;
  // Of the draws for a box, those that are their own skeleton.
  double skeleton_share(int rows, int columns, bool is_object) const {
    return skeletons_[is_object][rows][columns];
  }

 private:
  Bitboard attempt(int rows, int columns, Random& random) const;

  ByBox<std::vector<Bitboard>> familiar_;  // sorted
  std::array<ByBox<double>, 2> kept_{}, skeletons_{};
};

}  // namespace gridmcmc::shapes
