#include "scene/moves.hpp"

namespace gridmcmc::scene {
namespace {

enum Edit { kFlip, kShift, kTurn, kStretch, kSwap, kReplace };
constexpr std::array kEditsOfImage{0.5, 0.12, 0.06, 0.2, 0.12};
constexpr std::array kEditsOfObject{0.2, 0.3, 0.07, 0.15, 0.0, 0.28};
enum Scope { kImage, kObject, kCopies, kAdd, kRemove };
constexpr std::array kScopes{0.45, 0.33, 0.1, 0.06, 0.06};

int between(int least, int most, Random& random) {
  return least + static_cast<int>(random.below(most - least + 1));
}

// No ink if some would leave the grid.
Bitboard moved(Bitboard ink, int down, int right, const Grid& grid) {
  const Bitboard result = shifted(ink, down, right) & grid.cells();
  return ink_count(result) == ink_count(ink) ? result : 0;
}

// A shape in the place of a thing, with which it shares one corner of its box.
Bitboard in_place_of(const Thing& thing, const Shape& shape, const Grid& grid, Random& random) {
  const std::size_t corner = random.below(4);
  return moved(shape.ink, thing.top + (corner & 1 ? thing.shape.rows - shape.rows : 0),
               thing.left + (corner & 2 ? thing.shape.columns - shape.columns : 0), grid);
}

// One cell near the ink, or a short run from it, or it and its mirror images.
Proposal flipped(const Thing& thing, const Grid& grid, Random& random) {
  const Bitboard near = around(thing.ink) & grid.cells(), cell = pick_cell(near, random);
  Bitboard cells = cell;
  const std::size_t how = random.below(8);
  const bool is_mirrored = how >= 6;
  if (is_mirrored) {
    if (!(cell & thing.frame())) return {0};
    // One mirror, a half turn or a diagonal; or all that several of them give.
    const std::array<std::array<int, 3>, 7> kGroups{{{1}, {2}, {3}, {4}, {7}, {1, 2}, {1, 2, 4}}};
    Shape mirrored{cell >> thing.corner(), thing.shape.rows, thing.shape.columns};
    for (int way : random.pick(kGroups)) {
      if (way & kTransposed && mirrored.rows != mirrored.columns) return {0};
      mirrored.ink |= turned(mirrored, way).ink;
    }
    cells = mirrored.ink << thing.corner();
  } else if (how >= 2) {
    const int down = between(-1, 1, random), right = between(-1, 1, random);
    for (int more = how == 5 ? between(2, 5, random) : 1; more; --more)
      cells |= shifted(cells, down, right);
  }
  const Bitboard result = thing.ink ^ (cells & grid.cells());
  const Bitboard near_result = around(result) & grid.cells();
  if (!(near_result & cell) || (is_mirrored && Thing(result, grid).frame() != thing.frame()))
    return {0};
  return {result, 1.0 * ink_count(near) / ink_count(near_result)};
}

// One cut moves, or two, or all are drawn anew.
unsigned recut(unsigned cuts, int lines, Random& random) {
  const std::size_t how = random.below(6);
  if (how == 0) return static_cast<unsigned>(draw_subset(lines + 1, ink_count(cuts), random));
  for (std::size_t times = how / 3 + (how == 5); times; --times) {
    // A line without a cut is taken out, and put in elsewhere.
    const int from = between(0, lines, random), to = between(0, lines, random);
    if (cuts >> from & 1) continue;
    cuts = (cuts & ((1u << from) - 1)) | cuts >> (from + 1) << from;
    cuts = (cuts & ((1u << to) - 1)) | cuts >> to << (to + 1);
  }
  return cuts;
}

Bitboard with_lines_swapped(Bitboard ink, const Grid& grid, Random& random) {
  const int way = random.below(2) ? kTransposed : 0, last = (way ? grid.columns : grid.rows) - 1;
  const int one = between(0, last, random), other = between(0, last, random);
  ink = turned_board(ink, way);
  const Bitboard differing = row_of(ink, one) ^ row_of(ink, other);
  return turned_board(ink ^ differing << cell_index(one, 0) ^ differing << cell_index(other, 0),
                      way);
}

Proposal edited(const Thing& thing, std::size_t edit, std::size_t objects,
                const Background& background, Random& random) {
  const Grid& grid = background.grid();
  switch (edit) {
    case kFlip:
      return flipped(thing, grid, random);
    case kShift: {
      const Thing anywhere(background.place(thing.shape, random), grid);
      const std::size_t how = random.below(3);  // up or down, sideways, or both
      return {thing.shape.ink << cell_index((how == 1 ? thing : anywhere).top,
                                            (how == 0 ? thing : anywhere).left)};
    }
    case kTurn:
      return {in_place_of(thing, turned(thing.shape, between(1, 7, random)), grid, random)};
    case kStretch: {
      const Cuts cuts = cuts_of(thing.ink);
      return {stretched(skeleton_of(thing.ink).ink, {recut(cuts.rows, grid.rows, random),
                                                     recut(cuts.columns, grid.columns, random)})};
    }
    case kSwap:
      return {with_lines_swapped(thing.ink, grid, random)};
    default: {
      const ShapePrior& shapes = background.shapes();
      if (random.below(2)) {
        const Shape shape = shapes.draw(thing.shape.rows, thing.shape.columns, true, random);
        return {shape.ink << thing.corner(),
                shapes.chance(thing.shape, true) / shapes.chance(shape, true)};
      }
      const Shape shape = background.draw_object(objects, random);
      return {in_place_of(thing, shape, grid, random),
              background.object_chance(thing.shape, objects) /
                  background.object_chance(shape, objects)};
    }
  }
}

// The chance of adding this object as one of so many, over that of picking it for removal.
double ratio_of_adding(const Shape& shape, std::size_t objects, const Background& background) {
  return background.object_chance(shape, objects) * static_cast<double>(objects) /
         background.grid().placement_count(shape);
}

// Copies of the object change with it, each in its own place, and no other object becomes a copy.
Bitboard with_copies_changed(std::span<const Bitboard> objects, const Thing& old, Bitboard changed,
                             const Grid& grid) {
  const Bitboard shape = shape_of(changed).ink;
  Bitboard image = 0;
  for (Bitboard object : objects) {
    const Thing thing(object, grid);
    if (thing.shape.ink == old.shape.ink) {
      object = moved(changed, thing.top - old.top, thing.left - old.left, grid);
    } else if (thing.shape.ink == shape) {
      return 0;
    }
    if (!object || around(object) & image) return 0;
    image |= object;
  }
  return image;
}

Proposal attempt_move(Bitboard image, const Background& background, Random& random) {
  const Grid& grid = background.grid();
  const std::size_t scope = random.weighted(kScopes, 1);
  if (scope == kImage) {
    if (!image) return {0, 0};
    const Proposal found =
        edited(Thing(image, grid), random.weighted(kEditsOfImage, 1), 0, background, random);
    return {found.image, found.image ? found.ratio : 0};
  }
  std::array<Bitboard, kMostObjects> objects;
  std::size_t count = 0;
  for_each_piece(image, [&](Bitboard object) { objects[count++] = object; });
  if (scope == kAdd) {
    const Shape shape = background.draw_object(count + 1, random);
    const Bitboard placed = background.place(shape, random);
    return {image | placed,
            placed & around(image) ? 0 : 1 / ratio_of_adding(shape, count + 1, background)};
  }
  if (!count) return {0, 0};
  const Thing thing(objects[random.below(count)], grid);
  const Bitboard others = image ^ thing.ink;
  if (scope == kRemove) return {others, ratio_of_adding(thing.shape, count, background)};
  const Proposal found =
      edited(thing, random.weighted(kEditsOfObject, 1), count, background, random);
  if (!is_one_object(found.image)) return {0, 0};
  if (scope == kObject)
    return {others | found.image, around(found.image) & others ? 0 : found.ratio};
  const Bitboard result =
      with_copies_changed(std::span(objects).first(count), thing, found.image, grid);
  return {result, result ? found.ratio : 0};
}

}  // namespace

Proposal propose(Bitboard image, const Background& background, Random& random) {
  const Proposal found = attempt_move(image, background, random);
  return found.ratio > 0 ? found : Proposal{image};
}

}  // namespace gridmcmc::scene
