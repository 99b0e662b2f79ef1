// The background's shapes, given the size of their box.
//
// A shape is a familiar one, in any orientation, or else new. A new one may mirror itself, and the
// part that is free is a sketch, or blocks or single cells that are inked at random.
// That is repeated until the ink reaches all four sides of the box and,
// for an object, is in one piece.
#pragma once

#include <array>

#include "scene/skeleton.hpp"
#include "support/crew.hpp"

namespace gridmcmc::scene {

template <class Value>
using ByBox = std::array<std::array<Value, kMaxSide + 1>, kMaxSide + 1>;

// How many successes go into an estimate of the chance that a draw is kept.
inline constexpr int kPilotDraws = 4000;

class ShapePrior {
 public:
  ShapePrior(const Grid& grid, std::span<const Bitboard> familiar, Crew& crew);

  Shape draw(int rows, int columns, bool is_object, Random& random) const;
  double chance(const Shape& shape, bool is_object) const;

 private:
  Bitboard attempt(int rows, int columns, Random& random) const;

  ByBox<std::vector<Bitboard>> familiar_;  // sorted
  std::array<ByBox<double>, 2> kept_{};
};

}  // namespace gridmcmc::scene
