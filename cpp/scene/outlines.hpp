// A key for the outlines of some objects, which stays the same when their strokes are lengthened.
#pragma once

#include "scene/board.hpp"

namespace gridmcmc::SCENE {

// Where the objects lie does not count, but for which of them are in a hole. Without `is_upright`,
// only the turns between the straight stretches count, in either order.
std::uint64_t outlines(const Board& ink, bool is_upright);

}  // namespace gridmcmc::SCENE
