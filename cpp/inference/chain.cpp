#include "inference/chain.hpp"

#include <numeric>

#include "inference/prospect.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kStepsBetweenCheckIns = 32;
constexpr std::size_t kBatches = 8;
constexpr std::size_t kMostDraws = 8192;
constexpr std::size_t kFewestStepsPerBatch = 2;
constexpr std::size_t kWarmUpShare = 10;  // one part in this many is discarded
constexpr double kUsualCost = 2;  // moves between programs no costlier than this are always tried

}  // namespace

Chain::Chain(const SearchGuide& guide, std::uint64_t seed, std::size_t index,
             std::size_t term_limit)
    : guide_(guide),
      random_(seed, index),
      target_(guide.problem, term_limit),
      archive_(guide.problem.grammar),
      explorer_(guide_, target_, archive_, random_) {}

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
  if (check_ins_++ % kStepsBetweenCheckIns != 0) return;
  published_cost_.store(cost(), std::memory_order_relaxed);
  archive_.set_time(cost());
  stop.check();
}

void Chain::explore(std::span<const Program> starts, std::size_t steps, const StopFlag& stop) {
  const Watch watch(target_, stop);
  const std::size_t end = cost() + steps;
  for (Program start : starts) {
    archive_.offer(make_state(target_, start));
    ++steps_;
    if (cost() + steps / 2 > end && !archive_.empty()) break;
    check_in(stop);
  }
  explorer_.restart(steps);
  while (cost() < end) {
    archive_.set_time(cost());
    explorer_.explore(end - cost());
    check_in(stop);
  }
}

bool Chain::step(const Leaps& leaps) {
  ++steps_;
  if (random_.bits() & 1) {
    return exact_step(target_, state_, leaps.propose(state_.program, random_), random_);
  }
  const Proposal proposal = guide_.moves.propose(state_.program, random_);
  if (!guide_.noisy) return exact_step(target_, state_, proposal, random_);
  if (!proposal.program.codes || !is_attempted(proposal.program)) return false;
  Gleaning gleaning = archive_.gleaning();
  const bool moved = exact_step(target_, state_, proposal, random_, &gleaning);
  archive_.offer(gleaning);
  return moved;
}

// A move between a cheap program and a costly one is seldom tried. The chance is the same in both
// directions, so the chain stays reversible.
bool Chain::is_attempted(Program proposed) {
  const auto cost_of = [&](Program program) {
    return std::max(Prospect(target_.grammar(), program, true).cost(), kUsualCost);
  };
  const double ratio = cost_of(proposed) / cost_of(state_.program);
  return ratio == 1 || random_.uniform() < std::min(ratio, 1 / ratio);
}

ChainRound Chain::sample(std::size_t steps, const FamilySet& all_archived, const StopFlag& stop) {
  const Watch watch(target_, stop);
  const Leaps leaps(target_.grammar(), archive_.programs());
  ChainRound round;
  round.archived = list_families(leaps);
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
        if (!all_archived.find(family_head(target_.grammar(), held))) {
          round.steps_outside_all[shape_of_program] += held_for;
        }
      }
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
  correct_masses(round.archived, leaps.log_total(), length, stop);
  published_cost_.store(cost(), std::memory_order_relaxed);
  return round;
}

std::vector<ArchivedFamily> Chain::list_families(const Leaps& leaps) const {
  std::vector<ArchivedFamily> families;
  for (const auto& [head, log_score] : leaps.programs()) {
    families.push_back({head, log_score, log_score - log_share_of_family(target_.grammar(), head),
                        2 * archive_.time_found(head) > cost()});
  }
  return families;
}

// Replaces surrogate likelihoods by fresh unbiased ones. The draws are spread by the square root of
// a family's mass: spread by the mass itself, they would rarely reach a surrogate that is far too
// low, and the estimate would usually fall short.
void Chain::correct_masses(std::vector<ArchivedFamily>& families, double log_total,
                           std::size_t length, const StopFlag& stop) {
  std::vector<ArchivedFamily*> estimated;
  std::vector<double> priorities;
  double estimated_share = 0;
  for (ArchivedFamily& family : families) {
    if (!archive_.has_estimates() || target_.surrogate(family.head).exact) continue;
    estimated.push_back(&family);
    priorities.push_back(std::exp((family.log_mass - log_total) / 2));
    estimated_share += priorities.back() * priorities.back();
  }
  // The run has paid for such estimates in proportion to their mass, and so does this.
  const double draws = std::clamp(estimated_share * static_cast<double>(length) / 8, 2.0, 16384.0);
  const double per_draw = std::accumulate(priorities.begin(), priorities.end(), 0.0) / draws;
  double gap = random_.uniform() * per_draw;  // systematic sampling
  for (std::size_t i = 0; i < estimated.size(); ++i) {
    ArchivedFamily& family = *estimated[i];
    const double expected_draws = priorities[i] / per_draw;
    double taken = 0, corrections = 0;
    for (gap -= priorities[i]; gap < 0; gap += per_draw, ++taken) {
      check_in(stop);
      const Surrogate surrogate = target_.surrogate(family.head);
      corrections += std::exp(target_.log_correction(family.head, surrogate, random_));
    }
    // A family that is sure of a draw takes its own mean; any other stands in for those left out.
    family.log_mass += std::log(corrections / (expected_draws >= 1 ? taken : expected_draws));
  }
  // With every estimate zero, the surrogates are all that is known.
  if (std::ranges::all_of(families, [](auto& family) { return !(family.log_mass > kLogZero); })) {
    for (ArchivedFamily& family : families) {
      family.log_mass = family.log_score - log_share_of_family(target_.grammar(), family.head);
    }
  }
}

}  // namespace gridmcmc
