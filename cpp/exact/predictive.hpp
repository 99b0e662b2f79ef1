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

// By node of `image`: the probability of the parses that end there. Entries of other nodes are
// meaningless. `Graph` is a ProgramGraph or a PriorGraph. Throws TooLarge past the method's limits.
template <class Graph>
std::vector<double> chances_of_ends(const Graph& programs, const ParseGraph& image,
                                    const StopFlag& stop);

}  // namespace gridmcmc
