// The search that fills a chain's archive. It contributes no samples, so it need not be reversible:
// a program that it misses costs mixing, never correctness.
#pragma once

#include <vector>

#include "inference/archive.hpp"
#include "inference/moves.hpp"
#include "inference/tracing.hpp"

namespace gridmcmc {

// What the searches of all chains share. Never changes after construction.
struct SearchGuide {
  explicit SearchGuide(const Problem& problem);

  LocalMoves moves;
  std::vector<Tracer> tracers;  // one for each distinct example
  Discrete templates;           // the prior, flattened so that long templates get their turn
  bool noisy;
  double example_count;
};

class Explorer {
 public:
  Explorer(const SearchGuide& guide, Target& target, Archive& archive, Random& random)
      : guide_(guide), target_(target), archive_(archive), random_(random) {}

  // One short excursion, of little more than `allowance` in cost. Returns the steps that it took.
  std::size_t explore(std::size_t allowance);

 private:
  void trace_an_example();
  void walk(State state, double beta);
  bool is_worth_scoring(Program program);
  Program generalise(Program program, double chance);

  const SearchGuide& guide_;
  Target& target_;
  Archive& archive_;
  Random& random_;
  FlatMap<std::uint64_t, int> walks_from_;  // by surrogate key
  std::size_t cost_limit_ = 0;              // of the target, for this excursion
  std::size_t steps_ = 0;
  std::size_t steps_walked_ = 0;
};

}  // namespace gridmcmc
