// Every program, with or without `any`, that can draw all the examples, as a graph over actions.
//
// A node is a joint state. One path is one program, or with idle moves one family of them, and its
// edges add up to its log score.
#pragma once

#include <span>
#include <vector>

#include "exact/joint_state.hpp"
#include "support/crew.hpp"
#include "support/log_math.hpp"

namespace gridmcmc {

struct ProgramRoot {
  NodeId node;
  int length;
  double log_prior;  // of the length
  double share = 0;  // its posterior
};

class ProgramGraph {
 public:
  ProgramGraph(const Grammar& grammar, std::span<const ParsedExample> examples, double limits_share,
               Crew& crew, const StopFlag& stop);
  ProgramGraph(ProgramGraph&&) = default;

  const Grammar& grammar() const { return grammar_; }
  const std::vector<ProgramRoot>& roots() const { return roots_; }
  // Children are numbered before their parents. A node that leads nowhere has no edges.
  std::size_t size() const { return nodes_.size(); }

  std::span<const ProgramEdge> edges(NodeId node) const { return nodes_[node].edges; }
  // The actions that an edge stands for. Each has the edge's likelihood.
  std::span<const Code> actions(const ProgramEdge& edge) const {
    if (edge.idle) return grammar_.kind_of(edge.action).codes;
    return {&edge.action, 1};
  }
  double log_prior(NodeId node, Code action) const {
    return nodes_[node].log_priors[grammar_[action].kind] + grammar_[action].log_prior;
  }
  // The log of the sum, and the largest, of the scores of all ways to finish from the node.
  double log_total(NodeId node) const { return nodes_[node].log_total; }
  double log_best(NodeId node) const { return nodes_[node].log_best; }

  double log_evidence() const { return log_evidence_; }

 private:
  class Builder;
  struct Node {
    std::span<const ProgramEdge> edges;
    const double* log_priors = nullptr;  // by kind
    double log_total = 0;
    double log_best = 0;
  };

  const Grammar& grammar_;
  std::vector<Node> nodes_ = std::vector<Node>(2);
  std::vector<std::vector<ProgramEdge>> edge_blocks_;  // what the nodes point into
  std::vector<ProgramRoot> roots_;
  double log_evidence_;
};

}  // namespace gridmcmc
