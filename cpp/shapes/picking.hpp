// Cells and sets of places, picked at random.
#pragma once

#include "bitmap/pieces.hpp"

namespace gridmcmc::shapes {

// `count` bits among the lowest `places`, all choices being equally likely.
inline std::uint64_t draw_subset(int places, int count, Random& random) {
  std::uint64_t chosen = 0;
  for (int last = places - count; last < places; ++last) {  // Floyd's method
    const auto one = std::uint64_t{1} << random.below(last + 1);
    chosen |= chosen & one ? std::uint64_t{1} << last : one;
  }
  return chosen;
}

// The number of those choices.
inline double subset_count(int places, int count) {
  static const auto pascal = [] {
    std::array<std::array<double, 65>, 65> table{{{1}}};
    for (std::size_t n = 1; n < table.size(); ++n) {
      table[n][0] = 1;
      for (std::size_t k = 1; k <= n; ++k) table[n][k] = table[n - 1][k - 1] + table[n - 1][k];
    }
    return table;
  }();
  return pascal[places][count];
}

// One of these cells, all being equally likely.
template <class Board>
int pick_cell(const Board& cells, Random& random) {
  auto skipped = static_cast<int>(random.below(ink_count(cells)));
  int row = 0;
  for (int count; skipped >= (count = ink_count(row_of(cells, row))); ++row) skipped -= count;
  unsigned left = row_of(cells, row);
  for (; skipped; --skipped) left &= left - 1;
  return cell_index<Board>(row, std::countr_zero(left));
}

}  // namespace gridmcmc::shapes
