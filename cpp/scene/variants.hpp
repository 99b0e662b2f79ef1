// Some images moved, turned and stretched at random, with the chance of each result.
//
// The best rules are too rare for any number of draws from the background, but these follow them.
#pragma once

#include "scene/background.hpp"
#include "support/flat_map.hpp"

namespace gridmcmc::SCENE {

class Variants {
 public:
  Variants(std::span<const Board> originals, const Background& background);

  // No ink if a turned image does not fit the grid.
  Board draw(Random& random) const;
  double chance(Board image) const;

 private:
  const Background& background_;
  std::vector<Shape> shapes_;
  Discrete picks_;
  FlatMap<Board, double> by_shape_, by_skeleton_;
};

}  // namespace gridmcmc::SCENE
