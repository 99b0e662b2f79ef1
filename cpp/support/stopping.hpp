// Ending long work early.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <stdexcept>
#include <thread>

namespace gridmcmc {

struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("stopped on request") {}
};

// Thrown by an exact method whose work or memory would pass its limit.
struct TooLarge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Long work calls check() every few milliseconds. On the thread that made the flag, that calls
// `poll` now and then. Once `poll` has thrown, check() throws Stopped on every thread.
class StopFlag {
 public:
  static constexpr std::chrono::milliseconds kPollInterval{50};

  explicit StopFlag(std::function<void()> poll = [] {}) : poll_(std::move(poll)) {}

  void check() const {
    poll_if_due();
    if (requested_.load(std::memory_order_relaxed)) throw Stopped();
  }
  // For loops whose turns are about as short as a look at the clock.
  void check_turn(std::size_t turn) const {
    if (turn % 64 == 0) check();
  }

  void poll_if_due() const {
    if (std::this_thread::get_id() != owner_ || reason_ || Clock::now() < next_poll_) return;
    try {
      poll_();
    } catch (const std::exception&) {
      reason_ = std::current_exception();
      requested_.store(true, std::memory_order_relaxed);
    }
    next_poll_ = Clock::now() + kPollInterval;
  }

  // Throws what `poll` threw, if it has.
  void rethrow_reason() const {
    if (reason_) std::rethrow_exception(reason_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  const std::function<void()> poll_;
  const std::thread::id owner_ = std::this_thread::get_id();
  mutable Clock::time_point next_poll_ = Clock::now() + kPollInterval;
  mutable std::exception_ptr reason_;
  mutable std::atomic<bool> requested_{false};
};

}  // namespace gridmcmc
