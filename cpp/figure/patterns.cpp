#include "figure/patterns.hpp"

#include <cmath>

#include "figure/shapes.hpp"

namespace gridmcmc::figure {

Patterns::Patterns(const Grid& grid, std::vector<Pattern> patterns)
    : grid_(grid), patterns_(std::move(patterns)), not_plain_(kMaxSide * kMaxSide + 1) {
  for (const Pattern& pattern : patterns_) {
    std::vector<Placed>& placed = placed_.emplace_back();
    for (std::uint32_t t = 0; t < pattern.tyings.size(); ++t) {
      const Tying& tying = pattern.tyings[t];
      Bitboard cells = tying.ink;
      for (Bitboard group : tying.groups) {
        if (!group || group & cells) throw std::invalid_argument("a tying's groups overlap");
        cells |= group;
      }
      const Shape shape = shape_of(cells);
      if (shape.ink != cells) throw std::invalid_argument("a tying is not in the corner");
      if (tying.groups.size() < 2) continue;
      for_each_cell(grid.corners(shape), [&](int at) { placed.push_back({t, at, cells << at}); });
    }
  }
  for (std::size_t groups = 0; groups < not_plain_.size(); ++groups) {
    for (std::size_t d = 0; d < kDensities.size(); ++d) {
      not_plain_[groups][d] =
          1 - std::pow(kDensities[d], groups) - std::pow(1 - kDensities[d], groups);
    }
  }
}

bool Patterns::is_possible(std::size_t index) const {
  return !placed_[index / kDensities.size()].empty();
}

// The mixed draws are summed apart from the plain ones, since a difference would lose its digits.
Patterns::ByDensity Patterns::sum_groups(const Tying& tying, int corner, bool may_be_plain,
                                         Bitboard ink, Bitboard blank, const Flips& flips) {
  ByDensity all_ink{}, all_blank{}, mixed{};
  bool is_first = true;
  for (Bitboard group : tying.groups) {
    group <<= corner;
    if (flips.odds == 0 && group & ink && group & blank) return {};
    const double if_ink = flips[ink_count(group & blank)], if_blank = flips[ink_count(group & ink)];
    for (std::size_t d = 0; d < kDensities.size(); ++d) {
      const double inked = kDensities[d] * if_ink, left = (1 - kDensities[d]) * if_blank;
      mixed[d] = mixed[d] * (inked + left) + all_ink[d] * left + all_blank[d] * inked;
      all_ink[d] = is_first ? inked : all_ink[d] * inked;
      all_blank[d] = is_first ? left : all_blank[d] * left;
    }
    is_first = false;
  }
  for (std::size_t d = 0; may_be_plain && d < kDensities.size(); ++d) {
    mixed[d] += all_ink[d] + all_blank[d];
  }
  return mixed;
}

void Patterns::likelihoods(const Observed& observed, const Flips& flips,
                           std::span<double> out) const {
  const Bitboard blank = grid_.blank(observed);
  std::ranges::fill(out, 0);
  for (std::size_t p = 0; p < patterns_.size(); ++p) {
    const Pattern& pattern = patterns_[p];
    for (const auto& [t, corner, cells] : placed_[p]) {
      const Tying& tying = pattern.tyings[t];
      const Bitboard wrong = (observed.ink & ~cells) | (tying.ink << corner & blank);
      if (wrong && flips.odds == 0) continue;
      const double weight = flips[ink_count(wrong)] / static_cast<double>(placed_[p].size());
      const ByDensity sums =
          sum_groups(tying, corner, pattern.may_be_plain, observed.ink, blank, flips);
      for (std::size_t d = 0; d < kDensities.size(); ++d) {
        const double kept = pattern.may_be_plain ? 1 : not_plain_[tying.groups.size()][d];
        out[p * kDensities.size() + d] += weight * sums[d] / kept;
      }
    }
  }
}

void Patterns::draw(std::size_t index, Random& random, std::span<Bitboard> out) const {
  const Pattern& pattern = patterns_[index / kDensities.size()];
  const double density = kDensities[index % kDensities.size()];
  for (Bitboard& image : out) {
    const auto [t, corner, cells] = random.pick(placed_[index / kDensities.size()]);
    const Tying& tying = pattern.tyings[t];
    do {
      image = tying.ink << corner;
      for (Bitboard group : tying.groups) image |= random.uniform() < density ? group << corner : 0;
    } while (!pattern.may_be_plain && (image == cells || image == tying.ink << corner));
  }
}

}  // namespace gridmcmc::figure
