// The exact masses of the leading concepts.
//
// The graph merges programs that agree on the examples, which is coarser than being one concept.
// But all spellings of a concept have the same likelihood. So the posterior is cut into levels of
// equal likelihood, and the levels are split into concepts, the heaviest first, until no level
// that is left could hold a concept heavier than those found.
#pragma once

#include <vector>

#include "exact/program_graph.hpp"
#include "program/concept.hpp"

namespace gridmcmc {

// Each mass is exact. Fewer than `count` come back if finding more would take too long; the list
// is then still the true beginning of the ranking, unless not even the first place was settled.
std::vector<Concept> best_concepts(const ProgramGraph& graph, std::size_t count,
                                   const StopFlag& stop);

}  // namespace gridmcmc
