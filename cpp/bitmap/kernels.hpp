// The inner loop of every likelihood, with one implementation per instruction set.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "bitmap/bitboard.hpp"

namespace gridmcmc {

// odds^d for a Hamming distance d in 0..64. The x86 paths hold the two short tables in
// registers, and `whole` is their product, so every path sees the same bits.
struct DistanceWeights {
  explicit DistanceWeights(double odds);
  std::array<double, 8> units;
  std::array<double, 16> eights;
  std::array<double, 65> whole;
};

struct WeightedImages {
  std::span<const Bitboard> images;
  std::span<const double> weights;
};

// The sum over every pair (a, b) of weight(a) weight(b) odds^distance(a | b, example).
// All paths add in the same order, in kLanes running sums over `inner`, so they agree to the bit.
// To leave hidden cells out of the distance, ink them in `example` and in every outer image.
using PairSum = double (*)(WeightedImages outer, WeightedImages inner, Bitboard example,
                           const DistanceWeights& by_distance);

inline constexpr std::size_t kLanes = 8;

// Writes distance(image | added, example) for each image.
using Distances = void (*)(std::span<const Bitboard> images, Bitboard added, Bitboard example,
                           std::uint8_t* distances);

// The paths that this CPU can run, slowest first.
std::vector<std::string> simd_paths();

// The fastest path, or the one that the environment variable GRIDMCMC_SIMD names.
std::string chosen_simd_path();
PairSum chosen_pair_sum();
Distances chosen_distances();

}  // namespace gridmcmc
