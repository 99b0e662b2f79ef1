// A program is up to eight actions packed into one word, so it copies and hashes as an integer.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>

#include "support/flat_map.hpp"

namespace gridmcmc {

// An action with its parameters, as numbered by a Grammar. 0 is no action.
using Code = std::uint8_t;

inline constexpr int kMaxActions = 8;
inline constexpr int kCodeCount = 256;

struct Program {
  std::uint64_t codes = 0;  // the first action is the lowest byte

  int size() const { return (static_cast<int>(std::bit_width(codes)) + 7) / 8; }
  Code operator[](int position) const { return static_cast<Code>(codes >> (8 * position)); }

  Program first(int count) const {
    return {count >= kMaxActions ? codes : codes & ((std::uint64_t{1} << (8 * count)) - 1)};
  }
  Program from(int position) const {
    return {position >= kMaxActions ? 0 : codes >> (8 * position)};
  }
  Program slice(int position, int count) const { return from(position).first(count); }

  // The caller keeps the total within kMaxActions.
  Program operator+(Program rest) const {
    return {rest.codes ? codes | rest.codes << (8 * size()) : codes};
  }
  Program replaced(int position, int count, Program actions) const {
    return first(position) + actions + from(position + count);
  }

  struct Iterator {
    std::uint64_t rest;
    Code operator*() const { return static_cast<Code>(rest); }
    void operator++() { rest >>= 8; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {codes}; }
  Iterator end() const { return {0}; }

  auto operator<=>(const Program&) const = default;
};

inline std::uint64_t hash_of(Program program) { return mix(program.codes); }

struct WeightedProgram {
  Program program;
  double log_weight;
};

// Heaviest first, with ties in a fixed order.
inline bool heavier(const WeightedProgram& a, const WeightedProgram& b) {
  return a.log_weight != b.log_weight ? a.log_weight > b.log_weight : a.program < b.program;
}

}  // namespace gridmcmc
