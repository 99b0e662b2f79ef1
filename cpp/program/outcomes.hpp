// The distribution of a trace over all draws of its `any` parameters.
#pragma once

#include <vector>

#include "program/grammar.hpp"
#include "support/flat_map.hpp"
#include "support/random.hpp"

namespace gridmcmc {

struct Outcome {
  Trace trace;
  double ways = 1;  // how many draws give it: a whole number, unless the outcomes were thinned
};

// Draws that overflow are in `draws` but have no outcome.
struct Outcomes {
  std::vector<Outcome> list = std::vector<Outcome>(1);
  double draws = 1;
  bool exact = true;
};

class Executor {
 public:
  explicit Executor(const Grammar& grammar) : grammar_(grammar) {}

  // Extends every outcome by one action. step() also merges those that have become equal.
  void extend(Outcomes& outcomes, Code code);
  void step(Outcomes& outcomes, Code code);

  // The shapes and numbers of copies of one trace. Where a step would run more than `limit`
  // draws, the outcomes are thinned first, which leaves any sum over them unbiased.
  // Equal outcomes may be listed apart. The result lasts until the next call.
  const Outcomes& run(Program trace, std::size_t limit, Random& random);

  // Draws run so far: a measure of cost that does not depend on the clock.
  std::size_t work() const { return work_; }

 private:
  void merge_equal(std::vector<Outcome>& list);

  const Grammar& grammar_;
  std::size_t work_ = 0;
  Outcomes result_;
  std::vector<Outcome> extended_;
  FlatMap<Trace, double> merged_;
};

}  // namespace gridmcmc
