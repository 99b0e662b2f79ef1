// The sum over the millions of concepts of two parts.
//
// A pass sums only the placements within a cutoff of each example, which puts every concept between
// two bounds. The first cutoff is just wide enough to rule out a concept that has nothing within
// it. Only the concepts whose bounds are still too far apart get another pass, with a wider one.
// Without noise, one pass leaves out nothing.
#pragma once

#include "figure/pairs.hpp"
#include "support/crew.hpp"

namespace gridmcmc::figure {

class PairSearch {
 public:
  PairSearch(const Pairs& pairs, std::vector<const Pairs::Example*> examples, const Flips& flips,
             bool is_exchanged, std::uint32_t first_component, const StopFlag& stop);

  // The crew shares out the families of first parts.
  void add_concepts(FigureTally& tally, Crew& crew) const;
  // For one example, given Pairs::chances_of_shapes.
  void add_evidence(std::span<const double> chances, FigureTally& tally) const;

 private:
  // A first part, and those of its concepts that are not settled.
  struct Open {
    std::uint32_t part;
    double log_prior;                     // a bound on that of all its concepts together
    std::vector<std::uint32_t> concepts;  // by second part and relation; empty for all
  };
  using Families = std::vector<std::vector<Open>>;
  struct Product;
  struct Outcome {
    FigureTally settled;
    std::vector<Open> open;
    LogSum open_lower;
    double log_lead;  // the highest upper bound of an open concept
    Open lead;
  };

  Families all_parts(const FigureTally& tally) const;
  double bound_of(std::uint32_t part, std::size_t example) const;
  int first_margin(const FigureTally& tally) const;
  void scout(const Families& families, FigureTally& tally, Crew& crew) const;
  std::vector<Outcome> pass(const Families& families, int margin, const FigureTally& tally,
                            bool is_scouting, Crew& crew) const;
  std::vector<Product> multiply(std::span<const Open> parts, int margin, double log_slight) const;
  void begin(const Open& open, Product& product) const;
  void settle(const Open& open, const Product& product, double log_slight, bool is_scouting,
              Outcome& outcome) const;

  const Pairs& pairs_;
  const Catalogue& catalogue_;
  std::vector<const Pairs::Example*> examples_;
  const Flips& flips_;
  bool is_exchanged_;
  std::uint32_t first_component_;
  const StopFlag& stop_;
};

}  // namespace gridmcmc::figure
