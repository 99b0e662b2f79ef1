#include "exact/open_traces.hpp"

namespace gridmcmc {

OpenTraces::OpenTraces(const Grammar& grammar, Budget& budget)
    : grammar_(grammar), budget_(budget), executor_(grammar) {
  keep_scratch();
}

OpenTraces::Id OpenTraces::after(Id trace, Code action) {
  if (const Id* known = after_.find(key(trace, action))) return *known;
  load(trace, action);
  executor_.step(scratch_, action);
  const Id id = keep_scratch();
  return after_[key(trace, action)] = id;
}

Fingerprint OpenTraces::placed_after(Id trace, Code action) {
  if (const Fingerprint* known = placed_after_.find(key(trace, action))) return *known;
  load(trace, action);
  executor_.extend(scratch_, action);
  return placed_after_[key(trace, action)] = placed_fingerprint(scratch_);
}

void OpenTraces::load(Id trace, Code action) {
  scratch_ = traces_[trace].outcomes;
  budget_.spend(scratch_.list.size() * grammar_[action].draws.size());
  budget_.store(1);
}

OpenTraces::Id OpenTraces::keep_scratch() {
  Fingerprint sum(0);
  for (const auto& [trace, ways] : scratch_.list) {
    sum = sum + Fingerprint(static_cast<std::uint64_t>(ways)) * Fingerprint(hash_of(trace));
  }
  if (const Id* known = by_fingerprint_.find(sum.value())) return *known;
  budget_.store(scratch_.list.size());
  traces_.push_back({scratch_, sum});
  return by_fingerprint_[sum.value()] = static_cast<Id>(traces_.size() - 1);
}

}  // namespace gridmcmc
