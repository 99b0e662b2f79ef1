#include "scene/skeleton.hpp"

#include <array>

namespace gridmcmc::scene {
namespace {

Bitboard transposed(Bitboard ink) { return turned_board(ink, kTransposed); }

unsigned column_cuts(Bitboard ink) {
  return inked_columns(ink ^ shifted(ink, 0, 1)) | inked_columns(ink) >> (kMaxSide - 1) << kMaxSide;
}

// The first row after each cut but the last.
Bitboard merged_rows(Bitboard ink, unsigned cuts) {
  Bitboard merged = 0;
  for (int row = 0; cuts & (cuts - 1); cuts &= cuts - 1, ++row)
    merged |= Bitboard{row_of(ink, std::countr_zero(cuts))} << cell_index(row, 0);
  return merged;
}

Bitboard repeated_rows(Bitboard skeleton, unsigned cuts) {
  Bitboard ink = 0;
  for (int row = 0; cuts & (cuts - 1); ++row) {
    const int first = std::countr_zero(cuts), end = std::countr_zero(cuts &= cuts - 1);
    ink |= box(end - first, 1) * row_of(skeleton, row) << cell_index(first, 0);
  }
  return ink;
}

}  // namespace

Cuts cuts_of(Bitboard ink) { return {column_cuts(transposed(ink)), column_cuts(ink)}; }

Shape skeleton_of(Bitboard ink) {
  if (!ink) return {};
  const Cuts cuts = cuts_of(ink);
  return {transposed(merged_rows(transposed(merged_rows(ink, cuts.rows)), cuts.columns)),
          ink_count(cuts.rows) - 1, ink_count(cuts.columns) - 1};
}

Bitboard stretched(Bitboard skeleton, Cuts cuts) {
  return transposed(repeated_rows(transposed(repeated_rows(skeleton, cuts.rows)), cuts.columns));
}

int standard_orientation(const Shape& shape) {
  const Shape skeleton = skeleton_of(shape.ink);
  std::array<std::pair<Bitboard, Bitboard>, kOrientations> keys;
  for (int way = 0; way < kOrientations; ++way)
    keys[way] = {turned(skeleton, way).ink, turned(shape, way).ink};
  return static_cast<int>(std::ranges::min_element(keys) - keys.begin());
}

Bitboard in_any_orientation(const Shape& shape) {
  Bitboard least = shape.ink;
  for (int way = 1; way < kOrientations; ++way) least = std::min(least, turned(shape, way).ink);
  return least;
}

Shape enlarged(const Shape& shape, int times) {
  if (times * std::max(shape.rows, shape.columns) > kMaxSide) return {};
  const auto even_cuts = [&](int lines) {
    return ((1u << times * (lines + 1)) - 1) / ((1u << times) - 1);
  };
  return {stretched(shape.ink, {even_cuts(shape.rows), even_cuts(shape.columns)}),
          times * shape.rows, times * shape.columns};
}

Bitboard draw_subset(int places, int count, Random& random) {
  Bitboard chosen = 0;
  for (int last = places - count; last < places; ++last) {  // Floyd's method
    const Bitboard one = Bitboard{1} << random.below(last + 1);
    chosen |= chosen & one ? Bitboard{1} << last : one;
  }
  return chosen;
}

double subset_count(int places, int count) {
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

}  // namespace gridmcmc::scene
