#include "scene/background.hpp"

#include <cmath>
#include <numeric>

namespace gridmcmc::SCENE {
namespace {

enum Part { kObjects, kCrowd, kPattern, kCells };
constexpr std::array kParts =
    kIsWide ? std::array{0.48, 0.42, 0.08, 0.02} : std::array{0.82, 0.0, 0.16, 0.02};
constexpr std::array kObjectCounts{0.0, 0.4, 0.27, 0.17, 0.09, 0.045, 0.025};
constexpr double kLeastKept = 0.02;  // a number of objects that fit more seldom is left out
constexpr double kWithin = 0.5;      // of the objects that could lie within the first
constexpr double kWholeGrid = 0.3;   // of patterns
constexpr double kStrokes = kIsWide ? 0.4 : 0;                          // of lone objects
constexpr double kSuccesses = kIsWide ? kPilotDraws / 4 : kPilotDraws;  // in a pilot of scenes
constexpr std::size_t kDrawsForCommonest = kIsWide ? 4096 : 64'000,
                      kCommonest = kIsWide ? 1024 : 4096;
constexpr std::size_t kWeighedDraws = 20'000;

// A scene picks one row, and each object after the first picks its shape by that row.
enum Reuse { kNew, kSame, kTurned, kEnlarged };
constexpr std::array<std::array<double, 4>, 4> kReuses{
    {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0.5, 0.2, 0.1, 0.2}}};
constexpr std::array kReuseRows{0.7, 0.1, 0.05, 0.15};

// The more objects, the smaller they are. One alone is seldom tiny. With none, it is a pattern.
Boxes boxes_for(const Grid& grid, std::size_t objects) {
  const double decay = objects < 2 ? -0.5 : 2.6 * std::pow(static_cast<double>(objects - 1), 0.7);
  const Boxes plain(grid, [&](int rows, int columns) {
    return std::exp(-decay * (1.0 * rows / grid.rows + 1.0 * columns / grid.columns)) *
           (rows == columns ? 2 : 1);
  });
  if (objects) return plain;
  return Boxes(grid, [&](int rows, int columns) {
    return std::lerp(plain.chance({{}, rows, columns}), rows * columns == grid.cell_count(),
                     kWholeGrid);
  });
}

}  // namespace

std::vector<Board> all_images(const Board& free, const Board& fixed) {
  std::vector<Board> images{fixed};
  for_each_cell(free, [&](int cell) {
    for (std::size_t i = 0, end = images.size(); i < end; ++i)
      images.push_back(images[i] | one_cell(cell));
  });
  return images;
}

Background::Background(const Grid& grid, std::span<const Family> families, Weight weight,
                       Crew& crew)
    : grid_(grid),
      weight_(std::move(weight)),
      shapes_(grid, families, crew),
      crowds_(grid, shapes_) {
  for (int inked = 0; inked < grid.cell_count(); ++inked)
    of_static_.push_back(of_static_.back() * (inked + 1) / (grid.cell_count() - inked));
  for (std::size_t count = 0; count < kObjectCounts.size(); ++count)
    boxes_.push_back(boxes_for(grid, count));
  // The first pilot is of crowds, and the others are by the number of objects.
  std::vector<double> kept(kObjectCounts.size());
  crew.run(kept.size(), [&](std::size_t count, std::size_t) {
    if (!count && !kIsWide) return;
    Random random(1, count);
    double attempts = 0, successes = 0;
    while (successes < kSuccesses &&
           (!count || attempts < kSuccesses || successes >= kLeastKept * attempts))
      ++attempts,
          successes += bool(count ? attempt_objects(count, random) : crowds_.attempt(random));
    kept[count] = successes < kSuccesses ? 0 : successes / attempts;
  });
  kept_crowds_ = kept[0];
  for (std::size_t count = 1; count < kept.size() && kept[count] > 0; ++count)
    counts_.push_back(kObjectCounts[count]), kept_.push_back(kept[count]);
  const double total = std::accumulate(counts_.begin(), counts_.end(), 0.0);
  for (double& chance : counts_) chance /= total;
  normalise();
  find_commonest(crew);
}

void Background::find_commonest(Crew& crew) {
  constexpr std::size_t kTasks = 8;
  std::array<std::vector<std::pair<double, Board>>, kTasks> found;
  crew.run(kTasks, [&](std::size_t task, std::size_t) {
    Random random(3, task);
    for (std::size_t i = 0; i < kDrawsForCommonest / kTasks; ++i) {
      const Board image = draw_plain(random);
      found[task].emplace_back(-plain_chance(image) * grid_.placement_count(shape_of(image)),
                               image);
    }
  });
  for (const auto& more : std::span(found).subspan(1))
    found[0].insert(found[0].end(), more.begin(), more.end());
  std::ranges::stable_sort(found[0], {}, [](const auto& entry) { return entry.first; });
  FlatMap<Board, bool> has_shape;
  for (const auto& [mass, image] : found[0]) {
    if (commonest_.size() < kCommonest && !std::exchange(has_shape[shape_of(image).ink], true))
      commonest_.push_back(image);
  }
}

void Background::normalise() {
  std::vector<double> weights;
  if (grid_.cell_count() <= kMostTableCells) {
    listed_ = all_images(grid_.cells());
    for (Board image : listed_) weights.push_back(chance(image));
    total_ = std::accumulate(weights.begin(), weights.end(), 0.0);
  } else {
    // A chance rests on the pilot draws of its objects' shapes, and on that of their number.
    error_ = std::sqrt((kIsWide ? 6.0 : 2.0) / kPilotDraws + 1 / kSuccesses);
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

Board Background::draw(Random& random) const {
  return listed_.empty() ? draw_plain(random) : listed_[picks_.draw(random)];
}

Shape Background::draw_object(std::size_t count, Random& random) const {
  if (kIsWide && random.uniform() * static_cast<double>(count) < kStrokes)
    return shapes_.draw_strokes(random);
  const auto [rows, columns] = boxes(count).draw(random);
  return shapes_.draw(rows, columns, true, random);
}

double Background::object_chance(const Shape& shape, const ShapePrior::Traits& traits,
                                 std::size_t count) const {
  const double of_strokes = kStrokes / static_cast<double>(count);
  return (1 - of_strokes) * boxes(count).chance(shape) * traits.in_box +
         of_strokes * traits.as_strokes;
}

Board Background::attempt_objects(std::size_t count, Random& random) const {
  const auto& reuses = kReuses[random.weighted(kReuseRows, 1)];
  const Shape first = draw_object(count, random);
  Board image = place(first, grid_, random);
  if (!image) return {};
  const Thing outer(image, grid_);
  for (std::size_t i = 1; i < count; ++i) {
    const std::size_t reuse = random.weighted(reuses, 1);
    const Shape shape = reuse == kNew    ? draw_object(count, random)
                        : reuse == kSame ? first
                        : reuse == kTurned
                            ? turned(first, static_cast<int>(random.below(kOrientations)))
                            : enlarged(first, 2);
    Board placed = place(shape, grid_, random);
    if (const Room room(outer, shape); room && random.uniform() < kWithin)
      placed = shape.ink << room.draw(random);
    if (!placed || placed & around(image)) return {};
    image |= placed;
  }
  return image;
}

Board Background::draw_static(std::size_t inked, Random& random) const {
  Board image{};
  std::size_t left = grid_.cell_count();
  for_each_cell(grid_.cells(), [&](int cell) {
    if (random.below(left--) < inked) --inked, flip_in_row(image, cell / kSide, 1u << cell % kSide);
  });
  return image;
}

bool Background::looks_like_static(const Board& image) const {
  return plain_chance(image) < static_chance(ink_count(image));
}

Board Background::draw_plain(Random& random) const {
  const std::size_t part = random.weighted(kParts, 1);
  Board image{};
  if (part == kPattern) {
    const auto [rows, columns] = boxes_[0].draw(random);
    image = place(shapes_.draw(rows, columns, false, random), grid_, random);
  } else if (part == kCells) {
    image = draw_static(random.below(grid_.cell_count() + 1), random);
  } else if (part == kCrowd) {
    while (!image) image = crowds_.attempt(random);
  } else {
    for (const std::size_t count = random.weighted(counts_, 1); !image;)
      image = attempt_objects(count, random);
  }
  return image;
}

double Background::objects_chance(std::span<const Seen> objects) const {
  const std::size_t count = objects.size();
  if (count >= counts_.size()) return 0;
  std::array<double, kObjectCounts.size()> anew;
  std::array<int, kObjectCounts.size()> sizes;
  double factor = kWhole * counts_[count] / kept_[count];
  for (std::size_t i = 0; i < count; ++i) {
    sizes[i] = ink_count(objects[i].ink);
    anew[i] = object_chance(objects[i].shape, objects[i].traits, count);
    // The objects after the first may come in any order.
    factor *=
        static_cast<double>(std::max<std::size_t>(i, 1)) / grid_.placement_count(objects[i].shape);
  }
  double total = 0;
  for (std::size_t first = 0; first < count; ++first) {
    const Shape& model = objects[first].shape;
    std::array by_row = kReuseRows;
    for (std::size_t i = 0; i < count; ++i) {
      if (i == first) continue;
      const Shape& shape = objects[i].shape;
      std::array<double, 4> by_reuse{anew[i], 0, 0, 0};
      if (sizes[i] == sizes[first]) {
        by_reuse[kSame] = shape.ink == model.ink;
        for (int way = 0; way < kOrientations; ++way) {
          if ((way & kTransposed ? model.columns : model.rows) == shape.rows)
            by_reuse[kTurned] += (turned(model, way).ink == shape.ink) / double{kOrientations};
        }
      }
      by_reuse[kEnlarged] = sizes[i] == 4 * sizes[first] && enlarged(model, 2).ink == shape.ink;
      if (const Room room(objects[first], shape); room) {
        const double if_within = room.chance(objects[i]) * grid_.placement_count(shape);
        for (double& chance : by_reuse) chance *= 1 - kWithin + kWithin * if_within;
      }
      for (std::size_t row = 0; row < by_row.size(); ++row)
        by_row[row] *=
            std::inner_product(by_reuse.begin(), by_reuse.end(), kReuses[row].begin(), 0.0);
    }
    total += factor * anew[first] * std::accumulate(by_row.begin(), by_row.end(), 0.0);
  }
  return total;
}

double Background::plain_chance(const Board& image) const {
  double chance = kParts[kCells] / (grid_.cell_count() + 1) * static_chance(ink_count(image));
  if (!image) return chance;
  thread_local std::vector<Seen> objects;
  objects.clear();
  for_each_piece(image, [&](const Board& object) { objects.push_back({{object, grid_}, {}}); });
  if (kIsWide || objects.size() < counts_.size()) {
    for (Seen& object : objects) object.traits = shapes_.traits(object.shape);
  }
  if (kIsWide) chance += kParts[kCrowd] * crowds_.chance(objects, kWhole) / kept_crowds_;
  const Shape shape = shape_of(image);
  return chance + kParts[kObjects] * objects_chance(objects) +
         kParts[kPattern] * kWhole * boxes_[0].chance(shape) * shapes_.chance(shape, false) /
             grid_.placement_count(shape);
}

}  // namespace gridmcmc::SCENE
