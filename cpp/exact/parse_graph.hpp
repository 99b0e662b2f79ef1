// Every concrete program that can draw one example, as a weighted automaton over actions.
//
// A path from root(n) to kEnd spells a program of n actions, and the product of its weights, summed
// over the paths with that spelling, is the program's likelihood. Only nodes that lie on such a
// path exist, and nodes with the same future are one node.
//
// Ink may lie on hidden cells, and must cover the ink that was seen.
#pragma once

#include <span>
#include <vector>

#include "exact/code_set.hpp"
#include "program/grammar.hpp"
#include "support/stopping.hpp"

namespace gridmcmc {

using NodeId = std::uint32_t;

inline constexpr NodeId kDead = 0;
inline constexpr NodeId kEnd = 1;

// An action that places a trace, unless it is the last, leads to a node whose edges have no action:
// they branch on the cells that the placement covers.
//
// A move is idle if its trace gets no more ink. All values of an idle move then lead to one node,
// so it has a single edge, and the edges of its values lead only to programs that use the cursor.
struct ParseEdge {
  double weight;
  NodeId child;
  Code action;
  bool idle = false;

  bool operator==(const ParseEdge&) const = default;
};

class ParseGraph {
 public:
  ParseGraph() = default;
  // Throws TooLarge if the graph needs more than `most_states` states. With `by_completion`, paths
  // end not at kEnd but at one node for each way to fill in the hidden cells.
  ParseGraph(const Grammar& grammar, Observed example, std::size_t most_states,
             const StopFlag& stop, bool by_completion = false);

  // The nodes at which paths end, by the hidden cells that they leave blank.
  const FlatMap<Bitboard, NodeId>& ends() const { return ends_; }

  NodeId root(int length) const { return roots_[length]; }
  std::size_t size() const { return nodes_.size(); }

  std::span<const ParseEdge> edges(NodeId node) const {
    return {edges_.data() + nodes_[node].first_edge, nodes_[node].edge_count};
  }
  bool is_placing(NodeId node) const {
    return nodes_[node].edge_count && !edges(node).front().action;
  }
  // The actions, with or without `any`, that can run as one of the node's edges. The code 0
  // stands for any idle move.
  const CodeSet& possible_actions(NodeId node) const { return nodes_[node].possible_actions; }

 private:
  class Builder;
  struct Node {
    std::uint32_t first_edge = 0;
    std::uint32_t edge_count = 0;
    CodeSet possible_actions;
  };

  std::vector<Node> nodes_ = std::vector<Node>(2);
  std::vector<ParseEdge> edges_;
  std::array<NodeId, kMaxActions + 1> roots_{};
  FlatMap<Bitboard, NodeId> ends_;
};

}  // namespace gridmcmc
