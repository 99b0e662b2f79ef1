// Reading the exact posterior off a ProgramGraph. Weights are log posterior probabilities.
#pragma once

#include <vector>

#include "exact/program_graph.hpp"

namespace gridmcmc {

// Every template with any mass, the largest first.
std::vector<WeightedProgram> template_masses(const ProgramGraph& graph, const StopFlag& stop);

std::vector<WeightedProgram> best_programs(const ProgramGraph& graph, std::size_t count,
                                           const StopFlag& stop);

// Independent draws from the posterior; none if the evidence is zero.
std::vector<Program> draw_programs(const ProgramGraph& graph, std::size_t count, Random& random,
                                   const StopFlag& stop);

// The log likelihood of a program, which is kLogZero too if it can draw a non-member.
double log_likelihood(const ProgramGraph& graph, Program program);

// How many programs have a posterior above zero.
double count_programs(const ProgramGraph& graph);

}  // namespace gridmcmc
