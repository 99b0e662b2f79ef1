#include "bitmap/kernels.hpp"

#include <cmath>
#include <cstdlib>
#include <numeric>

#if defined(__x86_64__)
#include <immintrin.h>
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
  for (Bitboard image : images) *distances++ = ink_count((image | added) ^ example);
}

#if defined(__x86_64__)

// With AVX2 alone, one POPCNT an image is as fast as counting nibbles in vectors.
[[gnu::target("popcnt")]] void distances_popcnt(std::span<const Bitboard> images, Bitboard added,
                                                Bitboard example, std::uint8_t* distances) {
  for (Bitboard image : images) *distances++ = _mm_popcnt_u64((image | added) ^ example);
}

[[gnu::target("avx512f,avx512vpopcntdq")]] void distances_avx512(std::span<const Bitboard> images,
                                                                 Bitboard added, Bitboard example,
                                                                 std::uint8_t* distances) {
  const __m512i other = _mm512_set1_epi64(static_cast<long long>(added));
  const __m512i wanted = _mm512_set1_epi64(static_cast<long long>(example));
  for (std::size_t i = 0; i < images.size(); i += kLanes) {
    const std::size_t left = images.size() - i;
    const auto live = static_cast<__mmask8>(left >= kLanes ? 0xff : (1u << left) - 1);
    const __m512i some = _mm512_maskz_loadu_epi64(live, &images[i]);
    _mm512_mask_cvtepi64_storeu_epi8(distances + i, live,
                                     _mm512_popcnt_epi64((some | other) ^ wanted));
  }
}

[[gnu::target("avx2")]] __m256i ink_counts(__m256i boards) {
  const __m256i nibble = _mm256_set1_epi8(0x0f);
  const __m256i counts =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i low = _mm256_shuffle_epi8(counts, boards & nibble);
  const __m256i high = _mm256_shuffle_epi8(counts, _mm256_srli_epi64(boards, 4) & nibble);
  return _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256());
}

[[gnu::target("avx2")]] double pair_sum_avx2(WeightedImages outer, WeightedImages inner,
                                             Bitboard example, const DistanceWeights& by_distance) {
  Lanes sums{};
  const __m256i wanted = _mm256_set1_epi64x(static_cast<long long>(example));
  for (std::size_t i = 0; i < inner.images.size(); i += 4) {
    const __m256i live =
        _mm256_cmpgt_epi64(_mm256_set1_epi64x(static_cast<long long>(inner.images.size() - i)),
                           _mm256_setr_epi64x(0, 1, 2, 3));
    const __m256i images =
        _mm256_maskload_epi64(reinterpret_cast<const long long*>(&inner.images[i]), live);
    __m256d sum = _mm256_setzero_pd();
    for (std::size_t o = 0; o < outer.images.size(); ++o) {
      const __m256i other = _mm256_set1_epi64x(static_cast<long long>(outer.images[o]));
      const __m256i distances = ink_counts((images | other) ^ wanted);
      sum += outer.weights[o] * _mm256_i64gather_pd(by_distance.whole.data(), distances, 8);
    }
    double* half = &sums[i % kLanes];
    _mm256_storeu_pd(half,
                     _mm256_loadu_pd(half) + sum * _mm256_maskload_pd(&inner.weights[i], live));
  }
  return total(sums);
}

[[gnu::target("avx512f,avx512vpopcntdq")]] double pair_sum_avx512(
    WeightedImages outer, WeightedImages inner, Bitboard example,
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
      const __m512i distances = _mm512_popcnt_epi64((images | other) ^ wanted);
      sum += outer.weights[o] * (_mm512_maskz_permutexvar_pd(live, distances, units) *
                                 _mm512_permutex2var_pd(low_eights, distances >> 3, high_eights));
    }
    sums += sum * _mm512_maskz_loadu_pd(live, &inner.weights[i]);
  }
  Lanes lanes;
  _mm512_storeu_pd(lanes.data(), sums);
  return total(lanes);
}

#endif

struct Path {
  const char* name;
  PairSum pair_sum;
  Distances distances = distances_portable;
};

std::vector<Path> available_paths() {
  std::vector<Path> paths{{"portable", pair_sum_portable}};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) paths.push_back({"avx2", pair_sum_avx2, distances_popcnt});
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vpopcntdq")) {
    paths.push_back({"avx512", pair_sum_avx512, distances_avx512});
  }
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
