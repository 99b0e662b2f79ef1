#include "figure/posterior.hpp"

#include "support/flat_map.hpp"

namespace gridmcmc::figure {
namespace {

constexpr std::size_t kMostKnownBytes = std::size_t{64} << 20;
constexpr std::size_t kExamplesAtOnce = 32;
// The pairs are summed again with a wider cutoff if their bound is this many nats over the
// tolerance.
constexpr double kSlack = 3;

}  // namespace

FigurePosterior::FigurePosterior(const FigureModel& model, FigureTally tally,
                                 const Sight& first_example, double noise, double log_unit)
    : model_(model),
      first_example_(first_example),
      noise_(noise),
      log_unit_(log_unit),
      log_total_(tally.log_total()),
      gap_(0),
      listed_(std::move(tally.listed)) {
  if (tally.log_missing() > kLogZero) {
    const double excess = tally.log_missing() - log_total_;
    gap_ = excess > 30 ? excess : std::log1p(std::exp(excess));
  }
  std::erase_if(listed_, [&](const ScoredFigure& entry) {
    return entry.log_score + tally.log_weight(entry.component) < tally.log_least_listed();
  });
  for (const ScoredFigure& entry : listed_) {
    log_masses_.push_back(entry.log_score + tally.log_weight(entry.component) - log_total_);
  }
}

std::vector<std::pair<std::uint32_t, double>> FigurePosterior::by_component() const {
  FlatMap<std::uint64_t, LogSum> sums;
  for (const ScoredFigure& entry : listed_) sums[entry.component].add(entry.log_score);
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
    Merged& entry = merged[model_.key(figure)];
    entry.mass.add(log_masses_[i]);
    // A family's name says more than a picture does.
    const double claim = log_masses_[i] - (figure.kind == ConceptKind::kOwnShape ? 100 : 0);
    if (claim > entry.best) entry.figure = figure, entry.best = claim;
  }
  std::vector<Listed> best;
  for (const auto& [key, entry] : merged) best.push_back({entry.figure, entry.mass.value()});
  std::ranges::stable_sort(best, std::greater(), &Listed::log_mass);
  best.resize(std::min(best.size(), count));
  return best;
}

std::vector<FigureConcept> FigurePosterior::draw_concepts(std::size_t count, Random& random) const {
  if (listed_.empty()) throw std::invalid_argument("no concept draws the examples");
  std::vector<double> weights;
  for (double log_mass : log_masses_) weights.push_back(std::exp(log_mass));
  const Discrete by_weight(weights);
  std::vector<FigureConcept> figures(count);
  for (FigureConcept& figure : figures) figure = listed_[by_weight.draw(random)].figure;
  return figures;
}

std::vector<Bitboard> FigurePosterior::draw_images(std::vector<FigureConcept> figures,
                                                   Random& random, const StopFlag& stop) const {
  const Flips flips(noise_);
  for (FigureConcept& figure : figures) {
    if (figure.kind != ConceptKind::kShapeLikeExample) continue;
    stop.check();
    const Sight sight =
        figure.is_exchanged ? first_example_.exchanged(model_.grid()) : first_example_;
    figure.first = model_.own_shapes().draw_shape(sight, flips, random);
    figure.kind = ConceptKind::kOwnShape;
  }
  return model_.draw_images(figures, random, stop);
}

FigureSolver::FigureSolver(const FigureModel& model, std::span<const double> log_weights,
                           double noise, double tolerance, bool needs_concepts,
                           const StopFlag& stop)
    : model_(model),
      log_weights_(log_weights),
      noise_(noise),
      tolerance_(tolerance),
      needs_concepts_(needs_concepts),
      flips_(noise),
      stop_(stop) {
  if (log_weights.size() != 2 * model.masses().size() || !(noise >= 0 && noise <= 0.5)) {
    throw std::invalid_argument("give a weight for each component, and a noise from 0 to 0.5");
  }
}

FigurePosterior FigureSolver::solve(std::span<const Sight> examples, Crew* crew) {
  if (examples.empty()) throw std::invalid_argument("there is no example");
  const Grid& grid = model_.grid();
  std::array<std::vector<Sight>, 2> sights;
  double seen = 0;
  for (const Sight& example : examples) {
    grid.check(example.target());
    sights[0].push_back({example.ink & ~example.hidden, example.hidden});
    seen += grid.cell_count() - ink_count(example.hidden);
  }
  // Sums that are cut short must not depend on the order of the examples.
  std::ranges::sort(sights[0], {},
                    [](Sight sight) { return std::pair(ink_count(sight.hidden), sight); });
  for (const Sight& sight : sights[0]) sights[1].push_back(sight.exchanged(grid));

  std::vector<bool> colourings;  // whether ink and blank are exchanged
  for (bool is_exchanged : {false, true}) {
    const std::size_t count = model_.masses().size();
    if (std::ranges::max(log_weights_.subspan(is_exchanged * count, count)) > kLogZero) {
      colourings.push_back(is_exchanged);
    }
  }

  // The cheap sums come first, so that the costly ones know what is negligible.
  FigureTally tally(log_weights_, tolerance_);
  for (bool is_exchanged : colourings)
    add_mixtures(sights[is_exchanged], is_exchanged, tally, crew);
  for (bool is_exchanged : colourings) {
    const auto first = static_cast<std::uint32_t>(model_.first_own_component() +
                                                  is_exchanged * model_.masses().size());
    model_.own_shapes().add_concepts(sights[is_exchanged], flips_, is_exchanged, first, tally,
                                     stop_);
  }
  for (int cutoff = first_cutoff(tally, examples.size());;
       cutoff = std::min(cutoff + 3, Pairs::kNoCutoff)) {
    FigureTally with_pairs = tally;
    for (bool is_exchanged : colourings)
      add_pairs(sights[is_exchanged], is_exchanged, cutoff, with_pairs);
    const double log_allowed =
        std::max(with_pairs.log_negligible() + kSlack, tally.log_missing() + 1);
    if (with_pairs.log_missing() <= log_allowed || noise_ == 0 || cutoff == Pairs::kNoCutoff) {
      return {model_, std::move(with_pairs), sights[0][0], noise_, seen * std::log1p(-noise_)};
    }
  }
}

// A guess at a distance beyond which no placement matters.
int FigureSolver::first_cutoff(const FigureTally& tally, std::size_t examples) const {
  if (noise_ == 0) return 0;
  const double log_slight =
      std::log(tolerance_) + tally.log_total() / static_cast<double>(examples);
  const double distance = 1 + log_slight / std::log(flips_.odds);
  return distance >= 1 && distance < Pairs::kNoCutoff ? static_cast<int>(distance)
                                                      : Pairs::kNoCutoff;
}

void FigureSolver::add_mixtures(std::span<const Sight> sights, bool is_exchanged,
                                FigureTally& tally, Crew* crew) {
  const std::vector<FigureModel::Mixture>& mixtures = model_.mixtures();
  std::vector<double> scores(mixtures.size());
  while (!sights.empty()) {
    const std::span some = sights.first(std::min(sights.size(), kExamplesAtOnce));
    std::vector<std::pair<Sight, std::vector<double>*>> missing;
    for (const Sight& sight : some) {
      const auto [place, is_new] = known_.try_emplace(sight);
      if (is_new) missing.emplace_back(sight, &place->second);
    }
    const auto compute = [&](std::size_t i, std::size_t) {
      stop_.check();
      std::vector<double> values = model_.likelihoods(missing[i].first, flips_);
      for (double& value : values) value = value > 0 ? std::log(value) : kLogZero;
      *missing[i].second = std::move(values);
    };
    if (crew) crew->run(missing.size(), compute);
    for (std::size_t i = 0; !crew && i < missing.size(); ++i) compute(i, 0);
    for (const Sight& sight : some) {
      const std::vector<double>& values = known_[sight];
      for (std::size_t m = 0; m < scores.size(); ++m) scores[m] += values[m];
    }
    sights = sights.subspan(some.size());
    limit_memory();
  }
  const auto first = static_cast<std::uint32_t>(is_exchanged * model_.masses().size());
  for (std::size_t m = 0; m < scores.size(); ++m) {
    if (scores[m] == kLogZero) continue;
    tally.add({ConceptKind::kMixture, is_exchanged, 0, 0, m}, first + mixtures[m].component,
              scores[m] + mixtures[m].log_prior);
  }
}

void FigureSolver::add_pairs(std::span<const Sight> sights, bool is_exchanged, int cutoff,
                             FigureTally& tally) {
  std::vector<Pairs::Sums*> sums;
  for (const Sight& sight : sights) {
    stop_.check();
    const auto [place, is_new] = pair_sums_.try_emplace({sight, cutoff});
    if (is_new) place->second = model_.pairs().prepare(sight, cutoff, flips_);
    sums.push_back(&place->second);
  }
  const auto first = static_cast<std::uint32_t>(model_.first_pair_component() +
                                                is_exchanged * model_.masses().size());
  if (sums.size() == 1 && !needs_concepts_) {
    const auto chances = model_.shape_chances(log_weights_);
    model_.pairs().add_evidence(*sums[0], (*chances)[is_exchanged], flips_, tally);
  } else {
    model_.pairs().add_concepts(sums, flips_, is_exchanged, first, tally, stop_);
  }
  limit_memory();
}

void FigureSolver::limit_memory() {
  if (known_.size() * (model_.mixtures().size() + 16) * sizeof(double) > kMostKnownBytes)
    known_.clear();
  std::size_t bytes = 0;
  for (const auto& [sight, sums] : pair_sums_) bytes += sums.bytes;
  if (bytes > kMostKnownBytes || pair_sums_.size() > 4 * kExamplesAtOnce) pair_sums_.clear();
}

}  // namespace gridmcmc::figure
