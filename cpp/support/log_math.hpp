// Arithmetic on logarithms of probabilities.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace gridmcmc {

inline constexpr double kLogZero = -std::numeric_limits<double>::infinity();

inline double log_add(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kLogZero ? a : a + std::log1p(std::exp(b - a));
}

// Accumulates log(sum(exp(term))) without overflow or underflow.
class LogSum {
 public:
  void add(double log_term) {
    if (log_term == kLogZero) return;
    if (log_term <= largest_) {
      scaled_ += std::exp(log_term - largest_);
    } else {
      scaled_ = scaled_ * std::exp(largest_ - log_term) + 1;
      largest_ = log_term;
    }
  }

  double value() const { return largest_ + std::log(scaled_); }

 private:
  double largest_ = kLogZero;
  double scaled_ = 0;
};

// A logarithm computed exactly (standard error 0) or by Monte Carlo.
struct LogEstimate {
  double value = kLogZero;
  double standard_error = 0;
};

}  // namespace gridmcmc
