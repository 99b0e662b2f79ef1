#include "exact/prior_graph.hpp"

#include <cmath>

namespace gridmcmc {

PriorGraph::PriorGraph(const Grammar& grammar) : grammar_(grammar) {
  std::array<double, kCodeCount> chance_of_running{};
  for (int code = 1; code < grammar.code_count(); ++code) {
    const Action& action = grammar[static_cast<Code>(code)];
    for (Code draw : action.draws) {
      chance_of_running[draw] +=
          std::exp(action.log_prior) / static_cast<double>(action.draws.size());
    }
  }
  const auto node = [&](int remaining, int previous) {
    return remaining == 0 ? kEnd
                          : static_cast<NodeId>(
                                kEnd + 1 + (remaining - 1) * (grammar.boundary() + 1) + previous);
  };
  edges_.resize(node(grammar.max_length(), grammar.boundary()) + 1);
  for (int remaining = 1; remaining <= grammar.max_length(); ++remaining) {
    for (int previous = 0; previous <= grammar.boundary(); ++previous) {
      for (int kind : grammar.next_kinds(remaining, previous)) {
        const double of_kind = std::exp(grammar.log_kind_priors(remaining, previous)[kind]);
        for (Code code : grammar.kinds()[kind].concrete_codes) {
          edges_[node(remaining, previous)].push_back(
              {0, of_kind * chance_of_running[code], node(remaining - 1, kind), code, false});
        }
      }
    }
    const double log_prior = grammar.log_length_prior(remaining);
    if (log_prior > kLogZero) {
      roots_.push_back(
          {node(remaining, grammar.boundary()), remaining, log_prior, std::exp(log_prior)});
    }
  }
}

}  // namespace gridmcmc
