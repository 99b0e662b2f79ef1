// A weighted set of partial images: what some of a program's placements may have inked.
#pragma once

#include <vector>

#include "bitmap/bitboard.hpp"
#include "bitmap/kernels.hpp"
#include "support/flat_map.hpp"

namespace gridmcmc {

struct Cloud {
  std::vector<Bitboard> images;
  std::vector<double> weights;

  std::size_t size() const { return images.size(); }
  WeightedImages view() const { return {images, weights}; }

  void clear() {
    images.clear();
    weights.clear();
  }

  void add(Bitboard image, double weight) {
    images.push_back(image);
    weights.push_back(weight);
  }

  // Adds the unions of `copies` placements of a shape, each uniform over `corners`. Orders of the
  // same placements are listed once.
  void add_copies(Bitboard shape, Bitboard corners, int copies, double weight) {
    for (int copy = 1; copy <= copies; ++copy)
      weight *= static_cast<double>(copy) / ink_count(corners);
    add_in_order(shape, corners, copies, 0, weight, 0);
  }
  // How many images that adds.
  static double count_of_copies(int placements, int copies) {
    double count = 1;
    for (int copy = 0; copy < copies; ++copy) count = count * (placements + copy) / (copy + 1);
    return count;
  }

  // Adds the union of every pair.
  void add_unions(const Cloud& first, const Cloud& second) {
    std::size_t at = size();
    images.resize(at + first.size() * second.size());
    weights.resize(images.size());
    for (std::size_t i = 0; i < first.size(); ++i) {
      for (std::size_t j = 0; j < second.size(); ++j, ++at) {
        images[at] = first.images[i] | second.images[j];
        weights[at] = first.weights[i] * second.weights[j];
      }
    }
  }

  void merge_equal(FlatMap<Bitboard, double>& scratch) {
    scratch.clear(size());
    for (std::size_t i = 0; i < size(); ++i) scratch[images[i]] += weights[i];
    std::size_t kept = 0;
    for (const auto& [image, weight] : scratch) images[kept] = image, weights[kept++] = weight;
    images.resize(kept);
    weights.resize(kept);
  }

 private:
  // `stacked` copies already lie at the first of `corners`.
  void add_in_order(Bitboard shape, Bitboard corners, int copies, int stacked, double weight,
                    Bitboard image) {
    for (; corners; corners &= corners - 1, stacked = 0) {
      const Bitboard more = image | shape << std::countr_zero(corners);
      const double share = stacked ? weight / (stacked + 1) : weight;
      if (copies == 1) {
        add(more, share);
      } else {
        add_in_order(shape, corners, copies - 1, stacked + 1, share, more);
      }
    }
  }
};

}  // namespace gridmcmc
