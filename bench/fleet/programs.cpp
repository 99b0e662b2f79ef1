// The program model on 5x5, sampled by Fleet. The prior and the likelihood are gridmcmc's own, with
// a cache, so only the samplers differ. Fleet runs its own chain, with subtree regeneration.

#include <chrono>
#include <iostream>
#include <map>

#include "inference/target.hpp"

// Fleet's headers define macros that would clash with ours, so they come second.
#include "DeterministicLOTHypothesis.h"
#include "Fleet.h"
#include "Grammar.h"
#include "MCMCChain.h"

namespace core = gridmcmc;
using Clock = std::chrono::steady_clock;

// Fleet tells nonterminals apart by their types. A value is its place among the options.
struct Actions {
  core::Program program;
};
struct Action {
  core::Code code;
};
template <int>
struct Value {
  int value;
};
using Direction = Value<0>;
enum Kind { kGrow, kJump, kAdd, kCopy, kStart };  // as in the core
using Language = Grammar<int, Actions, Actions, Action, Direction, Value<1 + kGrow>,
                         Value<1 + kJump>, Value<1 + kAdd>, Value<1 + kCopy>>;

core::GrammarSpec default_spec() {
  core::GrammarSpec spec;
  spec.successors = {{"BEGIN", {{"GROW", 1}, {"ADD", 1}}},
                     {"START", {{"GROW", 1}, {"ADD", 1}}},
                     {"GROW", {{"GROW", 1}, {"JUMP", 1}, {"COPY", 1}, {"START", 1}}},
                     {"JUMP", {{"GROW", 1}, {"JUMP", 1}, {"ADD", 1}, {"START", 1}}},
                     {"ADD", {{"JUMP", 1}, {"START", 1}}},
                     {"COPY", {{"START", 1}}}};
  spec.last = {"GROW", "ADD", "COPY"};
  for (const core::Direction& direction : core::kDirections)
    spec.directions.emplace_back(direction.name);
  for (int length = 1; length <= 5; ++length) spec.length_weights.push_back(std::pow(0.9, length));
  return spec;
}

Language language;
core::Problem problem{{core::Grid(5, 5), default_spec()}, {}, 0};
std::optional<core::Target> target;

template <typename T>
void add_values(int lowest, int highest) {
  const auto add = [](int value) {
    language.add(std::to_string(value), std::function<T()>([value] { return T{value}; }));
  };
  add(core::kAny);
  for (int value = lowest; value <= highest; ++value) add(value);
}

void add_productions() {
  static constexpr auto action = [](Kind kind, int direction, int size) {
    return Action{problem.grammar.find(kind, direction, size)};
  };
  language.add("%s", +[](Action last) { return Actions{{last.code}}; });
  language.add(
      "%s %s",
      +[](Action first, Actions rest) { return Actions{{rest.program.codes << 8 | first.code}}; },
      2);
  language.add(
      "GROW(%s,%s)",
      +[](Direction d, Value<1 + kGrow> n) { return action(kGrow, d.value, n.value); }, 3);
  language.add(
      "JUMP(%s,%s)",
      +[](Direction d, Value<1 + kJump> n) { return action(kJump, d.value, n.value); });
  language.add("ADD(%s)", +[](Value<1 + kAdd> n) { return action(kAdd, core::kAbsent, n.value); });
  language.add(
      "COPY(%s)", +[](Value<1 + kCopy> n) { return action(kCopy, core::kAbsent, n.value); });
  language.add("START", +[] { return action(kStart, core::kAbsent, core::kAbsent); });
  add_values<Direction>(0, 7);
  add_values<Value<1 + kGrow>>(2, 5);
  add_values<Value<1 + kJump>>(1, 4);
  add_values<Value<1 + kAdd>>(1, 3);
  add_values<Value<1 + kCopy>>(1, 2);
}

struct Hypothesis final
    : DeterministicLOTHypothesis<Hypothesis, int, Actions, Language, &language, int> {
  using DeterministicLOTHypothesis::DeterministicLOTHypothesis;
  core::Program drawing;

  // The productions only shape the proposals.
  double compute_prior() override {
    drawing = call(0).program;
    return prior = problem.grammar.log_prior(drawing);
  }
  double compute_likelihood(const data_t, const double least) override {
    return likelihood = target->surrogate(drawing, least).log_likelihood;
  }
};

std::string template_name(core::Program program) {
  std::string name;
  for (core::Code code : program) {
    const std::string& text = problem.grammar[code].text;
    name += (name.empty() ? "" : "-") + text.substr(0, text.find('('));
  }
  return name;
}

int main() {
  unsigned long seed;
  std::size_t count;
  std::cin >> seed >> problem.noise >> count;
  DefaultRNG.seed(seed);
  problem.examples.resize(count);
  for (core::Observed& example : problem.examples) std::cin >> example.ink;
  target.emplace(problem, 256);
  add_productions();
  Hypothesis first = Hypothesis::sample();
  while (first.compute_prior() == -infinity) first = Hypothesis::sample();
  std::vector<int> data(1);
  MCMCChain<Hypothesis> chain(first, data);

  // Each further number is a time at which to report, for each template, its steps and the mass of
  // the programs that have been met. The clock stops for the tallies.
  std::map<core::Program, std::array<double, 2>> tallies;
  core::FlatMap<core::Program, bool> found;
  std::chrono::duration<double> spent{};
  std::size_t steps = 0;
  for (double until; std::cin >> until;) {
    while (spent.count() < until) {
      auto resumed = Clock::now();
      for (Hypothesis& h : chain.run(Control(100, 0, 1, 0))) {
        spent += Clock::now() - resumed;
        auto& [visits, mass] = tallies[problem.grammar.template_of(h.drawing)];
        ++visits, ++steps;
        if (!std::exchange(found[h.drawing], true)) mass += std::exp(h.posterior);
        resumed = Clock::now();
      }
    }
    std::cout.precision(12);
    std::cout << spent.count() << ' ' << steps;
    for (const auto& [shape, tally] : tallies)
      std::cout << ' ' << template_name(shape) << ' ' << tally[0] << ' ' << tally[1];
    std::cout << std::endl;
  }
}
