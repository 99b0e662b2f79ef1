// Proposals for a chain of images: move, turn, stretch, edit, replace, add or remove objects.
#pragma once

#include "scene/background.hpp"

namespace gridmcmc::SCENE {

struct Proposal {
  Board image{};     // the old one, if the move fails
  double ratio = 1;  // the chance of proposing the way back, over that of this way
};

Proposal propose(const Board& image, const Background& background, Random& random);

}  // namespace gridmcmc::SCENE
