#include "scene/crowds.hpp"

#include <cmath>
#include <numeric>

namespace gridmcmc::SCENE {
namespace {

constexpr int kCellsOfObject = 6;  // at least, with its gap
constexpr double kCountPower = -1;
constexpr std::array kScales{1.2, 2.5, 6.0};  // by which a box's chance falls with its sides
constexpr std::array kOtherKinds{0.2, 0.15, 0.07, 0.08};  // the scales and strokes
constexpr std::size_t kStrokesKind = kScales.size(), kFirstFamily = kOtherKinds.size();
constexpr double kOneKind = 0.5;

enum Likeness { kUnlike, kGroupsOfCopies, kAllCopies };
constexpr std::array kLikenesses{0.55, 0.3, 0.15};
constexpr double kNewGroup = 1;  // against one for each earlier object

enum Layout { kAnywhere, kNested, kLinedUp };
constexpr std::array kLayouts{0.55, 0.3, 0.15};
constexpr double kNestedShare = 0.8;  // of the objects that some other has room for

// Objects on a line have one side of their box there, or its middle.
struct Guide {
  static constexpr int kKinds = 6;  // top, middle and bottom; then left, middle and right

  int offset(const Shape& shape) const {
    return ((kind < 3 ? shape.rows : shape.columns) - 1) * (kind % 3) / 2;
  }
  int lines(const Grid& grid) const { return kind < 3 ? grid.rows : grid.columns; }
  int line_of(const Thing& thing) const {
    return (kind < 3 ? thing.top : thing.left) + offset(thing.shape);
  }
  int places(const Shape& shape, const Grid& grid) const {
    return 1 + (kind < 3 ? grid.columns - shape.columns : grid.rows - shape.rows);
  }

  int kind;
};

}  // namespace

Crowds::Crowds(const Grid& grid, const ShapePrior& shapes)
    : grid_(grid), shapes_(shapes), counts_(2), kinds_(kOtherKinds.begin(), kOtherKinds.end()) {
  for (double scale : kScales) {
    scales_.emplace_back(grid, [&](int rows, int columns) {
      return std::exp(-(rows + columns) / scale) * (rows == columns ? 2 : 1);
    });
  }
  for (int count = 2; count <= grid.cell_count() / kCellsOfObject; ++count)
    counts_.push_back(std::pow(count, kCountPower));
  const double all_counts = std::accumulate(counts_.begin(), counts_.end(), 0.0);
  for (double& chance : counts_) chance /= all_counts;
  const std::span weights = shapes.family_weights();
  const double unit = (1 - std::accumulate(kinds_.begin(), kinds_.end(), 0.0)) /
                      std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double weight : weights) kinds_.push_back(unit * weight);
}

Shape Crowds::draw_of_kind(std::size_t kind, Random& random) const {
  if (kind >= kFirstFamily) return shapes_.draw_member(kind - kFirstFamily, random);
  if (kind == kStrokesKind) return shapes_.draw_strokes(random);
  const auto [rows, columns] = scales_[kind].draw(random);
  return shapes_.draw(rows, columns, true, random);
}

double Crowds::chance_of_kind(std::size_t kind, const Seen& object) const {
  if (kind < kStrokesKind) return scales_[kind].chance(object.shape) * object.traits.in_box;
  if (kind == kStrokesKind) return object.traits.as_strokes;
  const std::size_t family = kind - kFirstFamily;
  return object.traits.families >> family & 1 ? shapes_.member_chance(family, object.shape) : 0;
}

Board Crowds::attempt(Random& random) const {
  const std::size_t count = random.weighted(counts_, 1), first_kind = random.weighted(kinds_, 1);
  const std::array kinds{first_kind,
                         random.uniform() < kOneKind ? first_kind : random.weighted(kinds_, 1)};
  const std::size_t likeness = random.weighted(kLikenesses, 1),
                    layout = random.weighted(kLayouts, 1);
  const Guide guide{static_cast<int>(random.below(Guide::kKinds))};
  const auto line = static_cast<int>(random.below(guide.lines(grid_)));
  std::vector<Shape> drawn;
  // Objects that do not touch still do not when each grows down and to the right.
  int free_cells = (grid_.rows + 1) * (grid_.columns + 1);
  const auto add_shape = [&] {
    const auto earlier = static_cast<double>(drawn.size());
    const bool is_new =
        drawn.empty() || likeness == kUnlike ||
        (likeness == kGroupsOfCopies && random.uniform() * (kNewGroup + earlier) < kNewGroup);
    drawn.push_back(is_new ? draw_of_kind(random.pick(kinds), random) : random.pick(drawn));
    const Shape& shape = drawn.back();
    return shape.rows && (free_cells -= ink_count(shape.ink) + shape.rows + shape.columns + 1) >= 0;
  };
  // Only an object with more rows can have room for another.
  while (layout == kNested && drawn.size() < count) {
    if (!add_shape()) return {};
  }
  std::ranges::stable_sort(drawn, std::greater(), &Shape::rows);

  Board image{}, taken{};
  std::vector<Thing> outers;
  std::vector<Room> rooms;
  for (std::size_t i = 0; i < count; ++i) {
    if (i == drawn.size() && !add_shape()) return {};
    const Shape& shape = drawn[i];
    Board placed = place(shape, grid_, random);
    rooms.clear();
    for (const Thing& outer : outers) {
      if (const Room room(outer, shape); room) rooms.push_back(room);
    }
    if (!rooms.empty() && random.uniform() < kNestedShare)
      placed = shape.ink << random.pick(rooms).draw(random);
    if (layout == kLinedUp) {
      const int start = line - guide.offset(shape),
                along = static_cast<int>(random.below(guide.places(shape, grid_)));
      const int top = guide.kind < 3 ? start : along, left = guide.kind < 3 ? along : start;
      if (start < 0 || top + shape.rows > grid_.rows || left + shape.columns > grid_.columns)
        return {};
      placed = shape.ink << cell_index(top, left);
    }
    if (placed & taken) return {};
    image |= placed, taken |= around(placed);
    if (layout == kNested) outers.emplace_back(placed, grid_);
  }
  return image;
}

// Summed over the orders in which the objects may have come.
double Crowds::places_chance(std::span<const Seen> objects) const {
  double anywhere = 1, nested = 1, lined_up = 0, order = 0;
  std::vector<const Thing*> outers;
  for (const Thing& thing : objects) {
    if (Room(thing, {{}, 1, 1})) outers.push_back(&thing);
  }
  for (const Thing& thing : objects) {
    const double plain = 1.0 / grid_.placement_count(thing.shape);
    double rooms = 0, within = 0;
    for (const Thing* outer : outers) {
      if (const Room room(*outer, thing.shape); room) ++rooms, within += room.chance(thing);
    }
    anywhere *= ++order * plain;
    nested *= order * (rooms > 0 ? std::lerp(plain, within / rooms, kNestedShare) : plain);
  }
  for (Guide guide{0}; guide.kind < Guide::kKinds; ++guide.kind) {
    double chance = 1.0 / Guide::kKinds / guide.lines(grid_);
    for (std::size_t i = 0; i < objects.size() && chance > 0; ++i) {
      chance *= (guide.line_of(objects[i]) == guide.line_of(objects[0])) *
                static_cast<double>(i + 1) / guide.places(objects[i].shape, grid_);
    }
    lined_up += chance;
  }
  return kLayouts[kAnywhere] * anywhere + kLayouts[kNested] * nested +
         kLayouts[kLinedUp] * lined_up;
}

// In one order.
double Crowds::shapes_chance(std::span<const Seen> objects, double unit) const {
  struct Group {
    const Seen* first;
    int copies;
  };
  std::vector<Group> groups;
  Families present = 0;
  for (const Seen& object : objects) {
    auto same = std::ranges::find_if(groups, [&](const Group& group) {
      return group.first->traits.as_strokes == object.traits.as_strokes &&
             group.first->shape.ink == object.shape.ink;
    });
    same == groups.end() ? groups.push_back({&object, 1}) : void(++same->copies);
    present |= object.traits.families;
  }
  // By kind and group. The kinds that have none of the shapes come first, as one.
  std::vector<double> weights{1}, chances(groups.size());
  for_each_cell(present << kFirstFamily | ((1 << kFirstFamily) - 1), [&](int kind) {
    weights.push_back(kinds_[kind]), weights[0] -= kinds_[kind];
    for (const Group& group : groups) chances.push_back(chance_of_kind(kind, *group.first));
  });
  double total = 0, urn = unit;
  for (std::size_t earlier = 0; earlier < objects.size(); ++earlier)
    urn /= kNewGroup + static_cast<double>(earlier);
  for (std::size_t a = 1; a < weights.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      double unlike = unit, grouped = urn, chance = 1;
      for (std::size_t g = 0; g < groups.size() && chance > 0; ++g) {
        chance = (chances[a * groups.size() + g] + chances[b * groups.size() + g]) / 2;
        for (int copy = 0; copy < groups[g].copies; ++copy)
          unlike *= chance, grouped *= kNewGroup * chance + copy;
      }
      total += weights[a] *
               (a == b ? std::lerp(weights[b], 1, kOneKind) : 2 * (1 - kOneKind) * weights[b]) *
               (kLikenesses[kUnlike] * unlike + kLikenesses[kGroupsOfCopies] * grouped +
                (groups.size() == 1 ? kLikenesses[kAllCopies] * chance * unit : 0));
    }
  }
  return total;
}

double Crowds::chance(std::span<const Seen> objects, double unit) const {
  if (objects.size() < 2 || objects.size() >= counts_.size()) return 0;
  return counts_[objects.size()] * shapes_chance(objects, unit) * places_chance(objects);
}

}  // namespace gridmcmc::SCENE
