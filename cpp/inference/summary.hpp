// What the chains of one round say about the posterior, and how far to trust it.
//
// The estimates pool the chains: the mass of every archived family is known, and the steps spent
// elsewhere tell how much lies beyond them. The errors do not. They come from what each chain would
// have said by itself.
#pragma once

#include <vector>

#include "inference/chain.hpp"
#include "program/concept.hpp"
#include "support/diagnostics.hpp"

namespace gridmcmc {

// Lighter families are no modes: a diffuse posterior has more of them than any chain can list.
inline constexpr double kNotableMass = 1e-3;

class Summary {
 public:
  // `rounds` has an entry for each of the `chains` that has found any program.
  Summary(const Problem& problem, std::vector<ChainRound> rounds, std::size_t chains);

  const Problem& problem() const { return problem_; }

  // Log masses, the largest first.
  const std::vector<WeightedProgram>& templates() const { return templates_; }
  // On the scale of total variation.
  double template_error() const { return template_error_; }
  // The standard error of the least certain template.
  double largest_template_error() const { return largest_template_error_; }
  LogEstimate log_evidence() const { return log_evidence_; }

  // Chains that have missed most of the mass. Their draws are left out.
  std::size_t lost_chains() const { return chains_ - rounds_.size(); }
  // The posterior mass of the notable families that only one chain has found.
  double lone_mass() const { return lone_mass_; }
  // That of the notable families that a chain found late or never, averaged over the chains.
  double late_mass() const { return late_mass_; }

  // The worst over the log score and the indicators of the three leading templates.
  double rhat() const;
  double effective_sample_size() const;

  // [chain][draw], with log prior + log likelihood. All chains have the same length.
  const std::vector<std::vector<WeightedProgram>>& draws() const { return draws_; }
  // The whole posterior, as log masses: every archived family, and the draws that are in none.
  std::vector<WeightedProgram> weighted_programs() const;
  // The best programs that any chain has met, with their estimated log posteriors.
  std::vector<WeightedProgram> best_programs(std::size_t count) const;
  std::vector<Concept> best_concepts(std::size_t count, const StopFlag& stop) const;

 private:
  struct OwnEstimate;
  struct Family {
    double log_score = 0;  // the mean over the chains that hold it, as their own or borrowed
    double mass = 0;       // summed over its holders, in units of exp(log_unit_)
    int holders = 0, finders = 0, early_finders = 0;
  };

  OwnEstimate own_estimate(const ChainRound& round) const;
  void gather_families();
  void pool(const std::vector<OwnEstimate>& own);
  void estimate_errors(const std::vector<OwnEstimate>& own);
  void align_draws();
  std::vector<Series> monitored() const;

  const Problem& problem_;
  const Grammar& grammar_;
  std::vector<ChainRound> rounds_;
  std::size_t chains_;
  double log_unit_ = kLogZero;
  FlatMap<Program, Family> families_;
  std::vector<std::vector<WeightedProgram>> draws_;
  std::vector<WeightedProgram> templates_;
  double template_error_ = 0, largest_template_error_ = 0, lone_mass_ = 0, late_mass_ = 0;
  LogEstimate log_evidence_;
};

}  // namespace gridmcmc
