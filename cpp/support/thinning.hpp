// Shortening a weighted sum without biasing it.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "support/random.hpp"

namespace gridmcmc {

// Returns a factor for each term, about `keep` of them non-zero, each with expectation 1. A term
// survives with probability min(1, scale * priority), and its factor makes up for that chance.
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
  double gap = random.uniform();  // systematic sampling: one survivor per unit of chance
  for (std::size_t i = 0; i < priorities.size(); ++i) {
    const double chance = std::min(1.0, scale * priorities[i]);
    gap -= chance;
    if (gap <= 0) {
      gap += 1;
      factors[i] = 1 / chance;
    }
  }
  return factors;
}

}  // namespace gridmcmc
