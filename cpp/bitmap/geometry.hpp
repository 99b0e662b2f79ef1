// Cropping and turning ink.
#pragma once

#include "bitmap/bitboard.hpp"

namespace gridmcmc {

inline constexpr int kOrientations = 8;

// The ink, with its copies at every multiple of a step.
template <int down, int right>
constexpr Bitboard smeared(Bitboard board) {
  board |= shifted(board, down, right);
  board |= shifted(board, 2 * down, 2 * right);
  return board | shifted(board, 4 * down, 4 * right);
}

// A bit for each column that has ink.
constexpr unsigned inked_columns(Bitboard ink) { return smeared<-1, 0>(ink) & 0xff; }

// The top left cell of the bounding box of some ink.
constexpr int corner_of(Bitboard ink) {
  return std::countr_zero(ink) / kMaxSide * kMaxSide + std::countr_zero(inked_columns(ink));
}

// The ink is pushed into the corner.
constexpr Shape shape_of(Bitboard ink) {
  if (!ink) return {};
  ink >>= corner_of(ink);
  return {ink, static_cast<int>(std::bit_width(ink) + kMaxSide - 1) / kMaxSide,
          static_cast<int>(std::bit_width(inked_columns(ink)))};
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
constexpr Shape turned(const Shape& shape, int orientation) {
  const int rows = orientation & 2 ? kMaxSide - shape.rows : 0;
  const int columns = orientation & 1 ? kMaxSide - shape.columns : 0;
  const int shift = cell_index(rows, columns) % 64;  // a shape without ink has no rows
  const Bitboard ink = turned_board(shape.ink << shift, orientation);
  return orientation & 4 ? Shape{ink, shape.columns, shape.rows}
                         : Shape{ink, shape.rows, shape.columns};
}

constexpr Shape oriented(Bitboard ink, int orientation) {
  return shape_of(turned_board(ink, orientation));
}

}  // namespace gridmcmc
