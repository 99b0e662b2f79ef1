#include "inference/splice.hpp"

#include <algorithm>
#include <numeric>

namespace gridmcmc {

Splicer::Splicer(const Grammar& grammar, const Plausibility& plausibility) : grammar_(grammar) {
  for (const Kind& kind : grammar_.kinds()) {
    std::vector<double> weights;
    for (Code code : kind.codes) weights.push_back(plausibility[code]);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      log_chance_[kind.codes[i]] = std::log(weights[i] / total);
    }
    values_by_kind_.emplace_back(weights);
  }
  const int sides = grammar_.boundary() + 1;
  for (auto& table : bridges_) table.resize(sides * sides);
  for (int before = 0; before < sides; ++before) list_bridges(before, before, {});
  for (int count = 0; count <= std::pow(sides, kLongestRun); ++count)
    log_counts_.push_back(std::log(count));
}

void Splicer::list_bridges(int before, int previous, Program run) {
  const int boundary = grammar_.boundary();
  for (int next = 0; next <= boundary; ++next) {
    if (!grammar_.may_follow(previous, next)) continue;
    bridges_[run.size()][before * (boundary + 1) + next].push_back(run);
    if (next < boundary && run.size() < kLongestRun) {
      list_bridges(before, next, run + Program{grammar_.kinds()[next].codes.front()});
    }
  }
}

double Splicer::log_chance(Program run) const {
  double total = 0;
  for (Code code : run) total += log_chance_[code];
  return total;
}

Proposal Splicer::splice(Program program, int one, int other, Random& random) const {
  const bool forward = random.bits() & 1;
  const int removed = forward ? one : other, added = forward ? other : one;
  const int kept = program.size() - removed;
  if (kept < 0 || kept + added > grammar_.max_length()) return {};
  // Both directions have kept + 1 positions to choose from, so that chance cancels.
  const int position = static_cast<int>(random.below(kept + 1));
  const int before = position ? grammar_[program[position - 1]].kind : grammar_.boundary();
  const int after =
      position < kept ? grammar_[program[position + removed]].kind : grammar_.boundary();
  const std::vector<Program>& options = bridges(before, after, added);
  if (options.empty()) return {};

  Program run;
  for (Code first : random.pick(options)) {
    const int kind = grammar_[first].kind;
    run = run + Program{grammar_.kinds()[kind].codes[values_by_kind_[kind].draw(random)]};
  }
  const double log_kinds_ratio =
      log_counts_[options.size()] - log_counts_[bridges(before, after, removed).size()];
  return {program.replaced(position, removed, run),
          log_kinds_ratio + log_chance(program.slice(position, removed)) - log_chance(run)};
}

}  // namespace gridmcmc
