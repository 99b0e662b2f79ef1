#include "models/pixel.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "bitmap/tally.hpp"
#include "support/log_math.hpp"

namespace gridmcmc {
namespace {

// Entry n is the log of x (x + 1) ... (x + n - 1).
std::vector<double> log_rising(double x) {
  std::vector<double> table{0};
  for (std::size_t n = 0; n < kMaxExamples; ++n) {
    table.push_back(table.back() + std::log(x + static_cast<double>(n)));
  }
  return table;
}

// The log of a Gamma(shape) variate, by Marsaglia and Tsang's method on shape + 1.
double draw_log_gamma(double shape, Random& random) {
  const double d = shape + 2.0 / 3, c = 1 / std::sqrt(9 * d);
  for (;;) {
    const double radius = std::sqrt(-2 * std::log(random.uniform()));
    const double normal = radius * std::cos(2 * std::numbers::pi * random.uniform());
    const double cube = std::pow(1 + c * normal, 3);
    if (cube > 0 &&
        std::log(random.uniform()) < normal * normal / 2 + d * (1 - cube + std::log(cube))) {
      return std::log(d * cube) + std::log(random.uniform()) / shape;
    }
  }
}

}  // namespace

PixelModel::PixelModel(const Grid& grid, double alpha, double beta)
    : grid_(grid),
      alpha_(alpha),
      beta_(beta),
      log_rising_alpha_(log_rising(alpha)),
      log_rising_beta_(log_rising(beta)),
      log_rising_both_(log_rising(alpha + beta)),
      log_factorial_(log_rising(1)) {
  if (!(alpha > 0 && beta > 0 && std::isfinite(alpha + beta))) {
    throw std::invalid_argument("alpha and beta must be positive");
  }
  std::vector<double> sequences, rows;
  for (unsigned images = 0; images < 1 << kImagesOfConcept; ++images) {
    sequences.push_back(std::exp(log_chance_of_sequence(ink_count(images), kImagesOfConcept)));
  }
  for (unsigned row = 0; row < 1u << grid.columns; ++row) {
    rows.push_back(std::pow(alpha / (alpha + beta), ink_count(row)) *
                   std::pow(beta / (alpha + beta), grid.columns - ink_count(row)));
  }
  cell_in_four_images_ = Discrete(sequences);
  row_of_one_image_ = Discrete(rows);
}

double PixelModel::log_chance_of_sequence(int inked, int total) const {
  return log_rising_alpha_[inked] + log_rising_beta_[total - inked] - log_rising_both_[total];
}

PixelModel::Concept PixelModel::draw_concept(Random& random) const {
  Concept cells(grid_.cell_count());
  for (double& cell : cells) {
    const double log_on = draw_log_gamma(alpha_, random), log_off = draw_log_gamma(beta_, random);
    cell = 1 / (1 + std::exp(log_off - log_on));
  }
  return cells;
}

Bitboard PixelModel::draw_image(const Concept& cells, Random& random) const {
  Bitboard image = 0;
  std::size_t i = 0;
  for_each_cell(grid_.cells(),
                [&](int cell) { image |= Bitboard{random.uniform() < cells.at(i++)} << cell; });
  return image;
}

// The concepts are summed out, which gives the same distribution without any Beta variate.
Trial PixelModel::draw_trial(Random& random) const {
  Trial trial{};
  for_each_cell(grid_.cells(), [&](int cell) {
    const Bitboard inked = cell_in_four_images_.draw(random);
    for (int i = 0; i < kImagesOfConcept; ++i) trial[i] |= (inked >> i & 1) << cell;
  });
  for (std::size_t i = kImagesOfConcept; i < trial.size(); ++i) {
    for (int row = 0; row < grid_.rows; ++row) {
      trial[i] |= Bitboard{row_of_one_image_.draw(random)} << cell_index(row, 0);
    }
  }
  return trial;
}

// Sums over how many of the inked observations are real, and how many of the blanks are lost ink.
PixelModel::CellPosterior PixelModel::cell_posterior(int inked, int total, double noise) const {
  const auto log_choose = [&](int n, int k) {
    return log_factorial_[n] - log_factorial_[k] - log_factorial_[n - k];
  };
  const double log_flip = std::log(noise), log_keep = std::log1p(-noise);
  LogSum evidence, weighted_mean;
  for (int real = noise > 0 ? 0 : inked; real <= inked; ++real) {
    for (int lost = 0; lost <= (noise > 0 ? total - inked : 0); ++lost) {
      const int flips = inked - real + lost;
      const double log_term = log_choose(inked, real) + log_choose(total - inked, lost) +
                              (flips ? flips * log_flip : 0) + (total - flips) * log_keep +
                              log_chance_of_sequence(real + lost, total);
      evidence.add(log_term);
      weighted_mean.add(log_term + std::log((alpha_ + real + lost) / (alpha_ + beta_ + total)));
    }
  }
  return {evidence.value(), std::exp(weighted_mean.value() - evidence.value())};
}

std::vector<PixelModel::CellPosterior> PixelModel::cell_posteriors(
    std::span<const Observed> examples, double noise) const {
  const std::vector<Tallied> tally = tally_examples(grid_, examples);
  std::map<std::pair<int, int>, CellPosterior> by_count;
  std::vector<CellPosterior> cells;
  for_each_cell(grid_.cells(), [&](int cell) {
    int inked = 0, seen = 0;
    for (const auto& [image, repeats] : tally) {
      inked += image.ink >> cell & 1 ? repeats : 0;
      seen += image.hidden >> cell & 1 ? 0 : repeats;
    }
    if (!by_count.contains({inked, seen}))
      by_count[{inked, seen}] = cell_posterior(inked, seen, noise);
    cells.push_back(by_count[{inked, seen}]);
  });
  return cells;
}

double PixelModel::log_evidence(std::span<const Observed> examples, double noise) const {
  double total = 0;
  for (const CellPosterior& cell : cell_posteriors(examples, noise)) total += cell.log_evidence;
  return total;
}

PixelModel::Concept PixelModel::posterior_mean(std::span<const Observed> examples,
                                               double noise) const {
  Concept means;
  for (const CellPosterior& cell : cell_posteriors(examples, noise)) means.push_back(cell.mean);
  return means;
}

}  // namespace gridmcmc
