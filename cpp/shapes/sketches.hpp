// Ink that looks drawn with straight strokes, and whose chance is still a simple product.
//
// Cells are inked in reading order, each by the twelve nearest that came before it, and by the
// sides of the box that it lies on. Those chances are counted in random drawings, in each of a few
// manners. The box is turned at random, so that no orientation is favoured.
#pragma once

#include "bitmap/geometry.hpp"
#include "support/random.hpp"

namespace gridmcmc::shapes {

// The ink need not reach the sides of its box.
Bitboard draw_sketch(int rows, int columns, Random& random);
double sketch_chance(const Shape& shape);

}  // namespace gridmcmc::shapes
