#include "search/draft.hpp"

namespace gridmcmc {

Drafting::Drafting(const Grammar& grammar) : grammar_(grammar) {
  for (const Kind& kind : grammar.kinds()) {
    if (kind.places && !kind.inks) start_ = kind.codes.front();
    if (kind.adds_copies && !kind.inks) copy_codes_ = kind.codes;
  }
}

bool Drafting::is_closed(Program draft) const {
  return !draft.codes || grammar_[draft[draft.size() - 1]].stroke.places;
}

int Drafting::end_of_ink(Program actions) const {
  int end = actions.size();
  while (end > 0 && !grammar_[actions[end - 1]].stroke.inks()) --end;
  return end;
}

int Drafting::kind_before(Program draft, bool new_trace) const {
  if (!draft.codes) return grammar_.boundary();
  return grammar_[new_trace && !is_closed(draft) ? start_ : draft[end_of_ink(draft) - 1]].kind;
}

Program Drafting::extended(Program draft, Program actions, bool new_trace) const {
  const bool needs_start = new_trace && !is_closed(draft);
  if (draft.size() + actions.size() + needs_start > grammar_.max_length()) return {};
  if (needs_start) return start_ ? draft + Program{start_} + actions : Program{};
  if (new_trace) return draft + actions;
  return is_closed(draft) ? Program{} : draft.replaced(end_of_ink(draft), 0, actions);
}

Program Drafting::copied(Program draft, Code copies) const {
  const Program bare = draft.first(end_of_ink(draft));
  if (is_closed(draft) || (copies && bare.size() == grammar_.max_length())) return {};
  return bare + Program{copies};
}

Program Drafting::opened(Program draft, int trace, bool reversed) const {
  TraceList list = traces_in_order(grammar_, draft);
  Program& last = list.traces[list.count - 1];
  std::swap(list.traces[trace], last);
  if (reversed) {
    const int end = end_of_ink(last);
    Program backwards;
    for (Code code : last.first(end)) backwards = Program{grammar_.reversed(code)} + backwards;
    last = backwards + last.from(end);
  }
  return joined(list);
}

Program Drafting::opened_at_random(Program draft, Random& random) const {
  const int traces = traces_in_order(grammar_, draft).count;
  if (traces == 0) return {};
  const auto trace = static_cast<int>(random.below(traces));
  return opened(draft, trace, random.bits() & 1);
}

Program Drafting::last_strokes(Program draft) const {
  const TraceList list = traces_in_order(grammar_, draft);
  const Program last = list.traces[list.count - 1];
  return last.first(end_of_ink(last));
}

Program Drafting::with_last_strokes(Program draft, Program strokes) const {
  TraceList list = traces_in_order(grammar_, draft);
  Program& last = list.traces[list.count - 1];
  last = strokes + last.from(end_of_ink(last));
  return joined(list);
}

Program Drafting::shortened(Program draft) const {
  const Program strokes = last_strokes(draft);
  const int kept = end_of_ink(strokes.first(strokes.size() - 1));
  return kept ? with_last_strokes(draft, strokes.first(kept)) : without_last_trace(draft);
}

Program Drafting::without_last_trace(Program draft) const {
  TraceList list = traces_in_order(grammar_, draft);
  --list.count;
  return joined(list);
}

Program Drafting::joined(const TraceList& list) const {
  Program draft;
  for (int i = 0; i < list.count; ++i) {
    draft = extended(draft, list.traces[i], true);
    if (!draft.codes) break;
  }
  return draft;
}

std::uint64_t Drafting::key(Program draft) const {
  const TraceList list = traces_in_order(grammar_, draft);
  std::uint64_t sum = 0;
  for (int i = 0; i < list.count; ++i) {
    sum += i + 1 == list.count ? mix(hash_of(list.traces[i])) : hash_of(list.traces[i]);
  }
  return sum;
}

}  // namespace gridmcmc
