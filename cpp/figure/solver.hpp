// The sum over all of the figure model's concepts.
#pragma once

#include <map>

#include "figure/posterior.hpp"

namespace gridmcmc::figure {

// Solves sets of examples one after another, and keeps the sums of the images that they share.
class FigureSolver {
 public:
  // Each kind's sum ends early once all that is left of it is under `tolerance` of the evidence.
  FigureSolver(const FigureModel& model, std::span<const double> log_weights, double noise,
               double tolerance, bool needs_concepts, const StopFlag& stop);

  // At least the `named` best own shapes are listed one by one.
  FigurePosterior solve(std::span<const Observed> examples, Crew& crew, std::size_t named = 0);
  // With non-members, it must need concepts.
  FigurePosterior solve(std::span<const Observed> examples, const std::vector<Support>& non_members,
                        Crew& crew, std::size_t named = 0);
  Support support_of(Bitboard image, Crew& crew) const;

 private:
  // The examples with ink and blank as they are, or exchanged.
  struct Colouring {
    bool is_exchanged;
    std::uint32_t first_component;
    std::vector<Observed> shown;
  };
  // Of one image, by free shape. Each class is summed when it is first needed.
  struct FreeSums {
    std::vector<double> bounds, likelihoods;
    std::vector<bool> is_summed;
  };

  void add_layouts_and_patterns(const Colouring& colouring, FigureTally& tally, Crew& crew);
  void add_free_shapes(const Colouring& colouring, FigureTally& tally, Crew& crew);
  void add_shape_of_one(const Colouring& colouring, FigureTally& tally) const;
  void add_pairs(const Colouring& colouring, FigureTally& tally, Crew& crew);
  void limit_memory();

  const FigureModel& model_;
  std::span<const double> log_weights_;
  double noise_, tolerance_;
  bool needs_concepts_;  // and not only the evidence
  Flips flips_;
  const StopFlag& stop_;
  std::map<Observed, std::vector<double>> known_;  // log likelihoods, by mixture
  std::map<Observed, FreeSums> free_sums_;
  std::map<Observed, Pairs::Example> pair_examples_;
};

}  // namespace gridmcmc::figure
