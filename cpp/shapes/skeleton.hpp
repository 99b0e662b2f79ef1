// Merge equal neighbouring rows, and then columns, and what remains of a shape is its skeleton.
//
// A *cut* lies before each row that differs from the one above it, and after the last ink. A
// skeleton and the cuts in both directions give the ink back, so moving a cut stretches it.
#pragma once

#include "bitmap/geometry.hpp"

namespace gridmcmc::shapes {

using CutBits = std::uint64_t;  // bit i is the cut before line i

struct Cuts {
  CutBits rows = 0, columns = 0;

  bool operator==(const Cuts&) const = default;
};

template <class Board>
CutBits column_cuts(const Board& ink) {
  constexpr int kSide = kSideOf<Board>;
  return inked_columns(ink ^ shifted(ink, 0, 1)) | CutBits{inked_columns(ink) >> (kSide - 1)}
                                                       << kSide;
}

template <class Board>
Cuts cuts_of(const Board& ink) {
  return {column_cuts(turned_board(ink, kTransposed)), column_cuts(ink)};
}

// The first row after each cut but the last, transposed.
template <class Board>
Board merged_rows(const Board& ink, CutBits cuts) {
  Board merged{};
  for (int row = 0; cuts & (cuts - 1); cuts &= cuts - 1, ++row)
    flip_in_row(merged, row, row_of(ink, std::countr_zero(cuts)));
  return turned_board(merged, kTransposed);
}

// Each row from its cut to the next, transposed.
template <class Board>
Board repeated_rows(const Board& skeleton, CutBits cuts) {
  Board ink{};
  for (int row = 0; cuts & (cuts - 1); ++row) {
    const int first = std::countr_zero(cuts), end = std::countr_zero(cuts &= cuts - 1);
    for (int line = first; line < end; ++line) flip_in_row(ink, line, row_of(skeleton, row));
  }
  return turned_board(ink, kTransposed);
}

template <class Board>
ShapeOn<Board> skeleton_of(const Board& ink, Cuts cuts) {
  if (!ink) return {};
  return {merged_rows(merged_rows(ink, cuts.rows), cuts.columns), ink_count(cuts.rows) - 1,
          ink_count(cuts.columns) - 1};
}

template <class Board>
ShapeOn<Board> skeleton_of(const Board& ink) {
  return skeleton_of(ink, cuts_of(ink));
}

template <class Board>
Board stretched(const Board& skeleton, Cuts cuts) {
  return repeated_rows(repeated_rows(skeleton, cuts.rows), cuts.columns);
}

// The orientation in which a shape's skeleton is least, and among those the shape itself.
template <class Board>
int standard_orientation(const ShapeOn<Board>& shape) {
  const ShapeOn<Board> skeleton = skeleton_of(shape.ink);
  std::array<std::pair<Board, Board>, kOrientations> keys;
  for (int way = 0; way < kOrientations; ++way)
    keys[way] = {turned(skeleton, way).ink, turned(shape, way).ink};
  return static_cast<int>(std::ranges::min_element(keys) - keys.begin());
}

// The least ink of all its orientations.
template <class Board>
Board in_any_orientation(const ShapeOn<Board>& shape) {
  Board least = shape.ink;
  for (const ShapeOn<Board>& one : {shape, turned(shape, kTransposed)}) {
    for (int way = 0; way < kTransposed; ++way) least = std::min(least, turned(one, way).ink);
  }
  return least;
}

// Each cell becomes a square. It has no ink if it would not fit the board.
template <class Board>
ShapeOn<Board> enlarged(const ShapeOn<Board>& shape, int times) {
  if (times * std::max(shape.rows, shape.columns) > kSideOf<Board>) return {};
  const auto even_cuts = [&](int lines) {
    CutBits cuts = 0;
    for (int line = 0; line <= lines; ++line) cuts |= CutBits{1} << times * line;
    return cuts;
  };
  return {stretched(shape.ink, {even_cuts(shape.rows), even_cuts(shape.columns)}),
          times * shape.rows, times * shape.columns};
}

}  // namespace gridmcmc::shapes
