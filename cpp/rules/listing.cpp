#include "rules/listing.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace gridmcmc::rules {
namespace {

constexpr double kGrowth = 3;          // of the work, from one stage to the next
constexpr double kStep = 1.5;          // of the search for the least mass that a stage takes
constexpr double kUsualToClose = 2e6;  // the work that an exact result is worth
constexpr std::size_t kUsualCalls = 30'000, kCallsForItem = 200;
constexpr double kLeastMass = 1e-200;
constexpr double kNegligible = 1e-15;  // no unlisted mass below this can be told from rounding
// Of the masses in a listing that lacks much, which serves only the sampler.
constexpr double kRoughly = 1e-5;
constexpr std::size_t kMostToAdd = 1'000'000;  // work, which also bounds the memory
constexpr int kUsualStages = 200, kMostSweeps = 2000;
// Where values count up, as in n + 1, each stage adds only one. Such stages are cheap.
constexpr double kMostStageWork = 4e6;

}  // namespace

template <class Factor>
double Listing::product(Edge edge, const Factor& factor) const {
  const Production& production = language_.productions[edge.production];
  const Word* child = edges_[edge.production].children[edge.number];
  double found = production.share;
  for (int kind : production.children) found *= factor(lists_[kind], *child++);
  return found;
}

// The tuples of children whose mass, as seen from a root, is at least `least`. They come in runs:
// the ranks of all children but the last, and how many meanings of the last will do. The visitor
// returns whether to go on.
template <class Visit>
void Listing::for_each_run(int number, double least, const Visit& visit) const {
  const Production& production = language_.productions[number];
  const std::vector<int>& kinds = production.children;
  ByChild<std::size_t> ranks{};
  ByChild<double> best_of_rest;
  double best = 1;
  for (std::size_t child = kinds.size(); child-- > 0;) {
    if (lists_[kinds[child]].sorted.empty()) return;
    best_of_rest[child] = best;
    best *= lists_[kinds[child]].sorted[0];
  }
  const auto extend = [&](const auto& self, std::size_t child, double mass) -> bool {
    const std::vector<double>& sorted = lists_[kinds[child]].sorted;
    const auto will_do = [&](double next) { return mass * next * best_of_rest[child] >= least; };
    const auto count =
        static_cast<std::size_t>(std::ranges::partition_point(sorted, will_do) - sorted.begin());
    if (child + 1 == kinds.size()) return visit(ranks, count);
    for (std::size_t& rank = ranks[child] = 0; rank < count; ++rank) {
      if (!self(self, child + 1, mass * sorted[rank])) return false;
    }
    return true;
  };
  if (kinds.empty()) {
    visit(ranks, 1);
  } else {
    extend(extend, 0, production.share * lists_[production.kind].reach);
  }
}

Listing::Listing(const Language& language, Evaluator& evaluator, const std::vector<int>& roots,
                 std::size_t budget, bool tries_to_close, const StopFlag& stop)
    : language_(language) {
  for (const Kind& kind : language.kinds) lists_.push_back({Rows(evaluator.width(kind))});
  for (const Production& production : language.productions)
    edges_.push_back({Rows(production.children.size())});
  const auto descend = [&](const auto& self, int kind, double reach) -> void {
    if (reach <= lists_[kind].reach) return;
    const bool is_new = std::exchange(lists_[kind].reach, reach) == 0;
    for (int number : language.kinds[kind].productions) {
      const Production& production = language.productions[number];
      for (int child : production.children) self(self, child, reach * production.share);
    }
    if (is_new) upward_.push_back(kind);
  };
  for (int root : roots) descend(descend, root, 1);

  const auto most = static_cast<double>(budget);
  const double to_close = std::clamp(kUsualToClose, 20 * most, 200 * most);
  const std::size_t most_calls =
      evaluator.calls() + std::max(budget, kUsualCalls) + kCallsForItem * evaluator.items();
  double least = 1, done = 0;
  bool is_spent = false;
  for (int stage = 0; stage < kUsualStages || stage * done < kMostStageWork; ++stage) {
    stop.check();
    const double possible = work_above(0, to_close, evaluator);
    if ((is_closed_ = possible == done) || (is_spent && (!tries_to_close || possible > to_close)))
      break;
    if (std::ranges::all_of(roots, [&](int root) { return unlisted(root) < kNegligible; })) break;
    if (evaluator.calls() > most_calls) {
      is_spent = true;
      break;
    }
    // Edges come by their mass, so that no function is asked what no likely rule would ask.
    const double wanted = std::min(is_spent ? possible : most, kGrowth * done + 100);
    const double lowest = std::max(least / 1000, kLeastMass), too_much = 2 * std::max(wanted, most);
    while (least > lowest && work_above(least, wanted, evaluator) < wanted) least /= kStep;
    // Each kind is brought up to date at once, so that the kinds above it get its new meanings.
    for (int kind : upward_) {
      while (work_above(least, too_much, evaluator) > too_much && least < 1)
        least *= kStep, is_spent = true;
      for (int number : language.kinds[kind].productions) add_edges(number, least, evaluator, stop);
      sweep(kind);
      sort_meanings(lists_[kind]);
    }
    if (done == static_cast<double>(work_) && least <= kLeastMass) break;
    done = static_cast<double>(work_);
    is_spent |= done >= 0.7 * most;
  }
  settle(!is_closed_ && is_spent ? kRoughly : 1e-13, stop);
}

void Listing::add(const Derivation& derivations, Evaluator& evaluator, const StopFlag& stop) {
  auto next = derivations.begin();
  const std::size_t before = work_ + kWorkOfCall * evaluator.calls();
  const auto read = [&](const auto& self) -> int {
    const int number = *next++;
    const std::vector<int>& kinds = language_.productions[number].children;
    ByChild<Word> children{};
    for (std::size_t i = 0; i < kinds.size(); ++i) children[i] = static_cast<Word>(self(self));
    // A sampler is slow to swap two children.
    if (kinds.size() == 2 && kinds[0] == kinds[1])
      add_edge(number, {children[1], children[0]}, evaluator);
    return add_edge(number, children, evaluator);
  };
  while (next != derivations.end() && work_ + kWorkOfCall * evaluator.calls() - before < kMostToAdd)
    read(read);
  settle(kRoughly, stop);
}

void Listing::settle(double tolerance, const StopFlag& stop) {
  double change = 1;
  for (int turn = 0; turn < kMostSweeps && change > tolerance; ++turn) {
    stop.check();
    change = 0;
    for (int kind : upward_) change = std::max(change, sweep(kind));
  }
  for (List& list : lists_) sort_meanings(list);
  index_edges();
}

double Listing::unlisted(int kind) const {
  if (is_closed_) return 0;
  const std::vector<double>& masses = lists_[kind].masses;
  return std::max(1 - std::accumulate(masses.rbegin(), masses.rend(), 0.0), kNegligible / 2);
}

// Stops counting once it is past `enough`.
double Listing::work_above(double least, double enough, const Evaluator& evaluator) const {
  double work = 0;
  for (int kind : upward_) {
    for (int number : language_.kinds[kind].productions) {
      const std::size_t each = evaluator.work(language_.productions[number].function);
      for_each_run(number, least, [&](const auto&, std::size_t count) {
        return (work += static_cast<double>(count * each)) <= enough;
      });
    }
  }
  return work;
}

void Listing::add_edges(int number, double least, Evaluator& evaluator, const StopFlag& stop) {
  const Production& production = language_.productions[number];
  const std::size_t arity = production.children.size();
  for_each_run(number, least, [&](ByChild<std::size_t> ranks, std::size_t count) {
    for (std::size_t last = 0; last < count; ++last) {
      stop.check_turn(edges_[number].ends.size() + 1);
      if (arity) ranks[arity - 1] = last;
      ByChild<Word> children{};
      for (std::size_t i = 0; i < arity; ++i)
        children[i] = static_cast<Word>(lists_[production.children[i]].order[ranks[i]]);
      add_edge(number, children, evaluator);
    }
    return true;
  });
}

// Returns its end.
int Listing::add_edge(int number, const ByChild<Word>& children, Evaluator& evaluator) {
  const Production& production = language_.productions[number];
  Edges& edges = edges_[number];
  const auto edge = static_cast<std::size_t>(edges.children.insert(children.data()));
  if (edge < edges.ends.size()) return edges.ends[edge];
  ByChild<const Word*> rows{};
  for (std::size_t i = 0; int kind : production.children)
    rows[i] = meanings(kind)[children[i]], ++i;
  List& list = lists_[production.kind];
  scratch_.resize(std::max(scratch_.size(), list.meanings.width()));
  evaluator.apply(production.function, rows, scratch_.data());
  work_ += evaluator.work(production.function);
  edges.ends.push_back(list.meanings.insert(scratch_.data()));
  list.masses.resize(list.meanings.size());
  return edges.ends.back();
}

// One step toward the fixed point. Returns the largest relative change.
double Listing::sweep(int kind) {
  double change = 0;
  std::vector<double>& masses = lists_[kind].masses;
  std::vector<double> next(masses.size());
  for (int number : language_.kinds[kind].productions) {
    for (int edge = 0; int end : edges_[number].ends) {
      next[end] += product({number, edge++},
                           [](const List& list, Word child) { return list.masses[child]; });
    }
  }
  // The total is known to be 1. Without that, a language on the verge of endless rules would
  // take millions of sweeps.
  const double total = is_closed_ ? std::accumulate(next.rbegin(), next.rend(), 0.0) : 1;
  for (std::size_t i = 0; i < next.size(); ++i) {
    next[i] /= total;
    if (std::abs(next[i] - masses[i]) > change * next[i])
      change = std::abs(1 - masses[i] / next[i]);
  }
  masses.swap(next);
  return change;
}

void Listing::sort_meanings(List& list) {
  std::vector<std::pair<double, int>> keyed;
  for (double mass : list.masses) keyed.emplace_back(-mass, static_cast<int>(keyed.size()));
  std::ranges::sort(keyed);
  list.sorted.clear();
  list.order.clear();
  list.ranks.resize(keyed.size());
  for (const auto& [key, meaning] : keyed) {
    list.ranks[meaning] = static_cast<int>(list.order.size());
    list.sorted.push_back(-key);
    list.order.push_back(meaning);
  }
}

void Listing::index_edges() {
  const auto for_each_edge = [&](const auto& visit) {
    for (int kind : upward_) {
      for (int number : language_.kinds[kind].productions) {
        for (int edge = 0; int end : edges_[number].ends)
          visit(lists_[kind], Edge{number, edge++}, end);
      }
    }
  };
  for (List& list : lists_) {
    list.starts.assign(list.masses.size() + 2, 0);
    list.best.assign(list.masses.size(), {-1, {}});
  }
  for_each_edge([](List& list, Edge, int end) { ++list.starts[end + 2]; });
  for (List& list : lists_) {
    std::partial_sum(list.starts.begin(), list.starts.end(), list.starts.begin());
    list.arrivals.resize(list.starts.back());
    list.sums.resize(list.starts.back());
  }
  for_each_edge([&](List& list, Edge edge, int end) {
    const std::size_t place = list.starts[end + 1]++;
    list.arrivals[place] = edge;
    list.sums[place] = product(edge, [](const List& of, Word child) { return of.masses[child]; });
  });
  for (List& list : lists_) {
    for (std::size_t end = 0; end < list.masses.size(); ++end) {
      double* const first = list.sums.data() + list.starts[end];
      std::partial_sum(first, list.sums.data() + list.starts[end + 1], first);
    }
  }
  for (bool has_risen = true; std::exchange(has_risen, false);) {
    for_each_edge([&](List& list, Edge edge, int end) {
      bool is_ready = true;
      const double prior = product(edge, [&](const List& of, Word child) {
        is_ready &= of.best[child].prior >= 0;
        return of.best[child].prior;
      });
      if (is_ready && prior > list.best[end].prior)
        list.best[end] = {prior, edge}, has_risen = true;
    });
  }
}

template <class Append>
void Listing::append_edge(Edge edge, Derivation& derivation, const Append& append) const {
  derivation.push_back(edge.production);
  const Word* child = edges_[edge.production].children[edge.number];
  for (int kind : language_.productions[edge.production].children)
    append(kind, static_cast<int>(*child++));
}

void Listing::draw(int kind, int meaning, Random& random, Derivation& derivation) const {
  const List& list = lists_[kind];
  const std::size_t first = list.starts[meaning], count = list.starts[meaning + 1] - first;
  const auto append = [&](int of, int child) { draw(of, child, random, derivation); };
  if (derivation.size() > kMostNodes) return append_best(kind, meaning, derivation);
  append_edge(list.arrivals[first + pick_by_sums({&list.sums[first], count}, random)], derivation,
              append);
}

void Listing::append_best(int kind, int meaning, Derivation& derivation) const {
  append_edge(lists_[kind].best[meaning].edge, derivation,
              [&](int of, int child) { append_best(of, child, derivation); });
}

}  // namespace gridmcmc::rules
