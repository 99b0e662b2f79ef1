// The exact method's limits. They count work, not seconds, so every machine refuses the same
// inputs.
#pragma once

#include "support/stopping.hpp"

namespace gridmcmc {

inline std::size_t share_of(std::size_t limit, double share) {
  return static_cast<std::size_t>(static_cast<double>(limit) * share);
}

template <class Counter>
class BasicBudget {
 public:
  BasicBudget(std::size_t work, std::size_t stored, const StopFlag& stop)
      : most_work_(work), most_stored_(stored), stop_(stop) {}

  void spend(std::size_t work) { add(work_, work, most_work_); }
  void store(std::size_t items) { add(stored_, items, most_stored_); }
  void check() const { stop_.check(); }

 private:
  static constexpr std::size_t kBetweenChecks = 1024;

  void add(Counter& counter, std::size_t amount, std::size_t most) const {
    const std::size_t total = counter += amount;
    if (total % kBetweenChecks < amount) check();
    if (total > most) throw TooLarge("too many programs fit these examples to list them all");
  }

  Counter work_ = 0;
  Counter stored_ = 0;
  std::size_t most_work_;
  std::size_t most_stored_;
  const StopFlag& stop_;
};

using Budget = BasicBudget<std::size_t>;
// For several threads. Whether it runs out depends on the total alone, not on their order.
using SharedBudget = BasicBudget<std::atomic<std::size_t>>;

}  // namespace gridmcmc
