#include "inference/chain.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kBatches = 8;
constexpr std::size_t kMostDraws = 8192;
constexpr std::size_t kFewestStepsPerBatch = 2;
constexpr std::size_t kWarmUpShare = 10;  // one part in this many is discarded

}  // namespace

Chain::Chain(const Problem& problem, const SearchGuide& guide, std::uint64_t seed,
             std::size_t index, std::size_t term_limit)
    : guide_(guide),
      random_(seed, index),
      target_(problem, term_limit),
      archive_(problem.grammar),
      explorer_(guide, target_, archive_, random_) {}

// Lends a stop flag to the target for one call, since the flag may not outlive that call.
class Chain::Watch {
 public:
  Watch(Chain& chain, const StopFlag& stop) : chain_(chain) { chain_.target_.watch(&stop); }
  Watch(const Watch&) = delete;
  ~Watch() { chain_.target_.watch(nullptr); }

 private:
  Chain& chain_;
};

void Chain::check_in(const StopFlag& stop) {
  published_cost_.store(cost(), std::memory_order_relaxed);
  stop.check();
}

void Chain::explore(std::size_t steps, const StopFlag& stop) {
  const Watch watch(*this, stop);
  for (const std::size_t end = cost() + steps; cost() < end; check_in(stop)) {
    steps_ += explorer_.explore(end - cost());
  }
}

bool Chain::step(const Leaps& leaps) {
  ++steps_;
  const Proposal proposal = random_.bits() & 1 ? leaps.propose(state_.program, random_)
                                               : guide_.moves.propose(state_.program, random_);
  return exact_step(target_, state_, proposal, random_);
}

ChainRound Chain::sample(std::size_t steps, const StopFlag& stop) {
  const Watch watch(*this, stop);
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
      leaps.log_total() +
      log_mean_correction(leaps, std::clamp<std::size_t>(length / 16, 2, 4096), stop);
  round.archived = leaps.programs();
  return round;
}

// The archive's scores use the surrogate. This estimates the factor by which their sum is off.
double Chain::log_mean_correction(const Leaps& leaps, std::size_t draws, const StopFlag& stop) {
  LogSum sum;
  for (std::size_t i = 0; i < draws; ++i) {
    check_in(stop);
    const Program program = leaps.draw(random_);
    sum.add(target_.log_correction(program, target_.surrogate(program), random_));
  }
  return sum.value() - std::log(static_cast<double>(draws));
}

}  // namespace gridmcmc
