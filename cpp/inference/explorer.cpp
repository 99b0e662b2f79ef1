#include "inference/explorer.hpp"

#include "bitmap/tally.hpp"

namespace gridmcmc {
namespace {

// A traced program draws one example. To draw the others it may need `any` in some places.
constexpr std::array kAnyChances{0.0, 0.15, 0.15, 0.3, 0.3, 0.5};
constexpr std::array kBetas{1.0, 0.7, 0.4};
constexpr int kWalkLength = 100;
// Of the cost, by Explorer::Way. Without noise few neighbours have any likelihood, so sweeps find
// less.
constexpr std::array kSharesWithNoise{0.2, 0.2, 0.15, 0.05, 0.05, 0.35};
constexpr std::array kSharesWithoutNoise{0.3, 0.35, 0.2, 0.1, 0.05, 0.1};
// A start is the best of this many archived programs.
constexpr std::array<std::size_t, 4> kTournaments{1, 4, 16, 64};
constexpr int kAttemptsToRetrace = 100;
constexpr std::size_t kStepsToStartTracing = 10;
// A grown program is scored if its guessed score comes this close to the best.
constexpr double kSuggestionRange = 10;
// A start this far below the archive's cutoff, for each example, may still climb to a new peak.
constexpr double kStartSlack = 3;
// Sweeps go by turns to the best programs, and to the best of each template. These are the gaps in
// score, for each example, that count as small.
constexpr std::array kSweepUnits{0.1, 1.0};
constexpr double kSweepRange = 6;  // a neighbour this far below its program is dropped
// A value that is this many times less plausible than the present one is still always tried.
constexpr double kSweepBoldness = 10;
constexpr double kTurningRange = 2;  // below the best program, for those whose directions are freed
constexpr int kMovesInSweep = 20;
constexpr int kAttemptsToRespell = 100;
constexpr std::size_t kMostQueued = std::size_t{1} << 18;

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

void Explorer::restart(double effort) {
  if (grower_) earlier_growth_ += grower_->work();
  const Problem& problem = guide_.problem;
  grower_.emplace(problem.grammar, guide_.approaches, problem.examples, problem.noise, effort,
                  random_);
  queued_.clear();
  spent_ = {};
}

bool Explorer::is_open(Way way) const {
  if (way == kGrowing) return !grower_->is_exhausted();
  if (way == kSweeping) return !unswept_.empty();
  return way == kRevising || !archive_.empty();
}

// The one that is furthest behind its share of the cost.
Explorer::Way Explorer::next_way() const {
  Way next = kTracing;
  const auto& shares = guide_.noisy ? kSharesWithNoise : kSharesWithoutNoise;
  const auto used = [&](Way way) { return static_cast<double>(spent_[way]) / shares[way]; };
  for (Way way : {kWalking, kGrowing, kRevising, kRetracing, kSweeping}) {
    if (is_open(way) && used(way) < used(next)) next = way;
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
    take(grower_->grow(archive_.best().log_weight - kSuggestionRange));
  } else if (way == kSweeping) {
    sweep();
  } else if (way == kRevising) {
    revise();
  } else if (way == kRetracing) {
    retrace();
  } else {
    trace_an_example();
  }
  spent_[way] += cost() + target_.cost() - before;
}

void Explorer::note(const State& state) {
  if (!state.surrogate.has_support()) return;
  archive_.offer(state);
  if (queued_.size() >= kMostQueued) queued_.clear();
  if (!std::exchange(queued_[state.surrogate.key], true))
    unswept_.push({state.program, state.log_score()});
}

// Scores every change of one value in a program, and a few other moves.
void Explorer::sweep() {
  const Grammar& grammar = target_.grammar();
  const double unit = random_.pick(kSweepUnits) * guide_.example_count;
  const auto [program, log_score] = unswept_.pop(unit, std::nullopt, random_);
  const State state = make_state(target_, program);
  const auto visit = [&, floor = log_score - kSweepRange](Program other) {
    ++steps_;
    const double log_prior = grammar.log_prior(other);
    if (log_prior == kLogZero || target_.cost() > cost_limit_) return;
    if (target_.glance(other) < state.surrogate.glance - kUsualChange) return;
    note({other, log_prior, target_.surrogate(other, floor - log_prior)});
  };
  const Plausibility& plausibility = guide_.moves.plausibility();
  Program turning;  // with every direction free
  for (int i = 0; i < program.size(); ++i) {
    const Action& action = grammar[program[i]];
    for (const auto* options : {&action.other_sizes, &action.other_directions}) {
      for (Code code : *options) {
        if (random_.uniform() * plausibility[program[i]] < kSweepBoldness * plausibility[code])
          visit(program.replaced(i, 1, {code}));
      }
      vouch_for_any(state, i, options->back());
    }
    turning =
        turning + Program{action.direction >= 0 ? action.other_directions.back() : program[i]};
  }
  // Examples that are turned against each other need several free directions at once.
  if (log_score > archive_.best().log_weight - kTurningRange) {
    for (int i = 0; i <= program.size(); ++i)
      start_from(turning.replaced(i, 1, program.slice(i, 1)), 0);
  }
  for (int i = 0; i < kMovesInSweep; ++i) visit(guide_.moves.propose(program, random_).program);
  if (state.log_score() > archive_.gleaning().floor) archive_spellings(state);
}

// An `any` draws each of its values equally often, so a program with it is at least that share as
// likely as one with the value. A quick estimate can fall far below this.
void Explorer::vouch_for_any(const State& state, int position, Code with_any) {
  const Grammar& grammar = target_.grammar();
  const auto values = static_cast<double>(grammar[with_any].draws.size()) /
                      static_cast<double>(grammar[state.program[position]].draws.size());
  if (values <= 1 || !state.surrogate.has_support()) return;
  const Program general = state.program.replaced(position, 1, {with_any});
  const double log_prior = grammar.log_prior(general);
  const double floor = state.surrogate.log_likelihood - guide_.example_count * std::log(values);
  if (log_prior + floor < archive_.gleaning().floor) return;
  const Surrogate own = target_.surrogate(general);
  if (own.standing == Surrogate::kExact || own.log_likelihood >= floor) return;
  const State raised{general, log_prior, {own.key, floor, Surrogate::kEstimated}};
  archive_.offer(raised, true);
  archive_spellings(raised);
}

// Programs with the same traces need no new likelihood.
void Explorer::archive_spellings(const State& state) {
  const Grammar& grammar = target_.grammar();
  Program spelling = state.program;
  for (int attempt = 0; attempt < kAttemptsToRespell; ++attempt, ++steps_) {
    const Program other = guide_.moves.propose(spelling, random_).program;
    const double log_prior = grammar.log_prior(other);
    if (log_prior > kLogZero && key_of(canonical_traces(grammar, other)) == state.surrogate.key)
      archive_.offer(State{spelling = other, log_prior, state.surrogate});
  }
}

void Explorer::revise() {
  const bool from_archive = !archive_.empty() && random_.below(3) > 0;
  const std::size_t entrants = 4 * random_.pick(kTournaments);
  const Program program =
      from_archive ? archive_.draw_best_of(entrants, random_) : grower_->promising_draft();
  take(grower_->revise(program, archive_.best().log_weight - kSuggestionRange));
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
    if (grammar.log_prior(respelt) > kLogZero) start_from(respelt, 0);
  }
}

void Explorer::take(std::span<const Program> suggestions) {
  for (Program program : suggestions) {
    if (target_.cost() <= cost_limit_) start_from(program, 0);
  }
}

// Returns whether the program came within `slack` of the archive's cutoff.
bool Explorer::start_from(Program program, double slack) {
  ++steps_;
  const double log_prior = target_.grammar().log_prior(program);
  const State state{program, log_prior,
                    target_.surrogate(program, archive_.cutoff() - slack - log_prior)};
  if (!state.surrogate.has_support()) return false;
  note(state);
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
    if (start_from(program, slack)) return;
  }
}

void Explorer::walk(State state, double beta) {
  note(state);
  for (int step = 0; step < kWalkLength && target_.cost() < cost_limit_; ++step, ++steps_) {
    Gleaning gleaning = archive_.gleaning();
    const bool moved = tempered_step(target_, state, guide_.moves.propose(state.program, random_),
                                     beta, random_, guide_.noisy ? &gleaning : nullptr);
    moved ? note(state) : archive_.offer(gleaning);
  }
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
