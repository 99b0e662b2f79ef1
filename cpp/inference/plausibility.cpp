#include "inference/plausibility.hpp"

#include <cmath>

namespace gridmcmc {
namespace {

constexpr double kLeastFit = 0.01;
constexpr double kFitPower = 1.5;   // of the mean fit over the examples
constexpr double kMovePower = 0.3;  // of a move's number of draws

// The odds of the flips that a stroke needs where it lies best.
double best_fit(const Grid& grid, const Shape& shape, Observed example, double odds) {
  double fit = 1;
  for (Bitboard corners : corners_by_strays(shape.ink, grid.corners(shape), example.inkable())) {
    if (corners) return fit;
    fit *= odds;
  }
  return 0;
}

}  // namespace

Plausibility weigh_actions(const Problem& problem) {
  const Grammar& grammar = problem.grammar;
  const double odds = std::max(problem.noise / (1 - problem.noise), 1e-4);
  std::array<double, kCodeCount> log_fits{};
  for (Observed example : problem.examples) {
    std::array<double, kCodeCount> fits{};
    for (const Kind& kind : grammar.kinds()) {
      for (Code draw : kind.concrete_codes) {
        const double fit = best_fit(grammar.grid(), grammar[draw].stroke.shape, example, odds);
        for (Code code : grammar[draw].generalisations)
          fits[code] += fit / static_cast<double>(grammar[code].draws.size());
      }
    }
    for (int code = 1; code < grammar.code_count(); ++code) log_fits[code] += std::log(fits[code]);
  }
  Plausibility weights{};
  for (int code = 1; code < grammar.code_count(); ++code) {
    const Action& action = grammar[static_cast<Code>(code)];
    const double mean = log_fits[code] / static_cast<double>(problem.examples.size());
    const double fit = action.stroke.only_moves() ? std::pow(action.draws.size(), -kMovePower)
                                                  : std::exp(kFitPower * mean);
    // The square root of the prior leaves a chance for a rare value that the examples need.
    weights[code] = std::max(fit, kLeastFit) * std::exp(action.log_prior / 2);
  }
  return weights;
}

}  // namespace gridmcmc
