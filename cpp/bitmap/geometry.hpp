// Cropping and turning ink.
#pragma once

#include "bitmap/wide_board.hpp"

namespace gridmcmc {

inline constexpr int kOrientations = 8;
inline constexpr int kLeftRight = 1, kUpDown = 2, kHalfTurn = 3, kTransposed = 4;  // orientations

// The ink, with its copies at every multiple of a step.
template <int down, int right, class Board>
constexpr Board smeared(Board board) {
  for (int steps = 1; steps < kSideOf<Board>; steps *= 2)
    board |= shifted(board, steps * down, steps * right);
  return board;
}

// A bit for each column that has ink.
constexpr unsigned inked_columns(Bitboard ink) { return smeared<-1, 0>(ink) & 0xff; }

// The top left cell of the bounding box of some ink.
template <class Board>
constexpr int corner_of(const Board& ink) {
  return cell_index<Board>(first_cell(ink) / kSideOf<Board>, std::countr_zero(inked_columns(ink)));
}

// The ink is pushed into the corner.
template <class Board>
constexpr ShapeOn<Board> shape_of(Board ink) {
  if (!ink) return {};
  ink = ink >> corner_of(ink);
  return {ink, last_inked_row(ink) + 1, static_cast<int>(std::bit_width(inked_columns(ink)))};
}

// Bit 0 of `orientation` mirrors left and right, bit 1 top and bottom, and bit 2 then transposes.
// The whole 8x8 board is turned.
constexpr Bitboard turned_board(Bitboard board, int orientation) {
  // Exchanges the bits of `mask` with those `shift` places above them.
  const auto exchange = [&](Bitboard mask, int shift) {
    const Bitboard differing = (board ^ board >> shift) & mask;
    board ^= differing ^ differing << shift;
  };
  if (orientation & 1) {
    exchange(0x5555555555555555, 1);
    exchange(0x3333333333333333, 2);
    exchange(0x0f0f0f0f0f0f0f0f, 4);
  }
  if (orientation & 2) {
    exchange(0x00ff00ff00ff00ff, 8);
    exchange(0x0000ffff0000ffff, 16);
    exchange(0x00000000ffffffff, 32);
  }
  if (orientation & 4) {
    exchange(0x00aa00aa00aa00aa, 7);
    exchange(0x0000cccc0000cccc, 14);
    exchange(0x00000000f0f0f0f0, 28);
  }
  return board;
}

// Turned within its own box, which may have a blank rim.
template <class Board>
constexpr ShapeOn<Board> turned(const ShapeOn<Board>& shape, int orientation) {
  constexpr int kSide = kSideOf<Board>;
  const int rows = orientation & kUpDown ? kSide - shape.rows : 0;
  const int columns = orientation & kLeftRight ? kSide - shape.columns : 0;
  // A shape without ink has no rows.
  const int shift = cell_index<Board>(rows, columns) % (kSide * kSide);
  const Board ink = turned_board(shape.ink << shift, orientation);
  if (orientation & kTransposed) return {ink, shape.columns, shape.rows};
  return {ink, shape.rows, shape.columns};
}

template <class Board>
constexpr ShapeOn<Board> oriented(const Board& ink, int orientation) {
  return shape_of(turned_board(ink, orientation));
}

// The top left corner of one board, on another.
template <class Other, class Board>
constexpr Other copied_to(const Board& ink) {
  constexpr int kShared = std::min(kSideOf<Other>, kSideOf<Board>);
  Other copy{};
  for (int row = 0; row < kShared; ++row)
    flip_in_row(copy, row, row_of(ink, row) & ~0u >> (32 - kShared));
  return copy;
}

}  // namespace gridmcmc
