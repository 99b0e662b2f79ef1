// The clean images that could lie behind an example with noise or hidden cells.
//
// A reading's weight is its chance under the background, times that of the example given it. Where
// they cannot all be listed, chains first collect the likely ones. The share of their later steps
// that falls among those then tells how much is missing.
#pragma once

#include "scene/background.hpp"
#include "scene/estimate.hpp"

namespace gridmcmc::SCENE {

struct Readings {
  Readings() = default;
  // Weights are in units of (1 - noise)^(seen cells).
  Readings(const Observed& example, double noise, const Background& background, std::size_t effort,
           Random& random, const StopFlag& stop);

  Estimate total() const;
  // Of that, the share of the readings that were drawn and not listed.
  double drawn_share() const;
  // Those of the images that need the fewest flips.
  std::vector<Board> closest(std::vector<Board> candidates, std::size_t count) const;
  // Keeps the `favourites` and the likeliest, and draws from the rest, to have about `most` in all.
  // The likeliest come first.
  void shorten(std::size_t most, std::span<const Board> favourites, const Background& background,
               Random& random);

  Observed seen;
  double odds = 0;  // of a flip
  std::vector<Board> images;
  std::vector<Estimate> weights;

 private:
  double weight(Board image, const Background& background) const;
  void explore(const Background& background, std::size_t steps, Random& random,
               const StopFlag& stop);
};

}  // namespace gridmcmc::SCENE
