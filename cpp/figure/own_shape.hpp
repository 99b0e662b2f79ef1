// Concepts of one shape that is in no catalogue: the same in every image, moved or also turned.
//
// Its prior picks a bounding box that fits the grid, and then any shape that fills out that box.
// The sum lists the shapes near the examples, further and further out, until a bound on the others
// is negligible or the list would grow too long. For one example it has a closed form.
#pragma once

#include "figure/shapes.hpp"
#include "figure/tally.hpp"
#include "support/stopping.hpp"

namespace gridmcmc::figure {

class OwnShapes {
 public:
  static constexpr std::size_t kComponents = 2;  // moved, and turned

  explicit OwnShapes(const Grid& grid);

  void add_concepts(std::span<const Sight> examples, const Flips& flips, bool is_exchanged,
                    std::uint32_t first_component, FigureTally& tally, const StopFlag& stop) const;

  FigureConcept draw_concept(bool turns, Random& random) const;
  // A shape from the posterior, given this one example.
  Bitboard draw_shape(const Sight& example, const Flips& flips, Random& random) const;
  // Its distinct orientations that fit the grid. They are equally likely.
  std::vector<Shape> orientations(Bitboard ink, bool turns) const;

 private:
  double prior(const Shape& shape) const { return priors_[shape.rows][shape.columns]; }
  double evidence_of_one(const Sight& example, const Flips& flips) const;
  double log_bound(std::span<const Sight> examples, std::span<const int> gaps,
                   std::span<const int> radii, const Flips& flips) const;

  Grid grid_;
  std::array<std::array<double, kMaxSide + 1>, kMaxSide + 1> priors_{};  // by rows and columns
};

}  // namespace gridmcmc::figure
