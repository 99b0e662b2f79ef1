// Replacing a run of actions by a newly drawn run. Insertion, deletion, and splitting or merging
// traces (a JUMP for a START) are all cases of it.
#pragma once

#include <array>
#include <vector>

#include "inference/metropolis.hpp"
#include "inference/plausibility.hpp"

namespace gridmcmc {

class Splicer {
 public:
  static constexpr int kLongestRun = 3;

  Splicer(const Grammar& grammar, const Plausibility& plausibility);

  // Swaps a run of `one` actions for a run of `other`, or the reverse, with equal chance.
  Proposal splice(Program program, int one, int other, Random& random) const;

 private:
  // Every sequence of kinds that may stand between two given kinds, as templates.
  const std::vector<Program>& bridges(int before, int after, int length) const {
    return bridges_[length][before * (grammar_.boundary() + 1) + after];
  }
  void list_bridges(int before, int previous, Program run);
  double log_chance(Program run) const;

  const Grammar& grammar_;
  std::array<std::vector<std::vector<Program>>, kLongestRun + 1> bridges_;
  std::vector<double> log_counts_;  // up to the most bridges that there can be
  std::vector<Discrete> values_by_kind_;
  std::array<double, kCodeCount> log_chance_{};
};

}  // namespace gridmcmc
