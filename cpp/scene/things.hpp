// What a rule talks about: objects, which are cells joined by sides or corners, and lines.
#pragma once

#include <array>

#include "bitmap/geometry.hpp"

namespace gridmcmc::scene {

inline constexpr int kLeftRight = 1, kUpDown = 2, kHalfTurn = 3, kTransposed = 4;  // orientations
inline constexpr std::size_t kMostObjects = 16;

// Clockwise from up, as (down, right).
inline constexpr std::array<std::array<int, 2>, 8> kDirections{
    {{-1, 0}, {-1, 1}, {0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}, {-1, -1}}};
enum Direction { kUp = 0, kRight = 2, kDown = 4, kLeft = 6 };

// The cells that have ink next to them in this direction.
constexpr Bitboard toward(Bitboard ink, int direction) {
  return shifted(ink, -kDirections[direction % 8][0], -kDirections[direction % 8][1]);
}

// The top left cells of its squares of two by two.
constexpr Bitboard blocks(Bitboard ink) {
  return ink & toward(ink, 2) & toward(ink, 3) & toward(ink, 4);
}

// The cells from which some ink lies straight on in this direction.
template <int direction>
constexpr Bitboard facing(Bitboard ink) {
  return smeared<-kDirections[direction % 8][0], -kDirections[direction % 8][1]>(ink);
}

// The blank cells with ink on both sides of them, along this direction.
template <int direction>
constexpr Bitboard gaps(Bitboard ink) {
  return ~ink & facing<direction>(ink) & facing<direction + 4>(ink);
}

// The ink, with the cells that share a side with it; and with those that share a corner too.
constexpr Bitboard beside(Bitboard ink) {
  return ink | shifted(ink, 1, 0) | shifted(ink, -1, 0) | shifted(ink, 0, 1) | shifted(ink, 0, -1);
}
constexpr Bitboard around(Bitboard ink) {
  ink |= shifted(ink, 0, 1) | shifted(ink, 0, -1);
  return ink | shifted(ink, 1, 0) | shifted(ink, -1, 0);
}

// All of `ink` that can be reached from `start` by the steps of `grow`.
template <auto grow>
constexpr Bitboard reached(Bitboard start, Bitboard ink) {
  for (Bitboard last = 0; start != last;) last = start, start = grow(start) & ink;
  return start;
}

template <auto grow = around, class Visit>
constexpr void for_each_piece(Bitboard ink, const Visit& visit) {
  for (Bitboard piece; ink; ink ^= piece) visit(piece = reached<grow>(ink & (0 - ink), ink));
}

template <auto grow = around>
constexpr int piece_count(Bitboard ink) {
  int count = 0;
  for_each_piece<grow>(ink, [&](Bitboard) { ++count; });
  return count;
}

constexpr bool is_one_object(Bitboard ink) {
  return ink && reached<around>(ink & (0 - ink), ink) == ink;
}

// The blank cells from which no way by sides leads to the edge.
constexpr Bitboard holes_of(Bitboard ink) {
  constexpr Bitboard kRim = ~(box(kMaxSide - 2, kMaxSide - 2) << cell_index(1, 1));
  return ~ink & ~reached<beside>(kRim & ~ink, ~ink);
}

constexpr unsigned row_of(Bitboard ink, int row) { return ink >> kMaxSide * row & 0xff; }

// Some ink, with the blank rows and columns between its box and each edge of the grid.
struct Thing {
  Thing() = default;
  Thing(Bitboard cells, const Grid& grid) : ink(cells), shape(shape_of(cells)) {
    const int corner = cells ? corner_of(cells) : 0;
    top = corner / kMaxSide, bottom = grid.rows - top - shape.rows;
    left = corner % kMaxSide, right = grid.columns - left - shape.columns;
  }

  int corner() const { return cell_index(top, left); }
  Bitboard frame() const { return ink ? box(shape.rows, shape.columns) << corner() : 0; }

  Bitboard ink = 0;
  Shape shape;
  int top = 0, left = 0, bottom = 0, right = 0;
};

// A row of the box around all ink, or a column, as a bit for each of its cells.
struct Line {
  unsigned cells, before, two_before;  // the first lines stand in for those that they lack
  unsigned box, grid;                  // all the cells that it has in each
  int index, count;
};

}  // namespace gridmcmc::scene
