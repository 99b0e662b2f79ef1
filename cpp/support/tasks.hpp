// Running work on threads, and ending it early.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <vector>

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

// Calls task(0) .. task(count - 1) on up to `threads` threads, the caller's among them. After a
// failure no further task starts, and the failure of the lowest index is rethrown.
template <class Task>
void run_tasks(std::size_t count, int threads, const Task& task) {
  std::atomic<std::size_t> next{0};
  std::vector<std::exception_ptr> failures(count);
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        task(i);
      } catch (...) {
        failures[i] = std::current_exception();
        next = count;
      }
    }
  };
  std::vector<std::thread> helpers;
  try {
    while (helpers.size() + 1 < std::min<std::size_t>(std::max(threads, 1), count)) {
      helpers.emplace_back(work);
    }
  } catch (const std::system_error&) {
    // The system has no more threads to give; the ones that started share the work.
  }
  work();
  for (std::thread& helper : helpers) helper.join();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace gridmcmc
