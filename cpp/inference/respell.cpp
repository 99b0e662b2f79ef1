#include "inference/respell.hpp"

#include <numeric>

namespace gridmcmc {

Respeller::Respeller(const Grammar& grammar) : grammar_(grammar) {
  std::vector<Code> codes;
  for (const Kind& kind : grammar.kinds()) {
    if (!kind.places && (kind.inks || kind.only_moves)) {
      codes.insert(codes.end(), kind.concrete_codes.begin(), kind.concrete_codes.end());
    }
  }
  // A run is known by what it does between two inked cells, since the actions before and after it
  // mostly ink those.
  const Stroke dot{{1, 1, 1}, {}, {}};
  FlatMap<Trace, std::uint32_t> group_by_effect;  // counted from 1
  group_by_effect.clear(codes.size() * codes.size());
  group_of_.clear(codes.size() * codes.size());
  const auto file = [&](Program run) {
    Trace trace(dot.shape);
    for (Code code : run) {
      if (!trace.apply(grammar[code].stroke, grammar.grid())) return;
    }
    if (!trace.apply(dot, grammar.grid())) return;
    std::uint32_t& group = group_by_effect[trace];
    if (!group) group = static_cast<std::uint32_t>(group_by_effect.size());
    group_of_[run] = group;
  };
  for (Code first : codes) {
    file({first});
    for (Code second : codes) {
      if (grammar.may_follow(grammar[first].kind, grammar[second].kind)) {
        file(Program{first} + Program{second});
      }
    }
  }

  group_ends_.resize(group_by_effect.size() + 1);
  for (const auto& [run, group] : group_of_) ++group_ends_[group];
  std::exclusive_scan(group_ends_.begin(), group_ends_.end(), group_ends_.begin(), 0U);
  synonyms_.resize(group_of_.size());
  for (const auto& [run, group] : group_of_) synonyms_[group_ends_[group]++] = run;
}

// Symmetric: the way back has the same group and the same number of positions to choose from.
Proposal Respeller::respell(Program program, Random& random) const {
  const int removed = 1 + static_cast<int>(random.bits() & 1);
  const int kept = program.size() - removed;
  if (kept < 0) return {};
  const int position = static_cast<int>(random.below(kept + 1));
  const std::uint32_t* group = group_of_.find(program.slice(position, removed));
  if (!group) return {};
  const std::uint32_t first = group_ends_[*group - 1];
  const Program run = synonyms_[first + random.below(group_ends_[*group] - first)];
  if (kept + run.size() > grammar_.max_length()) return {};
  return {program.replaced(position, removed, run)};
}

}  // namespace gridmcmc
