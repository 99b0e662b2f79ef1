// The figure model's posterior, given some examples.
#pragma once

#include "figure/model.hpp"

namespace gridmcmc::figure {

class FigurePosterior {
 public:
  struct Listed {
    FigureConcept figure;
    double log_mass;
  };

  FigurePosterior(const FigureModel& model, FigureTally tally, const Sight& first_example,
                  double noise, double log_unit);

  double log_evidence() const { return log_total_ + log_unit_; }
  // The true log evidence is higher by this much at most.
  double log_evidence_gap() const { return gap_; }
  // For each component that has any, the log evidence without the component's weight.
  std::vector<std::pair<std::uint32_t, double>> by_component() const;

  // Concepts that draw the same images equally often are one, under its likeliest description.
  std::vector<Listed> best_concepts(std::size_t count) const;
  std::vector<FigureConcept> draw_concepts(std::size_t count, Random& random) const;
  // One image of each.
  std::vector<Bitboard> draw_images(std::vector<FigureConcept> figures, Random& random,
                                    const StopFlag& stop) const;

 private:
  const FigureModel& model_;
  Sight first_example_;
  double noise_, log_unit_, log_total_, gap_;
  std::vector<ScoredFigure> listed_;
  std::vector<double> log_masses_;
};

// Solves sets of examples one after another, and keeps the sums of the images that they share.
class FigureSolver {
 public:
  // Sums end early once all that is left is under `tolerance` of the evidence.
  FigureSolver(const FigureModel& model, std::span<const double> log_weights, double noise,
               double tolerance, bool needs_concepts, const StopFlag& stop);

  // The crew, if there is one, shares out the examples.
  FigurePosterior solve(std::span<const Sight> examples, Crew* crew = nullptr);

 private:
  void add_mixtures(std::span<const Sight> sights, bool is_exchanged, FigureTally& tally,
                    Crew* crew);
  void add_pairs(std::span<const Sight> sights, bool is_exchanged, int cutoff, FigureTally& tally);
  int first_cutoff(const FigureTally& tally, std::size_t examples) const;
  void limit_memory();

  const FigureModel& model_;
  std::span<const double> log_weights_;
  double noise_, tolerance_;
  bool needs_concepts_;  // and not only the evidence
  Flips flips_;
  const StopFlag& stop_;
  std::map<Sight, std::vector<double>> known_;              // log likelihoods, by mixture
  std::map<std::pair<Sight, int>, Pairs::Sums> pair_sums_;  // by example and cutoff
};

}  // namespace gridmcmc::figure
