// Counting repeated examples, so that each distinct one is handled once.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "bitmap/bitboard.hpp"

namespace gridmcmc {

inline constexpr std::size_t kMaxExamples = 1000;

struct Tallied {
  Observed image;
  int repeats;
};

// The most ink comes first, since it rules out the most. The given order has no effect.
inline std::vector<Tallied> tally_examples(const Grid& grid, std::span<const Observed> examples) {
  if (examples.empty() || examples.size() > kMaxExamples) {
    throw std::invalid_argument("give 1 to 1000 examples");
  }
  std::vector<Observed> sorted(examples.begin(), examples.end());
  std::ranges::sort(sorted, {},
                    [](Observed image) { return std::pair(-ink_count(image.ink), image); });
  std::vector<Tallied> tally;
  for (Observed image : sorted) {
    grid.check(image);
    if (tally.empty() || tally.back().image != image) tally.push_back({image, 0});
    ++tally.back().repeats;
  }
  return tally;
}

}  // namespace gridmcmc
