// The exact method's entry points.
#pragma once

#include <span>
#include <vector>

#include "exact/program_graph.hpp"

namespace gridmcmc {

// Both throw TooLarge beyond the method's limits, at once if the grammar alone shows it.
// The graph refers to `grammar`. `limits_share`, from 0 to 1, lowers the limits on work and memory.
ProgramGraph solve_exactly(const Grammar& grammar, std::span<const Bitboard> examples, int threads,
                           double limits_share, const StopFlag& stop);

// The log evidence of each set of images. An image that is in several sets is parsed once.
std::vector<double> exact_log_evidences(const Grammar& grammar,
                                        const std::vector<std::vector<Bitboard>>& sets, int threads,
                                        const StopFlag& stop);

}  // namespace gridmcmc
