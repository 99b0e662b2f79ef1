#include "inference/explorer.hpp"

#include "bitmap/tally.hpp"
#include "inference/prospect.hpp"

namespace gridmcmc {
namespace {

// A traced program draws one example. To draw the others it may need `any` in some places.
constexpr std::array kAnyChances{0.0, 0.15, 0.15, 0.3, 0.3, 0.5};
constexpr std::array kBetas{1.0, 0.7, 0.4};
constexpr int kWalkLength = 100;
constexpr std::array kShares{0.3, 0.4, 0.2, 0.1, 0.05};  // of the cost, by Explorer::Way
// A start is the best of this many archived programs.
constexpr std::array<std::size_t, 4> kTournaments{1, 4, 16, 64};
constexpr int kAttemptsToRetrace = 100;
constexpr std::size_t kStepsToStartTracing = 10;
constexpr double kUsualAllowance = 100'000;
// A grown program is scored if its guessed score comes this close to the best.
constexpr double kSuggestionRange = 10;
// How fast a start's chance of a walk falls with its lag behind the best program. A grown program
// is near its peak already, and a traced one may have far to climb.
constexpr double kGrownSlope = 1;
constexpr double kTracedSlope = 0.15;
// A start this far below the archive's cutoff, for each example, may still climb to a new peak.
constexpr double kStartSlack = 3;
// How fast a costly program's chance of being scored falls with its guessed lag, for each example.
constexpr double kProspectSlope = 0.6;
constexpr std::size_t kRememberedStarts = std::size_t{1} << 16;

}  // namespace

SearchGuide::SearchGuide(const Problem& problem)
    : problem(problem),
      moves(problem),
      approaches(list_approaches(problem.grammar)),
      drafting(problem.grammar),
      noisy(problem.noise > 0),
      example_count(static_cast<double>(problem.examples.size())) {
  for (const Tallied& example : tally_examples(problem.grammar.grid(), problem.examples)) {
    tracers.emplace_back(problem.grammar, example.image, noisy);
  }
  std::vector<double> weights;
  for (const WeightedProgram& entry : problem.grammar.templates()) {
    weights.push_back(std::exp(0.3 * entry.log_weight));
    const auto only_draws = [&](Code code) {
      return !problem.grammar.kind_of(code).places && !problem.grammar.kind_of(code).adds_copies;
    };
    bool is_one_trace = true;
    for (Code code : entry.program) is_one_trace = is_one_trace && only_draws(code);
    for (int room = entry.program.size(); is_one_trace && room <= kMaxActions; ++room) {
      trace_templates[room].push_back(entry.program);
    }
  }
  templates = Discrete(weights);
}

std::size_t Explorer::cost() const {
  return steps_ + (earlier_growth_ + (grower_ ? grower_->work() : 0)) / Target::kWorkPerStep;
}

void Explorer::restart(std::size_t allowance) {
  if (grower_) earlier_growth_ += grower_->work();
  const Problem& problem = guide_.problem;
  const double effort = std::clamp(static_cast<double>(allowance) / kUsualAllowance, 1.0, 64.0);
  grower_.emplace(problem.grammar, guide_.approaches, problem.examples, problem.noise, effort,
                  random_);
  spent_ = {};
}

// The one that is furthest behind its share of the cost.
Explorer::Way Explorer::next_way() const {
  Way next = kTracing;
  const auto used = [&](Way way) { return static_cast<double>(spent_[way]) / kShares[way]; };
  for (Way way : {kWalking, kGrowing, kRevising, kRetracing}) {
    const bool is_open =
        way == kGrowing ? !grower_->is_exhausted() : way == kRevising || !archive_.empty();
    if (is_open && used(way) < used(next)) next = way;
  }
  return next;
}

void Explorer::explore(std::size_t allowance) {
  cost_limit_ = target_.cost() + allowance;
  const std::size_t before = cost() + target_.cost();
  const Way way = next_way();
  if (way == kWalking) {
    const Program start = archive_.draw_best_of(random_.pick(kTournaments), random_);
    walk(make_state(target_, start), random_.pick(kBetas));
  } else if (way == kGrowing) {
    take(grower_->grow());
  } else if (way == kRevising) {
    revise();
  } else if (way == kRetracing) {
    retrace();
  } else {
    trace_an_example();
  }
  spent_[way] += cost() + target_.cost() - before;
}

void Explorer::revise() {
  const bool from_archive = !archive_.empty() && random_.below(3) > 0;
  const std::size_t entrants = 4 * random_.pick(kTournaments);
  take(grower_->revise(from_archive ? archive_.draw_best_of(entrants, random_)
                                    : grower_->promising_draft()));
}

// Spells one trace of a good program anew, by tracing the shape that it draws. Two spellings may
// share no action, and under copies nothing between them has any likelihood.
void Explorer::retrace() {
  const Grammar& grammar = target_.grammar();
  const Drafting& drafting = guide_.drafting;
  const Program program = archive_.draw_best_of(4 * random_.pick(kTournaments), random_);
  steps_ += kStepsToStartTracing;
  const Program draft = drafting.opened_at_random(program, random_);
  if (!draft.codes) return;
  const Program strokes = drafting.last_strokes(draft);
  Trace shape;
  for (Code code : strokes) {
    if (!grammar[code].concrete() || !shape.apply(grammar[code].stroke, grammar.grid())) return;
  }
  const auto& templates =
      guide_.trace_templates[grammar.max_length() - draft.size() + strokes.size()];
  if (strokes.size() < 2 || templates.empty()) return;
  const Tracer tracer(grammar, {shape.ink()}, false);
  for (int attempt = 0; attempt < kAttemptsToRetrace && target_.cost() < cost_limit_; ++attempt) {
    const Program shape_of_trace =
        random_.below(2) ? grammar.template_of(strokes) : random_.pick(templates);
    const std::optional<Program> traced = tracer.trace(shape_of_trace, random_);
    ++steps_;
    if (!traced) continue;
    const Program respelt = drafting.with_last_strokes(draft, *traced);
    if (grammar.log_prior(respelt) > kLogZero) start_from(respelt, 0, kGrownSlope);
  }
}

void Explorer::take(std::span<const WeightedProgram> suggestions) {
  for (const auto& [program, guess] : suggestions) {
    if (target_.cost() > cost_limit_) break;
    if (guess > archive_.best().log_weight - kSuggestionRange) start_from(program, 0, kGrownSlope);
  }
}

// Returns whether the program came within `slack` of the archive's cutoff.
bool Explorer::start_from(Program program, double slack, double slope) {
  ++steps_;
  const double log_prior = target_.grammar().log_prior(program);
  const State state{program, log_prior,
                    target_.surrogate(program, archive_.cutoff() - slack - log_prior)};
  if (!state.surrogate.has_support()) return false;
  archive_.offer(state);
  if (walks_from_.size() >= kRememberedStarts) walks_from_.clear();
  // Walks are spent on new starts, the more readily the better those are.
  const double lag = archive_.best().log_weight - state.log_score();
  const double promise = std::exp(-slope * lag);
  if (random_.uniform() * (1 + walks_from_[state.surrogate.key]) < promise) {
    ++walks_from_[state.surrogate.key];
    walk(state, 1);
  }
  return true;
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
    if (is_worth_scoring(program) && start_from(program, slack, kTracedSlope)) return;
  }
}

void Explorer::walk(State state, double beta) {
  for (int step = 0; step < kWalkLength && target_.cost() < cost_limit_; ++step) {
    const Proposal proposal = guide_.moves.propose(state.program, random_);
    if (is_worth_scoring(proposal.program)) {
      Gleaning gleaning = archive_.gleaning();
      const bool moved = tempered_step(target_, state, proposal, beta, random_,
                                       guide_.noisy ? &gleaning : nullptr);
      moved ? archive_.offer(state) : archive_.offer(gleaning);
    }
    ++steps_;
  }
}

bool Explorer::is_worth_scoring(Program program) {
  const Grammar& grammar = target_.grammar();
  if (archive_.empty()) return true;
  const Prospect prospect(grammar, program, guide_.noisy);
  if (prospect.cost() <= 1) return true;
  const double chance = random_.uniform();
  if (chance * prospect.cost() < 1) return true;
  const auto guess = [&](Program of, const Prospect& its) {
    return grammar.log_prior(of) + guide_.example_count * its.log_likelihood();
  };
  // Where the guess is too low for the best program, it will be for others too.
  const auto& [best, best_score] = archive_.best();
  const Prospect of_best(grammar, best, guide_.noisy);
  const double lag = std::min(best_score, guess(best, of_best)) - guess(program, prospect);
  const double thrift =
      guide_.noisy ? std::sqrt(std::max(of_best.cost(), 1.0) / prospect.cost()) : 1;
  return chance < std::min(thrift, 1.0) * std::exp(-kProspectSlope * lag / guide_.example_count);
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
