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
  // With its fresh estimate in place of the surrogate, which may be far too low.
  State corrected() const {
    return {program,
            log_prior,
            {surrogate.key, surrogate.log_likelihood + log_correction,
             std::min(surrogate.standing, Surrogate::kEstimated)}};
  }
};

// Asks for the score of a proposal even if it is refused, unless that is below the floor.
struct Gleaning {
  double floor;
  State scored{};
};

inline State make_state(Target& target, Program program) {
  return {program, target.grammar().log_prior(program), target.surrogate(program)};
}

// By how many nats the likelihood of one example may change before that tells against a proposal.
inline constexpr double kUsualChange = 4.5;

// A Metropolis-Hastings step on (prior x surrogate)^beta. The threshold is drawn first, so a
// likelihood that cannot reach it is abandoned. Returns whether the state moved.
//
// Most proposals are far worse on every example, and a glance at one shows it. What that changes by
// beyond the usual is a first test, and is taken out of the second (delayed acceptance).
inline bool tempered_step(Target& target, State& state, const Proposal& proposal, double beta,
                          Random& random, Gleaning* gleaning = nullptr) {
  if (!proposal.program.codes || proposal.program == state.program) return false;
  const double log_prior = target.grammar().log_prior(proposal.program);
  if (log_prior == kLogZero) return false;
  // A move between an easy and a hard program is seldom tried, in either direction alike.
  if (target.hardness(proposal.program) != target.hardness(state.program) && random.below(4))
    return false;
  const double change = double{target.glance(proposal.program)} - state.surrogate.glance;
  const double surprise = change - std::clamp(change, -kUsualChange, kUsualChange);
  if (surprise < 0 && std::log(random.uniform()) > surprise) return false;
  const double needed = state.log_score() - log_prior +
                        (std::log(random.uniform()) - proposal.log_ratio + surprise) / beta;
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
  if (next.surrogate.key != state.surrogate.key) {
    next.log_correction = target.log_correction(next.program, next.surrogate, random);
    const double change = next.log_correction - state.log_correction;
    if (!(change >= 0 || change > std::log(random.uniform()))) return false;
  }
  state = next;
  return true;
}

}  // namespace gridmcmc
