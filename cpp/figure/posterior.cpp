#include "figure/posterior.hpp"

#include "support/flat_map.hpp"

namespace gridmcmc::figure {
namespace {

constexpr double kTie = 1e-10;  // log masses that are closer differ only by rounding

}  // namespace

FigurePosterior::FigurePosterior(const FigureModel& model, FigureTally tally,
                                 const Observed& first_example, double noise, double log_unit)
    : model_(model),
      first_example_(first_example),
      noise_(noise),
      log_unit_(log_unit),
      log_total_(tally.log_total()),
      gap_(0),
      listed_(std::move(tally.listed)),
      alignments_(std::move(tally.alignments)) {
  if (tally.log_missing() > kLogZero) gap_ = log_add(0, tally.log_missing() - log_total_);
  std::erase_if(listed_, [&](const ScoredFigure& entry) {
    return entry.log_score + tally.log_weight(entry.component) < tally.log_least_listed();
  });
  for (const ScoredFigure& entry : listed_) {
    log_masses_.push_back(entry.log_score + tally.log_weight(entry.component) - log_total_);
  }
}

std::vector<std::pair<std::uint32_t, double>> FigurePosterior::by_component() const {
  FlatMap<std::uint64_t, LogSum> sums;
  for (const ScoredFigure& entry : listed_) {
    if (entry.is_counted) sums[entry.component].add(entry.log_score);
  }
  std::vector<std::pair<std::uint32_t, double>> result;
  for (const auto& [component, sum] : sums) result.emplace_back(component, sum.value() + log_unit_);
  return result;
}

std::vector<FigurePosterior::Listed> FigurePosterior::best_concepts(std::size_t count) const {
  struct Merged {
    FigureConcept figure;
    double best = kLogZero;
    LogSum mass;
  };
  FlatMap<std::uint64_t, Merged> merged;
  for (std::size_t i = 0; i < listed_.size(); ++i) {
    const FigureConcept& figure = listed_[i].figure;
    if (figure.kind == ConceptKind::kAlignment) continue;
    Merged& entry = merged[model_.key(figure)];
    entry.mass.add(log_masses_[i]);
    // A family's name says more than a picture does.
    const double claim = log_masses_[i] - (figure.kind == ConceptKind::kOwnShape ? 100 : 0) -
                         kTie * model_.awkwardness(figure);
    if (claim > entry.best) entry.figure = figure, entry.best = claim;
  }
  std::vector<std::pair<double, Listed>> ranked;
  for (const auto& [key, entry] : merged) {
    const double log_mass = entry.mass.value();
    ranked.push_back(
        {kTie * model_.awkwardness(entry.figure) - log_mass, {entry.figure, log_mass}});
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<double, Listed>::first);
  std::vector<Listed> best;
  for (const auto& [rank, entry] : std::span(ranked).first(std::min(ranked.size(), count))) {
    best.push_back(
        {entry.figure, std::min(entry.log_mass, best.empty() ? 0 : best.back().log_mass)});
  }
  return best;
}

std::vector<FigureConcept> FigurePosterior::draw_concepts(std::size_t count, Random& random) const {
  if (listed_.empty()) throw std::invalid_argument("no concept draws the examples");
  std::vector<double> weights;
  for (std::size_t i = 0; i < listed_.size(); ++i) {
    weights.push_back(listed_[i].is_counted ? std::exp(log_masses_[i]) : 0);
  }
  const Discrete by_weight(weights);
  std::vector<FigureConcept> figures(count);
  for (FigureConcept& figure : figures) figure = listed_[by_weight.draw(random)].figure;
  return figures;
}

std::vector<Bitboard> FigurePosterior::draw_images(std::vector<FigureConcept> figures,
                                                   Random& random, const StopFlag& stop) const {
  const Flips flips(noise_);
  for (FigureConcept& figure : figures) {
    if (figure.kind < ConceptKind::kShapeLikeExample) continue;
    stop.check();
    if (figure.kind == ConceptKind::kAlignment) {
      const auto& [alignment, box] = alignments_[figure.first];
      figure.first = alignment.draw(box, flips, random);
    } else {
      const Observed observed =
          figure.is_exchanged ? model_.grid().exchanged(first_example_) : first_example_;
      figure.first = model_.own_shapes().draw_shape(observed, flips, random);
    }
    figure.kind = ConceptKind::kOwnShape;
  }
  return model_.draw_images(figures, random, stop);
}

}  // namespace gridmcmc::figure
