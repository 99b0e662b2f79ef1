// The masses of a chain's archived families, for one round.
#pragma once

#include <vector>

#include "inference/archive.hpp"

namespace gridmcmc {

struct ArchivedFamily {
  Program head;
  double log_score;  // of the head
  double log_mass;   // of all members: exact, or an unbiased estimate that may be zero
  bool is_own;       // found by the chain itself, and not borrowed from another
  bool is_early;     // found by it in the first half of its work so far
};

// The search archived what looked good, so its estimates are too high. This makes fresh ones, at a
// cost of about `allowance`, and settles them in the target. Heavy programs get much work. The
// light ones of a template are corrected together, from a few of them. Those of the `modes` that
// the archive lacks are borrowed. `late` is the time from which a find is not early.
std::vector<ArchivedFamily> weigh_families(Archive& archive, std::span<const Archive::Find> modes,
                                           Target& target, std::size_t allowance, std::size_t late,
                                           Random& random);

}  // namespace gridmcmc
