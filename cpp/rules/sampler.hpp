// The listed rules are summed exactly, and four chains estimate what the others add. They run in
// stretches of growing length until the errors, which come from the differences between the
// stretches, are small enough. Now and then all that they have visited is listed, and the estimate
// starts anew. So a rule that was hard to find gets its exact weight, and every chain can reach it.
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
  std::size_t steps = 0;
  double rhat = 0, ess = 0;  // of the log likelihood under the last target
  bool converged = false;
};

class Sampler {
 public:
  Sampler(const Language& language, Listing& listing, Evaluator& evaluator,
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

  std::vector<Part> run_round(std::size_t sweeps, bool counts, Crew& crew, const StopFlag& stop,
                              Diagnostics& diagnostics);
  std::size_t steps_in_sweep() const;
  std::size_t spent(const Diagnostics& diagnostics);
  void list_visited(Crew& crew, const StopFlag& stop);
  bool add_rungs(std::span<const Part> round);
  void estimate();
  double worst_error(const Estimate& found) const;
  void share_out_steps();

  const Language& language_;
  Listing& listing_;
  Evaluator& evaluator_;
  const std::span<const Target> targets_;
  const Effort effort_;
  const std::size_t first_calls_;
  Columns columns_;
  std::vector<Rung> rungs_;
  std::deque<Ladder> ladders_;
  std::vector<Sums> listed_;  // by target
  std::vector<Part> parts_;   // those that count
  Derivation visited_;        // since the listing last grew
  std::vector<Estimate> estimates_;
};

// The listed rules alone.
Pool pool_of(const Listing& listing);

}  // namespace gridmcmc::rules
