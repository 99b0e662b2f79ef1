// The pixel model: a concept is a probability for each cell, each from Beta(alpha, beta).
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "models/trials.hpp"
#include "support/random.hpp"
#include "support/stopping.hpp"

namespace gridmcmc {

// A board is stride * stride bits as bytes, lowest first, so that one code serves every size. An
// example is two boards: its ink, and its hidden cells.
class PixelModel {
 public:
  using Concept = std::vector<double>;  // row after row

  PixelModel(int rows, int columns, int stride, double alpha, double beta);

  std::size_t example_bytes() const { return 2 * board_bytes_; }

  Concept draw_concept(Random& random) const;
  // Appends `count` boards.
  void draw_images(const Concept& cells, std::size_t count, Random& random, std::string& boards,
                   const StopFlag& stop) const;
  // Only for a grid that fits a Bitboard.
  std::function<Trial(Random&)> trial_source() const;

  double log_evidence(std::string_view examples, double noise, const StopFlag& stop) const;
  // The posterior mean of the concept, which is also the predictive of an image before noise.
  Concept posterior_mean(std::string_view examples, double noise, const StopFlag& stop) const;

 private:
  struct CellPosterior {
    double log_evidence;
    double mean;
  };
  std::vector<CellPosterior> cell_posteriors(std::string_view examples, double noise,
                                             const StopFlag& stop) const;
  CellPosterior cell_posterior(int inked, int total, double noise) const;
  double log_chance_of_sequence(int inked, int total) const;

  int rows_;
  int columns_;
  std::size_t board_bytes_ = 0;
  std::vector<std::size_t> places_;  // of the cells' bits, row after row
  double alpha_;
  double beta_;
  std::vector<double> log_rising_alpha_, log_rising_beta_, log_rising_both_, log_factorial_;
};

}  // namespace gridmcmc
