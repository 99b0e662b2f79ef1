// One chain: its own random stream, caches and archive. It samples the modes that others have found
// too, but its search never learns of them, so that agreement between the searches is evidence.
#pragma once

#include <optional>
#include <vector>

#include "inference/explorer.hpp"
#include "inference/weighing.hpp"
#include "support/stopping.hpp"

namespace gridmcmc {

// An equal share of a round's steps. Their spread gives the Monte Carlo error.
struct Batch {
  FlatMap<Program, double> steps_outside_archive;  // by template
  double steps_in_archive = 0;
  double steps = 0;
};

struct ChainRound {
  std::vector<Batch> batches;
  std::vector<WeightedProgram> draws;  // evenly spaced states, with their log scores
  std::vector<ArchivedFamily> archived;
  FlatMap<Program, double> steps_outside_all;  // by template: in no chain's archive
};

// What all the chains have found.
struct Pool {
  FlatMap<Program, bool> heads;      // of every archived family
  std::vector<Archive::Find> modes;  // those with a notable share of their mass
};

// What a chain may use during one call.
struct Lent {
  const StopFlag& stop;
  const ProgramGraph* exact;  // the posterior, if it is known: likelihoods are read from it
};

class Chain {
 public:
  Chain(const SearchGuide& guide, std::uint64_t seed, std::size_t index, std::size_t term_limit);
  Chain(const Chain&) = delete;

  // A costly likelihood counts as several steps, so a number of steps also bounds the time.
  std::size_t cost() const { return steps_ + explorer_.cost() + target_.cost(); }
  // The same, a little out of date, for any thread to read while the chain runs.
  std::size_t published_cost() const { return published_cost_.load(std::memory_order_relaxed); }
  std::size_t steps() const { return steps_ + explorer_.steps(); }

  // Scores the `starts`, for half of the steps at most, and searches for the rest.
  void explore(std::span<const Program> starts, std::size_t steps, const Lent& lent);
  const Archive& archive() const { return archive_; }

  // Freezes the archive, which must not be empty, and samples with it and the pool's modes. The
  // pool's heads are used only to count steps, never to take one.
  ChainRound sample(std::size_t steps, const Pool& pool, const Lent& lent);

 private:
  class Loan;

  void check_in(const StopFlag& stop);
  void leap(const Leaps& leaps);
  bool step(const Leaps& leaps);

  const SearchGuide& guide_;
  Random random_;
  Target target_;
  Archive archive_;
  Explorer explorer_;
  State state_;
  bool is_at_home_ = true;  // whether the last leap was to a family of its own
  std::size_t steps_ = 0;
  std::size_t renewed_for_ = 0;  // the steps of the search that last began afresh
  std::size_t check_ins_ = 0;
  std::atomic<std::size_t> published_cost_{0};
};

}  // namespace gridmcmc
