#include "figure/own_shape.hpp"

#include <numeric>

#include "support/flat_map.hpp"

namespace gridmcmc::figure {
namespace {

// How many images near the examples are tried: as they are, and with flips.
constexpr double kMostCompletions = 1 << 17;
constexpr double kMostNeighbours = 3000;
constexpr int kMostCellsToListAll = 16;

// A sum over the shapes that reach all four sides of a box, by inclusion and exclusion.
// `sum_within(cells)` is that over all the images with no ink elsewhere.
template <class SumWithin>
double sum_over_tight(int rows, int columns, const SumWithin& sum_within) {
  const Bitboard row = box(1, columns), column = box(rows, 1);
  const std::array sides{row, row << cell_index(rows - 1, 0), column, column << (columns - 1)};
  double total = 0;
  for (unsigned bare = 0; bare < 16; ++bare) {
    Bitboard cells = box(rows, columns);
    for (int side = 0; side < 4; ++side) cells &= bare >> side & 1 ? ~sides[side] : cells;
    total += (std::popcount(bare) % 2 ? -1 : 1) * sum_within(cells);
  }
  return std::max(total, 0.0);
}

// The sum of odds^distance over all the images with no ink outside `cells`.
double sum_within(Bitboard cells, const Sight& example, const Flips& flips) {
  const double outside = flips[ink_count(example.ink & ~cells)];
  if (outside == 0) return 0;
  return std::ldexp(outside, ink_count(cells & example.hidden)) *
         std::pow(1 + flips.odds, ink_count(cells & ~example.hidden));
}

template <class Visit>
void for_each_box(const Grid& grid, const Visit& visit) {
  for (int rows = 1; rows <= grid.rows; ++rows) {
    for (int columns = 1; columns <= grid.columns; ++columns) {
      visit(Shape{box(rows, columns), rows, columns});
    }
  }
}

// No shape's distances from these two examples add up to less.
int least_gap(const Sight& first, const Sight& second) {
  int most_shared = 0;
  for (int orientation = 0; orientation < kOrientations; ++orientation) {
    const Bitboard ink = turned_board(first.ink, orientation);
    const Bitboard target = turned_board(first.target(), orientation);
    for (int down = 1 - kMaxSide; down < kMaxSide; ++down) {
      for (int right = 1 - kMaxSide; right < kMaxSide; ++right) {
        const int shared = ink_count(shifted(ink, down, right) & second.target()) +
                           ink_count(shifted(target, down, right) & second.ink);
        most_shared = std::max(most_shared, shared);
      }
    }
  }
  return ink_count(first.ink) + ink_count(second.ink) - most_shared;
}

template <class Visit>
void for_each_flip(Bitboard image, Bitboard cells, int flips, const Visit& visit) {
  if (flips == 0) return visit(image);
  for_each_cell(cells, [&](int cell) {
    cells &= cells - 1;
    for_each_flip(image ^ Bitboard{1} << cell, cells, flips - 1, visit);
  });
}

double count_neighbours(const Grid& grid, const Sight& example, int flips) {
  const int hidden = ink_count(example.hidden);
  double count = std::ldexp(1, hidden);
  for (int i = 0; i < flips; ++i) count *= (grid.cell_count() - hidden - i) / (i + 1.0);
  return count;
}

}  // namespace

OwnShapes::OwnShapes(const Grid& grid) : grid_(grid) {
  for_each_box(grid, [&](const Shape& frame) {
    const auto count = [](Bitboard cells) { return std::ldexp(1, ink_count(cells)); };
    priors_[frame.rows][frame.columns] =
        1 / (grid.cell_count() * sum_over_tight(frame.rows, frame.columns, count));
  });
}

std::vector<Shape> OwnShapes::orientations(Bitboard ink, bool turns) const {
  std::vector<Shape> shapes;
  for (int orientation = 0; orientation < (turns ? kOrientations : 1); ++orientation) {
    const Shape shape = oriented(ink, orientation);
    if (grid_.holds(shape) && !std::ranges::count(shapes, shape.ink, &Shape::ink)) {
      shapes.push_back(shape);
    }
  }
  return shapes;
}

// The prior is the same in every orientation, so this holds for both components.
double OwnShapes::evidence_of_one(const Sight& example, const Flips& flips) const {
  double total = 0;
  for_each_box(grid_, [&](const Shape& frame) {
    for_each_cell(grid_.corners(frame), [&](int corner) {
      if (flips.odds == 0 && example.ink & ~(frame.ink << corner)) return;
      const auto sum = [&](Bitboard cells) { return sum_within(cells << corner, example, flips); };
      total += sum_over_tight(frame.rows, frame.columns, sum) * prior(frame) /
               grid_.placement_count(frame);
    });
  });
  return total;
}

// A shape that is not listed lies beyond each example's radius, and cannot be near two examples
// that are far from each other. The first example may instead be summed over all shapes.
double OwnShapes::log_bound(std::span<const Sight> examples, std::span<const int> gaps,
                            std::span<const int> radii, const Flips& flips) const {
  const std::size_t count = examples.size();
  const int beyond =
      std::accumulate(radii.begin() + 1, radii.end(), 0) + static_cast<int>(count) - 1;
  const int inner = std::accumulate(gaps.begin() + 1, gaps.end() - 2, 0);
  const double all = std::max(beyond + radii[0] + 1.0, (gaps[0] + inner + gaps[count - 1]) / 2.0);
  const double rest = std::max<double>(beyond, (inner + gaps[count]) / 2.0);
  if (flips.odds == 0) return all > 0 ? kLogZero : std::log(evidence_of_one(examples[0], flips));
  const double log_odds = std::log(flips.odds), root = std::sqrt(flips.odds);
  const double tempered = evidence_of_one(examples[0], Flips(root / (1 + root)));
  return std::min({all * log_odds, std::log(tempered) + (all + rest) / 2 * log_odds,
                   std::log(evidence_of_one(examples[0], flips)) + rest * log_odds});
}

void OwnShapes::add_concepts(std::span<const Sight> examples, const Flips& flips, bool is_exchanged,
                             std::uint32_t first_component, FigureTally& tally,
                             const StopFlag& stop) const {
  LogSum both;
  for (std::uint32_t turns : {0, 1}) both.add(tally.log_weight(first_component + turns));
  if (both.value() == kLogZero) return;
  const std::size_t count = examples.size();
  if (count == 1 && (flips.odds > 0 || examples[0].hidden)) {
    const double log_evidence = std::log(evidence_of_one(examples[0], flips));
    for (std::uint8_t turns : {0, 1}) {
      tally.add({ConceptKind::kShapeLikeExample, is_exchanged, turns, 0, 0},
                first_component + turns, log_evidence);
    }
    return;
  }

  FlatMap<Bitboard, bool> listed;
  const auto score = [&](Bitboard image) {
    if (!image) return;
    std::array<Shape, kOrientations> shapes;
    Bitboard least = -1;
    std::size_t size = 0;
    for (int orientation = 0; orientation < kOrientations; ++orientation) {
      const Shape shape = oriented(image, orientation);
      const auto known = std::span(shapes).first(size);
      if (!grid_.holds(shape) || std::ranges::count(known, shape.ink, &Shape::ink)) continue;
      shapes[size++] = shape;
      least = std::min(least, shape.ink);
    }
    if (std::exchange(listed[least], true)) return;
    stop.check_turn(listed.size());
    // Entry `size` is for the shape in any orientation.
    std::array<double, kOrientations + 1> scores, products;
    scores.fill(std::log(prior(shapes[0])));
    products.fill(1);
    products[size] = static_cast<double>(size);
    for (std::size_t e = 0; e < count; ++e) {
      double mean = 0;
      for (std::size_t o = 0; o <= size; ++o) {
        double sum = 0;
        if (o < size) {
          for_each_cell(grid_.corners(shapes[o]),
                        [&](int at) { sum += flips[examples[e].distance(shapes[o].ink << at)]; });
          mean += sum /= grid_.placement_count(shapes[o]);
        }
        products[o] *= o < size ? sum : mean / static_cast<double>(size);
        if (products[o] < 1e-40) scores[o] += std::log(std::exchange(products[o], 1));
      }
      if (mean == 0) return;
    }
    for (std::size_t o = 0; o <= size; ++o) {
      const std::uint8_t turns = o == size;
      tally.add({ConceptKind::kOwnShape, is_exchanged, turns, 0, shapes[turns ? 0 : o].ink},
                first_component + turns, scores[o] + std::log(products[o]));
    }
  };
  const auto list = [&](const Sight& example, int radius) {
    Bitboard guess = 0;
    do {
      for_each_flip(example.ink | guess, grid_.cells() & ~example.hidden, radius, score);
    } while ((guess = (guess - example.hidden) & example.hidden));
  };

  const auto hidden_count = [](const Sight& example) { return ink_count(example.hidden); };
  const Sight& plainest = *std::ranges::min_element(examples, {}, hidden_count);
  if (flips.odds == 0 && count_neighbours(grid_, plainest, 0) <= kMostCompletions) {
    return list(plainest, 0);
  }
  // Between neighbours in a ring of all the examples, and last what closes the ring without 0.
  std::vector<int> gaps, radii(count, -1);
  for (std::size_t e = 0; e < count; ++e)
    gaps.push_back(least_gap(examples[e], examples[(e + 1) % count]));
  gaps.push_back(least_gap(examples[count - 1], examples[1]));
  double log_rest = both.value() + log_bound(examples, gaps, radii, flips), spent = 0;
  for (int radius = 0; log_rest > tally.log_negligible(); ++radius) {
    bool has_grown = false;
    for (std::size_t e = 0; e < count; ++e) {
      const double cost = count_neighbours(grid_, examples[e], radius);
      const double limit =
          grid_.cell_count() <= kMostCellsToListAll || spent == 0
              ? kMostCompletions
              : kMostNeighbours * (count > 4 ? 4.0 / static_cast<double>(count) : 1);
      if (radii[e] + 1 != radius || spent + cost > limit) continue;
      if (cost == 0) return;  // every image has been listed
      list(examples[e], radii[e] = radius);
      spent += cost;
      has_grown = true;
    }
    if (!has_grown) break;
    log_rest = both.value() + log_bound(examples, gaps, radii, flips);
  }
  tally.skip(log_rest);
}

FigureConcept OwnShapes::draw_concept(bool turns, Random& random) const {
  const int rows = 1 + static_cast<int>(random.below(grid_.rows));
  const int columns = 1 + static_cast<int>(random.below(grid_.columns));
  while (true) {
    const Shape shape = shape_of(random.bits() & box(rows, columns));
    if (shape.rows == rows && shape.columns == columns) {
      return {ConceptKind::kOwnShape, false, turns, 0, shape.ink};
    }
  }
}

// Draws a box and its cells as if they need not reach its sides, and rejects them if they do not.
Bitboard OwnShapes::draw_shape(const Sight& example, const Flips& flips, Random& random) const {
  std::vector<Bitboard> windows;
  std::vector<double> weights;
  for_each_box(grid_, [&](const Shape& frame) {
    for (Bitboard window : placements(grid_, frame)) {
      windows.push_back(window);
      weights.push_back(sum_within(window, example, flips) * prior(frame) /
                        grid_.placement_count(frame));
    }
  });
  const Discrete by_weight(weights);
  const double noise = flips.odds / (1 + flips.odds);
  while (true) {
    const Bitboard window = windows[by_weight.draw(random)];
    Bitboard ink = window & example.ink;
    for_each_cell(window, [&](int cell) {
      ink ^= Bitboard{random.uniform() < (example.hidden >> cell & 1 ? 0.5 : noise)} << cell;
    });
    const Shape shape = shape_of(ink), frame = shape_of(window);
    if (shape.rows == frame.rows && shape.columns == frame.columns) return shape.ink;
  }
}

}  // namespace gridmcmc::figure
