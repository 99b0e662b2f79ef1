// The exact method's limits. They count work, not seconds, so every machine refuses the same
// inputs.
#pragma once

#include "support/tasks.hpp"

namespace gridmcmc {

class Budget {
 public:
  Budget(std::size_t work, std::size_t stored, const StopFlag& stop)
      : work_left_(work), storage_left_(stored), stop_(stop) {}

  void spend(std::size_t work) { take(work_left_, work); }
  void store(std::size_t items) { take(storage_left_, items); }

 private:
  void take(std::size_t& left, std::size_t amount) {
    stop_.check();
    if (amount > left) throw TooLarge("too many programs fit these examples to list them all");
    left -= amount;
  }

  std::size_t work_left_;
  std::size_t storage_left_;
  const StopFlag& stop_;
};

}  // namespace gridmcmc
