// Proposals for a chain of images: move, turn, stretch, edit, replace, add or remove objects.
#pragma once

#include "scene/background.hpp"

namespace gridmcmc::scene {

struct Proposal {
  Bitboard image;    // the old one, if the move fails
  double ratio = 1;  // the chance of proposing the way back, over that of this way
};

Proposal propose(Bitboard image, const Background& background, Random& random);

}  // namespace gridmcmc::scene
