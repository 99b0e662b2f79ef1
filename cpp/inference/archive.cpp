#include "inference/archive.hpp"

#include <algorithm>

namespace gridmcmc {
namespace {

constexpr std::size_t kCapacity = std::size_t{1} << 16;
constexpr double kScoreRange = 20;     // a program this far below the best is not worth a leap
constexpr double kGleaningRange = 10;  // refused proposals are kept down to this far below the best

}  // namespace

Leaps::Leaps(const Grammar& grammar, std::vector<WeightedProgram> programs)
    : grammar_(grammar), programs_(std::move(programs)) {
  if (programs_.empty()) throw std::invalid_argument("a leap needs at least one program");
  LogSum total;
  std::vector<double> masses;
  log_weight_.clear(programs_.size());
  for (const auto& [program, log_weight] : programs_) {
    total.add(masses.emplace_back(log_weight - log_share_of_family(grammar, program)));
    log_weight_[program] = log_weight;
  }
  log_total_ = total.value();
  for (double& mass : masses) mass = std::exp(mass - log_total_);
  choice_ = Discrete(masses);
}

Proposal Leaps::propose(Program program, Random& random) const {
  const Program head = family_head(grammar_, program);
  const double* current = log_weight_.find(head);
  if (!current) return {};
  const WeightedProgram& drawn = programs_[choice_.draw(random)];
  const Program member = family_member(grammar_, drawn.program, random);
  return {member, *current + log_prior_ratio(grammar_, program, head) - drawn.log_weight -
                      log_prior_ratio(grammar_, member, drawn.program)};
}

void Archive::offer(const State& state) {
  if (!state.surrogate.has_support()) return;
  const Program head = family_head(grammar_, state.program);
  const double score = state.log_score() + log_prior_ratio(grammar_, head, state.program);
  if (score <= cutoff_) return;
  Find& find = scores_[head];
  if (find.log_score > kLogZero) return;
  find = {score, time_};
  has_estimates_ = has_estimates_ || !state.surrogate.exact;
  if (score > best_.log_weight) best_ = {head, score};
  cutoff_ = std::max(cutoff_, best_.log_weight - kScoreRange);
  if (scores_.size() < kCapacity) return;

  std::vector<WeightedProgram> kept = programs();
  if (kept.size() > kCapacity / 2) {
    std::ranges::sort(kept, heavier);
    cutoff_ = kept[kCapacity / 2].log_weight - 1e-9;
    kept.resize(kCapacity / 2);
  }
  const FlatMap<Program, Find> all = std::exchange(scores_, {});
  scores_.clear(kCapacity);
  for (const WeightedProgram& family : kept) scores_[family.program] = *all.find(family.program);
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

std::vector<WeightedProgram> Archive::programs() const {
  std::vector<WeightedProgram> list;
  for (const auto& [program, find] : scores_) {
    if (find.log_score > cutoff_) list.push_back({program, find.log_score});
  }
  return list;
}

}  // namespace gridmcmc
