// The pixel model: a concept is a probability for each cell, each from Beta(alpha, beta).
#pragma once

#include <span>
#include <vector>

#include "bitmap/bitboard.hpp"
#include "models/trials.hpp"
#include "support/random.hpp"

namespace gridmcmc {

class PixelModel {
 public:
  using Concept = std::vector<double>;  // row after row

  PixelModel(const Grid& grid, double alpha, double beta);

  Concept draw_concept(Random& random) const;
  Bitboard draw_image(const Concept& cells, Random& random) const;
  Trial draw_trial(Random& random) const;

  double log_evidence(std::span<const Observed> examples, double noise) const;
  // The posterior mean of the concept, which is also the predictive of an image before noise.
  Concept posterior_mean(std::span<const Observed> examples, double noise) const;

 private:
  struct CellPosterior {
    double log_evidence;
    double mean;
  };
  std::vector<CellPosterior> cell_posteriors(std::span<const Observed> examples,
                                             double noise) const;
  CellPosterior cell_posterior(int inked, int total, double noise) const;
  double log_chance_of_sequence(int inked, int total) const;

  Grid grid_;
  double alpha_;
  double beta_;
  std::vector<double> log_rising_alpha_, log_rising_beta_, log_rising_both_, log_factorial_;
  Discrete cell_in_four_images_;
  Discrete row_of_one_image_;
};

}  // namespace gridmcmc
