// The traces that prefixes of programs leave unplaced, each a distribution over its `any` draws.
// Equal distributions get one number, and each action is run on it once.
#pragma once

#include <deque>

#include "exact/budget.hpp"
#include "program/concept.hpp"

namespace gridmcmc {

class OpenTraces {
 public:
  using Id = std::uint32_t;
  static constexpr Id kEmpty = 0;

  OpenTraces(const Grammar& grammar, Budget& budget);

  Id after(Id trace, Code action);
  // The polynomial of the trace as it is placed after one more action, times its number of draws.
  Fingerprint placed_after(Id trace, Code action);
  // Tells distributions apart, and is proportional to their numbers of ways.
  Fingerprint fingerprint(Id trace) const { return traces_[trace].fingerprint; }

  std::size_t work() const { return executor_.work(); }

 private:
  struct Open {
    Outcomes outcomes;
    Fingerprint fingerprint;
  };

  static std::uint64_t key(Id trace, Code action) { return std::uint64_t{trace} << 8 | action; }
  void load(Id trace, Code action);
  Id keep_scratch();

  const Grammar& grammar_;
  Budget& budget_;
  Executor executor_;
  Outcomes scratch_;
  std::deque<Open> traces_;
  FlatMap<std::uint64_t, Id> by_fingerprint_, after_;
  FlatMap<std::uint64_t, Fingerprint> placed_after_;
};

}  // namespace gridmcmc
