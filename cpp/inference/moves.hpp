// The local moves, by name, and the mixture of them that a chain uses.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "inference/respell.hpp"
#include "inference/splice.hpp"

namespace gridmcmc {

struct Move {
  std::string name;
  double weight;
  std::function<Proposal(Program, Random&)> propose;
};

// Never changes after construction, so chains share it.
class LocalMoves {
 public:
  explicit LocalMoves(const Problem& problem);
  LocalMoves(const LocalMoves&) = delete;

  const std::vector<Move>& all() const { return moves_; }
  const Plausibility& plausibility() const { return plausibility_; }
  Proposal propose(Program program, Random& random) const {
    return moves_[mixture_.draw(random)].propose(program, random);
  }

 private:
  const Plausibility plausibility_;
  Splicer splicer_;
  Respeller respeller_;
  std::vector<Move> moves_;
  Discrete mixture_;
};

}  // namespace gridmcmc
