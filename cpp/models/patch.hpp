// The patch model: a concept is a few square sizes. An image places each square at random and inks
// some of its cells. A cell's probability is drawn afresh for every image, so only its mean
// matters.
#pragma once

#include <vector>

#include "bitmap/bitboard.hpp"
#include "models/trials.hpp"
#include "support/random.hpp"
#include "support/stopping.hpp"

namespace gridmcmc {

class PatchModel {
 public:
  // The order of its patches changes nothing, so a concept is their sides, the largest first.
  struct Concept {
    std::vector<int> sides;
    double log_prior;
  };

  // Sides that cannot fit the grid are left out. `length_weights` are for 1, 2, ... patches.
  PatchModel(const Grid& grid, std::vector<int> sides, const std::vector<double>& length_weights,
             double ink_chance);

  const std::vector<Concept>& concepts() const { return concepts_; }
  std::size_t draw_concept(Random& random) const { return prior_.draw(random); }
  Bitboard draw_image(std::size_t concept_index, Random& random) const;
  Trial draw_trial(Random& random) const;

  // P(image | concept) for each concept, exactly.
  std::vector<double> likelihoods(Observed image, double noise, const StopFlag& stop) const;

 private:
  class Enumeration;

  void list_concepts(const std::vector<double>& length_weights);

  Grid grid_;
  std::vector<int> sides_;  // descending
  int most_patches_;
  double ink_chance_;
  std::vector<Concept> concepts_;  // the first has no patch, and no prior
  // [concept][index of a side no larger than its last]: the concept with that patch added.
  std::vector<std::vector<std::size_t>> with_patch_;
  Discrete prior_;
};

}  // namespace gridmcmc
