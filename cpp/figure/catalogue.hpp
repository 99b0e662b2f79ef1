// The shapes of the families, and every way to bind their parameters.
//
// A part is a distribution over shapes: each parameter is fixed, or is `any` and drawn for each
// image among the values that fit the grid. Orientation is one more parameter.
#pragma once

#include <array>
#include <vector>

#include "figure/shapes.hpp"
#include "figure/source.hpp"

namespace gridmcmc::figure {

inline constexpr int kMostParameters = 4;

// Sizes that are `any` may be held to a range. A detail is always `any`, and is never named.
enum class ParameterKind { kSize, kChoice, kDetail };

struct FamilyTable {
  std::vector<ParameterKind> parameters;
  std::vector<std::int16_t> values;  // for each shape, one for each parameter
  std::vector<Bitboard> shapes;
  bool is_simple;  // its large shapes may be the second of two parts, as all tiny ones may
};

struct BindingWeights {
  double fixed, any, range;  // `range` is relative to 1 for no range
};

struct Part {
  std::uint32_t family;
  std::uint32_t any;                                     // a bit for each parameter
  std::array<std::int16_t, kMostParameters + 1> values;  // the last one in use is the orientation
  std::int16_t least = 0, most = 0;                      // of the sizes that are `any`, or both 0
  double prior;                                          // within the family
  std::uint64_t key;                                     // equal for equal distributions
  std::vector<Share> shapes;
  int turning = 0;  // how far its orientation is from the plainest to name; `any` is furthest

  bool has_range() const { return least != most; }
};

// A share's term in the key of a distribution.
std::uint64_t key_term(std::uint64_t item, double weight);

struct Catalogue {
  Catalogue(const Grid& grid, const std::vector<FamilyTable>& families, BindingWeights weights);

  Grid grid;
  std::vector<bool> is_simple;  // by family
  std::vector<Shape> shapes;
  std::vector<std::vector<Bitboard>> placed;  // by shape
  std::vector<Part> parts;
};

}  // namespace gridmcmc::figure
