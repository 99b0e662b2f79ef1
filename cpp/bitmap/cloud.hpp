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

  void add_placements(const Shape& shape, Bitboard corners, double weight_each) {
    for_each_cell(corners, [&](int corner) { add(shape.ink << corner, weight_each); });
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

  // Adds the unions of two draws from one cloud, listing each unordered pair once.
  void add_two_of(const Cloud& cloud, double scale) {
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      const double weight = scale * cloud.weights[i];
      add(cloud.images[i], weight * cloud.weights[i]);
      for (std::size_t j = 0; j < i; ++j) {
        add(cloud.images[i] | cloud.images[j], 2 * weight * cloud.weights[j]);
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
};

}  // namespace gridmcmc
