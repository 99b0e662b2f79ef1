// An object of any size that looks drawn with strokes, and whose chance is a simple product.
//
// It grows from its first cell. Each cell next to the ink is inked or left blank in turn, by the
// ink within two steps of it. Those chances are counted in random drawings, in each of a few
// manners. Unlike a sketch, it is in one piece at the first attempt, however large it is.
#pragma once

#include "bitmap/geometry.hpp"

namespace gridmcmc::shapes {

using LargestShape = ShapeOn<WideBoard<32>>;

// No ink if it outgrows a box of this size.
LargestShape draw_strokes(int rows, int columns, Random& random);
double strokes_chance(const LargestShape& object);

}  // namespace gridmcmc::shapes
