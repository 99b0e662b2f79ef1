// The background's shapes.
//
// In a box of over 8x8 cells, a shape is a familiar one, or a small skeleton that is stretched to
// fill the box. On such grids an object may also be grown from strokes, or come from one family.
#pragma once

#include "scene/things.hpp"
#include "shapes/small_shapes.hpp"
#include "support/flat_map.hpp"

namespace gridmcmc::SCENE {

struct Family {
  double weight;
  std::vector<Board> shapes;
};

using Families = std::uint64_t;  // a bit for each

// Chances for the size of a shape's box.
class Boxes {
 public:
  Boxes(const Grid& grid, const std::function<double(int rows, int columns)>& weight);

  std::pair<int, int> draw(Random& random) const {
    const auto cell = static_cast<int>(picks_.draw(random));
    return {cell / kSide + 1, cell % kSide + 1};
  }
  double chance(const Shape& shape) const {
    return chances_[cell_index(shape.rows - 1, shape.columns - 1)];
  }

 private:
  std::vector<double> chances_;
  Discrete picks_;
};

class ShapePrior {
 public:
  // The chance of an object's shape given its box, that as strokes, and the families that have it.
  struct Traits {
    double in_box, as_strokes;
    Families families;
  };

  ShapePrior(const Grid& grid, std::span<const Family> families, Crew& crew);

  // Given the size of the box.
  Shape draw(int rows, int columns, bool is_object, Random& random) const;
  double chance(const Shape& shape, bool is_object) const;

  // They may be mirrored. No ink if they outgrow the grid.
  Shape draw_strokes(Random& random) const;
  Traits traits(const Shape& object) const;

  // Those that have objects on a wide grid.
  std::span<const double> family_weights() const { return family_weights_; }
  Shape draw_member(std::size_t family, Random& random) const {
    return shape_of(members_[family].shapes[members_[family].picks.draw(random)]);
  }
  double member_chance(std::size_t family, const Shape& member) const {
    return members_[family].by_length[std::max(member.rows, member.columns)];
  }

 private:
  struct Members {
    std::vector<Board> shapes;
    std::array<double, kSide + 1> by_length{};  // the chance of each shape that is so long
    Discrete picks;
  };

  double strokes_chance(const Shape& object) const;
  void add_family(const Family& family);
  Shape draw_stretched(int rows, int columns, bool is_object, Random& random) const;
  double stretched_chance(const Shape& shape, bool is_object) const;

  Grid grid_;
  SmallShapes small_;
  std::uint64_t number_;  // tells its traits from those of another prior
  std::array<ByBox<std::vector<Board>, kSide>, 2> large_;  // familiar shapes, and familiar objects
  FlatMap<Board, Families> familiar_;
  std::vector<Members> members_;
  std::vector<double> family_weights_;
  std::array<ByBox<double>, 2> of_skeletons_{};  // the weight of those that fit a box
};

}  // namespace gridmcmc::SCENE
