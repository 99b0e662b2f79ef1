// The good programs that one chain has met, and the move that leaps between them. Local moves
// cannot cross the programs of zero likelihood between two explanations; this move can.
#pragma once

#include <vector>

#include "inference/family.hpp"
#include "inference/metropolis.hpp"

namespace gridmcmc {

// A fixed proposal over some families of programs, each in proportion to its mass. It stays fixed
// while a chain samples, which is what makes the chain a plain Markov chain.
class Leaps {
 public:
  // `programs` are family heads, each with its log score.
  Leaps(const Grammar& grammar, std::vector<WeightedProgram> programs);

  const std::vector<WeightedProgram>& programs() const { return programs_; }
  double log_total() const { return log_total_; }
  bool contains(Program program) const { return log_weight_.find(family_head(grammar_, program)); }
  Program draw(Random& random) const {
    return family_member(grammar_, programs_[choice_.draw(random)].program, random);
  }

  // From outside the set there is no way back, so there is no proposal.
  Proposal propose(Program program, Random& random) const;

 private:
  const Grammar& grammar_;
  std::vector<WeightedProgram> programs_;
  FlatMap<Program, double> log_weight_;
  double log_total_;
  Discrete choice_;
};

// Keeps a bounded number of the best families offered to it.
class Archive {
 public:
  explicit Archive(const Grammar& grammar) : grammar_(grammar) {}

  void offer(const State& state);
  // With noise, much of the mass is in programs too light for a walk to accept. They are archived
  // when they are proposed.
  Gleaning gleaning() const;
  void offer(const Gleaning& gleaning) {
    if (gleaning.scored.log_score() > gleaning.floor) offer(gleaning.scored);
  }
  // Families that are new from now on are stamped with this time.
  void set_time(std::size_t time) { time_ = time; }
  std::size_t time_found(Program head) const { return scores_.find(head)->time; }

  bool empty() const { return scores_.size() == 0; }
  // Offers below this score are ignored.
  double cutoff() const { return cutoff_; }
  const WeightedProgram& best() const { return best_; }
  bool has_estimates() const { return has_estimates_; }
  // The best of some families drawn uniformly.
  Program draw_best_of(std::size_t entrants, Random& random) const;
  std::vector<WeightedProgram> programs() const;

 private:
  struct Find {
    double log_score = kLogZero;
    std::size_t time = 0;
  };

  const Grammar& grammar_;
  FlatMap<Program, Find> scores_;
  std::size_t time_ = 0;
  bool has_estimates_ = false;
  WeightedProgram best_{{}, kLogZero};
  double cutoff_ = kLogZero;
};

}  // namespace gridmcmc
