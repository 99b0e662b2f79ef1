// Images of 16x16 or 32x32 cells, with the operations of a Bitboard.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>

#include "bitmap/bitboard.hpp"
#include "support/random.hpp"

namespace gridmcmc {

// Each row is one number, so that the compiler works on several at once.
template <int side>
struct WideBoard {
  static constexpr int kSide = side;
  using Row = std::conditional_t<side == 16, std::uint16_t, std::uint32_t>;
  using Words = std::array<std::uint64_t, side * side / 64>;

  static constexpr WideBoard box(int rows, int columns) {
    WideBoard board{};
    std::fill_n(board.rows.begin(), rows, static_cast<Row>(~0u >> (32 - columns)));
    return board;
  }

  constexpr Words words() const { return std::bit_cast<Words>(rows); }
  constexpr explicit operator bool() const {
    std::uint64_t any = 0;
    for (std::uint64_t word : words()) any |= word;
    return any != 0;
  }
  constexpr bool operator==(const WideBoard& other) const { return !(*this ^ other); }
  constexpr auto operator<=>(const WideBoard& other) const { return words() <=> other.words(); }

  constexpr WideBoard& operator&=(const WideBoard& other) {
    for (int r = 0; r < side; ++r) rows[r] &= other.rows[r];
    return *this;
  }
  constexpr WideBoard& operator|=(const WideBoard& other) {
    for (int r = 0; r < side; ++r) rows[r] |= other.rows[r];
    return *this;
  }
  constexpr WideBoard& operator^=(const WideBoard& other) {
    for (int r = 0; r < side; ++r) rows[r] ^= other.rows[r];
    return *this;
  }
  constexpr WideBoard operator&(WideBoard other) const { return other &= *this; }
  constexpr WideBoard operator|(WideBoard other) const { return other |= *this; }
  constexpr WideBoard operator^(WideBoard other) const { return other ^= *this; }
  constexpr WideBoard operator~() const { return *this ^ box(side, side); }
  // These move the top left corner to a cell, and back.
  constexpr WideBoard operator<<(int cell) const {
    return shifted(*this, cell / side, cell % side);
  }
  constexpr WideBoard operator>>(int cell) const {
    return shifted(*this, -(cell / side), -(cell % side));
  }

  std::array<Row, side> rows;
};

template <int side>
using BoardOf = std::conditional_t<side == kMaxSide, Bitboard, WideBoard<side>>;

template <int side>
constexpr WideBoard<side> shifted(const WideBoard<side>& board, int down, int right) {
  using Row = typename WideBoard<side>::Row;
  WideBoard<side> moved{};
  if (down <= -side || down >= side || right <= -side || right >= side) return moved;
  std::array<Row, 2 * side> padded{};
  std::ranges::copy(board.rows, padded.begin() + (down > 0 ? side : 0));
  const Row* from = padded.data() + (down > 0 ? side : 0) - down;
  if (right >= 0) {
    for (int r = 0; r < side; ++r) moved.rows[r] = static_cast<Row>(from[r] << right);
  } else {
    for (int r = 0; r < side; ++r) moved.rows[r] = static_cast<Row>(from[r] >> -right);
  }
  return moved;
}

template <int side>
constexpr int ink_count(const WideBoard<side>& board) {
  int count = 0;
  for (std::uint64_t word : board.words()) count += word ? ink_count(word) : 0;
  return count;
}

template <int side>
constexpr int first_cell(const WideBoard<side>& ink) {
  int row = 0;
  while (!ink.rows[row]) ++row;
  return side * row + std::countr_zero(ink.rows[row]);
}

template <int side>
constexpr int last_inked_row(const WideBoard<side>& ink) {
  int row = side - 1;
  while (!ink.rows[row]) --row;
  return row;
}

template <int side>
constexpr unsigned row_of(const WideBoard<side>& ink, int row) {
  return ink.rows[row];
}

template <int side>
constexpr void flip_in_row(WideBoard<side>& ink, int row, unsigned cells) {
  ink.rows[row] ^= static_cast<typename WideBoard<side>::Row>(cells);
}

template <int side>
constexpr unsigned inked_columns(const WideBoard<side>& ink) {
  typename WideBoard<side>::Row any = 0;
  for (auto row : ink.rows) any |= row;
  return any;
}

template <int side, class Visit>
constexpr void for_each_cell(const WideBoard<side>& board, const Visit& visit) {
  for (int r = 0; r < side; ++r)
    for_each_cell(Bitboard{board.rows[r]}, [&](int column) { visit(side * r + column); });
}

// Two inks have the same by chance once in 2^64.
template <int side>
constexpr std::uint64_t key_of(const WideBoard<side>& ink) {
  std::uint64_t key = 0, place = 0;
  for (std::uint64_t word : ink.words()) ++place, key += word ? mix(word ^ mix(place)) : 0;
  return key;
}

template <int side>
std::uint64_t hash_of(const WideBoard<side>& ink) {
  return key_of(ink);
}

// Exchanges the blocks beside the diagonal of every square of twice this width, and of the smaller.
template <int width, int side>
constexpr void transpose(WideBoard<side>& board) {
  constexpr unsigned kMask = ~0u / ((1u << width) + 1);
  for (int first = 0; first < side; first += 2 * width) {
    for (int r = first; r < first + width; ++r) {
      const unsigned differing = (board.rows[r] >> width ^ board.rows[r + width]) & kMask;
      flip_in_row(board, r, differing << width), flip_in_row(board, r + width, differing);
    }
  }
  if constexpr (width > 1) transpose<width / 2>(board);
}

template <int width, int side>
constexpr void mirror(WideBoard<side>& board) {
  using Row = typename WideBoard<side>::Row;
  constexpr auto kMask = static_cast<Row>(~0u / ((1u << width) + 1));
  for (Row& row : board.rows)
    row = static_cast<Row>((row >> width & kMask) | (row & kMask) << width);
  if constexpr (width > 1) mirror<width / 2>(board);
}

template <int side>
constexpr WideBoard<side> turned_board(WideBoard<side> board, int orientation) {
  if (orientation & 1) mirror<side / 2>(board);
  if (orientation & 2) std::ranges::reverse(board.rows);
  if (orientation & 4) transpose<side / 2>(board);
  return board;
}

}  // namespace gridmcmc
