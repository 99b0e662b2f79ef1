// A move after the last ink of its trace is idle: it draws nothing. Programs that differ only in
// the values of idle moves have the same likelihood, and are handled as one family. A family's head
// is its member with the highest prior.
#pragma once

#include "program/grammar.hpp"

namespace gridmcmc {

// Calls visit(position) for each idle move, from the last to the first.
template <class Visit>
void for_each_idle_move(const Grammar& grammar, Program program, const Visit& visit) {
  bool idle = true;
  for (int i = program.size() - 1; i >= 0; --i) {
    const Kind& kind = grammar.kind_of(program[i]);
    idle = !kind.inks && (idle || kind.places);
    if (idle && kind.only_moves) visit(i);
  }
}

inline Program family_head(const Grammar& grammar, Program program) {
  for_each_idle_move(grammar, program, [&](int i) {
    program = program.replaced(i, 1, {grammar.kind_of(program[i]).likeliest});
  });
  return program;
}

// Draws a member in proportion to its prior.
inline Program family_member(const Grammar& grammar, Program program, Random& random) {
  for_each_idle_move(grammar, program, [&](int i) {
    program = program.replaced(i, 1, {grammar.kind_of(program[i]).draw(random)});
  });
  return program;
}

// The log of the program's share of its family's mass.
inline double log_share_of_family(const Grammar& grammar, Program program) {
  double total = 0;
  for_each_idle_move(grammar, program, [&](int i) { total += grammar[program[i]].log_prior; });
  return total;
}

// The log of the program's prior over that of `other`, a member of the same family.
inline double log_prior_ratio(const Grammar& grammar, Program program, Program other) {
  return program == other
             ? 0
             : log_share_of_family(grammar, program) - log_share_of_family(grammar, other);
}

}  // namespace gridmcmc
