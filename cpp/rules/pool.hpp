// Meanings of whole rules with their prior masses, from any of the methods.
#pragma once

#include <functional>

#include "rules/language.hpp"
#include "rules/target.hpp"

namespace gridmcmc::rules {

struct Pool {
  std::size_t width = 1;
  Words meanings;
  std::vector<double> masses;
  // One of a meaning's derivations: drawn by its prior, or else a short one.
  std::function<Derivation(std::size_t meaning, bool is_short, Random&)> derive;

  Hypotheses hypotheses() const { return {meanings.data(), width, masses}; }
};

// What a method says of one target. The errors are standard errors, or bounds for an exact method.
struct Estimate : Sums {
  double log_evidence_error = 0;
  std::vector<double> errors{};
  double sampled_share = 0;  // of the posterior, which rests on derivations that were drawn
};

inline constexpr double kExact = 1e-9;  // the most relative error of a result that is called exact

}  // namespace gridmcmc::rules
