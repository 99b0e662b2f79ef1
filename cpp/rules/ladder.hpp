// One chain: a rule on each rung, which neighbours swap. So a rule that is found for a late trial
// reaches the early ones, and the prior at the bottom keeps sending up new ones.
#pragma once

#include "rules/moves.hpp"

namespace gridmcmc::rules {

// What one stretch of a chain says of the derivations that are not listed. The draws of all rungs
// are pooled (Shirts and Chodera 2008), which gives each meaning an estimate of its prior mass.
struct Stretch {
  Rows meanings;
  std::vector<double> masses{};
  std::vector<Derivation> firsts{}, bests{};  // of each meaning; the first is a fair draw
  std::vector<double> swap_rates{};           // between each rung and the next
  std::vector<double> energies{};             // on the top rung, for the diagnostics
  Derivation visited{};                       // all the draws, one after another
  double share_near_limit = 0;                // of the draws, which were nearly too long

  Hypotheses hypotheses() const { return {meanings[0], meanings.width(), masses}; }
};

class Ladder {
 public:
  Ladder(const Language& language, const Listing& listing, const Columns& columns,
         const Evaluator& evaluator, Random random);
  Ladder(const Ladder&) = delete;

  // Takes up rungs that are new to it. The top one starts from `start`, unless that is empty.
  void set_rungs(std::span<const Rung> rungs, const Derivation& start);

  std::size_t calls() { return forest_.evaluator().calls(); }

  // Makes its trees anew, which frees memory, and is needed once the listing has grown.
  void replant();

  // A sweep is some steps on each rung, and then a round of swaps.
  Stretch run(std::size_t sweeps, const StopFlag& stop);

 private:
  void advance(std::size_t rung, std::size_t steps);
  void swap(std::size_t lower, Stretch& stretch, std::vector<std::array<LogSum, 2>>& bridges);
  void record(Tree tree, Stretch& stretch);
  void weigh_draws(Stretch& stretch, std::vector<double> log_evidences,
                   const std::vector<double>& draws) const;

  Random random_;
  Forest forest_;
  Mover mover_;
  std::span<const Rung> rungs_;
  std::vector<double> positions_;  // by rung
  std::vector<State> states_;
  std::vector<double> best_priors_;  // by meaning of the stretch under way
};

}  // namespace gridmcmc::rules
