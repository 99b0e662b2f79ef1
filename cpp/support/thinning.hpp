// Shortening a weighted sum without biasing it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "support/random.hpp"

namespace gridmcmc {

// Calls keep(index, factor) for the terms that survive, in order. A term does so with probability
// min(1, scale * priority), and its factor makes up for that chance.
template <class Keep>
void thin(std::span<const double> priorities, double scale, Random& random, const Keep& keep) {
  // Systematic sampling, in fixed point: one survivor for each unit of chance. Survivors are first
  // noted in a word, since a branch on each would mostly be mispredicted.
  constexpr std::int64_t kOne = std::int64_t{1} << 61;
  auto filled = static_cast<std::int64_t>(random.bits() >> 3);
  filled = kOne - 1 - filled;
  for (std::size_t first = 0; first < priorities.size(); first += 64) {
    std::uint64_t survivors = 0;
    for (std::size_t i = 0; i < std::min<std::size_t>(64, priorities.size() - first); ++i) {
      const double chance = scale * priorities[first + i];
      filled += static_cast<std::int64_t>((chance < 1 ? chance : 1) * kOne);
      survivors |= static_cast<std::uint64_t>(filled >> 61) << i;
      filled &= kOne - 1;
    }
    for (; survivors; survivors &= survivors - 1) {
      const std::size_t i = first + std::countr_zero(survivors);
      keep(i, std::max(1 / (scale * priorities[i]), 1.0));
    }
  }
}

// A scale that leaves roughly `keep` terms, in one pass: it counts the priorities by power of two.
inline double rough_thinning_scale(std::span<const double> priorities, std::size_t keep) {
  constexpr int kExponentOfOne = 1023;
  constexpr double kMeanMantissa = 1.44;
  std::array<std::uint32_t, 2 * (kExponentOfOne + 1)> counts{};
  std::uint64_t highest = 0;
  for (double priority : priorities) {
    const std::uint64_t exponent = std::bit_cast<std::uint64_t>(priority) >> 52;
    ++counts[exponent];
    highest = std::max(highest, exponent);
  }
  // With the scale 2^-exponent, these survive for certain and on average.
  auto exponent = static_cast<int>(highest) + 1;
  std::size_t above = 0;
  while (exponent > std::max(static_cast<int>(highest) - 100, 1) && above <= 4 * keep)
    above += counts[--exponent];
  double certain = static_cast<double>(above), rest = 0;
  for (; certain + rest > static_cast<double>(keep); ++exponent) {
    certain -= counts[exponent];
    rest = (rest + kMeanMantissa * counts[exponent]) / 2;
  }
  return std::ldexp(static_cast<double>(keep) / std::max(certain + rest, 1.0),
                    kExponentOfOne - exponent);
}

// Returns a factor for each term, about `keep` of them non-zero, each with expectation 1.
// Priorities must be positive.
inline std::vector<double> thinning_factors(std::span<const double> priorities, std::size_t keep,
                                            Random& random) {
  // Each pass hands the places that the certain survivors cannot use to the other terms.
  double scale = 0;
  for (int pass = 0; pass < 8; ++pass) {
    double certain = 0, rest = 0;
    for (double priority : priorities) {
      if (scale * priority >= 1) {
        certain += 1;
      } else {
        rest += priority;
      }
    }
    if (rest == 0 || certain >= static_cast<double>(keep)) break;
    scale = (static_cast<double>(keep) - certain) / rest;
  }
  std::vector<double> factors(priorities.size());
  thin(priorities, scale, random, [&](std::size_t i, double factor) { factors[i] = factor; });
  return factors;
}

}  // namespace gridmcmc
