#include "models/pixel.hpp"

#include <cmath>
#include <numbers>
#include <optional>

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

PixelModel::PixelModel(int rows, int columns, int stride, double alpha, double beta)
    : rows_(rows),
      columns_(columns),
      alpha_(alpha),
      beta_(beta),
      log_rising_alpha_(log_rising(alpha)),
      log_rising_beta_(log_rising(beta)),
      log_rising_both_(log_rising(alpha + beta)),
      log_factorial_(log_rising(1)) {
  if (!(alpha > 0 && beta > 0 && std::isfinite(alpha + beta))) {
    throw std::invalid_argument("alpha and beta must be positive");
  }
  if (std::min(rows, columns) < 1 || std::max(rows, columns) > stride || stride % 8 ||
      stride > 64) {
    throw std::invalid_argument("the grid does not fit its boards");
  }
  board_bytes_ = static_cast<std::size_t>(stride * stride / 8);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) places_.push_back(stride * row + column);
  }
}

double PixelModel::log_chance_of_sequence(int inked, int total) const {
  return log_rising_alpha_[inked] + log_rising_beta_[total - inked] - log_rising_both_[total];
}

PixelModel::Concept PixelModel::draw_concept(Random& random) const {
  Concept cells(places_.size());
  for (double& cell : cells) {
    const double log_on = draw_log_gamma(alpha_, random), log_off = draw_log_gamma(beta_, random);
    cell = 1 / (1 + std::exp(log_off - log_on));
  }
  return cells;
}

void PixelModel::draw_images(const Concept& cells, std::size_t count, Random& random,
                             std::string& boards, const StopFlag& stop) const {
  if (cells.size() != places_.size()) throw std::invalid_argument("give a chance for each cell");
  for (std::size_t image = 0; image < count; ++image) {
    stop.check_turn(image);
    const std::size_t start = boards.size();
    boards.append(board_bytes_, 0);
    for (std::size_t i = 0; i < places_.size(); ++i) {
      boards[start + places_[i] / 8] |=
          static_cast<char>((random.uniform() < cells[i]) << places_[i] % 8);
    }
  }
}

// The concepts are summed out, which gives the same distribution without any Beta variate.
std::function<Trial(Random&)> PixelModel::trial_source() const {
  const Grid grid(rows_, columns_);
  std::vector<double> sequences, rows;
  for (unsigned images = 0; images < 1 << kImagesOfConcept; ++images) {
    sequences.push_back(std::exp(log_chance_of_sequence(ink_count(images), kImagesOfConcept)));
  }
  for (unsigned row = 0; row < 1u << grid.columns; ++row) {
    rows.push_back(std::pow(alpha_ / (alpha_ + beta_), ink_count(row)) *
                   std::pow(beta_ / (alpha_ + beta_), grid.columns - ink_count(row)));
  }
  return [grid, cell_in_four_images = Discrete(sequences),
          row_of_one_image = Discrete(rows)](Random& random) {
    Trial trial{};
    for_each_cell(grid.cells(), [&](int cell) {
      const Bitboard inked = cell_in_four_images.draw(random);
      for (int i = 0; i < kImagesOfConcept; ++i) trial[i] |= (inked >> i & 1) << cell;
    });
    for (std::size_t i = kImagesOfConcept; i < trial.size(); ++i) {
      for (int row = 0; row < grid.rows; ++row) {
        trial[i] |= Bitboard{row_of_one_image.draw(random)} << cell_index(row, 0);
      }
    }
    return trial;
  };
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

std::vector<PixelModel::CellPosterior> PixelModel::cell_posteriors(std::string_view examples,
                                                                   double noise,
                                                                   const StopFlag& stop) const {
  const std::size_t count = examples.size() / example_bytes();
  if (count == 0 || count > kMaxExamples || examples.size() % example_bytes()) {
    throw std::invalid_argument("give 1 to 1000 examples");
  }
  // By how often a cell was seen, and how often with ink.
  std::vector<std::vector<std::optional<CellPosterior>>> known(count + 1);
  std::vector<CellPosterior> cells;
  cells.reserve(places_.size());
  for (std::size_t place : places_) {
    int inked = 0, seen = 0;
    for (std::size_t at = place / 8; at < examples.size(); at += example_bytes()) {
      const int is_seen = ~examples[at + board_bytes_] >> place % 8 & 1;
      seen += is_seen;
      inked += examples[at] >> place % 8 & is_seen;
    }
    known[seen].resize(seen + 1);
    std::optional<CellPosterior>& cell = known[seen][inked];
    if (!cell) {
      if (count > 64) stop.check();  // with noise, the sum grows as the square of the count
      cell = cell_posterior(inked, seen, noise);
    }
    cells.push_back(*cell);
  }
  return cells;
}

double PixelModel::log_evidence(std::string_view examples, double noise,
                                const StopFlag& stop) const {
  double total = 0;
  for (const CellPosterior& cell : cell_posteriors(examples, noise, stop))
    total += cell.log_evidence;
  return total;
}

PixelModel::Concept PixelModel::posterior_mean(std::string_view examples, double noise,
                                               const StopFlag& stop) const {
  Concept means;
  for (const CellPosterior& cell : cell_posteriors(examples, noise, stop))
    means.push_back(cell.mean);
  return means;
}

}  // namespace gridmcmc
