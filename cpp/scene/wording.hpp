// Which facts to say of a rule.
//
// Its own facts can mislead: among the background's images, a few obscure ones often imply the
// plain fact that a person would give. So the words are picked anew, from all that nearly hold.
#pragma once

#include "scene/sums.hpp"

namespace gridmcmc::SCENE {

// `own` are the rule's clauses, and `drawn` weighs the bank's images by its chance to draw them.
rules::Conjunction worded(const rules::Conjunction& own, std::size_t kind,
                          std::span<const double> drawn, const Study& study, const Sums& sums);

}  // namespace gridmcmc::SCENE
