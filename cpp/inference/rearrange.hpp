// Moves that keep a program's length. Each is its own way back.
#pragma once

#include "inference/metropolis.hpp"
#include "inference/plausibility.hpp"

namespace gridmcmc {

// Redraws one parameter of one action.
Proposal change_parameter(const Grammar& grammar, const Plausibility& plausibility, Program program,
                          Random& random);

// Draws one trace from its other end.
Proposal reverse_trace(const Grammar& grammar, Program program, Random& random);

// Exchanges the traces on the two sides of one START.
Proposal swap_traces(const Grammar& grammar, Program program, Random& random);

// Exchanges two neighbouring actions.
Proposal swap_actions(Program program, Random& random);

}  // namespace gridmcmc
