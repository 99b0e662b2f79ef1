#include "scene/shape_prior.hpp"

#include <atomic>
#include <cmath>
#include <numeric>

#include "shapes/strokes.hpp"

namespace gridmcmc::SCENE {
namespace {

constexpr double kFamiliarIfLarge = 0.3;
// Of a skeleton, by its number of rows or columns less one.
constexpr std::array kBandWeights{1.0, 0.8, 0.8, 0.6, 0.6, 0.4, 0.4, 0.3};
// A further line joins a band by this, plus the lines that have joined it. With the first, all
// thicknesses are equally likely. With the second, most bands stay thin.
constexpr std::array kEvenness{1.0, 0.15};

// Of strokes: no mirror, left and right, top and bottom, and both, numbered as orientations are.
constexpr std::array kMirrorsOfStrokes{0.76, 0.1, 0.07, 0.07};

template <class Other, class Ink>
ShapeOn<Other> on_board(const ShapeOn<Ink>& shape) {
  if constexpr (std::is_same_v<Other, Ink>) {
    return shape;
  } else {
    return {copied_to<Other>(shape.ink), shape.rows, shape.columns};
  }
}

bool is_small(int rows, int columns) { return !kIsWide || std::max(rows, columns) <= kMaxSide; }

std::vector<Bitboard> small_shapes_of(std::span<const Family> families) {
  std::vector<Bitboard> inks;
  for (const Family& family : families) {
    for (const Board& ink : family.shapes) {
      if (const Shape shape = shape_of(ink); is_small(shape.rows, shape.columns))
        inks.push_back(on_board<Bitboard>(shape).ink);
    }
  }
  return inks;
}

CutBits draw_cuts(int bands, int lines, double evenness, Random& random) {
  std::array<double, kMaxSide> pulls;
  std::array<int, kMaxSide> joined{};
  pulls.fill(evenness);
  for (int line = 0; line < lines - bands; ++line) {
    const std::size_t band =
        random.weighted(std::span(pulls).first(bands), bands * evenness + line);
    ++pulls[band], ++joined[band];
  }
  CutBits cuts = 1;
  for (int band = 0, end = 0; band < bands; ++band) cuts |= CutBits{1} << (end += 1 + joined[band]);
  return cuts;
}

double cuts_chance(CutBits cuts, double evenness) {
  const double pull = (ink_count(cuts) - 1) * evenness;
  double chance = 1;
  for (int line = 1, all = 0, joined = 0; cuts >> line; ++line) {
    if (cuts >> line & 1) {
      joined = 0;
    } else {
      chance *= (evenness + joined) / (pull + all) * (all + 1) / (joined + 1), ++all, ++joined;
    }
  }
  return chance;
}

}  // namespace

Boxes::Boxes(const Grid& grid, const std::function<double(int, int)>& weight)
    : chances_(kSide * kSide) {
  for_each_cell(grid.cells(),
                [&](int cell) { chances_[cell] = weight(cell / kSide + 1, cell % kSide + 1); });
  const double total = std::accumulate(chances_.begin(), chances_.end(), 0.0);
  for (double& chance : chances_) chance /= total;
  picks_ = Discrete(chances_);
}

ShapePrior::ShapePrior(const Grid& grid, std::span<const Family> families, Crew& crew)
    : grid_(grid),
      small_({std::min(grid.rows, kMaxSide), std::min(grid.columns, kMaxSide)},
             small_shapes_of(families), crew) {
  static std::atomic<std::uint64_t> made;
  number_ = ++made;
  if (!kIsWide) return;
  for (const Family& family : families) add_family(family);
  for (int is_object = 0; is_object < 2; ++is_object) {
    ByBox<double>& sums = of_skeletons_[is_object];
    for (int r = 1; r <= kMaxSide; ++r) {
      for (int c = 1; c <= kMaxSide; ++c) {
        sums[r][c] =
            sums[r - 1][c] + sums[r][c - 1] - sums[r - 1][c - 1] +
            kBandWeights[r - 1] * kBandWeights[c - 1] * small_.skeleton_share(r, c, is_object);
      }
    }
  }
}

// A member's length is picked first, and short ones are likelier.
void ShapePrior::add_family(const Family& family) {
  const Families own = Families{1} << members_.size();
  Members members;
  std::vector<int> lengths;
  for (const Board& ink : family.shapes) {
    const bool is_object = is_one_object(ink);
    for (int way = 0; way < kOrientations; ++way) {
      const Shape shape = oriented(ink, way);
      if (!grid_.holds(shape)) continue;
      const bool is_new = !familiar_.find(shape.ink);
      for (int i = 0; i <= is_object && is_new && !is_small(shape.rows, shape.columns); ++i)
        large_[i][shape.rows][shape.columns].push_back(shape.ink);
      Families& known = familiar_[shape.ink];
      if (!is_object || known & own) continue;
      known |= own, members.shapes.push_back(shape.ink);
      ++members.by_length[lengths.emplace_back(std::max(shape.rows, shape.columns))];
    }
  }
  if (lengths.empty()) return;
  double total = 0;
  for (int length = 1; length <= kSide; ++length) {
    if (double& count = members.by_length[length]; count > 0)
      total += 1.0 / length, count = 1.0 / length / count;
  }
  for (double& chance : members.by_length) chance /= total;
  std::vector<double> chances;
  for (int length : lengths) chances.push_back(members.by_length[length]);
  members.picks = Discrete(chances);
  members_.push_back(std::move(members)), family_weights_.push_back(family.weight);
}

Shape ShapePrior::draw(int rows, int columns, bool is_object, Random& random) const {
  if (is_small(rows, columns))
    return on_board<Board>(small_.draw(rows, columns, is_object, random));
  const std::vector<Board>& known = large_[is_object][rows][columns];
  if (!known.empty() && random.uniform() < kFamiliarIfLarge)
    return {random.pick(known), rows, columns};
  return draw_stretched(rows, columns, is_object, random);
}

double ShapePrior::chance(const Shape& shape, bool is_object) const {
  if (is_small(shape.rows, shape.columns))
    return small_.chance(on_board<Bitboard>(shape), is_object);
  const auto known = static_cast<double>(large_[is_object][shape.rows][shape.columns].size());
  return (familiar_.find(shape.ink) ? kFamiliarIfLarge / known : 0) +
         (known > 0 ? 1 - kFamiliarIfLarge : 1) * stretched_chance(shape, is_object);
}

Shape ShapePrior::draw_stretched(int rows, int columns, bool is_object, Random& random) const {
  const auto draw_bands = [&](int lines) {
    const auto weights = std::span(kBandWeights).first(std::min(lines, kMaxSide));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    return 1 + static_cast<int>(random.weighted(weights, total));
  };
  while (true) {
    const int height = draw_bands(rows), width = draw_bands(columns);
    const gridmcmc::Shape skeleton = small_.draw(height, width, is_object, random);
    if (!is_skeleton(skeleton)) continue;
    const double evenness = random.pick(kEvenness);
    const Cuts cuts{draw_cuts(height, rows, evenness, random),
                    draw_cuts(width, columns, evenness, random)};
    return {stretched(on_board<Board>(skeleton).ink, cuts), rows, columns};
  }
}

double ShapePrior::stretched_chance(const Shape& shape, bool is_object) const {
  if (ink_count(column_cuts(shape.ink)) > kMaxSide + 1) return 0;
  const Cuts cuts = cuts_of(shape.ink);
  if (ink_count(cuts.rows) > kMaxSide + 1) return 0;
  const gridmcmc::Shape skeleton = on_board<Bitboard>(skeleton_of(shape.ink, cuts));
  double of_cuts = 0;
  for (double evenness : kEvenness)
    of_cuts += cuts_chance(cuts.rows, evenness) * cuts_chance(cuts.columns, evenness);
  return of_cuts / kEvenness.size() * small_.chance(skeleton, is_object) *
         kBandWeights[skeleton.rows - 1] * kBandWeights[skeleton.columns - 1] /
         of_skeletons_[is_object][std::min(shape.rows, kMaxSide)]
                      [std::min(shape.columns, kMaxSide)];
}

Shape ShapePrior::draw_strokes(Random& random) const {
  const auto mirror = static_cast<int>(random.weighted(kMirrorsOfStrokes, 1));
  Shape shape = on_board<Board>(shapes::draw_strokes(grid_.rows, grid_.columns, random));
  if (!shape.rows) return {};
  // The two halves may share a line.
  if (mirror & kUpDown) shape.rows += shape.rows - static_cast<int>(random.below(2));
  if (mirror & kLeftRight) shape.columns += shape.columns - static_cast<int>(random.below(2));
  if (!grid_.holds(shape)) return {};
  for (int way : {kLeftRight, kUpDown}) shape.ink |= turned(shape, mirror & way).ink;
  return shape;
}

double ShapePrior::strokes_chance(const Shape& object) const {
  int mirrors = 0;
  for (int way : {kLeftRight, kUpDown}) mirrors |= turned(object, way).ink == object.ink ? way : 0;
  double total = 0;
  for (int mirror = 0; mirror < 4; ++mirror) {
    if (mirror & ~mirrors) continue;
    Shape half{{},
               free_lines(object.rows, mirror & kUpDown),
               free_lines(object.columns, mirror & kLeftRight)};
    half.ink = object.ink & box(half.rows, half.columns);
    if (mirror && !is_one_object(half.ink)) continue;
    total += kMirrorsOfStrokes[mirror] / (1 << ink_count(mirror)) *
             shapes::strokes_chance(on_board<WideBoard<32>>(half));
  }
  return total;
}

ShapePrior::Traits ShapePrior::traits(const Shape& object) const {
  if (!kIsWide) return {chance(object, true), 0, 0};
  // Chains meet the same shapes again and again.
  thread_local std::vector<std::pair<std::uint64_t, Traits>> recent(1 << 14);
  const std::uint64_t key = key_of(object.ink) + number_;
  auto& [known, found] = recent[key % (1 << 14)];
  if (known != key) {
    const Families* families = familiar_.find(object.ink);
    known = key, found = {chance(object, true), strokes_chance(object), families ? *families : 0};
  }
  return found;
}

}  // namespace gridmcmc::SCENE
