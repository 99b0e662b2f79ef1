// The one place where a proposal is accepted or refused.
#pragma once

#include <cmath>

#include "inference/target.hpp"

namespace gridmcmc {

struct Proposal {
  Program program;       // empty if the move does not apply
  double log_ratio = 0;  // log q(current | proposed) - log q(proposed | current)
};

struct State {
  Program program;
  double log_prior = kLogZero;
  Surrogate surrogate;
  double log_correction = 0;

  double log_score() const { return log_prior + surrogate.log_likelihood; }
};

// Asks for the score of a proposal even if it is refused, unless that is below the floor.
struct Gleaning {
  double floor;
  State scored{};
};

inline State make_state(Target& target, Program program) {
  return {program, target.grammar().log_prior(program), target.surrogate(program)};
}

// A Metropolis-Hastings step on (prior x surrogate)^beta. The threshold is drawn first, so a
// likelihood that cannot reach it is abandoned. Returns whether the state moved.
inline bool tempered_step(Target& target, State& state, const Proposal& proposal, double beta,
                          Random& random, Gleaning* gleaning = nullptr) {
  if (!proposal.program.codes || proposal.program == state.program) return false;
  const double log_prior = target.grammar().log_prior(proposal.program);
  if (log_prior == kLogZero) return false;
  const double needed =
      state.log_score() - log_prior + (std::log(random.uniform()) - proposal.log_ratio) / beta;
  const Surrogate surrogate = target.surrogate(
      proposal.program, gleaning ? std::min(needed, gleaning->floor - log_prior) : needed);
  if (gleaning) gleaning->scored = {proposal.program, log_prior, surrogate};
  if (!(surrogate.log_likelihood > needed)) return false;
  state = {proposal.program, log_prior, surrogate, state.log_correction};
  return true;
}

// A step on the true posterior. The surrogate screens the proposal, and a second test on unbiased
// estimates removes its error (delayed-acceptance pseudo-marginal MCMC). The current estimate is
// part of the state, and is kept across spellings with the same traces.
inline bool exact_step(Target& target, State& state, const Proposal& proposal, Random& random,
                       Gleaning* gleaning = nullptr) {
  State next = state;
  if (!tempered_step(target, next, proposal, 1, random, gleaning)) return false;
  if (next.surrogate.key != state.surrogate.key &&
      !(next.surrogate.exact && state.surrogate.exact)) {
    next.log_correction = target.log_correction(next.program, next.surrogate, random);
    if (!(next.log_correction > state.log_correction + std::log(random.uniform()))) return false;
  }
  state = next;
  return true;
}

}  // namespace gridmcmc
