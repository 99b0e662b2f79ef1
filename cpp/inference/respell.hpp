// Shape-preserving rewrites: one or two actions for others that leave the same ink and cursor,
// given ink at both ends.
#pragma once

#include <vector>

#include "inference/metropolis.hpp"

namespace gridmcmc {

class Respeller {
 public:
  explicit Respeller(const Grammar& grammar);
  Proposal respell(Program program, Random& random) const;

 private:
  const Grammar& grammar_;
  std::vector<Program> synonyms_;  // group after group
  std::vector<std::uint32_t> group_ends_;
  FlatMap<Program, std::uint32_t> group_of_;
};

}  // namespace gridmcmc
