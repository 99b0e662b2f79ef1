// How readily each action is proposed. Most of a chain's time goes to scoring programs that it has
// not met before, and most of those have a stroke that fits the examples nowhere.
#pragma once

#include <array>

#include "inference/target.hpp"

namespace gridmcmc {

// Weights by code, all above zero. They only compare the actions of one kind.
using Plausibility = std::array<double, kCodeCount>;

Plausibility weigh_actions(const Problem& problem);

}  // namespace gridmcmc
