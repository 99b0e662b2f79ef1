// The likelihood of all the examples, as a chain sees it.
#pragma once

#include <vector>

#include "program/likelihood.hpp"
#include "support/log_math.hpp"
#include "support/stopping.hpp"

namespace gridmcmc {

// What is inferred from: a model and the examples.
struct Problem {
  Grammar grammar;
  std::vector<Observed> examples;
  double noise;  // also the chance that a non-member is a slip
  std::vector<Observed> non_members{};
};

// A surrogate for the log likelihood that is a fixed function of the program, so it can be cached.
// Nearly always it is the exact value; where it is not, log_correction() makes up the difference.
struct Surrogate {
  std::uint64_t key = 0;  // equal for programs with the same essential traces
  double log_likelihood = kLogZero;
  bool exact = true;
  bool guessed = false;  // an estimate came out as zero, and a small constant stands in

  bool has_support() const { return log_likelihood > kLogZero && !guessed; }
};

// Each chain has its own, so nothing is shared between threads.
class Target {
 public:
  Target(const Problem& problem, std::size_t term_limit);
  Target(const Target&) = delete;

  // The flag is checked between likelihoods, until another is given.
  void watch(const StopFlag* stop) { stop_ = stop; }

  const Grammar& grammar() const { return grammar_; }

  // May give kLogZero in place of any value below `needed`, and skip the remaining examples.
  Surrogate surrogate(Program program, double needed = kLogZero);

  // The log of a fresh unbiased estimate of likelihood / surrogate.
  double log_correction(Program program, const Surrogate& surrogate, Random& random);

  // The cost of all likelihoods so far, in ordinary steps of a chain.
  std::size_t cost() const { return workspace_.work() / kWorkPerStep; }
  static constexpr std::size_t kWorkPerStep = 128;

 private:
  struct Example {
    Likelihood likelihood;
    int repeats;
  };
  // The sum over the first `examples_done` examples, which bounds the whole from above.
  struct Partial {
    double log_likelihood = 0;
    std::uint16_t examples_done = 0;
    bool exact = true;
    bool guessed = false;
  };

  void check_stop();
  double log_chance_of_non_members(std::span<const Program> traces, std::uint64_t key);

  const Grammar& grammar_;
  Workspace workspace_;
  const StopFlag* stop_ = nullptr;
  std::size_t next_check_ = 0;
  std::vector<Example> examples_;
  std::vector<Likelihood> non_members_;
  double slip_;
  FlatMap<std::uint64_t, Partial> cache_;
};

}  // namespace gridmcmc
