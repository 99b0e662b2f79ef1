// The concepts that a sum has met, and a bound on those that it has left out.
#pragma once

#include <vector>

#include "figure/sight.hpp"
#include "support/log_math.hpp"

namespace gridmcmc::figure {

enum class ConceptKind : std::uint8_t { kMixture, kPair, kOwnShape, kShapeLikeExample };

struct FigureConcept {
  ConceptKind kind;
  bool is_exchanged;     // ink for blank
  std::uint8_t variant;  // a pair's relation, or whether an own shape may turn
  std::uint32_t second;  // a pair's second part
  std::uint64_t first;   // a mixture's number, a pair's first part, or an own shape's ink
};

// A component is a class of concepts whose prior weights stand in fixed ratios.
struct ScoredFigure {
  FigureConcept figure;
  std::uint32_t component;
  double log_score;  // with the component's weight left out
};

class FigureTally {
 public:
  FigureTally(std::span<const double> log_weights, double tolerance)
      : log_weights_(log_weights), log_tolerance_(std::log(tolerance)) {}

  double log_weight(std::size_t component) const { return log_weights_[component]; }
  double log_total() const { return total_.value(); }
  double log_missing() const { return missing_.value(); }
  // Below this, all that is left of a sum may be skipped.
  double log_negligible() const { return log_total() + log_tolerance_; }

  void add(const FigureConcept& figure, std::uint32_t component, double log_score) {
    const double weighed = log_weights_[component] + log_score;
    if (weighed == kLogZero) return;
    total_.add(weighed);
    best_ = std::max(best_, weighed);
    if (weighed >= best_ + log_tolerance_ - kListedRange) {
      listed.push_back({figure, component, log_score});
    }
  }
  void add_unlisted(double log_mass) { total_.add(log_mass); }
  double log_least_listed() const { return best_ + log_tolerance_ - kListedRange; }
  void skip(double log_bound) { missing_.add(log_bound); }

  std::vector<ScoredFigure> listed;

 private:
  static constexpr double kListedRange = 5;

  std::span<const double> log_weights_;
  double log_tolerance_;
  double best_ = kLogZero;
  LogSum total_, missing_;
};

}  // namespace gridmcmc::figure
