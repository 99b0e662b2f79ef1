// The listed rules are summed exactly, and four chains estimate what the others add. They run in
// stretches of growing length until the errors, which come from the differences between the
// stretches, are small enough.
#pragma once

#include <deque>

#include "rules/ladder.hpp"
#include "rules/pool.hpp"
#include "support/crew.hpp"

namespace gridmcmc::rules {

struct Effort {
  double tolerance;  // for the standard error of each chance
  std::size_t least_steps, most_steps;
  std::uint64_t seed;
  Derivation start;  // a rule that is known to be good, or empty
};

struct Diagnostics {
  std::size_t steps = 0, rungs = 0;
  double rhat = 0, ess = 0;  // of the log likelihood under the last target
  bool converged = false;
};

class Sampler {
 public:
  Sampler(const Language& language, const Listing& listing, const Evaluator& evaluator,
          std::span<const Target> targets, Effort effort);

  // If it is stopped, the results are those of the last whole round.
  void run(Crew& crew, const StopFlag& stop, Diagnostics& diagnostics);

  const std::vector<Estimate>& estimates() const { return estimates_; }
  Pool pool() const;

 private:
  struct Part {
    Stretch stretch;
    std::vector<Sums> sums;  // by target
    double weight;
  };

  bool add_rungs(std::span<const Part> round);
  void estimate();
  bool is_settled() const;

  const Listing& listing_;
  const std::span<const Target> targets_;
  const Effort effort_;
  const Columns columns_;
  std::vector<Rung> rungs_;
  std::deque<Ladder> ladders_;
  std::vector<Sums> listed_;  // by target
  std::vector<Part> parts_;   // those that count
  std::vector<Estimate> estimates_;
};

// The listed rules alone.
Pool pool_of(const Listing& listing);

}  // namespace gridmcmc::rules
