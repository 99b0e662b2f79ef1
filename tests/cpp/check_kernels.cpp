// Checks every SIMD path against the plain sum, and against the portable path to the bit. It needs
// no Python, so that .ci/cross can run it for another processor.
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "bitmap/cloud.hpp"

using namespace gridmcmc;

namespace {

Cloud random_cloud(std::size_t size, Bitboard example, Random& random) {
  Cloud cloud;
  while (cloud.size() < size) {
    // Distances 0 and 64 are the ends of the kernels' tables.
    const Bitboard sparse = random.bits() & random.bits() & random.bits();
    cloud.add(random.pick(std::array{random.bits(), sparse, example ^ sparse, example, ~example,
                                     Bitboard{0}}),
              random.uniform());
  }
  return cloud;
}

double plain_sum(const Cloud& outer, const Cloud& inner, Bitboard example, double odds) {
  double sum = 0;
  for (std::size_t o = 0; o < outer.size(); ++o) {
    for (std::size_t i = 0; i < inner.size(); ++i) {
      const int distance = std::popcount((outer.images[o] | inner.images[i]) ^ example);
      sum += outer.weights[o] * inner.weights[i] * std::pow(odds, distance);
    }
  }
  return sum;
}

}  // namespace

int main() {
  std::vector<PairSum> kernels;
  for (const std::string& path : simd_paths()) {
    setenv("GRIDMCMC_SIMD", path.c_str(), 1);
    kernels.push_back(chosen_pair_sum());
    std::printf("%s\n", path.c_str());
  }
  Random random(0);
  for (int trial = 0; trial < 20'000; ++trial) {
    const Bitboard example = random.bits();
    const Cloud outer = random_cloud(random.below(6), example, random);
    const Cloud inner = random_cloud(random.below(30), example, random);
    const double odds = random.pick(std::array{0.0, 1e-4, 0.02, 0.9, 1.0});
    const DistanceWeights by_distance(odds);
    const double portable = kernels[0](outer.view(), inner.view(), example, by_distance);
    bool agrees = std::abs(portable - plain_sum(outer, inner, example, odds)) <= 1e-12 * portable;
    for (PairSum kernel : kernels) {
      agrees = agrees && kernel(outer.view(), inner.view(), example, by_distance) == portable;
    }
    if (!agrees) {
      std::printf("The kernels disagree in trial %d.\n", trial);
      return EXIT_FAILURE;
    }
  }
}
