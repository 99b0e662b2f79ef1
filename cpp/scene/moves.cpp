#include "scene/moves.hpp"

namespace gridmcmc::SCENE {
namespace {

enum Edit { kFlip, kShift, kTurn, kStretch, kSwap, kThicken, kNudge, kReplace, kRelative };
using Edits = std::array<double, 9>;
constexpr Edits kEditsOfImage =
    kIsWide ? Edits{0.4, 0.1, 0.06, 0.22, 0.07, 0.15} : Edits{0.5, 0.12, 0.06, 0.2, 0.12};
constexpr Edits kEditsOfObject = kIsWide ? Edits{0.15, 0.15, 0.05, 0.05, 0, 0.17, 0.15, 0.18, 0.1}
                                         : Edits{0.2, 0.3, 0.07, 0.15, 0, 0, 0, 0.28};
enum Scope { kImage, kObject, kCopies, kAdd, kRemove };
constexpr std::array kScopes =
    kIsWide ? std::array{0.25, 0.47, 0.1, 0.09, 0.09} : std::array{0.45, 0.33, 0.1, 0.06, 0.06};
// Of new objects, those that are a copy of another, and those from one of its families.
constexpr double kCopy = 0.3, kKin = 0.3;

int between(int least, int most, Random& random) {
  return least + static_cast<int>(random.below(most - least + 1));
}

// No ink if some would leave the grid.
Board moved(const Shape& shape, int top, int left, const Grid& grid) {
  const bool fits = top >= 0 && left >= 0 && top + shape.rows <= grid.rows &&
                    left + shape.columns <= grid.columns;
  return fits ? shape.ink << cell_index(top, left) : Board{};
}

// A shape in the place of a thing, with which it shares one corner of its box.
Board in_place_of(const Thing& thing, const Shape& shape, const Grid& grid, Random& random) {
  const std::size_t corner = random.below(4);
  return moved(shape, thing.top + (corner & 1 ? thing.shape.rows - shape.rows : 0),
               thing.left + (corner & 2 ? thing.shape.columns - shape.columns : 0), grid);
}

// One cell near the ink, or a short run from it, or it and its mirror images.
Proposal flipped(const Thing& thing, const Grid& grid, Random& random) {
  const Board near = around(thing.ink) & grid.cells(), cell = one_cell(pick_cell(near, random));
  Board cells = cell;
  const std::size_t how = random.below(8);
  const bool is_mirrored = how >= 6;
  if (is_mirrored) {
    if (!(cell & thing.frame())) return {};
    // One mirror, a half turn or a diagonal; or all that several of them give.
    const std::array<std::array<int, 3>, 7> kGroups{{{1}, {2}, {3}, {4}, {7}, {1, 2}, {1, 2, 4}}};
    Shape mirrored{cell >> thing.corner(), thing.shape.rows, thing.shape.columns};
    for (int way : random.pick(kGroups)) {
      if (way & kTransposed && mirrored.rows != mirrored.columns) return {};
      mirrored.ink |= turned(mirrored, way).ink;
    }
    cells = mirrored.ink << thing.corner();
  } else if (how >= 2) {
    const int down = between(-1, 1, random), right = between(-1, 1, random);
    for (int more = how == 5 ? between(2, 5, random) : 1; more; --more)
      cells |= shifted(cells, down, right);
  }
  const Board result = thing.ink ^ (cells & grid.cells());
  const Board near_result = around(result) & grid.cells();
  if (!(near_result & cell) || (is_mirrored && Thing(result, grid).frame() != thing.frame()))
    return {};
  return {result, 1.0 * ink_count(near) / ink_count(near_result)};
}

// One cut moves, or two, or all are drawn anew.
CutBits recut(CutBits cuts, int lines, Random& random) {
  const std::size_t how = random.below(6);
  if (how == 0) return draw_subset(lines + 1, ink_count(cuts), random);
  for (std::size_t times = how / 3 + (how == 5); times; --times) {
    // A line without a cut is taken out, and put in elsewhere.
    const int from = between(0, lines, random), to = between(0, lines, random);
    if (cuts >> from & 1) continue;
    cuts = (cuts & ((CutBits{1} << from) - 1)) | cuts >> (from + 1) << from;
    cuts = (cuts & ((CutBits{1} << to) - 1)) | cuts >> to << (to + 1);
  }
  return cuts;
}

// One band gains or loses a line, and those before it or after it make way. None if they cannot.
CutBits with_band_changed(CutBits cuts, int band, bool gains, bool moves_earlier, int lines) {
  CutBits later = cuts;
  for (int i = 0; i <= band; ++i) later &= later - 1;
  CutBits earlier = cuts ^ later;
  if (moves_earlier && gains && earlier & 1) return 0;
  CutBits& moving = moves_earlier ? earlier : later;
  moving = gains == moves_earlier ? moving >> 1 : moving << 1;
  return earlier & later || later >> (lines + 1) ? 0 : earlier | later;
}

// A band of rows, of columns or of both; with or without its mirror image.
Board thickened(const Board& ink, const Grid& grid, Random& random) {
  const std::size_t axes = 1 + random.below(3);
  const bool gains = random.below(2), is_mirrored = random.below(2);
  const double where = random.uniform();
  const auto changed = [&](CutBits cuts, int lines) {
    const int bands = ink_count(cuts) - 1, band = static_cast<int>(where * bands);
    const bool moves_earlier = random.below(2);
    cuts = with_band_changed(cuts, band, gains, moves_earlier, lines);
    if (!is_mirrored || !cuts) return cuts;
    return with_band_changed(cuts, bands - 1 - band, gains, !moves_earlier, lines);
  };
  const Cuts old = cuts_of(ink);
  const Cuts cuts{axes & 1 ? changed(old.rows, grid.rows) : old.rows,
                  axes & 2 ? changed(old.columns, grid.columns) : old.columns};
  return cuts.rows && cuts.columns ? stretched(skeleton_of(ink, old).ink, cuts) : Board{};
}

Board with_lines_swapped(Board ink, const Grid& grid, Random& random) {
  const int way = random.below(2) ? kTransposed : 0, last = (way ? grid.columns : grid.rows) - 1;
  const int one = between(0, last, random), other = between(0, last, random);
  ink = turned_board(ink, way);
  const unsigned differing = row_of(ink, one) ^ row_of(ink, other);
  flip_in_row(ink, one, differing), flip_in_row(ink, other, differing);
  return turned_board(ink, way);
}

// From one of the families of a shape. No ink if it has none.
Shape draw_relative(const Shape& shape, const ShapePrior& shapes, Random& random) {
  const Families families = shapes.traits(shape).families;
  return families ? shapes.draw_member(pick_cell(families, random), random) : Shape{};
}

double relative_chance(const Shape& relative, Families its, Families of_shape,
                       const ShapePrior& shapes) {
  double chance = 0;
  for_each_cell(its & of_shape, [&](int family) {
    chance += shapes.member_chance(family, relative) / ink_count(of_shape);
  });
  return chance;
}

// Shapes for an object in a scene of `count`. On a wide grid, many are like one of the `others`.
struct Supply {
  Shape draw(Random& random) const {
    if (others.empty()) return background.draw_object(count, random);
    const double how = random.uniform();
    if (how > kCopy + kKin) return background.draw_object(count, random);
    const Shape other = shape_of(random.pick(others));
    return how < kCopy ? other : draw_relative(other, background.shapes(), random);
  }

  double chance(const Shape& shape) const {
    const ShapePrior& shapes = background.shapes();
    const ShapePrior::Traits traits = shapes.traits(shape);
    const double anew = background.object_chance(shape, traits, count);
    if (others.empty()) return anew;
    double alike = 0;
    for (const Board& ink : others) {
      const Shape other = shape_of(ink);
      alike += kCopy * (other.ink == shape.ink);
      if (traits.families)
        alike +=
            kKin * relative_chance(shape, traits.families, shapes.traits(other).families, shapes);
    }
    return (1 - kCopy - kKin) * anew + alike / static_cast<double>(others.size());
  }

  // The chance of adding this object, over that of picking it for removal.
  double ratio_of_adding(const Shape& shape) const {
    return chance(shape) * static_cast<double>(count) / background.grid().placement_count(shape);
  }

  const Background& background;
  std::size_t count;
  std::span<const Board> others{};
};

Proposal edited(const Thing& thing, std::size_t edit, const Supply& supply, Random& random) {
  const Grid& grid = supply.background.grid();
  const ShapePrior& shapes = supply.background.shapes();
  switch (edit) {
    case kFlip:
      return flipped(thing, grid, random);
    case kShift: {
      const int top = between(0, thing.top + thing.bottom, random);
      const int left = between(0, thing.left + thing.right, random);
      const std::size_t how = random.below(3);  // up or down, sideways, or both
      return {moved(thing.shape, how == 1 ? thing.top : top, how == 0 ? thing.left : left, grid)};
    }
    case kNudge: {
      const auto [down, right] = random.pick(kCompass);
      const int steps = between(1, 2, random);
      return {moved(thing.shape, thing.top + steps * down, thing.left + steps * right, grid)};
    }
    case kTurn:
      return {in_place_of(thing, turned(thing.shape, between(1, 7, random)), grid, random)};
    case kStretch: {
      const Cuts cuts = cuts_of(thing.ink);
      return {stretched(
          skeleton_of(thing.ink, cuts).ink,
          {recut(cuts.rows, grid.rows, random), recut(cuts.columns, grid.columns, random)})};
    }
    case kSwap:
      return {with_lines_swapped(thing.ink, grid, random)};
    case kThicken:
      return {thickened(thing.ink, grid, random)};
    case kRelative: {
      const Shape shape = draw_relative(thing.shape, shapes, random);
      if (!shape.rows) return {};
      const Families before = shapes.traits(thing.shape).families,
                     after = shapes.traits(shape).families;
      return {in_place_of(thing, shape, grid, random),
              relative_chance(thing.shape, before, after, shapes) /
                  relative_chance(shape, after, before, shapes)};
    }
    default: {
      if (random.below(2)) {
        const double back = shapes.traits(thing.shape).in_box;
        if (back == 0) return {};
        const Shape shape = shapes.draw(thing.shape.rows, thing.shape.columns, true, random);
        return {shape.ink << thing.corner(), back / shapes.traits(shape).in_box};
      }
      const Shape shape = supply.draw(random);
      const Board placed = shape.rows ? in_place_of(thing, shape, grid, random) : Board{};
      return {placed, placed ? supply.chance(thing.shape) / supply.chance(shape) : 0};
    }
  }
}

// Copies of the object change with it, each in its own place, and no other object becomes a copy.
Board with_copies_changed(std::span<const Board> objects, const Thing& old, const Thing& changed,
                          const Grid& grid) {
  Board image{};
  for (Board object : objects) {
    const Thing thing(object, grid);
    if (thing.shape.ink == old.shape.ink) {
      object = moved(changed.shape, changed.top + thing.top - old.top,
                     changed.left + thing.left - old.left, grid);
    } else if (thing.shape.ink == changed.shape.ink) {
      return {};
    }
    if (!object || around(object) & image) return {};
    image |= object;
  }
  return image;
}

Proposal attempt_move(const Board& image, const Background& background, Random& random) {
  constexpr Proposal kFailed{{}, 0};
  const Grid& grid = background.grid();
  const std::size_t scope = random.weighted(kScopes, 1);
  if (!image && scope != kAdd) return kFailed;
  if (scope == kImage) {
    const Proposal found =
        edited(Thing(image, grid), random.weighted(kEditsOfImage, 1), {background, 0}, random);
    return found.image ? found : kFailed;
  }
  std::array<Board, kMostObjects> pieces;
  std::size_t count = 0;
  for_each_piece(image, [&](const Board& object) { pieces[count++] = object; });
  const std::span objects = std::span(pieces).first(count);
  if (scope == kAdd) {
    const Supply supply{background, count + 1, objects.first(kIsWide ? count : 0)};
    const Shape shape = supply.draw(random);
    const Board placed = place(shape, grid, random);
    if (!placed || placed & around(image)) return kFailed;
    return {image | placed, 1 / supply.ratio_of_adding(shape)};
  }
  std::swap(objects[random.below(count)], objects.back());
  const Thing thing(objects.back(), grid);
  const Board others = image ^ thing.ink;
  const Supply supply{background, count,
                      objects.first(kIsWide && scope != kCopies ? count - 1 : 0)};
  if (scope == kRemove) return {others, supply.ratio_of_adding(thing.shape)};
  const Proposal found = edited(thing, random.weighted(kEditsOfObject, 1), supply, random);
  if (scope == kObject && around(found.image) & others) return kFailed;
  if (!is_one_object(found.image)) return kFailed;
  if (scope == kObject) return {others | found.image, found.ratio};
  const Board result = with_copies_changed(objects, thing, Thing(found.image, grid), grid);
  return {result, result ? found.ratio : 0};
}

}  // namespace

Proposal propose(const Board& image, const Background& background, Random& random) {
  const Proposal found = attempt_move(image, background, random);
  return found.ratio > 0 ? found : Proposal{image};
}

}  // namespace gridmcmc::SCENE
