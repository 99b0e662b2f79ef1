// Convergence diagnostics, as in Gelman et al., Bayesian Data Analysis (3rd edition), section 11.
// Both split each chain in two. Both are NaN where a quantity never varies, since a constant chain
// says nothing about mixing.
#pragma once

#include <vector>

namespace gridmcmc {

// [chain][draw]; all chains have the same length, at least 4.
using Series = std::vector<std::vector<double>>;

double split_rhat(const Series& chains);

// Sums autocorrelations by Geyer's initial monotone sequence.
double effective_sample_size(const Series& chains);

}  // namespace gridmcmc
