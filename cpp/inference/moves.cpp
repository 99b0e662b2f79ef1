#include "inference/moves.hpp"

#include "inference/rearrange.hpp"

namespace gridmcmc {

LocalMoves::LocalMoves(const Problem& problem)
    : plausibility_(weigh_actions(problem)),
      splicer_(problem.grammar, plausibility_),
      respeller_(problem.grammar) {
  const auto splice = [this](int one, int other) {
    return [this, one, other](Program program, Random& random) {
      return splicer_.splice(program, one, other, random);
    };
  };
  const auto grammar = std::cref(problem.grammar);
  moves_ = {
      {"change parameter", 5, std::bind_front(change_parameter, grammar, std::cref(plausibility_))},
      {"change action", 3, splice(1, 1)},
      {"insert or delete one", 4, splice(0, 1)},
      {"insert or delete two", 2, splice(0, 2)},
      {"insert or delete three", 0.5, splice(0, 3)},
      {"one for two", 2, splice(1, 2)},
      {"two for two", 1, splice(2, 2)},
      {"respell", 3, std::bind_front(&Respeller::respell, &respeller_)},
      {"reverse trace", 1, std::bind_front(reverse_trace, grammar)},
      {"swap traces", 1, std::bind_front(swap_traces, grammar)},
      {"swap actions", 0.5, swap_actions},
  };
  std::vector<double> weights;
  for (const Move& move : moves_) weights.push_back(move.weight);
  mixture_ = Discrete(weights);
}

}  // namespace gridmcmc
