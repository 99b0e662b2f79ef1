// A move after the last ink of its trace draws nothing. Programs that differ only in the values of
// such idle moves have the same prior and likelihood, and are handled as one family.
#pragma once

#include <cmath>

#include "program/grammar.hpp"

namespace gridmcmc {

// Replaces each idle move by choose(the codes of its kind).
template <class Choose>
Program with_idle_moves(const Grammar& grammar, Program program, const Choose& choose) {
  bool idle = true;
  for (int i = program.size() - 1; i >= 0; --i) {
    const Kind& kind = grammar.kind_of(program[i]);
    idle = !kind.inks && (idle || kind.places);
    if (idle && kind.only_moves) program = program.replaced(i, 1, {choose(kind.codes)});
  }
  return program;
}

inline Program family_head(const Grammar& grammar, Program program) {
  return with_idle_moves(grammar, program, [](const auto& codes) { return codes.front(); });
}

inline Program family_member(const Grammar& grammar, Program program, Random& random) {
  return with_idle_moves(grammar, program, [&](const auto& codes) { return random.pick(codes); });
}

// Members are numbered from 0 to family_size() - 1.
inline Program family_member(const Grammar& grammar, Program program, std::size_t index) {
  return with_idle_moves(grammar, program, [&](const auto& codes) {
    return codes[std::exchange(index, index / codes.size()) % codes.size()];
  });
}

inline std::size_t family_size(const Grammar& grammar, Program program) {
  std::size_t size = 1;
  with_idle_moves(grammar, program, [&](const auto& codes) {
    size *= codes.size();
    return codes.front();
  });
  return size;
}

inline double log_family_size(const Grammar& grammar, Program program) {
  const std::size_t size = family_size(grammar, program);
  return size == 1 ? 0 : std::log(static_cast<double>(size));
}

}  // namespace gridmcmc
