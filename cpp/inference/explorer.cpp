#include "inference/explorer.hpp"

#include "bitmap/tally.hpp"

namespace gridmcmc {
namespace {

// A traced program draws one example. To draw the others it may need `any` in some places.
constexpr std::array kAnyChances{0.0, 0.15, 0.15, 0.3, 0.3, 0.5};
constexpr std::array kBetas{1.0, 0.7, 0.4};
constexpr int kWalkLength = 100;
constexpr double kWalkingShare = 0.5;
// A start this far below the archive's cutoff, for each example, may still climb to a new peak.
constexpr double kStartSlack = 3;
constexpr std::size_t kRememberedStarts = std::size_t{1} << 16;

}  // namespace

SearchGuide::SearchGuide(const Problem& problem) : moves(problem), noisy(problem.noise > 0) {
  for (const Tallied& example : tally_examples(problem.grammar.grid(), problem.examples)) {
    tracers.emplace_back(problem.grammar, example.image, noisy);
  }
  std::vector<double> weights;
  for (const WeightedProgram& entry : problem.grammar.templates()) {
    weights.push_back(std::exp(0.3 * entry.log_weight));
  }
  templates = Discrete(weights);
}

std::size_t Explorer::explore(std::size_t allowance) {
  cost_limit_ = target_.cost() + allowance;
  const std::size_t before = steps_;
  const bool may_walk =
      static_cast<double>(steps_walked_) < kWalkingShare * static_cast<double>(steps_);
  if (may_walk && !archive_.empty()) {
    walk(make_state(target_, archive_.any_program(random_)), random_.pick(kBetas));
  } else {
    trace_an_example();
  }
  return steps_ - before;
}

void Explorer::trace_an_example() {
  const Grammar& grammar = target_.grammar();
  const Tracer& tracer = guide_.tracers[random_.below(guide_.tracers.size())];
  const Program shape_of_program = grammar.templates()[guide_.templates.draw(random_)].program;
  std::optional<Program> traced = tracer.trace(shape_of_program, random_);
  steps_ += 2;
  // With noise every program has some likelihood, even if none can be read off the examples.
  if (!traced && guide_.noisy && (archive_.empty() || random_.below(64) == 0)) {
    traced = grammar.draw_program(random_);
  }
  if (!traced) return;

  const double slack = kStartSlack * static_cast<double>(guide_.tracers.size());
  for (double chance : kAnyChances) {
    ++steps_;
    const Program program = generalise(*traced, chance);
    const double log_prior = grammar.log_prior(program);
    const State state{program, log_prior,
                      target_.surrogate(program, archive_.cutoff() - slack - log_prior)};
    if (!state.surrogate.has_support()) continue;
    archive_.offer(state);
    if (walks_from_.size() >= kRememberedStarts) walks_from_.clear();
    // Walks are spent on new starts, the more readily the better those are.
    const double promise = std::exp(0.15 * (state.log_score() - archive_.best_score()));
    if (random_.uniform() * (1 + walks_from_[state.surrogate.key]) < promise) {
      ++walks_from_[state.surrogate.key];
      walk(state, 1);
    }
    return;
  }
}

void Explorer::walk(State state, double beta) {
  for (int step = 0; step < kWalkLength && target_.cost() < cost_limit_; ++step) {
    const Proposal proposal = guide_.moves.propose(state.program, random_);
    if (tempered_step(target_, state, proposal, beta, random_)) archive_.offer(state);
    ++steps_;
    ++steps_walked_;
  }
}

Program Explorer::generalise(Program program, double chance) {
  const Grammar& grammar = target_.grammar();
  Program result;
  for (Code code : program) {
    const Action& action = grammar[code];
    const auto loosen = [&](int value) {
      return value != kAbsent && random_.uniform() < chance ? kAny : value;
    };
    const int direction = loosen(action.direction), size = loosen(action.size);
    const Code loosened = grammar.find(action.kind, direction, size);
    result = result + Program{loosened ? loosened : code};
  }
  return result;
}

}  // namespace gridmcmc
