#include "inference/explorer.hpp"

#include "bitmap/tally.hpp"
#include "inference/prospect.hpp"

namespace gridmcmc {
namespace {

// A traced program draws one example. To draw the others it may need `any` in some places.
constexpr std::array kAnyChances{0.0, 0.15, 0.15, 0.3, 0.3, 0.5};
constexpr std::array kBetas{1.0, 0.7, 0.4};
constexpr int kWalkLength = 100;
constexpr double kWalkingShare = 0.5;
// A start this far below the archive's cutoff, for each example, may still climb to a new peak.
constexpr double kStartSlack = 3;
// How fast a costly program's chance of being scored falls with its guessed lag, for each example.
constexpr double kProspectSlope = 0.6;
constexpr std::size_t kRememberedStarts = std::size_t{1} << 16;

}  // namespace

SearchGuide::SearchGuide(const Problem& problem)
    : moves(problem),
      noisy(problem.noise > 0),
      example_count(static_cast<double>(problem.examples.size())) {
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
    const Program program = generalise(*traced, chance);
    if (!is_worth_scoring(program)) continue;
    ++steps_;
    const double log_prior = grammar.log_prior(program);
    const State state{program, log_prior,
                      target_.surrogate(program, archive_.cutoff() - slack - log_prior)};
    if (!state.surrogate.has_support()) continue;
    archive_.offer(state);
    if (walks_from_.size() >= kRememberedStarts) walks_from_.clear();
    // Walks are spent on new starts, the more readily the better those are.
    const double promise = std::exp(0.15 * (state.log_score() - archive_.best().log_weight));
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
    if (is_worth_scoring(proposal.program) &&
        tempered_step(target_, state, proposal, beta, random_))
      archive_.offer(state);
    ++steps_;
    ++steps_walked_;
  }
}

bool Explorer::is_worth_scoring(Program program) {
  const Grammar& grammar = target_.grammar();
  if (archive_.empty()) return true;
  const Prospect prospect(grammar, program);
  if (prospect.cost() <= 1) return true;
  const double chance = random_.uniform();
  if (chance * prospect.cost() < 1) return true;
  const auto guess = [&](Program of, const Prospect& its) {
    return grammar.log_prior(of) + guide_.example_count * its.log_likelihood();
  };
  // Where the guess is too low for the best program, it will be for others too.
  const auto& [best, best_score] = archive_.best();
  const double lag = std::min(best_score, guess(best, {grammar, best})) - guess(program, prospect);
  return chance < std::exp(-kProspectSlope * lag / guide_.example_count);
}

Program Explorer::generalise(Program program, double chance) {
  const Grammar& grammar = target_.grammar();
  Program result;
  for (Code code : program) {
    const auto loosen = [&](const std::vector<Code>& options) {
      const Code with_any = options.back();
      return !grammar[with_any].concrete() && random_.uniform() < chance ? with_any : code;
    };
    code = loosen(grammar[code].other_directions);
    code = loosen(grammar[code].other_sizes);
    result = result + Program{code};
  }
  return result;
}

}  // namespace gridmcmc
