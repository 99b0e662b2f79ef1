// This folder is generic over the board. It is compiled once for each SCENE_SIDE, which is 8, 16 or
// 32, into the namespace that SCENE names.
#pragma once

#include "shapes/picking.hpp"
#include "shapes/skeleton.hpp"

namespace gridmcmc::SCENE {

using namespace shapes;

inline constexpr int kSide = SCENE_SIDE;
inline constexpr bool kIsWide = kSide > kMaxSide;

using Board = BoardOf<kSide>;
using Grid = GridOn<Board>;
using Observed = ObservedOn<Board>;
using Shape = ShapeOn<Board>;

constexpr int cell_index(int row, int column) { return gridmcmc::cell_index<Board>(row, column); }
constexpr Board box(int rows, int columns) { return gridmcmc::box<Board>(rows, columns); }
constexpr Board one_cell(int cell) { return gridmcmc::one_cell<Board>(cell); }

}  // namespace gridmcmc::SCENE
