// Ending long work early.
#pragma once

#include <atomic>
#include <stdexcept>

namespace gridmcmc {

struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("stopped on request") {}
};

// Thrown by an exact method whose work or memory would pass its limit.
struct TooLarge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Long work calls check() every few milliseconds; any thread may call request().
class StopFlag {
 public:
  void request() { requested_.store(true, std::memory_order_relaxed); }
  void check() const {
    if (requested_.load(std::memory_order_relaxed)) throw Stopped();
  }

 private:
  std::atomic<bool> requested_{false};
};

}  // namespace gridmcmc
