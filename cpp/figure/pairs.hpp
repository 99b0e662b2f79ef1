// Concepts of two parts, and how they lie.
//
// The first part is any without a range, and the second is simple or tiny. A concept draws both
// shapes until they can stand in its relation, and then one of those placements.
#pragma once

#include <map>
#include <optional>

#include "figure/catalogue.hpp"
#include "figure/tally.hpp"

namespace gridmcmc::figure {

class Pairs {
 public:
  // Placed second shapes, by falling gain: the ink that one covers, less its stray cells.
  struct Seconds {
    void add(Bitboard image, std::uint16_t shape, int gain);
    std::size_t count_gaining(int least) const;

    std::vector<Bitboard> images;
    std::vector<std::uint16_t> shapes;
    std::vector<std::int8_t> gains;
  };

  // What can be told of one example without trying the pairs.
  struct Example {
    Observed observed;
    Seconds seconds;                           // those that could be part of it
    std::array<int, kCells + 1> most_covered;  // by a second, by its stray cells
    std::vector<double> bounds;                // by first shape, on the likelihood of any pair
    int nearest;                               // with noise, the least distance of a single shape
  };

  // One example's likelihoods by second shape and relation, summed over the placements within a
  // cutoff. The row of a first shape is computed when it is first needed.
  class Rows {
   public:
    // Only the `wanted` second shapes are summed; all, if that is empty.
    Rows(const Pairs& pairs, const Example& example, int cutoff, const std::vector<bool>& wanted,
         const Flips& flips);

    // The most that the placements beyond the cutoff can add to a likelihood.
    double beyond() const { return cutoff_ < kCells ? flips_[cutoff_ + 1] : 0; }
    // Empty if all is zero.
    std::vector<double> row(std::uint32_t shape) const;
    // The weighted sum of these first shapes' rows. False, and no sum, if all is zero.
    bool mix(std::span<const Share> shapes, std::vector<double>& sum);

   private:
    const Pairs& pairs_;
    const Example& example_;
    int cutoff_;
    const Flips& flips_;
    std::optional<Seconds> wanted_;
    std::map<std::uint32_t, std::vector<double>> known_;
  };

  explicit Pairs(const Catalogue& catalogue);

  // A component is a first family, a second family and a relation, in that order.
  std::size_t component_count() const { return masses_.size(); }
  // The prior mass of the possible concepts in each component.
  const std::vector<double>& masses() const { return masses_; }

  std::size_t component_of(const Part& first, const Part& second, int relation) const;

  const Catalogue& catalogue() const { return catalogue_; }
  const std::vector<std::uint32_t>& firsts() const { return firsts_; }
  std::uint32_t second_part(std::size_t second) const { return seconds_[second].part; }
  // Marks a second part's shapes, as `Rows` takes them.
  void mark_shapes(std::size_t second, std::vector<bool>& wanted) const;

  Example prepare(const Observed& observed, const Flips& flips) const;
  // From values by second shape and relation to their means by second part and relation.
  void average(const std::vector<double>& by_shape, std::vector<double>& by_part) const;
  // The chance that one draw of both shapes allows the relation.
  void chances_possible(const Part& first, std::vector<double>& by_part) const;

  // The evidence of one image needs no concepts, only the prior chance of each two shapes in each
  // relation. `log_weights` begins at the first component of the pairs.
  std::vector<double> chances_of_shapes(std::span<const double> log_weights) const;

  FigureConcept draw_concept(std::size_t component, Random& random) const;
  Bitboard draw(const FigureConcept& pair, Random& random) const;

 private:
  struct Second {
    std::uint32_t part;
    std::vector<Share> shapes;  // numbered among the second shapes
  };

  static int least_distance(Bitboard first, const Example& example);

  const Catalogue& catalogue_;
  std::vector<std::uint32_t> firsts_;  // parts
  std::vector<Second> seconds_;
  std::vector<std::uint32_t> second_shapes_;
  std::size_t row_size_;
  std::vector<std::uint16_t> counts_;  // of placements, by first shape, second shape and relation
  std::vector<double> masses_;
};

}  // namespace gridmcmc::figure
