// Shapes that no catalogue holds, such as any loop or any connected shape of eight cells.
#pragma once

#include <memory>

#include "figure/diagram.hpp"
#include "figure/source.hpp"
#include "support/crew.hpp"

namespace gridmcmc::figure {

enum class Fold { kNone, kLeftRight, kTopBottom };

// The images that obey one of the rules, each weighed by corner_weight^(corners of its outline).
// With a fold, it is one half that obeys, and the other is its mirror image about any axis.
struct ShapeClass {
  std::vector<ShapeRule> rules;
  Fold fold;
  double corner_weight;
};

inline constexpr std::size_t kMostFreeCells = 40;

// Number class * (kMostFreeCells + 1) + cells is the class's images with that much ink.
class FreeShapes : public Source {
 public:
  FreeShapes(const Grid& grid, const std::vector<ShapeClass>& classes, Crew& crew);

  std::size_t size() const override { return totals_.size(); }
  bool is_possible(std::size_t index) const override { return totals_[index] > 0; }
  void draw(std::size_t index, Random& random, std::span<Bitboard> out) const override;

  std::size_t class_count() const { return totals_.size() / kStride; }
  static std::size_t class_of(std::size_t index) { return index / kStride; }
  // Writes the likelihoods of one class into their places among all, which must be zero.
  void sum_class(std::size_t shape_class, const Observed& observed, const Flips& flips,
                 std::span<double> all) const;
  // Upper bounds on all the likelihoods, for a small part of the work. They need noise.
  std::vector<double> bounds(const Observed& observed, const Flips& flips) const;

 private:
  static constexpr std::size_t kStride = kMostFreeCells + 1;

  using Tilts = std::array<double, 4>;

  // A diagram, laid on the grid.
  struct Member {
    std::size_t shape_class;
    std::size_t diagram;
    std::vector<Bitboard> cells;  // what each layer decides
    std::array<double, 3> by_corners;
    std::array<double, kStride> totals{};
  };

  void sum(const Member& member, const Observed& observed, const Flips& flips,
           double* by_ink) const;
  Tilts tilted_sum(const Member& member, const Observed& observed, const Flips& flips,
                   const Tilts& tilts) const;
  void draw_from(const Member& member, std::size_t ink, Random& random,
                 std::span<Bitboard* const> out) const;

  Grid grid_;
  std::vector<std::unique_ptr<Diagram>> diagrams_;
  std::vector<Member> members_;
  std::vector<double> totals_;
};

}  // namespace gridmcmc::figure
