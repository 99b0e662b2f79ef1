// Concepts of two parts, and how they lie.
//
// The first part is any without a range, and the second is simple or tiny. A concept draws both
// shapes until they can stand in its relation, and then one of those placements.
//
// There are millions of such concepts. First parts are taken in the order of a bound on what they
// can add, and those that cannot matter are skipped. So are the placements that lie beyond a
// cutoff from an example. Without noise, all that is skipped is zero.
#pragma once

#include <map>

#include "figure/catalogue.hpp"
#include "figure/tally.hpp"
#include "support/stopping.hpp"

namespace gridmcmc::figure {

class Pairs {
 public:
  // What is known of one example. It fills up as it is used, so a thread needs its own.
  struct Sums {
    Sight sight;
    int cutoff;                             // the greatest distance that is summed
    std::vector<Bitboard> seconds;          // the placements that could be part of it
    std::vector<std::uint32_t> shape_of;    // for each of those
    std::vector<double> bounds;             // by first shape, on the likelihood of any pair
    std::vector<std::vector<double>> rows;  // by first shape; then by second shape and relation
    std::array<int, kMaxSide * kMaxSide + 1> most_covered;  // by a second, by its stray cells
    std::size_t bytes = 0;                                  // of the rows
  };

  static constexpr int kNoCutoff = kMaxSide * kMaxSide;

  explicit Pairs(const Catalogue& catalogue);

  // A component is a first family, a second family and a relation, in that order.
  std::size_t component_count() const { return masses_.size(); }
  // The prior mass of the possible concepts in each component.
  const std::vector<double>& masses() const { return masses_; }

  Sums prepare(const Sight& sight, int cutoff, const Flips& flips) const;
  void add_concepts(std::span<Sums* const> examples, const Flips& flips, bool is_exchanged,
                    std::uint32_t first_component, FigureTally& tally, const StopFlag& stop) const;

  // The evidence of one image needs no concepts, only the prior chance of each two shapes in each
  // relation. `log_weights` begins at the first component of the pairs.
  std::vector<double> chances_of_shapes(std::span<const double> log_weights) const;
  void add_evidence(Sums& example, std::span<const double> chances, const Flips& flips,
                    FigureTally& tally) const;

  FigureConcept draw_concept(std::size_t component, Random& random) const;
  Bitboard draw(const FigureConcept& pair, Random& random) const;

 private:
  struct Second {
    std::uint32_t part;
    std::vector<Share> shapes;  // numbered among the second shapes
  };

  std::size_t component_of(const Part& first, const Part& second, int relation) const;
  int least_distance(Bitboard first, const Sums& sums) const;
  const std::vector<double>& row(std::uint32_t shape, Sums& sums, const Flips& flips) const;
  // From values by second shape and relation to their means by second part and relation.
  void average(const std::vector<double>& by_shape, std::vector<double>& by_part) const;
  // The chance that one draw of both shapes allows the relation.
  void chances_possible(const Part& first, std::vector<double>& by_part) const;

  const Catalogue& catalogue_;
  std::vector<std::uint32_t> firsts_;  // parts
  std::vector<Second> seconds_;
  std::vector<std::uint32_t> second_shapes_;
  std::size_t row_size_;
  std::vector<std::uint16_t> counts_;  // of placements, by first shape, second shape and relation
  std::vector<double> masses_;
};

}  // namespace gridmcmc::figure
