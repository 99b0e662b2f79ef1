// The likelihood of one program, to full precision wherever that is affordable.
#pragma once

#include <span>
#include <vector>

#include "program/grammar.hpp"
#include "support/log_math.hpp"
#include "support/stopping.hpp"

namespace gridmcmc {

// Exact if the sum is short enough, and otherwise the mean of independent unbiased estimates.
// Throws TooLarge if those are all zero, which does not show that the likelihood is.
LogEstimate log_likelihood(const Grammar& grammar, Program program,
                           std::span<const Observed> examples, double noise, std::uint64_t seed,
                           const StopFlag& stop);

// For each example, the image before noise by which the program most probably explains it.
std::vector<Bitboard> likeliest_clean_images(const Grammar& grammar, Program program,
                                             std::span<const Observed> examples, double noise,
                                             const StopFlag& stop);

}  // namespace gridmcmc
