#include "program/actions.hpp"

#include <algorithm>

namespace gridmcmc {
namespace {

int longer_side(const Grid& grid) { return std::max(grid.rows, grid.columns); }

std::vector<Offset> line(Offset direction, int length) {
  std::vector<Offset> cells;
  for (int i = 0; i < length; ++i) cells.push_back(i * direction);
  return cells;
}

std::vector<Offset> square(int side) {
  std::vector<Offset> cells;
  for (int i = 0; i < side * side; ++i) cells.push_back({i / side, i % side});
  return cells;
}

}  // namespace

const std::vector<ActionKind>& action_kinds() {
  static const std::vector<ActionKind> kinds{
      {"GROW", Parameters::kDirectionAndSize,
       [](const Grid& grid) { return SizeRange{2, longer_side(grid)}; },
       [](Offset direction, int size) {
         return Effect{.ink = line(direction, size), .move = (size - 1) * direction};
       }},
      {"JUMP", Parameters::kDirectionAndSize,
       [](const Grid& grid) { return SizeRange{1, longer_side(grid) - 1}; },
       [](Offset direction, int size) { return Effect{.move = size * direction}; }},
      {"ADD", Parameters::kSquare, [](const Grid&) { return SizeRange{1, 3}; },
       [](Offset, int side) { return Effect{.ink = square(side)}; }},
      {"COPY", Parameters::kCount, [](const Grid&) { return SizeRange{1, 2}; },
       [](Offset, int count) { return Effect{.extra_copies = count}; }},
      {"START", Parameters::kNone, [](const Grid&) { return SizeRange{1, 1}; },
       [](Offset, int) { return Effect{.places = true}; }},
      // The chunk model is the grammar of this action alone.
      {"LINE", Parameters::kInventoryLine,
       [](const Grid& grid) { return SizeRange{1, longer_side(grid)}; },
       [](Offset direction, int size) {
         return Effect{.ink = line(direction, size), .places = true};
       }},
      {"STAMP", Parameters::kStamp, nullptr, nullptr},
  };
  return kinds;
}

}  // namespace gridmcmc
