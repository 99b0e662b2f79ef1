// Some images moved, turned and stretched at random, with the chance of each result.
//
// The best rules are too rare for any number of draws from the background, but these follow them.
// On a wide grid, an image that looks like static is also drawn anew with as much ink, since
// neither the background's draws nor a chain would come near it.
#pragma once

#include "scene/background.hpp"
#include "support/flat_map.hpp"

namespace gridmcmc::SCENE {

class Variants {
 public:
  Variants(std::span<const Board> originals, const Background& background);

  // No ink if a turned image does not fit the grid.
  Board draw(Random& random) const;
  double chance(const Board& image) const;  // in the background's units

 private:
  const Background& background_;
  std::vector<Shape> shapes_;
  std::vector<int> static_inks_;
  std::vector<double> of_ink_;  // the chance of static, by its number of inked cells
  double static_share_ = 0;
  Discrete picks_;
  FlatMap<Board, double> by_shape_, by_skeleton_;
};

}  // namespace gridmcmc::SCENE
