// From a language, items and targets to their posteriors, by the first method that applies: truth
// tables, a closed listing, or the sampler.
#pragma once

#include "rules/digest.hpp"
#include "rules/sampler.hpp"

namespace gridmcmc::rules {

struct Problem {
  Language language;
  std::vector<Item> items;
  Call call;
  std::vector<Target> targets;  // each should be close to the one before
};

struct Request {
  bool may_be_exact, may_sample;
  Effort effort;
  int threads;
  // Both tell meanings apart by all the items.
  std::size_t rules;       // how many of the last target's best
  std::size_t hypotheses;  // how many to keep
  bool counts_uses;
};

struct Solution {
  std::vector<Estimate> estimates;  // by target
  bool is_exact = false;
  double unlisted = 0;  // the prior mass that is left to the sampler
  Diagnostics diagnostics;
  std::vector<Found> rules;
  Thinned hypotheses;
};

// Throws TooLarge if it must be exact and cannot. If the sampler is stopped, `solution` keeps what
// it had found.
void solve(const Problem& problem, const Request& request, const StopFlag& stop,
           Solution& solution);

}  // namespace gridmcmc::rules
