// The drafts that wait to be extended, or the programs whose neighbours wait to be scored.
//
// A score is a poor guide to what a draft may become: a trace that will be copied looks worse than
// a longer one that will not. So drafts compete mainly with those of their own template, and every
// template gets turns.
#pragma once

#include <optional>
#include <vector>

#include "program/grammar.hpp"

namespace gridmcmc {

class Frontier {
 public:
  explicit Frontier(const Grammar& grammar) : grammar_(grammar) {}

  // The weight is the draft's score, or a guess at it.
  void push(WeightedProgram draft);
  bool empty() const { return size_ == 0; }
  bool has(int length) const;
  // One of this length, or of any. There must be one. `unit` is the gap in score that counts as
  // small.
  WeightedProgram pop(double unit, std::optional<int> length, Random& random);
  // The best score among the drafts that compete with this one.
  double best_rival(Program draft);

 private:
  struct Queue {
    std::vector<WeightedProgram> heap;
    double log_turns = 0;
    int turns = 0;
  };

  Queue& queue_of(Program draft);

  const Grammar& grammar_;
  std::array<std::vector<Queue>, kMaxActions + 1> by_length_;
  FlatMap<std::pair<Program, std::uint64_t>, std::size_t> place_;  // counted from 1
  std::size_t size_ = 0;
};

}  // namespace gridmcmc
