#include "inference/target.hpp"

#include <algorithm>
#include <cmath>

#include "bitmap/tally.hpp"
#include "exact/queries.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kCachedPrograms = std::size_t{1} << 18;
constexpr std::size_t kCachedCovers = std::size_t{1} << 20;
constexpr std::size_t kWorkBetweenChecks = 10'000;
constexpr double kGuessWithoutNoise = 1e-11;
// Whether a program can draw a non-member is taken as known, so that needs more than an estimate.
constexpr std::size_t kNonMemberEffort = 64;
constexpr double kMostLimit = 1 << 15;
constexpr double kUsualWorkPerLimit = 16;

}  // namespace

Target::Target(const Problem& problem, std::size_t term_limit)
    : grammar_(problem.grammar),
      noise_(problem.noise),
      term_limit_(term_limit),
      workspace_(grammar_) {
  for (int code = 1; code < grammar_.code_count(); ++code) {
    const Action& action = grammar_[static_cast<Code>(code)];
    most_copies_[code] = grammar_[action.draws.back()].stroke.extra_copies;
  }
  const auto tally = tally_examples(grammar_.grid(), problem.examples);
  examples_.reserve(tally.size());
  for (const auto& [image, repeats] : tally) {
    examples_.push_back(
        {{workspace_, image, noise_, kCachedCovers / tally.size()},
         repeats,
         noise_ > 0 ? std::pow(noise_, ink_count(image.ink) + 1) : kGuessWithoutNoise});
  }
  for (Observed image : problem.non_members) non_members_.emplace_back(workspace_, image, 0);
}

void Target::renew(double effort, std::uint64_t seed) {
  effort_ = effort;
  seed_ = seed;
  cache_.clear();
  partial_ = nullptr;
}

int Target::hardness(Program program) const {
  int turns = 0, copies = 0, copied = 0;
  for (Code code : program) {
    turns += grammar_[code].direction == kAny;
    copies += most_copies_[code];
    copied += most_copies_[code] > 0;
  }
  return turns > 2 || (copied > 1 && copies > 2) ? 4 : turns + copies > 2 ? 2 : 1;
}

std::size_t Target::limit_for(std::span<const Program> traces, double effort) const {
  Program all;
  for (Program trace : traces) all = all + trace;
  return static_cast<std::size_t>(
      std::min(effort * hardness(all) * static_cast<double>(term_limit_), kMostLimit));
}

double Target::usual_cost(Program program) const {
  double count = 0;
  for (const Example& example : examples_) count += example.repeats;
  const double work = kUsualWorkPerLimit * hardness(program) * static_cast<double>(term_limit_);
  return count * (1 + work / kWorkPerStep);
}

void Target::check_stop() {
  if (!stop_ || workspace_.coverer.work() < next_check_) return;
  next_check_ = workspace_.coverer.work() + kWorkBetweenChecks;
  stop_->check();
}

double Target::log_chance_of_non_members(std::span<const Program> traces, std::uint64_t key) {
  double total = 0;
  Random fixed(key);
  for (Likelihood& likelihood : non_members_) {
    const bool can_draw = likelihood(traces, kNonMemberEffort * term_limit_, fixed).value > 0;
    total += std::log(can_draw ? noise_ : 1 - noise_);
  }
  return total;
}

Target::Partial& Target::look_up(Program program) {
  if (partial_ && program == program_) return *partial_;
  program_ = program;
  traces_ = canonical_traces(grammar_, program);
  key_ = key_of(traces_);
  if (cache_.size() >= kCachedPrograms) cache_.clear(kCachedPrograms);
  return *(partial_ = &cache_[key_]);
}

void Target::add_example(Partial& sum) {
  check_stop();
  Example& example = examples_[sum.examples_done];
  auto [value, exact] =
      example.likelihood.fixed(traces_.view(), limit_for(traces_.view(), effort_), seed_);
  if (!exact) {
    sum.standing = std::max(sum.standing, value > 0 ? Surrogate::kEstimated : Surrogate::kGuessed);
    value = value > 0 ? std::min(value, 1.0) : example.guess;
  }
  if (sum.examples_done == 0 && noise_ > 0) sum.glance = static_cast<float>(std::log(value));
  sum.log_likelihood += example.repeats * std::log(value);
  if (++sum.examples_done == examples_.size() && sum.log_likelihood > kLogZero)
    sum.log_likelihood += log_chance_of_non_members(traces_.view(), key_);
}

float Target::glance(Program program) {
  if (noise_ == 0) return 0;
  Partial& sum = look_up(program);
  if (sum.examples_done == 0) add_example(sum);
  return sum.glance;
}

Surrogate Target::surrogate(Program program, double needed) {
  if (exact_) return {program.codes, log_likelihood(*exact_, program)};
  Partial& sum = look_up(program);
  if (const double* settled = settled_.find(key_))
    return {key_, *settled, Surrogate::kSettled, glance(program)};
  while (sum.log_likelihood > kLogZero && sum.log_likelihood >= needed &&
         sum.examples_done < examples_.size()) {
    add_example(sum);
  }
  if (sum.examples_done < examples_.size()) return {};
  return {key_, sum.log_likelihood, sum.standing, sum.glance};
}

double Target::estimate(Program program, double effort, Random& random) {
  TraceList traces = canonical_traces(grammar_, program);
  const std::size_t limit = limit_for(traces.view(), effort);
  double total = log_chance_of_non_members(traces.view(), key_of(traces));
  for (Example& example : examples_) {
    // A product is unbiased only if its factors are independent, so repeats are estimated anew.
    for (int left = example.repeats; left > 0 && total > kLogZero;) {
      check_stop();
      const auto [value, exact] = example.likelihood(traces.view(), limit, random);
      const int times = exact ? left : 1;
      total += times * std::log(value);
      left -= times;
    }
  }
  return total;
}

double Target::log_correction(Program program, const Surrogate& surrogate, Random& random) {
  if (surrogate.standing < Surrogate::kEstimated) return 0;
  return estimate(program, effort_, random) - surrogate.log_likelihood;
}

}  // namespace gridmcmc
