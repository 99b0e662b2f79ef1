// The exact method's entry points.
#pragma once

#include <span>
#include <vector>

#include "exact/program_graph.hpp"

namespace gridmcmc {

// All throw TooLarge beyond the method's limits, at once if the grammar alone shows it.
// The graph refers to `grammar`, and lacks the programs that can draw a non-member. `limits_share`,
// from 0 to 1, lowers the limits on work and memory.
ProgramGraph solve_exactly(const Grammar& grammar, std::span<const Observed> examples, int threads,
                           double limits_share, const StopFlag& stop,
                           std::span<const Observed> non_members = {});

// The log evidence of each set of images. An image that is in several sets is parsed once, and
// sets that differ only in their last image share the join of the others.
std::vector<double> exact_log_evidences(const Grammar& grammar,
                                        const std::vector<std::vector<Observed>>& sets, int threads,
                                        const StopFlag& stop);

// For each image, and each of the 64 cells, the chance that it is ink, given the examples (if any)
// and the image's seen cells. Empty for an image that they rule out.
std::vector<std::vector<double>> exact_ink_chances(const Grammar& grammar,
                                                   std::span<const Observed> examples,
                                                   std::span<const Observed> images, int threads,
                                                   const StopFlag& stop);

}  // namespace gridmcmc
