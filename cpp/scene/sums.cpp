#include "scene/sums.hpp"

#include <cmath>

namespace gridmcmc::SCENE {
namespace {

// The odds that a fact is a habit: at most, for an obscure question; and over the odds of a common
// one. Both are for four examples, and each further one multiplies them by the last.
constexpr double kMostHabit = 20, kHabit = 0.3, kHabitLasts = 0.7;
constexpr double kUnseenMoves = 8;

// On a wide grid, an example weighs next to nothing beside a draw. A rule that happens to accept no
// draw would then seem tiny, so the examples also count as this many draws.
constexpr double kUnseenDraws = 2;

// Among thousands of readings, some share a rule by chance, and nothing else in the bank follows
// it yet. So in a search, a reading also stands for the same ink in other places.
std::vector<double> weights_for_search(const Study& study) {
  std::vector<double> weights = study.bank->weights_within();
  for (const Shown& one : study.shown) {
    const Readings& readings = one.readings;
    for (std::size_t i = 0;
         i < readings.images.size() && !one.is_certain() && !study.model->whole_bank(); ++i)
      weights[one.first + i] += kUnseenMoves * readings.weights[i][kAll] /
                                std::pow(readings.odds, readings.seen.flips(readings.images[i]));
  }
  return weights;
}

}  // namespace

Sums::Sums(const Study& study)
    : study_(study),
      drawn_{{0, weights_for_search(study)},
             static_cast<double>(study.shown.size()) - 1,
             {},
             {},
             std::log(study.lesson.noise / (1 - study.lesson.noise))},
      words_(study.bank->words() + (study.lesson.non_members.size() + 63) / 64),
      meanings_(2 * study.bank->facts().size()) {
  const Bank& bank = *study.bank;
  std::vector<std::size_t> certain, refused;
  for (const Shown& one : study.shown) {
    std::vector<double> weights;
    for (const Estimate& weight : one.readings.weights) weights.push_back(weight[kAll]);
    one.is_certain() ? certain.push_back(one.first)
                     : void(drawn_.examples.emplace_back(one.first, weights));
  }
  if (kIsWide) add_unseen();
  for (Board image : study.lesson.non_members) {
    drawn_.non_members.push_back(64 * bank.words() + refused.size());
    refused.push_back(bank.place_of_listed(image));
  }
  std::vector<int> possible;
  for (int fact = 0; fact < std::ssize(bank.facts()); ++fact) {
    const Word* meaning = meanings_[2 * fact] = bank.meaning(fact);
    if (std::ranges::all_of(certain,
                            [&](std::size_t item) { return rules::bit_at(meaning, item); }))
      possible.push_back(fact);
  }
  rows_.reserve(refused.empty() ? 0 : 2 * possible.size() * words_);
  for (int fact : refused.empty() ? std::span<const int>() : possible) {
    const Word* meaning = bank.meaning(fact);
    const auto accepts = [&](std::size_t item) { return rules::bit_at(meaning, item); };
    for (int is_habit = 0; is_habit <= !std::ranges::all_of(refused, accepts); ++is_habit) {
      rows_.resize(rows_.size() + words_);
      Word* row = &rows_[rows_.size() - words_];
      std::copy_n(meaning, bank.words(), row);
      for (std::size_t i = 0; i < refused.size(); ++i) {
        if (is_habit || accepts(refused[i])) rules::set_bit(row, drawn_.non_members[i]);
      }
      meanings_[2 * fact + is_habit] = row;
    }
  }
  for (const Kind& kind : study.model->kinds()) add_kind(kind, possible);
}

void Sums::add_unseen() {
  const double draws = kUnseenDraws / static_cast<double>(study_.shown.size());
  for (const Shown& one : study_.shown) {
    std::vector<double> weights;
    for (const Estimate& weight : one.readings.weights)
      weights.push_back((one.is_certain() ? 1 : weight[kAll]) * draws /
                        study_.bank->draws_per_weight(one.first + weights.size()));
    one.is_certain() ? void(drawn_.unseen += weights[0])
                     : void(drawn_.unseen_by_example.emplace_back(one.first, weights));
  }
}

double Sums::habit_share(double odds) const {
  if (odds == 0) return 0;
  const double lasting = std::pow(kHabitLasts, static_cast<double>(study_.taught) - 4);
  return lasting / (lasting + 1 / kMostHabit + odds / kHabit);
}

void Sums::add_kind(const Kind& kind, std::span<const int> possible) {
  auto& [clauses, heads, optional] = by_kind_.emplace_back();
  clauses.resize(meanings_.size());
  for (int fact : possible) {
    const int node = study_.bank->facts()[fact].node, clause = 2 * fact;
    const double odds = kind.odds[node];
    if (node == kind.head) clauses[clause] = {meanings_[clause], 1}, heads.push_back(clause);
    if (odds == 0) continue;
    // Having either clause has the odds of the question, and having only the habit its share of
    // them.
    const double of_habit = meanings_[clause + 1] ? odds * habit_share(odds) : 0;
    clauses[clause] = {meanings_[clause], (odds - of_habit) / (1 + of_habit)};
    optional.push_back(clause);
    if (of_habit > 0)
      clauses[clause + 1] = {meanings_[clause + 1], of_habit}, optional.push_back(clause + 1);
  }
}

rules::Conjunctions Sums::conjunctions(std::size_t kind) const {
  const auto& [clauses, heads, optional] = by_kind_[kind];
  return {clauses, heads, optional, drawn_, words_};
}

std::vector<Term> Sums::run(std::size_t keep, Random& random, Staff& staff) const {
  const SceneModel& model = *study_.model;
  std::vector<std::optional<rules::Conjunctions>> planned(by_kind_.size());
  for (std::size_t k = 0; k < planned.size(); ++k) {
    if (model.kinds()[k].head == rules::kAbsent || !by_kind_[k].heads.empty())
      planned[k].emplace(conjunctions(k)).plan(keep, staff.crew);
  }
  const std::uint64_t seed = random.bits();
  std::vector<std::vector<Term>> found(kGroups);
  staff.crew.run(kGroups, [&](std::size_t group, std::size_t) {
    Random own(seed, group);
    for (std::size_t k = 0; k < by_kind_.size(); ++k) {
      if (!planned[k]) continue;
      for (rules::Term& term : planned[k]->sum(own, staff.stop)) {
        term.odds *= std::exp(model.log_prior_of_none(k));
        found[group].push_back({std::move(term), k, group});
      }
    }
  });
  for (std::size_t group = 1; group < kGroups; ++group)
    std::ranges::move(found[group], std::back_inserter(found[0]));
  return std::move(found[0]);
}

rules::Conjunction Sums::facts_of(rules::Conjunction clauses) const {
  for (int& clause : clauses) clause /= 2;
  return clauses;
}

double Sums::leniency(std::size_t kind, int clause) const {
  if (meanings_[clause | 1]) return clause % 2;
  return habit_share(study_.model->kinds()[kind].odds[study_.bank->facts()[clause / 2].node]);
}

Words Sums::meaning(const rules::Conjunction& clauses) const {
  return rules::all_of(clauses, words_, [&](int clause) { return meanings_[clause]; });
}

rules::Conjunction Sums::pruned(rules::Conjunction clauses,
                                const std::function<bool(int, const Word*)>& needless) const {
  for (std::size_t i = clauses.size(); i--;) {
    rules::Conjunction shorter = clauses;
    shorter.erase(shorter.begin() + static_cast<std::ptrdiff_t>(i));
    if (needless(clauses[i], meaning(shorter).data())) clauses = std::move(shorter);
  }
  return clauses;
}

}  // namespace gridmcmc::SCENE
