#include "inference/archive.hpp"

#include <algorithm>

namespace gridmcmc {
namespace {

constexpr std::size_t kCapacity = std::size_t{1} << 16;
constexpr double kScoreRange = 20;     // a program this far below the best is not worth a leap
constexpr double kGleaningRange = 10;  // refused proposals are kept down to this far below the best
constexpr double kFirstDoubt = 0.2;
constexpr double kDoubtOfFloor = 5;  // where the quick estimate has been shown to fail

}  // namespace

Leaps::Leaps(const Grammar& grammar, std::vector<WeightedProgram> programs)
    : grammar_(grammar), programs_(std::move(programs)) {
  if (programs_.empty()) throw std::invalid_argument("a leap needs at least one program");
  const double heaviest = std::ranges::min(programs_, heavier).log_weight;
  std::vector<double> masses;
  heads_.clear(programs_.size());
  for (const auto& [program, log_mass] : programs_) {
    masses.push_back(std::exp(log_mass - heaviest));
    heads_[program] = true;
  }
  choice_ = Discrete(masses);
}

void Archive::offer(const State& state, bool is_floor) {
  if (!state.surrogate.has_support()) return;
  const Program head = family_head(grammar_, state.program);
  const double score = state.log_score() + log_prior_ratio(grammar_, head, state.program);
  if (score <= cutoff_) return;
  Find& find = scores_[head];
  if (find.log_score > (is_floor && find.doubt > 0 ? score : cutoff_)) return;
  find = {head, score, state.surrogate.key, find.head.codes ? find.time : time_,
          state.surrogate.standing == Surrogate::kExact ? 0
          : is_floor                                    ? kDoubtOfFloor
                                                        : kFirstDoubt};
  if (score > best_.log_weight) best_ = {head, score};
  cutoff_ = std::max(cutoff_, best_.log_weight - kScoreRange);
  if (scores_.size() < kCapacity) return;

  std::vector<Find> kept = finds();
  if (kept.size() > kCapacity / 2) {
    std::ranges::stable_sort(kept, std::greater(), &Find::log_score);
    cutoff_ = kept[kCapacity / 2].log_score - 1e-9;
    kept.resize(kCapacity / 2);
  }
  scores_.clear(kCapacity);
  for (const Find& family : kept) scores_[family.head] = family;
}

void Archive::rescore(std::span<const Find> finds) {
  for (const Find& find : finds) scores_[find.head] = find;
  const double before = best_.log_weight;
  const Find& best = *std::ranges::max_element(finds, {}, &Find::log_score);
  best_ = {best.head, best.log_score};
  cutoff_ -= std::max(before - best_.log_weight, 0.0);
}

Gleaning Archive::gleaning() const {
  return {std::max(cutoff_, best_.log_weight - kGleaningRange)};
}

Program Archive::draw_best_of(std::size_t entrants, Random& random) const {
  WeightedProgram winner{{}, kLogZero};
  for (std::size_t i = 0; i < entrants; ++i) {
    const auto& [head, find] =
        scores_.begin()[static_cast<std::ptrdiff_t>(random.below(scores_.size()))];
    if (find.log_score > winner.log_weight) winner = {head, find.log_score};
  }
  return winner.program;
}

std::vector<Archive::Find> Archive::finds() const {
  std::vector<Find> list;
  for (const auto& entry : scores_) {
    if (entry.value.log_score > cutoff_) list.push_back(entry.value);
  }
  return list;
}

}  // namespace gridmcmc
