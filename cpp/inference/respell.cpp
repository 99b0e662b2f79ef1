#include "inference/respell.hpp"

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
  FlatMap<Trace, std::uint32_t> group_by_effect;
  const auto file = [&](Program run) {
    Trace trace(dot.shape);
    for (Code code : run) {
      if (!trace.apply(grammar[code].stroke, grammar.grid())) return;
    }
    if (!trace.apply(dot, grammar.grid())) return;
    if (!group_by_effect.find(trace)) {
      group_by_effect[trace] = static_cast<std::uint32_t>(synonyms_.size());
      synonyms_.emplace_back();
    }
    synonyms_[group_of_[run] = group_by_effect[trace]].push_back(run);
  };
  for (Code first : codes) {
    file({first});
    for (Code second : codes) {
      if (grammar.may_follow(grammar[first].kind, grammar[second].kind)) {
        file(Program{first} + Program{second});
      }
    }
  }
}

// Symmetric: the way back has the same group and the same number of positions to choose from.
Proposal Respeller::respell(Program program, Random& random) const {
  const int removed = 1 + static_cast<int>(random.bits() & 1);
  const int kept = program.size() - removed;
  if (kept < 0) return {};
  const int position = static_cast<int>(random.below(kept + 1));
  const std::uint32_t* group = group_of_.find(program.slice(position, removed));
  if (!group) return {};
  const Program run = random.pick(synonyms_[*group]);
  if (kept + run.size() > grammar_.max_length()) return {};
  return {program.replaced(position, removed, run)};
}

}  // namespace gridmcmc
