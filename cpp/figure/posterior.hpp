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

  FigurePosterior(const FigureModel& model, FigureTally tally, const Observed& first_example,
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
  Observed first_example_;
  double noise_, log_unit_, log_total_, gap_;
  std::vector<ScoredFigure> listed_;
  std::vector<double> log_masses_;
  std::vector<std::pair<Alignment, ShapeBox>> alignments_;
};

}  // namespace gridmcmc::figure
