// What a pool of meanings is boiled down to: rules to show, and hypotheses to weigh again.
#pragma once

#include "rules/forest.hpp"
#include "rules/pool.hpp"

namespace gridmcmc::rules {

// A short derivation, and the posterior of all that share its meaning.
struct Found {
  Derivation derivation;
  double probability;
};

std::vector<Found> best_rules(const Pool& pool, const Target& target, std::size_t count,
                              const Listing& listing, Forest& forest, Random& random);

// A few meanings whose sums are unbiased for those of the whole pool, and closest near the targets.
struct Thinned {
  Words meanings;
  std::vector<double> masses;
  std::vector<double> uses;  // by meaning and production: the mean number in its derivations
};

// It counts no uses if `productions` is 0.
Thinned thin(const Pool& pool, std::span<const Target> targets, std::size_t count,
             std::size_t productions, Random& random);

}  // namespace gridmcmc::rules
