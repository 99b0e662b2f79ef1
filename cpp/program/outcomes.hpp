// The distribution of a trace over all draws of its `any` parameters.
#pragma once

#include <optional>
#include <tuple>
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

  // From now on, outcomes that fit nowhere on this image's ink are dropped as soon as they arise.
  // An outcome fits if at most `strays` of its cells miss the ink.
  void keep_within(std::optional<Bitboard> image, int strays = 0) {
    within_ = image;
    strays_ = strays;
  }

  // Extends every outcome by one action. step() also merges those that have become equal.
  void extend(Outcomes& outcomes, Code code);
  void step(Outcomes& outcomes, Code code);

  // The shapes and numbers of copies of one trace. Where a step would run more than `limit`
  // draws, the outcomes are thinned first, which leaves any sum over them unbiased.
  // Equal outcomes may be listed apart. The result lasts until the next call.
  const Outcomes& run(Program trace, std::size_t limit, Random& random);
  // The same, but outcomes that differ only in their cursors are never merged.
  const Outcomes& run_with_cursor(Program trace, std::size_t limit, Random& random);

  // Draws run so far: a measure of cost that does not depend on the clock.
  std::size_t work() const { return work_; }

 private:
  using Request = std::tuple<Program, std::size_t, std::optional<Bitboard>, int>;

  void merge_equal(std::vector<Outcome>& list);

  const Grammar& grammar_;
  std::optional<Bitboard> within_;
  int strays_ = 0;
  std::size_t work_ = 0;
  Request last_request_;
  Outcomes result_;
  std::vector<Outcome> extended_;
  FlatMap<Trace, double> merged_;
};

}  // namespace gridmcmc
