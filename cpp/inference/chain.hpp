// One chain: its own random stream, caches and archive. It never learns what another has found,
// so that agreement between chains is evidence.
#pragma once

#include <optional>
#include <vector>

#include "inference/explorer.hpp"
#include "support/stopping.hpp"

namespace gridmcmc {

// An equal share of a round's steps. Their spread gives the Monte Carlo error.
struct Batch {
  FlatMap<Program, double> steps_outside_archive;  // by template
  double steps_in_archive = 0;
  double steps = 0;
};

struct ArchivedFamily {
  Program head;
  double log_score;  // of the head
  double log_mass;   // of all members: exact, or an unbiased estimate that may be zero
  bool is_late;      // found in the second half of the chain's work so far
};

struct ChainRound {
  std::vector<Batch> batches;
  std::vector<WeightedProgram> draws;  // evenly spaced states, with their log scores
  std::vector<ArchivedFamily> archived;
  FlatMap<Program, double> steps_outside_all;  // by template: in no chain's archive
};

// The heads of the families that any chain has archived.
using FamilySet = FlatMap<Program, bool>;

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
  void explore(std::span<const Program> starts, std::size_t steps, const StopFlag& stop);
  const Archive& archive() const { return archive_; }

  // Freezes the archive, which must not be empty, and samples. `all_archived` is used only to
  // count steps, never to take one.
  ChainRound sample(std::size_t steps, const FamilySet& all_archived, const StopFlag& stop);

 private:
  class Watch;

  void check_in(const StopFlag& stop);
  bool step(const Leaps& leaps);
  bool is_attempted(Program proposed);
  std::vector<ArchivedFamily> list_families(const Leaps& leaps) const;
  void correct_masses(std::vector<ArchivedFamily>& families, double log_total, std::size_t length,
                      const StopFlag& stop);

  const SearchGuide& guide_;
  Random random_;
  Target target_;
  Archive archive_;
  Explorer explorer_;
  State state_;
  std::size_t steps_ = 0;
  std::size_t check_ins_ = 0;
  std::atomic<std::size_t> published_cost_{0};
};

}  // namespace gridmcmc
