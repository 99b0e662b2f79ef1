// What a rule talks about: objects, which are cells joined by sides or corners, and lines.
#pragma once

#include "scene/board.hpp"

namespace gridmcmc::SCENE {

inline constexpr std::size_t kMostObjects = kSide * kSide / 4;

// Some ink, with the blank rows and columns between its box and each edge of the grid.
struct Thing {
  Thing(const Board& cells, const Grid& grid) : ink(cells), shape(shape_of(cells)) {
    const int corner = cells ? corner_of(cells) : 0;
    top = corner / kSide, bottom = grid.rows - top - shape.rows;
    left = corner % kSide, right = grid.columns - left - shape.columns;
  }

  int corner() const { return cell_index(top, left); }
  Board frame() const { return shape.rows ? box(shape.rows, shape.columns) << corner() : Board{}; }

  Board ink;
  Shape shape;
  int top, left, bottom, right;
};

// Anywhere on the grid. No ink if it has none, or does not fit.
inline Board place(const Shape& shape, const Grid& grid, Random& random) {
  if (!shape.rows || !grid.holds(shape)) return {};
  const auto row = static_cast<int>(random.below(grid.rows - shape.rows + 1));
  const auto column = static_cast<int>(random.below(grid.columns - shape.columns + 1));
  return shape.ink << cell_index(row, column);
}

// The corners at which a shape lies within the box of an object, with room for a wall and a gap.
struct Room {
  Room(const Thing& outer, const Shape& shape)
      : top(outer.top + 2),
        left(outer.left + 2),
        rows(outer.shape.rows - 3 - shape.rows),
        columns(outer.shape.columns - 3 - shape.columns) {}

  explicit operator bool() const { return rows > 0 && columns > 0; }
  int draw(Random& random) const {
    const int row = top + static_cast<int>(random.below(rows));
    return cell_index(row, left + static_cast<int>(random.below(columns)));
  }
  double chance(const Thing& inner) const {
    const int row = inner.top - top, column = inner.left - left;
    return row >= 0 && row < rows && column >= 0 && column < columns ? 1.0 / (rows * columns) : 0;
  }

  int top, left, rows, columns;
};

// A row of the box around all ink, or a column, as a bit for each of its cells.
struct Line {
  unsigned cells, before, two_before;  // the first lines stand in for those that they lack
  unsigned box, grid;                  // all the cells that it has in each
  int index, count;
};

}  // namespace gridmcmc::SCENE
