// The probability of one more image, given a distribution over programs.
//
// This is much less work than adding the image to the join. Nothing after it needs to tell programs
// apart, so all prefixes that reach one node of the distribution's graph share one weighted set of
// parse nodes.
#pragma once

#include <vector>

#include "exact/budget.hpp"
#include "exact/parse_graph.hpp"

namespace gridmcmc {

// Weights are kept from underflowing to zero. A result between zero and this is not to be trusted.
inline constexpr double kLeastReliableChance = 1e-250;

// `Graph` is a ProgramGraph or a PriorGraph, and must outlive this.
template <class Graph>
class Predictive {
 public:
  explicit Predictive(const Graph& programs);

  // By node of `image`: the probability of the parses that end there, and 0 at all other nodes.
  // Throws TooLarge past the method's limits.
  std::vector<double> chances_of_ends(const ParseGraph& image, const StopFlag& stop) const;

 private:
  const Graph& programs_;
  std::vector<CodeSet> actions_;  // by node, in the form of ParseGraph::possible_actions()
};

}  // namespace gridmcmc
