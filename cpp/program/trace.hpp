// A trace: ink on an unbounded canvas, a cursor, and how often it will be placed.
#pragma once

#include <algorithm>

#include "bitmap/bitboard.hpp"
#include "program/actions.hpp"
#include "support/flat_map.hpp"

namespace gridmcmc {

// An Effect, with its ink as a bitboard.
struct Stroke {
  Shape shape;
  Offset corner;  // of the shape, from the cursor
  Offset move;
  int extra_copies = 0;
  bool places = false;

  bool inks() const { return shape.ink != 0; }
  bool only_moves() const { return !inks() && !extra_copies && !places; }
};

// Position on the canvas never matters, so the ink is kept in the top-left corner and the cursor
// is measured from there. Traces that differ only by a translation are equal.
struct Trace {
  Bitboard ink = 0;
  std::int8_t rows = 0;
  std::int8_t columns = 0;
  std::int8_t cursor_row = 0;
  std::int8_t cursor_column = 0;
  std::int8_t copies = 1;

  Shape shape() const { return {ink, rows, columns}; }

  Trace without_cursor() const { return {ink, rows, columns, 0, 0, copies}; }

  void move_cursor(Offset move) {
    if (!ink) return;
    cursor_row = static_cast<std::int8_t>(cursor_row + move.down);
    cursor_column = static_cast<std::int8_t>(cursor_column + move.right);
  }

  // Returns false, leaving the trace unusable, if its ink comes to span more than the grid.
  bool apply(const Stroke& stroke, const Grid& grid) {
    int row = cursor_row, column = cursor_column;
    if (stroke.inks()) {
      if (!ink) row = -stroke.corner.down, column = -stroke.corner.right;
      const int top = row + stroke.corner.down, left = column + stroke.corner.right;
      const int down = std::max(0, -top), right = std::max(0, -left);
      const int height = std::max<int>(rows, top + stroke.shape.rows) + down;
      const int width = std::max<int>(columns, left + stroke.shape.columns) + right;
      if (height > grid.rows || width > grid.columns) return false;
      ink = ink << cell_index(down, right) | stroke.shape.ink
                                                 << cell_index(top + down, left + right);
      rows = static_cast<std::int8_t>(height);
      columns = static_cast<std::int8_t>(width);
      row += down;
      column += right;
    }
    if (ink) {
      cursor_row = static_cast<std::int8_t>(row + stroke.move.down);
      cursor_column = static_cast<std::int8_t>(column + stroke.move.right);
    }
    copies = static_cast<std::int8_t>(copies + stroke.extra_copies);
    return true;
  }

  bool operator==(const Trace&) const = default;
};

inline std::uint64_t hash_of(const Trace& trace) {
  const int rest = (trace.copies * 256 + trace.cursor_row + 128) * 256 + trace.cursor_column + 128;
  return mix(trace.ink * 0x9e3779b97f4a7c15 + mix(static_cast<std::uint64_t>(rest)));
}

}  // namespace gridmcmc
