// The background: how likely an image is before any rule. It is one of
//  - a few objects, which often repeat the shape of the first or lie within it, placed so that none
//  touch;
//  - one pattern in a box, which need not be in one piece;
//  - any image at all, with every number of inked cells equally likely.
// A user's function may weigh the images anew.
#pragma once

#include <functional>

#include "scene/shape_prior.hpp"

namespace gridmcmc::scene {

inline constexpr int kMostTableCells = 16;  // of a grid whose images can all be listed

// Every image of a grid. Bit i of an image's place is its cell i, row by row.
std::vector<Bitboard> all_images(const Grid& grid);

class Background {
 public:
  using Weight = std::function<double(Bitboard)>;  // may be empty

  Background(const Grid& grid, std::span<const Bitboard> familiar, Weight weight, Crew& crew);

  const Grid& grid() const { return grid_; }
  double chance(Bitboard image) const { return weighed(image, plain_chance(image)); }
  Bitboard draw(Random& random) const;
  // The standard error of a chance's logarithm. A small grid is summed, and has none.
  double error() const { return error_; }

  // Images whose shapes hold the most mass, wherever they lie: one of each, the likeliest first.
  const std::vector<Bitboard>& commonest() const { return commonest_; }

  // The same without the user's weights, and without the last step of normalising.
  double plain_chance(Bitboard image) const;
  Bitboard draw_plain(Random& random) const;
  double weighed(Bitboard image, double plain) const {
    return plain * (weight_ ? weight_(image) : 1) / total_;
  }

  // Of an object in a scene of so many.
  const ShapePrior& shapes() const { return shapes_; }
  Shape draw_object(std::size_t count, Random& random) const;
  double object_chance(const Shape& shape, std::size_t count) const {
    return box_chance(shape, count) * shapes_.chance(shape, true);
  }
  Bitboard place(const Shape& shape, Random& random) const;

 private:
  struct Boxes {
    explicit Boxes(const Grid& grid, std::size_t objects);
    std::pair<int, int> draw(Random& random) const;

    ByBox<double> chances{};
    Discrete picks;
  };

  double box_chance(const Shape& shape, std::size_t count) const {
    return boxes_[std::min(count, boxes_.size() - 1)].chances[shape.rows][shape.columns];
  }
  Bitboard attempt_objects(std::size_t count, Random& random) const;
  double objects_chance(Bitboard image) const;
  void normalise();
  void find_commonest(Crew& crew);

  Grid grid_;
  Weight weight_;
  ShapePrior shapes_;
  std::vector<Boxes> boxes_;  // for a pattern, and then by the number of objects
  // By the number of objects: its chance, and that of an attempt in which none touch.
  std::vector<double> counts_{0}, kept_{0};
  double total_ = 1, error_ = 0;
  std::vector<Bitboard> commonest_;
  std::vector<Bitboard> listed_;  // what `draw` picks from, where it is not `draw_plain`
  Discrete picks_;
};

}  // namespace gridmcmc::scene
