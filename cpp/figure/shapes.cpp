#include "figure/shapes.hpp"

namespace gridmcmc::figure {
namespace {

// Exchanges the bits of `mask` with those `shift` places above them.
constexpr Bitboard exchanged_bits(Bitboard board, Bitboard mask, int shift) {
  const Bitboard differing = (board ^ board >> shift) & mask;
  return board ^ differing ^ differing << shift;
}

Bitboard smeared(Bitboard board, int down, int right) {
  for (int step : {1, 2, 4}) board |= shifted(board, step * down, step * right);
  return board;
}

}  // namespace

Shape shape_of(Bitboard ink) {
  if (!ink) return {};
  const Bitboard columns = smeared(ink, -1, 0) & 0xff;
  const int left = std::countr_zero(columns);
  ink >>= std::countr_zero(ink) / kMaxSide * kMaxSide + left;
  return {ink, static_cast<int>(std::bit_width(ink) + kMaxSide - 1) / kMaxSide,
          static_cast<int>(std::bit_width(columns)) - left};
}

Bitboard turned_board(Bitboard board, int orientation) {
  if (orientation & 1) {
    board = exchanged_bits(board, 0x5555555555555555, 1);
    board = exchanged_bits(board, 0x3333333333333333, 2);
    board = exchanged_bits(board, 0x0f0f0f0f0f0f0f0f, 4);
  }
  if (orientation & 2) {
    board = exchanged_bits(board, 0x00ff00ff00ff00ff, 8);
    board = exchanged_bits(board, 0x0000ffff0000ffff, 16);
    board = exchanged_bits(board, 0x00000000ffffffff, 32);
  }
  if (orientation & 4) {
    board = exchanged_bits(board, 0x00aa00aa00aa00aa, 7);
    board = exchanged_bits(board, 0x0000cccc0000cccc, 14);
    board = exchanged_bits(board, 0x00000000f0f0f0f0, 28);
  }
  return board;
}

std::vector<Bitboard> placements(const Grid& grid, const Shape& shape) {
  std::vector<Bitboard> placed;
  placed.reserve(ink_count(grid.corners(shape)));
  for_each_cell(grid.corners(shape), [&](int corner) { placed.push_back(shape.ink << corner); });
  return placed;
}

Surroundings::Surroundings(Bitboard ink)
    : ink_(ink),
      beside_(shifted(ink, 1, 0) | shifted(ink, -1, 0) | shifted(ink, 0, 1) | shifted(ink, 0, -1)),
      inside_(~ink & ((smeared(ink, 0, 1) & smeared(ink, 0, -1)) |
                      (smeared(ink, 1, 0) & smeared(ink, -1, 0)))) {}

void Surroundings::count(const Grid& grid, const Shape& other, int* counts) const {
  const Bitboard corners = grid.corners(other);
  Bitboard overlapping = 0, touching = 0, inside = corners;
  for_each_cell(other.ink, [&](int cell) {
    overlapping |= ink_ >> cell;
    touching |= beside_ >> cell;
    inside &= inside_ >> cell;
  });
  const Bitboard outside = corners & ~overlapping;
  counts[kOverlapping] += ink_count(corners & overlapping);
  counts[kTouching] += ink_count(outside & touching);
  counts[kApart] += ink_count(outside & ~touching);
  counts[kInside] += inside ? ink_count(inside) : 0;
}

}  // namespace gridmcmc::figure
