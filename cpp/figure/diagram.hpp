// All images that obey a rule such as "the ink is connected", as a decision diagram.
//
// Cells are decided row by row. A node holds what the rule needs to know of the past: which of the
// last cells are inked, which of those are joined, and how many neighbours each has. A path is an
// image, so a sum over billions of images is one pass over some thousand nodes a cell.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

namespace gridmcmc::figure {

struct ShapeRule {
  bool connected = false;
  bool by_corners = false;  // cells that share only a corner are neighbours too
  bool no_cycles = false;
  bool thin = false;      // no cell has more than two neighbours
  bool closed = false;    // no cell has fewer; only with `thin`
  bool one_hole = false;  // only without `by_corners`
  bool touches_left = false;
  // A bit for each 2x2 window, whose own bits are its cells row by row.
  std::uint16_t forbidden_windows = 0;

  auto operator<=>(const ShapeRule&) const = default;
};

struct Diagram {
  static constexpr std::int32_t kNoNode = -1;

  struct Edge {
    std::int32_t next = kNoNode;
    std::int32_t corners = 0;  // of the outline, at the top left of this cell
  };
  using Node = std::array<Edge, 2>;  // for blank and for ink

  Diagram(const ShapeRule& rule, int rows, int columns);

  // One for each cell. The first has one node, or none if no image obeys the rule. The edges of the
  // last lead to node 0.
  std::vector<std::vector<Node>> layers;
};

}  // namespace gridmcmc::figure
