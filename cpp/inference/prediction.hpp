// What a sampled posterior says about more images.
#pragma once

#include <optional>

#include "inference/summary.hpp"
#include "support/crew.hpp"

namespace gridmcmc {

// For each image, the log of the posterior mean of P(image | program), or with `given`, of
// P(image | program) / P(given | program). `given` must then be one of the sampler's examples.
//
// An image that the likely programs explain badly owes its probability to unlikely ones, of which
// the chains have met only some. So the part of an estimate that comes from those counts as error.
std::vector<LogEstimate> log_predictives(const Summary& summary, std::span<const Observed> images,
                                         std::optional<Observed> given, std::uint64_t seed,
                                         int threads, const StopFlag& stop);

}  // namespace gridmcmc
