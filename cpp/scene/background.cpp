#include "scene/background.hpp"

#include <cmath>
#include <numeric>

#include "support/flat_map.hpp"

namespace gridmcmc::scene {
namespace {

enum Part { kObjects, kPattern, kCells };
constexpr std::array kParts{0.82, 0.16, 0.02};
constexpr std::array kObjectCounts{0.0, 0.4, 0.27, 0.17, 0.09, 0.045, 0.025};
constexpr double kLeastKept = 0.02;  // a number of objects that fit more seldom is left out
constexpr double kWithin = 0.5;      // of the objects that could lie within the first
constexpr double kWholeGrid = 0.3;   // of patterns
constexpr std::size_t kDrawsForCommonest = 64'000, kCommonest = 4096;
constexpr std::size_t kWeighedDraws = 20'000;

// A scene picks one row, and each object after the first picks its shape by that row.
enum Reuse { kNew, kSame, kTurned, kEnlarged };
constexpr std::array<std::array<double, 4>, 4> kReuses{
    {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0.5, 0.2, 0.1, 0.2}}};
constexpr std::array kReuseRows{0.7, 0.1, 0.05, 0.15};

// The corners at which a shape lies within the box of an object, with room for a wall and a gap.
Bitboard corners_within(Bitboard object, const Shape& shape) {
  const Shape outer = shape_of(object);
  const int rows = outer.rows - 3 - shape.rows, columns = outer.columns - 3 - shape.columns;
  return rows > 0 && columns > 0 ? box(rows, columns) << (corner_of(object) + cell_index(2, 2)) : 0;
}

}  // namespace

std::vector<Bitboard> all_images(const Grid& grid) {
  std::vector<Bitboard> images{0};
  for_each_cell(grid.cells(), [&](int cell) {
    for (std::size_t i = 0, end = images.size(); i < end; ++i)
      images.push_back(images[i] | Bitboard{1} << cell);
  });
  return images;
}

// The more objects, the smaller they are. One alone is seldom tiny.
Background::Boxes::Boxes(const Grid& grid, std::size_t objects) {
  const double decay = objects < 2 ? -0.5 : 2.6 * std::pow(static_cast<double>(objects - 1), 0.7);
  std::vector<double> weights(64);
  for_each_cell(grid.cells(), [&](int cell) {
    const int down = cell / kMaxSide, right = cell % kMaxSide;
    weights[cell] = std::exp(-decay * (1.0 * down / grid.rows + 1.0 * right / grid.columns)) *
                    (down == right ? 2 : 1);
  });
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight *= (objects ? 1 : 1 - kWholeGrid) / total;
  if (!objects) weights[cell_index(grid.rows - 1, grid.columns - 1)] += kWholeGrid;
  for (int cell = 0; cell < 64; ++cell)
    chances[cell / kMaxSide + 1][cell % kMaxSide + 1] = weights[cell];
  picks = Discrete(weights);
}

std::pair<int, int> Background::Boxes::draw(Random& random) const {
  const auto cell = static_cast<int>(picks.draw(random));
  return {cell / kMaxSide + 1, cell % kMaxSide + 1};
}

Background::Background(const Grid& grid, std::span<const Bitboard> familiar, Weight weight,
                       Crew& crew)
    : grid_(grid), weight_(std::move(weight)), shapes_(grid, familiar, crew) {
  for (std::size_t count = 0; count < kObjectCounts.size(); ++count)
    boxes_.emplace_back(grid, count);
  std::vector<double> kept(kObjectCounts.size());
  crew.run(kept.size() - 1, [&](std::size_t task, std::size_t) {
    Random random(1, task);
    double attempts = 0, successes = 0;
    while (successes < kPilotDraws &&
           (attempts < kPilotDraws || successes >= kLeastKept * attempts))
      ++attempts, successes += attempt_objects(task + 1, random) != 0;
    kept[task + 1] = successes < kPilotDraws ? 0 : successes / attempts;
  });
  for (std::size_t count = 1; count < kept.size() && kept[count] > 0; ++count)
    counts_.push_back(kObjectCounts[count]), kept_.push_back(kept[count]);
  const double total = std::accumulate(counts_.begin(), counts_.end(), 0.0);
  for (double& chance : counts_) chance /= total;
  normalise();
  find_commonest(crew);
}

void Background::find_commonest(Crew& crew) {
  constexpr std::size_t kTasks = 8;
  std::array<std::vector<std::pair<double, Bitboard>>, kTasks> found;
  crew.run(kTasks, [&](std::size_t task, std::size_t) {
    Random random(3, task);
    for (std::size_t i = 0; i < kDrawsForCommonest / kTasks; ++i) {
      const Bitboard image = draw_plain(random);
      found[task].emplace_back(-plain_chance(image) * grid_.placement_count(shape_of(image)),
                               image);
    }
  });
  for (const auto& more : std::span(found).subspan(1))
    found[0].insert(found[0].end(), more.begin(), more.end());
  std::ranges::stable_sort(found[0], {}, [](const auto& entry) { return entry.first; });
  FlatMap<Bitboard, bool> has_shape;
  for (const auto& [mass, image] : found[0]) {
    if (commonest_.size() < kCommonest && !std::exchange(has_shape[shape_of(image).ink], true))
      commonest_.push_back(image);
  }
}

void Background::normalise() {
  std::vector<double> weights;
  if (grid_.cell_count() <= kMostTableCells) {
    listed_ = all_images(grid_);
    for (Bitboard image : listed_) weights.push_back(chance(image));
    total_ = std::accumulate(weights.begin(), weights.end(), 0.0);
  } else {
    // A chance rests on the pilot draws of its objects' shapes, and on that of their number.
    error_ = std::sqrt(3.0 / kPilotDraws);
    if (!weight_) return;
    Random random(2);
    while (listed_.size() < kWeighedDraws)
      weights.push_back(weight_(listed_.emplace_back(draw_plain(random))));
    total_ = std::accumulate(weights.begin(), weights.end(), 0.0) / kWeighedDraws;
    double squares = 0;
    for (double weight : weights) squares += std::pow(weight / total_ - 1, 2);
    error_ = std::hypot(error_, std::sqrt(squares) / kWeighedDraws);
  }
  if (!(total_ > 0)) {
    throw std::invalid_argument(
        "the background gives nearly every scene the weight 0. Give more of them a weight");
  }
  picks_ = Discrete(weights);
}

Bitboard Background::draw(Random& random) const {
  return listed_.empty() ? draw_plain(random) : listed_[picks_.draw(random)];
}

Shape Background::draw_object(std::size_t count, Random& random) const {
  const auto [rows, columns] = boxes_[std::min(count, boxes_.size() - 1)].draw(random);
  return shapes_.draw(rows, columns, true, random);
}

Bitboard Background::place(const Shape& shape, Random& random) const {
  if (!shape.ink || !grid_.holds(shape)) return 0;
  const auto row = static_cast<int>(random.below(grid_.rows - shape.rows + 1));
  return shape.ink << cell_index(row,
                                 static_cast<int>(random.below(grid_.columns - shape.columns + 1)));
}

Bitboard Background::attempt_objects(std::size_t count, Random& random) const {
  const auto& reuses = kReuses[random.weighted(kReuseRows, 1)];
  const Shape first = draw_object(count, random);
  Bitboard image = place(first, random);
  const Bitboard outer = image;
  for (std::size_t i = 1; i < count; ++i) {
    const std::size_t reuse = random.weighted(reuses, 1);
    const Shape shape = reuse == kNew    ? draw_object(count, random)
                        : reuse == kSame ? first
                        : reuse == kTurned
                            ? turned(first, static_cast<int>(random.below(kOrientations)))
                            : enlarged(first, 2);
    Bitboard placed = place(shape, random);
    if (const Bitboard inner = corners_within(outer, shape); inner && random.uniform() < kWithin)
      placed = shape.ink << std::countr_zero(pick_cell(inner, random));
    if (!placed || placed & around(image)) return 0;
    image |= placed;
  }
  return image;
}

Bitboard Background::draw_plain(Random& random) const {
  const std::size_t part = random.weighted(kParts, 1);
  Bitboard image = 0;
  if (part == kPattern) {
    const auto [rows, columns] = boxes_[0].draw(random);
    image = place(shapes_.draw(rows, columns, false, random), random);
  } else if (part == kCells) {
    const int cells = grid_.cell_count();
    for_each_cell(
        draw_subset(cells, static_cast<int>(random.below(cells + 1)), random),
        [&](int i) { image |= Bitboard{1} << cell_index(i / grid_.columns, i % grid_.columns); });
  } else {
    for (const std::size_t count = random.weighted(counts_, 1); !image;)
      image = attempt_objects(count, random);
  }
  return image;
}

double Background::objects_chance(Bitboard image) const {
  std::array<Bitboard, kMostObjects> objects;
  std::size_t count = 0;
  for_each_piece(image, [&](Bitboard object) { objects[count++] = object; });
  if (count >= counts_.size()) return 0;
  std::array<Shape, kObjectCounts.size()> shapes;
  std::array<double, kObjectCounts.size()> anew;
  std::array<int, kObjectCounts.size()> sizes;
  double factor = counts_[count] / kept_[count];
  for (std::size_t i = 0; i < count; ++i) {
    shapes[i] = shape_of(objects[i]), sizes[i] = ink_count(objects[i]);
    anew[i] = object_chance(shapes[i], count);
    // The objects after the first may come in any order.
    factor *= static_cast<double>(std::max<std::size_t>(i, 1)) / grid_.placement_count(shapes[i]);
  }
  double total = 0;
  for (std::size_t first = 0; first < count; ++first) {
    std::array by_row = kReuseRows;
    for (std::size_t i = 0; i < count; ++i) {
      if (i == first) continue;
      std::array<double, 4> by_reuse{anew[i],
                                     static_cast<double>(shapes[i].ink == shapes[first].ink), 0, 0};
      for (int way = 0; way < kOrientations && sizes[i] == sizes[first]; ++way)
        by_reuse[kTurned] +=
            (turned(shapes[first], way).ink == shapes[i].ink) / double{kOrientations};
      by_reuse[kEnlarged] =
          sizes[i] == 4 * sizes[first] && enlarged(shapes[first], 2).ink == shapes[i].ink;
      if (const Bitboard inner = corners_within(objects[first], shapes[i])) {
        const double if_within = inner >> corner_of(objects[i]) & 1
                                     ? 1.0 * grid_.placement_count(shapes[i]) / ink_count(inner)
                                     : 0;
        for (double& chance : by_reuse) chance *= 1 - kWithin + kWithin * if_within;
      }
      for (std::size_t row = 0; row < by_row.size(); ++row)
        by_row[row] *=
            std::inner_product(by_reuse.begin(), by_reuse.end(), kReuses[row].begin(), 0.0);
    }
    total += anew[first] * std::accumulate(by_row.begin(), by_row.end(), 0.0);
  }
  return factor * total;
}

double Background::plain_chance(Bitboard image) const {
  const int cells = grid_.cell_count();
  const double of_cells = kParts[kCells] / (cells + 1) / subset_count(cells, ink_count(image));
  if (!image) return of_cells;
  const Shape shape = shape_of(image);
  return of_cells + kParts[kObjects] * objects_chance(image) +
         kParts[kPattern] * box_chance(shape, 0) * shapes_.chance(shape, false) /
             grid_.placement_count(shape);
}

}  // namespace gridmcmc::scene
