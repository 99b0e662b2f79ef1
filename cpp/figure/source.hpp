// What the figure model's sums share: the weights of flips, and sources of images.
//
// A likelihood here is in units of (1 - noise)^(seen cells), so a drawn image counts for
// odds^distance, where hidden cells are at no distance.
#pragma once

#include <cmath>
#include <span>

#include "bitmap/kernels.hpp"
#include "support/random.hpp"

namespace gridmcmc::figure {

struct Flips {
  explicit Flips(double noise)
      : odds(noise / (1 - noise)), log_odds(std::log(odds)), weights(odds) {}

  double operator[](int distance) const { return weights.whole[distance]; }

  // How many flips it takes to fall by this many nats. It is huge at a noise of one half.
  double to_fall(double nats) const { return nats / std::max(-log_odds, 1e-9); }

  double odds, log_odds;
  DistanceWeights weights;
  PairSum pair_sum = chosen_pair_sum();
  Distances distances = chosen_distances();
};

// Numbered distributions over images. Most concepts are mixtures of a few from one source.
class Source {
 public:
  virtual ~Source() = default;

  virtual std::size_t size() const = 0;
  // False for one that has no image on this grid.
  virtual bool is_possible(std::size_t index) const = 0;
  virtual void draw(std::size_t index, Random& random, std::span<Bitboard> out) const = 0;
};

struct Share {
  std::uint32_t index;
  double weight;
};

// The weights sum to 1.
inline std::uint32_t draw_share(std::span<const Share> shares, Random& random) {
  double left = random.uniform();
  for (const Share& share : shares) {
    if ((left -= share.weight) < 0) return share.index;
  }
  return shares.back().index;
}

}  // namespace gridmcmc::figure
