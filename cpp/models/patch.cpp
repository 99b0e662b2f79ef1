#include "models/patch.hpp"

#include <cmath>
#include <numeric>
#include <set>

#include "program/render.hpp"
#include "support/log_math.hpp"

namespace gridmcmc {
namespace {

constexpr int kMostPatches = 8;
constexpr double kMostArrangements = 2e8;

Shape square(int side) { return {box(side, side), side, side}; }

// A power series in t, cut off after the power `degree`.
using Series = std::array<double, kMostPatches + 1>;

Series multiply(const Series& a, const Series& b, int degree) {
  Series product{};
  for (int i = 0; i <= degree; ++i) {
    for (int j = 0; i + j <= degree; ++j) product[i + j] += a[i] * b[j];
  }
  return product;
}

}  // namespace

PatchModel::PatchModel(const Grid& grid, std::vector<int> sides,
                       const std::vector<double>& length_weights, double ink_chance)
    : grid_(grid), most_patches_(static_cast<int>(length_weights.size())), ink_chance_(ink_chance) {
  std::erase_if(sides,
                [&](int side) { return side < 1 || side > std::min(grid.rows, grid.columns); });
  const std::set<int> distinct(sides.begin(), sides.end());
  sides_.assign(distinct.rbegin(), distinct.rend());
  if (sides_.empty()) throw std::invalid_argument("no patch size fits the grid; add a smaller one");
  if (most_patches_ < 1 || most_patches_ > kMostPatches || !(ink_chance > 0 && ink_chance <= 1) ||
      !std::ranges::all_of(length_weights, [](double w) { return w > 0 && std::isfinite(w); })) {
    throw std::invalid_argument("a patch model has 1 to 8 patches, and positive weights");
  }
  list_concepts(length_weights);
}

void PatchModel::list_concepts(const std::vector<double>& length_weights) {
  const double total = std::accumulate(length_weights.begin(), length_weights.end(), 0.0);
  concepts_.push_back({{}, kLogZero});
  std::vector<double> shares{1}, priors{0};  // a share is among the concepts of its length
  for (std::size_t parent = 0; parent < concepts_.size(); ++parent) {
    with_patch_.emplace_back(sides_.size());
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      std::vector<int> sides = concepts_[parent].sides;
      if (std::ssize(sides) == most_patches_ || (!sides.empty() && sides_[i] > sides.back()))
        continue;
      sides.push_back(sides_[i]);
      const auto orders = static_cast<double>(sides.size()) /
                          static_cast<double>(std::ranges::count(sides, sides_[i]));
      shares.push_back(shares[parent] * orders / static_cast<double>(sides_.size()));
      priors.push_back(shares.back() * length_weights[sides.size() - 1] / total);
      with_patch_[parent][i] = concepts_.size();
      concepts_.push_back({sides, std::log(priors.back())});
    }
  }
  prior_ = Discrete(priors);
}

Bitboard PatchModel::draw_image(std::size_t concept_index, Random& random) const {
  Bitboard image = 0;
  for (int side : concepts_.at(concept_index).sides) {
    const Bitboard patch = place_at_random(square(side), grid_, random);
    if (ink_chance_ == 0.5) {
      image |= patch & random.bits();
    } else {
      for_each_cell(patch,
                    [&](int cell) { image |= Bitboard{random.uniform() < ink_chance_} << cell; });
    }
  }
  return image;
}

Trial PatchModel::draw_trial(Random& random) const {
  return trial_from([&] { return draw_concept(random); },
                    [&](std::size_t index) { return std::optional(draw_image(index, random)); });
}

// Given the placements, cells are independent, and each depends only on how many patches cover it.
// The larger patches are enumerated as multisets of placements. The 1x1 patches, which would
// multiply that work by the most, are summed in closed form: with t marking one of them, the
// product over cells of sum(t^j / j! * P(cell | j more patches)) has their sum in its coefficients.
class PatchModel::Enumeration {
 public:
  Enumeration(const PatchModel& model, Observed image, double noise, const StopFlag& stop)
      : model_(model),
        image_(image),
        noisy_(noise > 0),
        stop_(stop),
        sums_(model.concepts_.size()) {
    for (std::size_t i = 0; i < model.sides_.size() && model.sides_[i] > 1; ++i) {
      const Shape shape = square(model.sides_[i]);
      for_each_cell(model.grid_.corners(shape), [&](int corner) {
        placements_.push_back({shape.ink << corner, i, 1.0 / model.grid_.placement_count(shape)});
      });
      side_ends_.push_back(placements_.size());
    }
    double arrangements = 1;
    for (int n = 1; n <= model.most_patches_; ++n) {
      arrangements *= static_cast<double>(placements_.size() + n) / n;
    }
    if (arrangements > kMostArrangements) {
      throw std::invalid_argument(
          "the patch model is too large here; allow fewer patches or sizes");
    }
    for (int depth = 0; depth <= model.most_patches_; ++depth) tabulate(depth, noise);
    for (std::size_t i = 0; i < placements_.size(); ++i) {
      Placement& placement = placements_[i];
      placement.clear_from = i;
      for (std::size_t j = i; j < side_ends_[placement.side_index]; ++j) {
        if (placements_[j].cells & placement.cells) placement.clear_from = j + 1;
      }
    }
    gains_.resize(placements_.size());
    later_gains_.resize(placements_.size());
  }

  std::vector<double> run() {
    visit({model_.grid_.cells()}, 0, 0, 0, 0, 0, 1);
    return sums_;
  }

 private:
  struct Placement {
    Bitboard cells;
    std::size_t side_index;
    double chance;
    std::size_t clear_from = 0;  // from here on, no placement of its size overlaps it
  };
  enum Seen { kBlank, kInked, kHidden };
  using CellFactors = std::array<double, 64>;
  // Entry k holds the cells under at least k patches.
  using Coverage = std::array<Bitboard, kMostPatches + 2>;

  Bitboard cells_seen_as(Seen seen) const {
    return std::array{model_.grid_.cells() & ~image_.inkable(), image_.ink, image_.hidden}[seen];
  }

  void tabulate(int depth, double noise) {
    for (Seen seen : {kBlank, kInked, kHidden}) {
      const bool inked = seen == kInked;
      Series cell{};
      double factorial = 1;
      for (int j = 0; j <= kMostPatches; factorial *= ++j) {
        const double blank = std::pow(1 - model_.ink_chance_, depth + j);
        const double right = inked ? 1 - blank : blank, wrong = inked ? blank : 1 - blank;
        cell[j] = (seen == kHidden ? 1 : right * (1 - noise) + wrong * noise) / factorial;
      }
      std::vector<Series>& powers = powers_[depth][seen];
      powers.assign(1, {1});
      while (std::ssize(powers) <= std::max(ink_count(cells_seen_as(seen)), 1)) {
        powers.push_back(multiply(powers.back(), cell, model_.most_patches_ - depth));
      }
    }
  }

  // `last` is the latest placement, made `repeats` times, and `of_its_side` counts its size.
  void visit(const Coverage& coverage, int count, std::size_t concept_index, std::size_t last,
             int repeats, int of_its_side, double weight) {
    const int spare = model_.most_patches_ - count;
    const int uncovered = noisy_ ? 0 : image_.uncovered(coverage[1]);
    if (uncovered <= spare) add_dots(coverage, count, concept_index, weight);
    if (spare == 0) return;
    stop_.check_turn(visits_++);
    if (spare == 2 && (noisy_ || (uncovered == 0 && model_.ink_chance_ < 1))) {
      return add_last_two(coverage, count, concept_index, last, repeats, of_its_side, weight);
    }
    for (std::size_t i = last; i < placements_.size(); ++i) {
      const Placement& next = placements_[i];
      if (uncovered > spare * ink_count(next.cells)) break;
      if (uncovered &&
          image_.uncovered(coverage[1] | next.cells) > (spare - 1) * ink_count(next.cells))
        continue;
      Coverage deeper = coverage;
      for (int k = 0; k <= count; ++k) deeper[k + 1] |= coverage[k] & next.cells;
      const int same_place = i == last ? repeats + 1 : 1;
      const int same_side = next.side_index == placements_[last].side_index ? of_its_side + 1 : 1;
      visit(deeper, count + 1, model_.with_patch_[concept_index][next.side_index], i, same_place,
            same_side, weight * next.chance * same_side / same_place);
    }
  }

  static double product_over(Bitboard cells, const CellFactors& factors) {
    const int corner = std::countr_zero(cells);
    if (cells >> corner == box(2, 2)) {  // nearly all last patches are of this size
      const double* top = &factors[corner];
      return (top[0] * top[1]) * (top[kMaxSide] * top[kMaxSide + 1]);
    }
    double product = 1;
    for_each_cell(cells, [&](int cell) { product *= factors[cell]; });
    return product;
  }

  // Does what visit() would for the last two patches, which are nearly all of the work. No cell
  // may have zero probability, so that a patch multiplies the likelihood by a gain for each cell.
  void add_last_two(const Coverage& coverage, int count, std::size_t concept_index,
                    std::size_t last, int repeats, int of_its_side, double weight) {
    CellFactors gain{}, next_gain{};
    double all_gains = 0;
    for (int depth = 0; depth <= count && coverage[depth]; ++depth) {
      for (Seen seen : {kBlank, kInked, kHidden}) {
        const Bitboard cells = coverage[depth] & ~coverage[depth + 1] & cells_seen_as(seen);
        if (!cells) continue;
        const Series& one = powers_[depth][seen][1];
        const double first = one[1] / one[0], second = 2 * one[2] / one[1];
        weight *= powers_[depth][seen][ink_count(cells)][0];
        all_gains += first * ink_count(cells);
        for_each_cell(cells, [&](int cell) { gain[cell] = first, next_gain[cell] = second; });
      }
    }
    for (std::size_t i = placements_.size(); i-- > last;) {
      const bool ends_side = i + 1 == side_ends_[placements_[i].side_index];
      gains_[i] = product_over(placements_[i].cells, gain);
      later_gains_[i] = gains_[i] + (ends_side ? 0 : later_gains_[i + 1]);
    }
    CellFactors under = gain;
    for (std::size_t i = last; i < placements_.size(); ++i) {
      const auto& [cells, side, chance, clear_from] = placements_[i];
      const int same_place = i == last ? repeats + 1 : 1;
      const int same_side = side == placements_[last].side_index ? of_its_side + 1 : 1;
      const double with_one = weight * gains_[i] * chance * same_side / same_place;
      const std::size_t longer = model_.with_patch_[concept_index][side];
      const std::vector<std::size_t>& longest = model_.with_patch_[longer];
      sums_[longer] += with_one;

      double dot_gains = all_gains;
      for (Bitboard rest = cells; rest; rest &= rest - 1) {
        const int cell = std::countr_zero(rest);
        under[cell] = next_gain[cell];
        dot_gains += next_gain[cell] - gain[cell];
      }
      if (model_.sides_.back() == 1) sums_[longest.back()] += with_one * dot_gains * dot_chance_;
      double alike = product_over(cells, under) / (same_place + 1);
      for (std::size_t j = i + 1; j < clear_from; ++j)
        alike += product_over(placements_[j].cells, under);
      if (clear_from < side_ends_[side]) alike += later_gains_[clear_from];
      sums_[longest[side]] += with_one * chance * (same_side + 1) * alike;
      for (std::size_t j = side_ends_[side]; j < placements_.size(); ++j) {
        const Placement& smaller = placements_[j];
        sums_[longest[smaller.side_index]] +=
            with_one * smaller.chance * product_over(smaller.cells, under);
      }
      for_each_cell(cells, [&](int cell) { under[cell] = gain[cell]; });
    }
  }

  void add_dots(const Coverage& coverage, int count, std::size_t concept_index, double weight) {
    const int degree = model_.sides_.back() == 1 ? model_.most_patches_ - count : 0;
    Series series = powers_[0][kHidden][ink_count(image_.hidden)];
    for (int depth = 0; depth <= count && coverage[depth]; ++depth) {
      const Bitboard cells = coverage[depth] & ~coverage[depth + 1];
      const Series& blank = powers_[depth][kBlank][image_.strays(cells)];
      const Series& inked = powers_[depth][kInked][ink_count(cells & image_.ink)];
      if (degree == 0) {
        series[0] *= blank[0] * inked[0];
      } else {
        series = multiply(series, multiply(blank, inked, degree), degree);
      }
    }
    for (int dots = 0;; ++dots) {
      sums_[concept_index] += weight * series[dots];
      if (dots == degree) break;
      concept_index = model_.with_patch_[concept_index].back();
      weight *= (dots + 1) * dot_chance_;
    }
  }

  const PatchModel& model_;
  Observed image_;
  bool noisy_;
  const StopFlag& stop_;
  std::size_t visits_ = 0;
  std::vector<Placement> placements_;
  std::vector<std::size_t> side_ends_;  // where the placements of each size end
  const double dot_chance_ = 1.0 / model_.grid_.cell_count();
  // By depth, by how the cells were seen, and by their number.
  std::array<std::array<std::vector<Series>, 3>, kMostPatches + 1> powers_;
  std::vector<double> gains_, later_gains_;  // scratch for add_last_two(), by placement
  std::vector<double> sums_;
};

std::vector<double> PatchModel::likelihoods(Observed image, double noise,
                                            const StopFlag& stop) const {
  grid_.check(image);
  return Enumeration(*this, image, noise, stop).run();
}

}  // namespace gridmcmc
