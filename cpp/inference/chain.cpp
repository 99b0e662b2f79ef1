#include "inference/chain.hpp"

#include <cmath>

namespace gridmcmc {
namespace {

constexpr std::size_t kStepsBetweenCheckIns = 32;
constexpr std::size_t kBatches = 8;
constexpr std::size_t kMostDraws = 8192;
constexpr std::size_t kFewestStepsPerBatch = 2;
constexpr std::size_t kWarmUpShare = 10;  // one part in this many is discarded
constexpr double kWeighingShare = 0.4;    // of the steps that are left after the search
// The search begins afresh, and wider, when its share of a round has grown this many times.
constexpr std::size_t kGrowthToRenew = 10;
constexpr double kUsualSearch = 100'000;
constexpr double kMostSearchEffort = 64;

}  // namespace

Chain::Chain(const SearchGuide& guide, std::uint64_t seed, std::size_t index,
             std::size_t term_limit)
    : guide_(guide),
      random_(seed, index),
      target_(guide.problem, term_limit),
      archive_(guide.problem.grammar),
      explorer_(guide_, target_, archive_, random_) {}

class Chain::Loan {
 public:
  Loan(Target& target, const Lent& lent) : target_(target) { target_.lend(&lent.stop, lent.exact); }
  Loan(const Loan&) = delete;
  ~Loan() {
    target_.lend(nullptr, nullptr);
    target_.settle({});
  }

 private:
  Target& target_;
};

void Chain::check_in(const StopFlag& stop) {
  if (check_ins_++ % kStepsBetweenCheckIns != 0) return;
  published_cost_.store(cost(), std::memory_order_relaxed);
  archive_.set_time(cost());
  stop.check();
}

void Chain::explore(std::span<const Program> starts, std::size_t steps, const Lent& lent) {
  const Loan loan(target_, lent);
  const StopFlag& stop = lent.stop;
  if (steps >= kGrowthToRenew * renewed_for_) {
    renewed_for_ = steps;
    const double effort =
        std::clamp(static_cast<double>(steps) / kUsualSearch, 1.0, kMostSearchEffort);
    // A program that one surrogate misjudges gets another chance under the next.
    target_.renew(std::sqrt(std::sqrt(effort)), random_.bits());
    explorer_.restart(effort);
  }
  const std::size_t end = cost() + steps;
  for (Program start : starts) {
    archive_.offer(make_state(target_, start));
    ++steps_;
    if (cost() + steps / 2 > end && !archive_.empty()) break;
    check_in(stop);
  }
  while (cost() < end) {
    archive_.set_time(cost());
    explorer_.explore(end - cost());
    check_in(stop);
  }
}

void Chain::leap(const Leaps& leaps) {
  state_ = make_state(target_, leaps.draw(random_));
  is_at_home_ = archive_.has(family_head(target_.grammar(), state_.program));
}

bool Chain::step(const Leaps& leaps) {
  ++steps_;
  if (random_.bits() & 1) {
    if (!leaps.contains(state_.program)) return false;
    leap(leaps);
    return true;
  }
  const Proposal proposal = guide_.moves.propose(state_.program, random_);
  Gleaning gleaning = archive_.gleaning();
  const bool moved =
      exact_step(target_, state_, proposal, random_, guide_.noisy ? &gleaning : nullptr);
  // What lies beside a borrowed mode is no find of this chain's.
  if (is_at_home_) moved ? archive_.offer(state_.corrected()) : archive_.offer(gleaning);
  return moved;
}

ChainRound Chain::sample(std::size_t steps, const Pool& pool, const Lent& lent) {
  const Loan loan(target_, lent);
  const StopFlag& stop = lent.stop;
  const auto allowance = static_cast<std::size_t>(kWeighingShare * static_cast<double>(steps));
  const std::size_t cost_before = cost();
  ChainRound round;
  round.archived = weigh_families(archive_, pool.modes, target_, allowance, cost() / 2, random_);
  steps -= std::min(cost() - cost_before, allowance);
  std::vector<WeightedProgram> masses;
  for (const ArchivedFamily& family : round.archived)
    masses.push_back({family.head, family.log_mass});
  const Leaps leaps(target_.grammar(), std::move(masses));
  leap(leaps);

  // The warm-up also measures what a step costs here. The length of the run is then fixed in
  // advance, since stopping on accumulated cost would bias it toward cheap programs.
  const std::size_t steps_before = steps_;
  for (const std::size_t end = cost() + steps / kWarmUpShare + 1; cost() < end;) {
    check_in(stop);
    step(leaps);
  }
  const std::size_t affordable = (steps_ - steps_before) * (kWarmUpShare - 1);
  const std::size_t batch_length = std::max(affordable / kBatches, kFewestStepsPerBatch);
  const std::size_t length = batch_length * kBatches;
  const std::size_t spacing = (length + kMostDraws - 1) / kMostDraws;

  round.batches.resize(kBatches);
  std::size_t until_draw = spacing;
  for (Batch& batch : round.batches) {
    Program held = state_.program;
    double held_for = 0;
    const auto count_held = [&] {
      if (leaps.contains(held)) {
        batch.steps_in_archive += held_for;
      } else {
        const Program shape_of_program = target_.grammar().template_of(held);
        batch.steps_outside_archive[shape_of_program] += held_for;
        if (!pool.heads.find(family_head(target_.grammar(), held))) {
          round.steps_outside_all[shape_of_program] += held_for;
        }
      }
      held = state_.program;
      held_for = 0;
    };
    for (std::size_t i = 0; i < batch_length; ++i) {
      check_in(stop);
      if (step(leaps)) count_held();
      ++held_for;
      if (--until_draw == 0) {
        round.draws.push_back({state_.program, state_.log_score() + state_.log_correction});
        until_draw = spacing;
      }
    }
    count_held();
    batch.steps = static_cast<double>(batch_length);
  }
  published_cost_.store(cost(), std::memory_order_relaxed);
  return round;
}

}  // namespace gridmcmc
