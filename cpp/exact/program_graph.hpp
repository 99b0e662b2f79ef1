// Every program, with or without `any`, that can draw all the examples, as a graph over actions.
//
// After a prefix, each example's ParseGraph is in a weighted set of nodes: a value follows one
// edge, and `any` follows all of them. Prefixes whose sets agree up to a factor share a node here,
// and the factors go on the edges. One path is one program, and its edges add up to its log score.
#pragma once

#include <span>
#include <vector>

#include "exact/parse_graph.hpp"

namespace gridmcmc {

struct ProgramEdge {
  double log_likelihood;
  NodeId child;
  Code action;
  bool idle = false;  // a move after which its trace gets no more ink
};

struct ProgramRoot {
  NodeId node;
  double log_prior;  // of the length
};

struct ParsedExample {
  const ParseGraph* graph;
  int repeats;
};

class ProgramGraph {
 public:
  ProgramGraph(const Grammar& grammar, std::span<const ParsedExample> examples,
               const StopFlag& stop);

  const Grammar& grammar() const { return grammar_; }
  const std::vector<ProgramRoot>& roots() const { return roots_; }
  // Children are numbered before their parents.
  std::size_t size() const { return nodes_.size(); }

  std::span<const ProgramEdge> edges(NodeId node) const {
    return {edges_.data() + nodes_[node].first_edge, nodes_[node].edge_count};
  }
  double log_prior(NodeId node, const ProgramEdge& edge) const {
    return grammar_.log_action_prior(nodes_[node].remaining, nodes_[node].previous,
                                     grammar_[edge.action].kind);
  }
  double log_score(NodeId node, const ProgramEdge& edge) const {
    return log_prior(node, edge) + edge.log_likelihood;
  }
  // The log of the sum, and the largest, of the scores of all ways to finish from the node.
  double log_total(NodeId node) const { return nodes_[node].log_total; }
  double log_best(NodeId node) const { return nodes_[node].log_best; }
  // The chance that a posterior draw which has reached the edge's node takes the edge.
  double share(const ProgramEdge& edge) const { return shares_[&edge - edges_.data()]; }

  double log_evidence() const { return log_evidence_; }

 private:
  class Builder;
  struct Node {
    std::uint32_t first_edge = 0;
    std::uint32_t edge_count = 0;
    int remaining = 0;
    int previous = 0;
    double log_total = 0;
    double log_best = 0;
  };

  const Grammar& grammar_;
  std::vector<Node> nodes_ = std::vector<Node>(2);
  std::vector<ProgramEdge> edges_;
  std::vector<double> shares_;
  std::vector<ProgramRoot> roots_;
  double log_evidence_;
};

}  // namespace gridmcmc
