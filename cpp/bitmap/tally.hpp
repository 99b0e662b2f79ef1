// Counting repeated examples, so that each distinct one is handled once.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "bitmap/bitboard.hpp"

namespace gridmcmc {

inline constexpr std::size_t kMaxExamples = 1000;

struct Tallied {
  Bitboard image;
  int repeats;
};

// The most ink comes first, since it rules out the most. The given order has no effect.
inline std::vector<Tallied> tally_examples(const Grid& grid, std::span<const Bitboard> examples) {
  if (examples.empty() || examples.size() > kMaxExamples) {
    throw std::invalid_argument("give 1 to 1000 examples");
  }
  std::vector<Bitboard> sorted(examples.begin(), examples.end());
  std::ranges::sort(sorted, {}, [](Bitboard image) { return std::pair(-ink_count(image), image); });
  std::vector<Tallied> tally;
  for (Bitboard image : sorted) {
    grid.check(image);
    if (tally.empty() || tally.back().image != image) tally.push_back({image, 0});
    ++tally.back().repeats;
  }
  return tally;
}

}  // namespace gridmcmc
