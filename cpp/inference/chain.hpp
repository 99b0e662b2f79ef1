// One chain: its own random stream, caches and archive, so no thread waits for another.
#pragma once

#include <optional>
#include <vector>

#include "inference/explorer.hpp"
#include "support/stopping.hpp"

namespace gridmcmc {

// An equal share of a round's steps. Their spread gives the Monte Carlo error.
struct Batch {
  FlatMap<Program, double> steps_by_template;
  double steps_in_archive = 0;
  double steps = 0;
};

struct ChainRound {
  std::vector<Batch> batches;
  std::vector<WeightedProgram> draws;     // evenly spaced states, with their log scores
  std::vector<WeightedProgram> archived;  // the heads of the families that leaps chose among
  double log_archived_mass = kLogZero;    // the sum of prior x likelihood over those
};

// A problem with the guide to searching it.
struct GuidedProblem {
  explicit GuidedProblem(Problem given) : problem(std::move(given)), guide(problem) {}
  Problem problem;
  SearchGuide guide;
};

class Chain {
 public:
  // `clean`, if given, is the same problem without noise. Likelihoods are several times cheaper
  // there, so the chain searches it first, and takes over what it finds.
  Chain(const GuidedProblem& own, const GuidedProblem* clean, std::uint64_t seed, std::size_t index,
        std::size_t term_limit);
  Chain(const Chain&) = delete;

  // A costly likelihood counts as several steps, so a number of steps also bounds the time.
  std::size_t cost() const {
    return steps_ + target_.cost() + (clean_ ? clean_->target.cost() : 0);
  }
  // The same, a little out of date, for any thread to read while the chain runs.
  std::size_t published_cost() const { return published_cost_.load(std::memory_order_relaxed); }
  std::size_t steps() const { return steps_; }

  void explore(std::size_t steps, const StopFlag& stop);
  void offer(Program program) { archive_.offer(make_state(target_, program)); }
  void offer(std::span<const Program> programs, const StopFlag& stop);
  bool has_start() const { return !archive_.empty(); }
  Program any_start() { return archive_.any_program(random_); }

  // Freezes the archive and samples. Needs has_start().
  ChainRound sample(std::size_t steps, const StopFlag& stop);

 private:
  class Watch;
  struct CleanSearch {
    CleanSearch(const GuidedProblem& clean, std::size_t term_limit, Random& random)
        : target(clean.problem, term_limit),
          archive(clean.problem.grammar),
          explorer(clean.guide, target, archive, random) {}
    Target target;
    Archive archive;
    Explorer explorer;
  };

  void explore_clean(std::size_t steps, const StopFlag& stop);
  void check_in(const StopFlag& stop);
  bool step(const Leaps& leaps);
  double log_true_mass(const Leaps& leaps, std::size_t length, const StopFlag& stop);

  const SearchGuide& guide_;
  Random random_;
  Target target_;
  Archive archive_;
  Explorer explorer_;
  std::optional<CleanSearch> clean_;
  State state_;
  std::size_t steps_ = 0;
  std::size_t check_ins_ = 0;
  std::atomic<std::size_t> published_cost_{0};
};

}  // namespace gridmcmc
