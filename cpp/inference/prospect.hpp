// A guess, from a program's text alone, at its score and at the cost of finding that out.
//
// Programs with many `any`s are a small part of what a search meets, but take most of its time and
// seldom score well. The search gives them a chance that falls with both guesses. Sampling uses
// only the cost, and only in a way that keeps the chain reversible.
#pragma once

#include <algorithm>
#include <cmath>

#include "program/grammar.hpp"

namespace gridmcmc {

class Prospect {
 public:
  Prospect(const Grammar& grammar, Program program, bool noisy) {
    TraceList traces = essential_traces(grammar, program);
    double products = 1;
    for (Program trace : traces.view()) {
      double draws = 1, terms = 1;
      int all_copies = 1, strokes = 0;
      for (Code code : trace) {
        const int copies = grammar[grammar[code].draws.back()].stroke.extra_copies;
        draws *= static_cast<double>(grammar[code].draws.size());
        terms *= 1 + kTermsPerCopy * copies;
        all_copies += copies;
        strokes += copies == 0;
      }
      placements_ += all_copies;
      draws_ *= draws;
      cost_ += draws * terms;
      const double corners = kCornersPerCell * grammar.grid().cell_count() / strokes;
      for (int copy = 1; copy <= all_copies; ++copy) products *= corners / copy;
    }
    // With noise every placement counts, and not only those that lie on the ink.
    if (noisy) cost_ += products * std::sqrt(draws_) / kPairsPerDraw;
  }

  // As a multiple of the cost that is never worth saving.
  double cost() const { return cost_ / kCheap; }

  // For one example.
  double log_likelihood() const {
    return -kMissingDraws * std::log(draws_) - kLossPerPlacement * placements_;
  }

 private:
  static constexpr double kCheap = 32;
  static constexpr double kTermsPerCopy = 2;
  static constexpr double kCornersPerCell = 0.6;  // for a trace of one stroke
  static constexpr double kPairsPerDraw = 20;
  static constexpr double kMissingDraws = 0.7;  // below 1, since several draws give one image
  static constexpr double kLossPerPlacement = 2;

  double draws_ = 1;
  double cost_ = 0;
  int placements_ = 0;
};

}  // namespace gridmcmc
