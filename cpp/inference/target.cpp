#include "inference/target.hpp"

#include <algorithm>
#include <cmath>

#include "bitmap/tally.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kCachedPrograms = std::size_t{1} << 18;
constexpr std::size_t kCachedImages = std::size_t{1} << 20;
constexpr std::size_t kWorkBetweenChecks = 10'000;
// Any positive value keeps the chain exact; a zero would wall off programs that have mass.
constexpr double kGuessedLikelihood = 1e-11;

}  // namespace

Target::Target(const Problem& problem, std::size_t term_limit)
    : grammar_(problem.grammar), workspace_(grammar_), slip_(problem.noise) {
  const auto tally = tally_examples(grammar_.grid(), problem.examples);
  examples_.reserve(tally.size());
  for (const auto& [image, repeats] : tally) {
    examples_.push_back(
        {{workspace_, image, problem.noise, term_limit, kCachedImages / tally.size()}, repeats});
  }
  for (Observed image : problem.non_members)
    non_members_.emplace_back(workspace_, image, 0, term_limit,
                              kCachedImages / problem.non_members.size());
}

double Target::log_chance_of_non_members(std::span<const Program> traces, std::uint64_t key) {
  double total = 0;
  Random fixed(key);
  for (Likelihood& likelihood : non_members_)
    total += std::log(likelihood(traces, fixed).value > 0 ? slip_ : 1 - slip_);
  return total;
}

void Target::check_stop() {
  if (!stop_ || workspace_.work() < next_check_) return;
  next_check_ = workspace_.work() + kWorkBetweenChecks;
  stop_->check();
}

Surrogate Target::surrogate(Program program, double needed) {
  TraceList traces = essential_traces(grammar_, program);
  const std::uint64_t key = key_of(traces);
  if (cache_.size() >= kCachedPrograms) cache_.clear(kCachedPrograms);

  Partial& sum = cache_[key];
  while (sum.log_likelihood > kLogZero && sum.log_likelihood >= needed &&
         sum.examples_done < examples_.size()) {
    check_stop();
    Random fixed(key, sum.examples_done);
    Example& example = examples_[sum.examples_done++];
    Probability probability = example.likelihood(traces.view(), fixed);
    if (!probability.exact && probability.value == 0) {
      probability.value = kGuessedLikelihood;
      sum.guessed = true;
    }
    sum.exact = sum.exact && probability.exact;
    sum.log_likelihood += example.repeats * std::log(std::min(probability.value, 1.0));
    if (sum.examples_done == examples_.size() && sum.log_likelihood > kLogZero)
      sum.log_likelihood += log_chance_of_non_members(traces.view(), key);
  }
  if (sum.examples_done < examples_.size()) return {};
  return {key, sum.log_likelihood, sum.exact, sum.guessed};
}

double Target::log_correction(Program program, const Surrogate& surrogate, Random& random) {
  if (surrogate.exact) return 0;
  TraceList traces = essential_traces(grammar_, program);
  double total = log_chance_of_non_members(traces.view(), key_of(traces));
  for (Example& example : examples_) {
    // A product is unbiased only if its factors are independent, so repeats are estimated anew.
    for (int repeat = 0; repeat < example.repeats && total > kLogZero; ++repeat) {
      check_stop();
      total += std::log(example.likelihood(traces.view(), random).value);
    }
  }
  return total - surrogate.log_likelihood;
}

}  // namespace gridmcmc
