#include "bitmap/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#if defined(GRIDMCMC_X86)
#include <immintrin.h>
#elif defined(GRIDMCMC_NEON)
#include <arm_neon.h>
#endif

namespace gridmcmc {
namespace {

using Lanes = std::array<double, kLanes>;

double total(const Lanes& lanes) { return std::accumulate(lanes.begin(), lanes.end(), 0.0); }

double pair_sum_portable(WeightedImages outer, WeightedImages inner, Bitboard example,
                         const DistanceWeights& by_distance) {
  Lanes sums{};
  for (std::size_t i = 0; i < inner.images.size(); ++i) {
    double sum = 0;
    for (std::size_t o = 0; o < outer.images.size(); ++o) {
      const int distance = ink_count((inner.images[i] | outer.images[o]) ^ example);
      sum += outer.weights[o] * by_distance.whole[distance];
    }
    sums[i % kLanes] += sum * inner.weights[i];
  }
  return total(sums);
}

void distances_portable(std::span<const Bitboard> images, Bitboard added, Bitboard example,
                        std::uint8_t* distances) {
  for (Bitboard image : images)
    *distances++ = static_cast<std::uint8_t>(ink_count((image | added) ^ example));
}

#if defined(GRIDMCMC_X86)

// With AVX2 alone, one POPCNT an image is as fast as counting nibbles in vectors.
GRIDMCMC_TARGET("popcnt")
void distances_popcnt(std::span<const Bitboard> images, Bitboard added, Bitboard example,
                      std::uint8_t* distances) {
  for (Bitboard image : images)
    *distances++ = static_cast<std::uint8_t>(_mm_popcnt_u64((image | added) ^ example));
}

GRIDMCMC_TARGET(GRIDMCMC_AVX512)
void distances_avx512(std::span<const Bitboard> images, Bitboard added, Bitboard example,
                      std::uint8_t* distances) {
  const __m512i other = _mm512_set1_epi64(static_cast<long long>(added));
  const __m512i wanted = _mm512_set1_epi64(static_cast<long long>(example));
  for (std::size_t i = 0; i < images.size(); i += kLanes) {
    const std::size_t left = images.size() - i;
    const auto live = static_cast<__mmask8>(left >= kLanes ? 0xff : (1u << left) - 1);
    const __m512i some = _mm512_maskz_loadu_epi64(live, &images[i]);
    _mm512_mask_cvtepi64_storeu_epi8(
        distances + i, live,
        _mm512_popcnt_epi64(_mm512_xor_si512(_mm512_or_si512(some, other), wanted)));
  }
}

GRIDMCMC_TARGET("avx2") inline __m256i ink_counts(__m256i boards) {
  const __m256i nibble = _mm256_set1_epi8(0x0f);
  const __m256i counts =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i low = _mm256_shuffle_epi8(counts, _mm256_and_si256(boards, nibble));
  const __m256i high =
      _mm256_shuffle_epi8(counts, _mm256_and_si256(_mm256_srli_epi64(boards, 4), nibble));
  return _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256());
}

// Eight doubles, as their low halves and their high halves. A table in this form is read with two
// permutations, which is several times quicker than a gather on many processors.
struct Halves {
  __m256i low, high;
};

GRIDMCMC_TARGET("avx2") inline Halves split_halves(const double* table) {
  const __m256i order = _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7);
  const __m256i first =
      _mm256_permutevar8x32_epi32(_mm256_castpd_si256(_mm256_loadu_pd(table)), order);
  const __m256i second =
      _mm256_permutevar8x32_epi32(_mm256_castpd_si256(_mm256_loadu_pd(table + 4)), order);
  return {_mm256_permute2x128_si256(first, second, 0x20),
          _mm256_permute2x128_si256(first, second, 0x31)};
}

// Only the low three bits of each index count.
GRIDMCMC_TARGET("avx2") inline Halves look_up(const Halves& table, __m256i indices) {
  return {_mm256_permutevar8x32_epi32(table.low, indices),
          _mm256_permutevar8x32_epi32(table.high, indices)};
}

// Entries 0, 1, 4 and 5, and then entries 2, 3, 6 and 7.
GRIDMCMC_TARGET("avx2") inline __m256d front_doubles(const Halves& halves) {
  return _mm256_castsi256_pd(_mm256_unpacklo_epi32(halves.low, halves.high));
}
GRIDMCMC_TARGET("avx2") inline __m256d back_doubles(const Halves& halves) {
  return _mm256_castsi256_pd(_mm256_unpackhi_epi32(halves.low, halves.high));
}

GRIDMCMC_TARGET("avx2")
double pair_sum_avx2(WeightedImages outer, WeightedImages inner, Bitboard example,
                     const DistanceWeights& by_distance) {
  const __m256i wanted = _mm256_set1_epi64x(static_cast<long long>(example));
  const Halves units = split_halves(by_distance.units.data());
  const Halves eights = split_halves(by_distance.eights.data());
  const Halves all_flipped =
      look_up(split_halves(by_distance.eights.data() + 8), _mm256_setzero_si256());
  const __m256i positions = _mm256_setr_epi64x(0, 1, 2, 3);
  __m256d first_sums = _mm256_setzero_pd(), second_sums = _mm256_setzero_pd();
  for (std::size_t i = 0; i < inner.images.size(); i += kLanes) {
    const auto left = static_cast<long long>(inner.images.size() - i);
    const std::size_t middle = left > 4 ? i + 4 : i;
    const __m256i first_live = _mm256_cmpgt_epi64(_mm256_set1_epi64x(left), positions);
    const __m256i second_live = _mm256_cmpgt_epi64(_mm256_set1_epi64x(left - 4), positions);
    const auto* images = reinterpret_cast<const long long*>(inner.images.data());
    const __m256i first = _mm256_maskload_epi64(images + i, first_live);
    const __m256i second = _mm256_maskload_epi64(images + middle, second_live);
    __m256d front = _mm256_setzero_pd(), back = _mm256_setzero_pd();
    for (std::size_t o = 0; o < outer.images.size(); ++o) {
      const __m256i other = _mm256_set1_epi64x(static_cast<long long>(outer.images[o]));
      // The distances of `first` and of `second` alternate, 32 bits each.
      const __m256i distances = _mm256_or_si256(
          ink_counts(_mm256_xor_si256(_mm256_or_si256(first, other), wanted)),
          _mm256_slli_epi64(ink_counts(_mm256_xor_si256(_mm256_or_si256(second, other), wanted)),
                            32));
      const Halves unit = look_up(units, distances);
      Halves eight = look_up(eights, _mm256_srli_epi32(distances, 3));
      const __m256i is_64 = _mm256_cmpeq_epi32(distances, _mm256_set1_epi32(64));
      if (_mm256_movemask_epi8(is_64)) {
        eight = {_mm256_blendv_epi8(eight.low, all_flipped.low, is_64),
                 _mm256_blendv_epi8(eight.high, all_flipped.high, is_64)};
      }
      const __m256d weight = _mm256_set1_pd(outer.weights[o]);
      front = _mm256_add_pd(
          front, _mm256_mul_pd(weight, _mm256_mul_pd(front_doubles(unit), front_doubles(eight))));
      back = _mm256_add_pd(
          back, _mm256_mul_pd(weight, _mm256_mul_pd(back_doubles(unit), back_doubles(eight))));
    }
    first_sums =
        _mm256_add_pd(first_sums, _mm256_mul_pd(_mm256_unpacklo_pd(front, back),
                                                _mm256_maskload_pd(&inner.weights[i], first_live)));
    second_sums = _mm256_add_pd(
        second_sums, _mm256_mul_pd(_mm256_unpackhi_pd(front, back),
                                   _mm256_maskload_pd(&inner.weights[middle], second_live)));
  }
  Lanes lanes;
  _mm256_storeu_pd(lanes.data(), first_sums);
  _mm256_storeu_pd(lanes.data() + 4, second_sums);
  return total(lanes);
}

GRIDMCMC_TARGET(GRIDMCMC_AVX512)
double pair_sum_avx512(WeightedImages outer, WeightedImages inner, Bitboard example,
                       const DistanceWeights& by_distance) {
  const __m512i wanted = _mm512_set1_epi64(static_cast<long long>(example));
  const __m512d units = _mm512_loadu_pd(by_distance.units.data());
  const __m512d low_eights = _mm512_loadu_pd(by_distance.eights.data());
  const __m512d high_eights = _mm512_loadu_pd(by_distance.eights.data() + 8);
  __m512d sums = _mm512_setzero_pd();
  for (std::size_t i = 0; i < inner.images.size(); i += kLanes) {
    const std::size_t left = inner.images.size() - i;
    const auto live = static_cast<__mmask8>(left >= kLanes ? 0xff : (1u << left) - 1);
    const __m512i images = _mm512_maskz_loadu_epi64(live, &inner.images[i]);
    __m512d sum = _mm512_setzero_pd();
    for (std::size_t o = 0; o < outer.images.size(); ++o) {
      const __m512i other = _mm512_set1_epi64(static_cast<long long>(outer.images[o]));
      const __m512i distances =
          _mm512_popcnt_epi64(_mm512_xor_si512(_mm512_or_si512(images, other), wanted));
      const __m512d unit = _mm512_maskz_permutexvar_pd(live, distances, units);
      const __m512d eight = _mm512_permutex2var_pd(
          low_eights, _mm512_maskz_srli_epi64(live, distances, 3), high_eights);
      sum = _mm512_add_pd(
          sum, _mm512_mul_pd(_mm512_set1_pd(outer.weights[o]), _mm512_mul_pd(unit, eight)));
    }
    sums = _mm512_add_pd(sums, _mm512_mul_pd(sum, _mm512_maskz_loadu_pd(live, &inner.weights[i])));
  }
  Lanes lanes;
  _mm512_storeu_pd(lanes.data(), sums);
  return total(lanes);
}

#elif defined(GRIDMCMC_NEON)

double pair_sum_neon(WeightedImages outer, WeightedImages inner, Bitboard example,
                     const DistanceWeights& by_distance) {
  constexpr std::size_t kPairs = kLanes / 2;
  const uint64x2_t wanted = vdupq_n_u64(example);
  Lanes sums{};
  for (std::size_t i = 0; i < inner.images.size(); i += kLanes) {
    const std::size_t live = std::min(kLanes, inner.images.size() - i);
    std::array<Bitboard, kLanes> images{};
    std::copy_n(&inner.images[i], live, images.begin());
    float64x2_t pairs[kPairs];
    for (float64x2_t& pair : pairs) pair = vdupq_n_f64(0);
    for (std::size_t o = 0; o < outer.images.size(); ++o) {
      const auto by_row = [&](std::size_t first) {
        const uint64x2_t both = vorrq_u64(vld1q_u64(&images[first]), vdupq_n_u64(outer.images[o]));
        return vcntq_u8(vreinterpretq_u8_u64(veorq_u64(both, wanted)));
      };
      // Three rounds of adding neighbours leave one byte for each image.
      const uint8x16_t halves =
          vpaddq_u8(vpaddq_u8(by_row(0), by_row(2)), vpaddq_u8(by_row(4), by_row(6)));
      std::uint64_t distances = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(halves, halves)), 0);
      for (float64x2_t& pair : pairs) {
        const float64x2_t odds = vcombine_f64(vld1_f64(&by_distance.whole[distances & 0xff]),
                                              vld1_f64(&by_distance.whole[distances >> 8 & 0xff]));
        pair = vaddq_f64(pair, vmulq_n_f64(odds, outer.weights[o]));
        distances >>= 16;
      }
    }
    Lanes lanes;
    for (std::size_t pair = 0; pair < kPairs; ++pair) vst1q_f64(&lanes[2 * pair], pairs[pair]);
    for (std::size_t lane = 0; lane < live; ++lane)
      sums[lane] += lanes[lane] * inner.weights[i + lane];
  }
  return total(sums);
}

#endif

struct Path {
  const char* name;
  PairSum pair_sum;
  Distances distances = distances_portable;
};

std::vector<Path> available_paths() {
  std::vector<Path> paths{{"portable", pair_sum_portable}};
#if defined(GRIDMCMC_X86)
  const X86Features features = x86_features();
  if (features.avx2) paths.push_back({"avx2", pair_sum_avx2, distances_popcnt});
  if (features.avx512_popcount) paths.push_back({"avx512", pair_sum_avx512, distances_avx512});
#elif defined(GRIDMCMC_NEON)
  paths.push_back({"neon", pair_sum_neon});
#endif
  return paths;
}

Path chosen_path() {
  const std::vector<Path> paths = available_paths();
  const char* wanted = std::getenv("GRIDMCMC_SIMD");
  if (!wanted || !*wanted) return paths.back();
  std::string names;
  for (const Path& path : paths) {
    if (std::string(wanted) == path.name) return path;
    names += std::string(names.empty() ? "" : ", ") + path.name;
  }
  throw std::invalid_argument("GRIDMCMC_SIMD names a path that this CPU cannot run. Unset it, or " +
                              ("use one of: " + names));
}

}  // namespace

DistanceWeights::DistanceWeights(double odds) {
  for (std::size_t i = 0; i < units.size(); ++i) units[i] = std::pow(odds, i);
  for (std::size_t i = 0; i < eights.size(); ++i) eights[i] = std::pow(odds, 8 * i);
  for (std::size_t i = 0; i < whole.size(); ++i) whole[i] = units[i % 8] * eights[i / 8];
}

std::vector<std::string> simd_paths() {
  std::vector<std::string> names;
  for (const Path& path : available_paths()) names.emplace_back(path.name);
  return names;
}

std::string chosen_simd_path() { return chosen_path().name; }

PairSum chosen_pair_sum() { return chosen_path().pair_sum; }

Distances chosen_distances() { return chosen_path().distances; }

}  // namespace gridmcmc
