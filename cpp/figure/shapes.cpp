#include "figure/shapes.hpp"

#include "bitmap/pieces.hpp"

namespace gridmcmc::figure {

std::vector<Bitboard> placements(const Grid& grid, const Shape& shape) {
  std::vector<Bitboard> placed;
  placed.reserve(ink_count(grid.corners(shape)));
  for_each_cell(grid.corners(shape), [&](int corner) { placed.push_back(shape.ink << corner); });
  return placed;
}

Surroundings::Surroundings(Bitboard ink)
    : ink_(ink), beside_(beside(ink)), inside_(gaps<kRight>(ink) | gaps<kUp>(ink)) {}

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
