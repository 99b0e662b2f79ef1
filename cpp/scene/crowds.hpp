// The background's scenes of many objects, on a grid of over 8x8 cells.
//
// A crowd has one or two *kinds* of object: shapes of about one size, strokes, or a family such as
// frames. Its objects are all drawn anew, or all the same, or fall into groups of copies as from
// Polya's urn. They lie anywhere, or mostly within larger ones, or along one line.
// All that is repeated until no objects touch.
#pragma once

#include "scene/shape_prior.hpp"

namespace gridmcmc::SCENE {

// An image's object, as the background sees it.
struct Seen : Thing {
  ShapePrior::Traits traits;
};

class Crowds {
 public:
  Crowds(const Grid& grid, const ShapePrior& shapes);

  // No ink if it fails.
  Board attempt(Random& random) const;
  // That an attempt gives these objects, times `unit`.
  double chance(std::span<const Seen> objects, double unit) const;

 private:
  Shape draw_of_kind(std::size_t kind, Random& random) const;
  double chance_of_kind(std::size_t kind, const Seen& object) const;
  double shapes_chance(std::span<const Seen> objects, double unit) const;
  double places_chance(std::span<const Seen> objects) const;

  Grid grid_;
  const ShapePrior& shapes_;
  std::vector<Boxes> scales_;
  std::vector<double> counts_, kinds_;  // their chances. The kinds are scales, strokes and families
};

}  // namespace gridmcmc::SCENE
