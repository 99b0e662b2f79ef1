// The good programs that one chain has met, and the move that leaps between them. Local moves
// cannot cross the programs of zero likelihood between two explanations; this move can.
#pragma once

#include <vector>

#include "inference/family.hpp"
#include "inference/metropolis.hpp"

namespace gridmcmc {

// A fixed proposal over some families of programs, each in proportion to its mass. It stays fixed
// while a chain samples, which is what makes the chain a plain Markov chain. A leap from within the
// set is a Gibbs step, and so is never refused. From outside there is no way back, and no leap.
class Leaps {
 public:
  // `programs` are family heads, each with the log mass of its family.
  Leaps(const Grammar& grammar, std::vector<WeightedProgram> programs);

  bool contains(Program program) const { return heads_.find(family_head(grammar_, program)); }
  Program draw(Random& random) const {
    return family_member(grammar_, programs_[choice_.draw(random)].program, random);
  }

 private:
  const Grammar& grammar_;
  std::vector<WeightedProgram> programs_;
  FlatMap<Program, bool> heads_;
  Discrete choice_;
};

// Keeps a bounded number of the best families offered to it.
class Archive {
 public:
  struct Find {
    Program head;
    double log_score = kLogZero;
    std::uint64_t key = 0;  // of its surrogate
    std::size_t time = 0;
    double doubt = 0;  // a guess at the error of its log score; 0 only if that is exact

    // Of all the members of its family.
    double log_mass(const Grammar& grammar) const {
      return log_score - log_share_of_family(grammar, head);
    }
  };

  explicit Archive(const Grammar& grammar) : grammar_(grammar) {}

  // With `is_floor`, the score is a lower bound, and replaces an estimate that is below it.
  void offer(const State& state, bool is_floor = false);
  // With noise, much of the mass is in programs too light for a walk to accept. They are archived
  // when they are proposed.
  Gleaning gleaning() const;
  void offer(const Gleaning& gleaning) {
    if (gleaning.scored.log_score() > gleaning.floor) offer(gleaning.scored);
  }
  // Families that are new from now on are stamped with this time.
  void set_time(std::size_t time) { time_ = time; }
  // Better estimates, for all the families of finds().
  void rescore(std::span<const Find> finds);

  bool empty() const { return scores_.size() == 0; }
  bool has(Program head) const {
    const Find* find = scores_.find(head);
    return find && find->log_score > cutoff_;
  }
  // Offers below this score are ignored.
  double cutoff() const { return cutoff_; }
  const WeightedProgram& best() const { return best_; }
  // The best of some families drawn uniformly.
  Program draw_best_of(std::size_t entrants, Random& random) const;
  std::vector<Find> finds() const;

 private:
  const Grammar& grammar_;
  FlatMap<Program, Find> scores_;
  std::size_t time_ = 0;
  WeightedProgram best_{{}, kLogZero};
  double cutoff_ = kLogZero;
};

}  // namespace gridmcmc
