// What lies next to ink, and the pieces into which it falls.
#pragma once

#include "bitmap/geometry.hpp"

namespace gridmcmc {

// Clockwise from up, as (down, right).
inline constexpr std::array<std::array<int, 2>, 8> kCompass{
    {{-1, 0}, {-1, 1}, {0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}, {-1, -1}}};
enum Heading { kUp = 0, kRight = 2, kDown = 4, kLeft = 6 };

template <class Board>
constexpr Board one_cell(int cell) {
  Board board{};
  flip_in_row(board, cell / kSideOf<Board>, 1u << cell % kSideOf<Board>);
  return board;
}

template <class Board>
constexpr bool has_cell(const Board& ink, int cell) {
  return row_of(ink, cell / kSideOf<Board>) >> cell % kSideOf<Board> & 1;
}

// The cells that have ink next to them in this direction.
template <class Board>
constexpr Board toward(const Board& ink, int direction) {
  return shifted(ink, -kCompass[direction % 8][0], -kCompass[direction % 8][1]);
}

// The top left cells of its squares of two by two.
template <class Board>
constexpr Board blocks(const Board& ink) {
  const Board pairs = ink & toward(ink, kRight);
  return pairs & toward(pairs, kDown);
}

// The cells from which some ink lies straight on in this direction.
template <int direction, class Board>
constexpr Board facing(const Board& ink) {
  return smeared<-kCompass[direction % 8][0], -kCompass[direction % 8][1]>(ink);
}

// The blank cells with ink on both sides of them, along this direction.
template <int direction, class Board>
constexpr Board gaps(const Board& ink) {
  return ~ink & facing<direction>(ink) & facing<direction + 4>(ink);
}

// The ink, with the cells that share a side with it; and with those that share a corner too.
template <class Board>
constexpr Board beside(const Board& ink) {
  return ink | shifted(ink, 1, 0) | shifted(ink, -1, 0) | shifted(ink, 0, 1) | shifted(ink, 0, -1);
}
template <class Board>
constexpr Board around(Board ink) {
  ink |= shifted(ink, 0, 1) | shifted(ink, 0, -1);
  return ink | shifted(ink, 1, 0) | shifted(ink, -1, 0);
}

enum Joining { kBySides, kByCornersToo };

// All of `ink` that is joined to `start`.
template <Joining joining>
constexpr Bitboard reached(Bitboard start, Bitboard ink) {
  for (Bitboard last = 0; start != last;)
    last = start, start = (joining == kBySides ? beside(start) : around(start)) & ink;
  return start;
}

// Only the rows that have grown are looked at again, so a small piece costs little on any board.
template <Joining joining, int side>
constexpr WideBoard<side> reached(WideBoard<side> start, const WideBoard<side>& ink,
                                  unsigned grown = ~0u >> (32 - side)) {
  while (grown) {
    const int r = std::countr_zero(grown);
    grown &= grown - 1;
    unsigned run = start.rows[r], open = ink.rows[r];
    run |= ((open + run) ^ open) & open;
    for (int step = 1; run >> 1 & ink.rows[r] & ~run; step *= 2)
      run |= run >> step & open, open &= open >> step;
    flip_in_row(start, r, run ^ start.rows[r]);
    if (joining == kByCornersToo) run |= run << 1 | run >> 1;
    for (int next : {r - 1, r + 1}) {
      if (next < 0 || next == side) continue;
      if (const unsigned more = run & ink.rows[next] & ~row_of(start, next))
        flip_in_row(start, next, more), grown |= 1u << next;
    }
  }
  return start;
}

// The piece of some ink that holds its first cell.
template <Joining joining>
constexpr Bitboard first_piece(Bitboard ink) {
  return reached<joining>(ink & (0 - ink), ink);
}
template <Joining joining, int side>
constexpr WideBoard<side> first_piece(const WideBoard<side>& ink) {
  const int cell = first_cell(ink);
  return reached<joining>(one_cell<WideBoard<side>>(cell), ink, 1u << cell / side);
}

template <Joining joining = kByCornersToo, class Board, class Visit>
constexpr void for_each_piece(Board ink, const Visit& visit) {
  while (ink) {
    const Board piece = first_piece<joining>(ink);
    visit(piece);
    ink ^= piece;
  }
}

template <Joining joining = kByCornersToo, class Board>
constexpr int piece_count(const Board& ink) {
  int count = 0;
  for_each_piece<joining>(ink, [&](const Board&) { ++count; });
  return count;
}

template <class Board>
constexpr bool is_one_object(const Board& ink) {
  return ink && first_piece<kByCornersToo>(ink) == ink;
}

// The blank cells from which no way by sides leads to the edge.
template <class Board>
constexpr Board holes_of(const Board& ink) {
  constexpr int kInner = kSideOf<Board> - 2;
  const Board rim = ~shifted(box<Board>(kInner, kInner), 1, 1);
  return ~ink & ~reached<kBySides>(rim & ~ink, ~ink);
}

}  // namespace gridmcmc
