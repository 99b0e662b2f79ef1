// The prior over the concrete programs that one execution runs, as a graph over actions.
//
// For a single image an `any` is only a mixture of values, so it needs no edges of its own. A node
// is a number of actions to come and the kind of the last action. The graph reads like a
// ProgramGraph, of whose edges only `share`, `child` and `action` are used.
#pragma once

#include "exact/program_graph.hpp"

namespace gridmcmc {

class PriorGraph {
 public:
  explicit PriorGraph(const Grammar& grammar);

  const Grammar& grammar() const { return grammar_; }
  const std::vector<ProgramRoot>& roots() const { return roots_; }
  // Children are numbered before their parents.
  std::size_t size() const { return edges_.size(); }
  std::span<const ProgramEdge> edges(NodeId node) const { return edges_[node]; }

 private:
  const Grammar& grammar_;
  std::vector<std::vector<ProgramEdge>> edges_;
  std::vector<ProgramRoot> roots_;
};

}  // namespace gridmcmc
