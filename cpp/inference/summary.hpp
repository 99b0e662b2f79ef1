// What the chains of one round say about the posterior, and how far to trust it.
#pragma once

#include <vector>

#include "inference/chain.hpp"
#include "inference/diagnostics.hpp"
#include "program/concept.hpp"

namespace gridmcmc {

class Summary {
 public:
  Summary(const Grammar& grammar, std::vector<ChainRound> rounds);

  // Log visit frequencies, the largest first.
  const std::vector<WeightedProgram>& templates() const { return templates_; }
  // Half the sum of their standard errors, which is on the scale of total variation.
  double template_error() const { return template_error_; }
  // The archive's mass is known, and the share of steps spent in it tells what part that is.
  LogEstimate log_evidence() const { return log_evidence_; }

  // The worst over the log score and the indicators of the three leading templates.
  double rhat() const;
  double effective_sample_size() const;

  // [chain][draw], with log prior + log likelihood. All chains have the same length.
  const std::vector<std::vector<WeightedProgram>>& draws() const { return draws_; }
  // The best programs that any chain has met, with their estimated log posteriors.
  std::vector<WeightedProgram> best_programs(std::size_t count) const;
  std::vector<Concept> best_concepts(std::size_t count, const StopFlag& stop) const;

 private:
  void estimate_templates();
  void estimate_evidence();
  std::vector<Series> monitored() const;

  const Grammar& grammar_;
  std::vector<ChainRound> rounds_;
  std::vector<std::vector<WeightedProgram>> draws_;
  std::vector<WeightedProgram> templates_;
  double template_error_ = 0;
  LogEstimate log_evidence_;
};

}  // namespace gridmcmc
