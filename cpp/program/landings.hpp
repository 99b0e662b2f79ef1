// Where each action's ink lands on the grid, from each cell, and where runs of moves lead.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "program/grammar.hpp"

namespace gridmcmc {

// The rows (low byte) and the columns (high byte) that some strokes span.
struct Extent {
  Extent operator|(Extent other) const { return {static_cast<std::uint16_t>(bits | other.bits)}; }
  // The top-left cell of the bounding box.
  int corner() const {
    return cell_index(std::countr_zero(bits), std::countr_zero(unsigned{bits} >> kMaxSide));
  }

  std::uint16_t bits = 0;
};

// The cursor of a trace that has no ink yet.
inline constexpr int kAnywhere = kMaxSide * kMaxSide;

struct Landing {
  Bitboard ink;
  Extent extent;
  std::uint8_t cursor;  // after the action
  Code draw;
};

struct Displacement {
  Offset by;
  double chance;
};

// All that a run of moves can do within the grid's size, each displacement once.
std::vector<Displacement> displacements(const Grammar& grammar, Program moves);

class Landings {
 public:
  explicit Landings(const Grammar& grammar);

  // The draws of an inking action that stay on the grid.
  std::span<const Landing> from(Code code, int cursor) const {
    const auto& starts = starts_[code];
    const bool anywhere = cursor == kAnywhere;
    return {all_.data() + starts[anywhere ? 0 : cursor],
            all_.data() + starts[anywhere ? kAnywhere : cursor + 1]};
  }
  // Whether every draw inks the cursor's own cell.
  bool inks_cursor(Code code) const { return inks_cursor_[code]; }

  // How many places the grid has for a trace, and one over that.
  int placements(Extent extent) const {
    return rows_.count[extent.bits & 0xff] * columns_.count[extent.bits >> kMaxSide];
  }
  double chance_of_place(Extent extent) const {
    return rows_.chance[extent.bits & 0xff] * columns_.chance[extent.bits >> kMaxSide];
  }
  Bitboard corners(Extent extent) const {
    return box(rows_.count[extent.bits & 0xff], columns_.count[extent.bits >> kMaxSide]);
  }

 private:
  // Along one side of the grid, by the lines that hold ink.
  struct Shifts {
    explicit Shifts(int side);
    std::array<std::uint8_t, 256> count;
    std::array<double, 256> chance;
  };

  Shifts rows_, columns_;
  std::vector<Landing> all_;  // by action, and then by cursor; a spare one comes last
  std::vector<std::array<std::uint32_t, kAnywhere + 1>> starts_;
  std::vector<char> inks_cursor_;
};

}  // namespace gridmcmc
