#include "inference/chain.hpp"

#include <numeric>

namespace gridmcmc {
namespace {

constexpr std::size_t kPatienceForClean = 20'000;
constexpr double kCarriedRange = 14;  // of log scores, from the clean search to the noisy one
constexpr std::size_t kBatches = 8;
constexpr std::size_t kMostDraws = 8192;
constexpr std::size_t kFewestStepsPerBatch = 2;
constexpr std::size_t kWarmUpShare = 10;  // one part in this many is discarded

}  // namespace

Chain::Chain(const GuidedProblem& own, const GuidedProblem* clean, std::uint64_t seed,
             std::size_t index, std::size_t term_limit)
    : guide_(own.guide),
      random_(seed, index),
      target_(own.problem, term_limit),
      archive_(own.problem.grammar),
      explorer_(guide_, target_, archive_, random_) {
  if (clean) clean_.emplace(*clean, term_limit, random_);
}

// Lends a stop flag to the target for one call, since the flag may not outlive that call.
class Chain::Watch {
 public:
  Watch(Target& target, const StopFlag& stop) : target_(target) { target_.watch(&stop); }
  Watch(const Watch&) = delete;
  ~Watch() { target_.watch(nullptr); }

 private:
  Target& target_;
};

void Chain::check_in(const StopFlag& stop) {
  published_cost_.store(cost(), std::memory_order_relaxed);
  stop.check_turn(check_ins_++);
}

void Chain::offer(std::span<const Program> programs, const StopFlag& stop) {
  const Watch watch(target_, stop);
  for (Program program : programs) offer(program);
}

void Chain::explore(std::size_t steps, const StopFlag& stop) {
  const Watch watch(target_, stop);
  const std::size_t end = cost() + steps;
  if (clean_) {
    // Where the examples seem to hold slips, the clean search keeps only a small share.
    const bool fruitless = clean_->archive.empty() && steps_ > kPatienceForClean;
    explore_clean(fruitless ? steps / 16 : steps * 2 / 3, stop);
  }
  for (; cost() < end; check_in(stop)) steps_ += explorer_.explore(end - cost());
}

void Chain::explore_clean(std::size_t steps, const StopFlag& stop) {
  const Watch watch(clean_->target, stop);
  for (const std::size_t end = cost() + steps; cost() < end; check_in(stop)) {
    steps_ += clean_->explorer.explore(end - cost());
  }
  std::vector<WeightedProgram> found = clean_->archive.programs();
  std::ranges::sort(found, heavier);
  const std::size_t end = cost() + steps / 4;
  for (std::size_t i = 0; i < found.size() && (i == 0 || cost() < end); ++i) {
    if (found[i].log_weight < found[0].log_weight - kCarriedRange) break;
    offer(found[i].program);
  }
}

bool Chain::step(const Leaps& leaps) {
  ++steps_;
  const Proposal proposal = random_.bits() & 1 ? leaps.propose(state_.program, random_)
                                               : guide_.moves.propose(state_.program, random_);
  return exact_step(target_, state_, proposal, random_);
}

ChainRound Chain::sample(std::size_t steps, const StopFlag& stop) {
  const Watch watch(target_, stop);
  const Leaps leaps(target_.grammar(), archive_.programs());
  state_ = make_state(target_, leaps.draw(random_));
  state_.log_correction = target_.log_correction(state_.program, state_.surrogate, random_);

  // The warm-up also measures what a step costs here. The length of the run is then fixed in
  // advance, since stopping on accumulated cost would bias it toward cheap programs.
  const std::size_t steps_before = steps_;
  for (const std::size_t end = cost() + steps / kWarmUpShare + 1; cost() < end;) {
    check_in(stop);
    if (step(leaps)) archive_.offer(state_);
  }
  const std::size_t affordable = (steps_ - steps_before) * (kWarmUpShare - 1);
  const std::size_t batch_length = std::max(affordable / kBatches, kFewestStepsPerBatch);
  const std::size_t length = batch_length * kBatches;
  const std::size_t spacing = (length + kMostDraws - 1) / kMostDraws;

  ChainRound round;
  round.batches.resize(kBatches);
  std::size_t until_draw = spacing;
  for (Batch& batch : round.batches) {
    Program held = state_.program;
    double held_for = 0;
    const auto count_held = [&] {
      batch.steps_by_template[target_.grammar().template_of(held)] += held_for;
      if (leaps.contains(held)) batch.steps_in_archive += held_for;
      held = state_.program;
      held_for = 0;
    };
    for (std::size_t i = 0; i < batch_length; ++i) {
      check_in(stop);
      if (step(leaps)) {
        count_held();
        if (!leaps.contains(held)) archive_.offer(state_);
      }
      ++held_for;
      if (--until_draw == 0) {
        round.draws.push_back({state_.program, state_.log_score()});
        until_draw = spacing;
      }
    }
    count_held();
    batch.steps = static_cast<double>(batch_length);
  }
  round.log_archived_mass =
      archive_.has_estimates() ? log_true_mass(leaps, length, stop) : leaps.log_total();
  round.archived = leaps.programs();
  check_in(stop);
  return round;
}

// The archive's mass with its surrogate likelihoods replaced by fresh unbiased ones. The draws are
// spread by the square root of a family's mass: spread by the mass itself, they would rarely reach
// a surrogate that is far too low, and the estimate would usually fall short.
double Chain::log_true_mass(const Leaps& leaps, std::size_t length, const StopFlag& stop) {
  LogSum total;
  std::vector<WeightedProgram> estimated;
  std::vector<double> priorities;
  for (const auto& [head, log_score] : leaps.programs()) {
    const double log_mass = log_score + log_family_size(target_.grammar(), head);
    if (target_.surrogate(head).exact) {
      total.add(log_mass);
    } else {
      estimated.push_back({head, log_mass});
      priorities.push_back(std::exp((log_mass - leaps.log_total()) / 2));
    }
  }
  // The run has paid for such estimates in proportion to their mass, and so does this.
  const double estimated_share = -std::expm1(total.value() - leaps.log_total());
  const double draws = std::clamp(estimated_share * static_cast<double>(length) / 8, 2.0, 16384.0);
  const double per_draw = std::accumulate(priorities.begin(), priorities.end(), 0.0) / draws;
  double gap = random_.uniform() * per_draw;  // systematic sampling
  for (std::size_t i = 0; i < estimated.size(); ++i) {
    const auto& [head, log_mass] = estimated[i];
    const double expected_draws = priorities[i] / per_draw;
    std::size_t taken = 0;
    LogSum corrections;
    for (gap -= priorities[i]; gap < 0; gap += per_draw, ++taken) {
      check_in(stop);
      corrections.add(target_.log_correction(head, target_.surrogate(head), random_));
    }
    // A family that is sure of a draw takes its own mean; any other stands in for those left out.
    const double weight = expected_draws >= 1 ? static_cast<double>(taken) : expected_draws;
    if (taken > 0) total.add(log_mass + corrections.value() - std::log(weight));
  }
  return total.value() > kLogZero ? total.value() : leaps.log_total();
}

}  // namespace gridmcmc
