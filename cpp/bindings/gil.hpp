// Working without the GIL, and still answering Ctrl-C.
#pragma once

#include <pybind11/pybind11.h>

#include <optional>

#include "support/stopping.hpp"

namespace gridmcmc {

// Like pybind11's gil_scoped_release, but it survives the interpreter's exit. Python before 3.14
// ends a daemon thread that then asks for the GIL by unwinding it, which aborts the process as soon
// as it meets a destructor. Here the thread sleeps instead, as it does from 3.14 on.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil() {
    unless_exiting([&] { PyEval_RestoreThread(state_); });
  }

  template <class Call>
  void with_gil(const Call& call) {
    std::exception_ptr failure;
    unless_exiting([&] {
      PyEval_RestoreThread(state_);
      try {
        call();
      } catch (const std::exception&) {
        failure = std::current_exception();
      }
    });
    state_ = PyEval_SaveThread();
    if (failure) std::rethrow_exception(failure);
  }

 private:
  template <class Call>
  static void unless_exiting(const Call& call) {
    try {
      call();
    } catch (...) {
      while (true) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

  PyThreadState* state_ = PyEval_SaveThread();
};

// Called now and then during long work, if it is not None. It ends the work by raising.
using Tick = pybind11::object;

// Runs work(stop) without the GIL, watching for Ctrl-C.
template <class Work>
auto interruptibly(const Work& work, const Tick& tick = pybind11::none()) {
  std::optional<WithoutGil> released;
  const StopFlag stop([&] {
    released->with_gil([&] {
      if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
      if (!tick.is_none()) tick();
    });
  });
  std::optional<decltype(work(stop))> result;
  std::exception_ptr failure;
  released.emplace();
  try {
    result.emplace(work(stop));
  } catch (...) {
    failure = std::current_exception();
  }
  // Not inside a handler: the runtime cannot catch the exit's unwinding there.
  released.reset();
  stop.rethrow_reason();
  if (failure) std::rethrow_exception(failure);
  return std::move(*result);
}

}  // namespace gridmcmc
