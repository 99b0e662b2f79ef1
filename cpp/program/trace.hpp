// A trace: ink on an unbounded canvas, a cursor, and how often it will be placed.
#pragma once

#include <algorithm>

#include "bitmap/bitboard.hpp"
#include "program/actions.hpp"
#include "program/program.hpp"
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
class Trace {
 public:
  Trace() = default;
  explicit Trace(const Shape& shape) : Trace(shape, {}, 1) {}

  Bitboard ink() const { return ink_; }
  Shape shape() const { return {ink_, field(kRows), field(kColumns)}; }
  Offset cursor() const {
    return {field(kCursorRow) - kFarthest, field(kCursorColumn) - kFarthest};
  }
  int copies() const { return field(kCopies); }
  // All but the ink, in the low 40 bits.
  std::uint64_t fields() const { return fields_; }

  Trace without_cursor() const { return {shape(), {}, copies()}; }

  void move_cursor(Offset move) {
    const int step = move.down * (1 << kCursorRow) + move.right * (1 << kCursorColumn);
    if (ink_) fields_ += static_cast<std::uint64_t>(step);
  }

  // Returns false, leaving the trace unusable, if its ink comes to span more than the grid.
  bool apply(const Stroke& stroke, const Grid& grid) {
    if (!stroke.inks()) {
      move_cursor(stroke.move);
      fields_ += static_cast<std::uint64_t>(stroke.extra_copies) << kCopies;
      return true;
    }
    const auto [top, left] = ink_ ? cursor() + stroke.corner : Offset{};
    const Offset shift{std::max(0, -top), std::max(0, -left)};
    const Offset corner = Offset{top, left} + shift;
    const int rows = std::max(field(kRows) + shift.down, corner.down + stroke.shape.rows);
    const int columns =
        std::max(field(kColumns) + shift.right, corner.right + stroke.shape.columns);
    // Branchless, because overflows are unpredictable. The masks keep the shifts legal.
    const Bitboard ink = ink_ << (cell_index(shift.down, shift.right) & 63) |
                         stroke.shape.ink << (cell_index(corner.down, corner.right) & 63);
    *this = {{ink, rows, columns},
             corner + -1 * stroke.corner + stroke.move,
             copies() + stroke.extra_copies};
    return (rows <= grid.rows) & (columns <= grid.columns);
  }

  bool operator==(const Trace&) const = default;

 private:
  // The bytes of one word: a copy of fields that were just written one by one would stall the CPU.
  enum Field { kCursorRow = 0, kCursorColumn = 8, kRows = 16, kColumns = 24, kCopies = 32 };
  static constexpr int kFarthest = 128;  // beyond what the longest program can move the cursor
  // The grammar checks that no action moves the cursor, or adds copies, by more than kMaxSide.
  static_assert((kMaxActions + 1) * kMaxSide < kFarthest);

  Trace(const Shape& shape, Offset cursor, int copies)
      : ink_(shape.ink),
        fields_(at(kCursorRow, cursor.down + kFarthest) |
                at(kCursorColumn, cursor.right + kFarthest) | at(kRows, shape.rows) |
                at(kColumns, shape.columns) | at(kCopies, copies)) {}

  static constexpr std::uint64_t at(Field field, int value) {
    return static_cast<std::uint64_t>(value) << field;
  }
  int field(Field field) const { return static_cast<int>(fields_ >> field & 0xff); }

  Bitboard ink_ = 0;
  std::uint64_t fields_ = at(kCursorRow, kFarthest) | at(kCursorColumn, kFarthest) | at(kCopies, 1);
};

inline std::uint64_t hash_of(const Trace& trace) { return mix(mix(trace.fields()) ^ trace.ink()); }

}  // namespace gridmcmc
