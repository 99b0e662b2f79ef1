// Seeded random streams. The standard library's distributions differ between compilers, so the few
// that are needed are written here.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "support/compiler.hpp"

namespace gridmcmc {

// A bijection that spreads every input bit over the output (one step of SplitMix64). The offset
// matters: without it mix(2x) is often 2 mix(x) for small x, and sums of hashes collide.
constexpr std::uint64_t mix(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

class Random {
 public:
  // A stream depends on (seed, stream) alone, never on the thread that uses it.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

  std::uint64_t bits() { return mix(state_ += kStride); }

  // Uniform on 0..count-1.
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(multiply_wide(bits(), count).high);
  }

  // Uniform on the open interval (0, 1), so its logarithm is finite.
  double uniform() {
    return (static_cast<double>(static_cast<std::int64_t>(bits() >> 12)) + 0.5) * 0x1p-52;
  }

  template <class Items>
  auto pick(const Items& items) {
    return items[below(items.size())];
  }

  // An index in proportion to `weights`, whose sum is `total` > 0.
  std::size_t weighted(std::span<const double> weights, double total) {
    double left = uniform() * total;
    std::size_t chosen = 0;
    for (std::size_t i = 0; i < weights.size() && left > 0; ++i) {
      if (weights[i] > 0) chosen = i;
      left -= weights[i];
    }
    return chosen;
  }

 private:
  static constexpr std::uint64_t kStride = 0x9e3779b97f4a7c15;
  std::uint64_t state_;
};

// A fixed discrete distribution that draws in constant time (Walker's alias method).
class Discrete {
 public:
  Discrete() = default;

  explicit Discrete(std::span<const double> weights) : columns_(weights.size()) {
    double total = 0;
    for (double weight : weights) total += weight;
    std::vector<std::uint32_t> light, heavy;
    for (std::uint32_t i = 0; i < weights.size(); ++i) {
      columns_[i] = {weights[i] * static_cast<double>(weights.size()) / total, {i, i}};
      (columns_[i].share < 1 ? light : heavy).push_back(i);
    }
    while (!light.empty() && !heavy.empty()) {
      Column& filled = columns_[light.back()];
      const std::uint32_t donor = heavy.back();
      light.pop_back();
      filled.index[1] = donor;
      columns_[donor].share -= 1 - filled.share;
      if (columns_[donor].share < 1) {
        heavy.pop_back();
        light.push_back(donor);
      }
    }
  }

  std::size_t draw(Random& random) const {
    // The high half of the product picks the column, and the low half is uniform within it.
    const WideProduct scaled = multiply_wide(random.bits(), columns_.size());
    const Column& column = columns_[static_cast<std::size_t>(scaled.high)];
    const auto within = static_cast<std::int64_t>(scaled.low >> 11);
    return column.index[static_cast<double>(within) * 0x1p-53 >= column.share];
  }

 private:
  struct Column {
    double share;  // of index[0]; the rest goes to index[1]
    std::uint32_t index[2];
  };
  std::vector<Column> columns_;
};

}  // namespace gridmcmc
