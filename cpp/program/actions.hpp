// The kinds of action, and what each does to a trace. actions.cpp is the only file that knows them
// by name: execution, the exact method, the sampler and the parser all work from its table.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "bitmap/bitboard.hpp"

namespace gridmcmc {

struct Offset {
  int down = 0;
  int right = 0;

  friend Offset operator*(int times, Offset step) {
    return {times * step.down, times * step.right};
  }
  friend Offset operator+(Offset a, Offset b) { return {a.down + b.down, a.right + b.right}; }
  friend bool operator==(Offset, Offset) = default;
};

constexpr Offset offset_of(int cell) { return {cell / kMaxSide, cell % kMaxSide}; }

struct Direction {
  std::string_view name;
  Offset step;
};

// Opposite directions are neighbours: flipping the lowest bit of an index reverses it.
inline constexpr std::array<Direction, 8> kDirections{{{"u", {-1, 0}},
                                                       {"d", {1, 0}},
                                                       {"l", {0, -1}},
                                                       {"r", {0, 1}},
                                                       {"ul", {-1, -1}},
                                                       {"dr", {1, 1}},
                                                       {"ur", {-1, 1}},
                                                       {"dl", {1, -1}}}};

// What an action does once its parameters have values, in the order of these fields.
struct Effect {
  std::vector<Offset> ink{};  // from the cursor, which must lie within their bounding box
  Offset move{};              // with ink, to a cell of that box
  int extra_copies = 0;
  bool places = false;  // place the trace and begin an empty one
};

enum class Parameters {
  kNone,              // START
  kCount,             // COPY(2)
  kSquare,            // ADD(2x2)
  kDirectionAndSize,  // GROW(dr,3)
  kInventoryLine,     // LINE(dr,3): each line that fits the grid, in one spelling, and no `any`
  kStamp,             // STAMP(tee): one of the grammar's named shapes, which is its effect
};

struct SizeRange {
  int smallest;
  int largest;
};

struct ActionKind {
  std::string_view name;
  Parameters parameters;
  SizeRange (*default_sizes)(const Grid& grid);
  Effect (*effect)(Offset direction, int size);
};

const std::vector<ActionKind>& action_kinds();

}  // namespace gridmcmc
