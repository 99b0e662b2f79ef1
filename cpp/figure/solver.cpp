#include "figure/solver.hpp"

#include "figure/own_sum.hpp"
#include "figure/pair_search.hpp"

namespace gridmcmc::figure {
namespace {

constexpr std::size_t kMostKnownBytes = std::size_t{64} << 20;
constexpr std::size_t kExamplesAtOnce = 32, kMostKnownExamples = 256;

// Each image's entry in `known`. The crew computes those that are new.
template <class Value, class Compute>
std::vector<Value*> looked_up(std::map<Observed, Value>& known, std::span<const Observed> shown,
                              Crew& crew, const Compute& compute) {
  std::vector<Value*> values;
  std::vector<std::size_t> missing;
  for (const Observed& observed : shown) {
    const auto [place, is_new] = known.try_emplace(observed);
    if (is_new) missing.push_back(values.size());
    values.push_back(&place->second);
  }
  crew.run(missing.size(),
           [&](std::size_t i, std::size_t) { *values[missing[i]] = compute(shown[missing[i]]); });
  return values;
}

}  // namespace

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

FigurePosterior FigureSolver::solve(std::span<const Observed> examples, Crew& crew,
                                    std::size_t named) {
  if (examples.empty()) throw std::invalid_argument("there is no example");
  limit_memory();
  const Grid& grid = model_.grid();
  std::vector<Observed> shown;
  double seen = 0;
  for (const Observed& example : examples) {
    grid.check(example.inkable());
    shown.push_back({example.ink & ~example.hidden, example.hidden});
    seen += grid.cell_count() - ink_count(example.hidden);
  }
  // Sums that are cut short must not depend on the order of the examples.
  std::ranges::sort(
      shown, {}, [](Observed observed) { return std::pair(ink_count(observed.hidden), observed); });
  std::vector<Colouring> colourings;
  for (bool is_exchanged : {false, true}) {
    const auto count = static_cast<std::uint32_t>(model_.masses().size());
    if (std::ranges::max(log_weights_.subspan(is_exchanged * count, count)) == kLogZero) continue;
    colourings.push_back({is_exchanged, is_exchanged * count, shown});
    for (Observed& observed : colourings.back().shown) {
      if (is_exchanged) observed = grid.exchanged(observed);
    }
  }

  // The cheap sums come first, so that the costly ones know what is negligible.
  FigureTally tally(log_weights_, tolerance_);
  OwnSum own(model_.own_shapes(), flips_, stop_);
  for (const Colouring& colouring : colourings) {
    add_layouts_and_patterns(colouring, tally, crew);
    if (shown.size() == 1) {
      add_shape_of_one(colouring, tally);
    } else {
      own.add_colouring(colouring.shown, colouring.is_exchanged,
                        colouring.first_component + model_.first_own_component(), tally);
    }
  }
  own.begin(tally, crew);
  for (const Colouring& colouring : colourings) add_free_shapes(colouring, tally, crew);
  for (const Colouring& colouring : colourings) add_pairs(colouring, tally, crew);
  own.finish(tally, crew);
  if (named) own.name(named, model_.catalogue(), tally);
  own.add_to(tally);
  return {model_, std::move(tally), shown, noise_, seen * std::log1p(-noise_)};
}

Support FigureSolver::support_of(Bitboard image, Crew& crew) const {
  const Observed shown{image};
  return {model_, image,
          FigureSolver(model_, log_weights_, 0, 0, true, stop_).solve({&shown, 1}, crew).listed()};
}

FigurePosterior FigureSolver::solve(std::span<const Observed> examples,
                                    const std::vector<Support>& non_members, Crew& crew,
                                    std::size_t named) {
  FigurePosterior found = solve(examples, crew, named);
  const double left = non_members.empty() ? 1 : found.rule_out(non_members);
  if (left > 0.5) return found;
  // What was negligible may now matter.
  FigurePosterior closer =
      FigureSolver(model_, log_weights_, noise_, tolerance_ * left, true, stop_)
          .solve(examples, crew, named);
  closer.rule_out(non_members);
  return closer;
}

void FigureSolver::add_layouts_and_patterns(const Colouring& colouring, FigureTally& tally,
                                            Crew& crew) {
  const auto log_likelihoods = [&](const Observed& observed) {
    stop_.check();
    std::vector<double> values = model_.likelihoods(observed, flips_);
    for (double& value : values) value = value > 0 ? std::log(value) : kLogZero;
    return values;
  };
  std::vector<double> scores(model_.first_free_mixture());
  for (std::span left = colouring.shown; !left.empty();) {
    const std::span some = left.first(std::min(left.size(), kExamplesAtOnce));
    if (known_.size() * (scores.size() + 16) * sizeof(double) > kMostKnownBytes) known_.clear();
    for (const std::vector<double>* values : looked_up(known_, some, crew, log_likelihoods)) {
      for (std::size_t m = 0; m < scores.size(); ++m) scores[m] += (*values)[m];
    }
    left = left.subspan(some.size());
  }
  for (std::size_t m = 0; m < scores.size(); ++m) {
    if (scores[m] == kLogZero) continue;
    const FigureModel::Mixture& mixture = model_.mixtures()[m];
    tally.add({ConceptKind::kMixture, colouring.is_exchanged, 0, 0, m},
              colouring.first_component + mixture.component, scores[m] + mixture.log_prior);
  }
}

// With noise a class is costly to sum, so concepts are taken in the order of a cheap bound.
void FigureSolver::add_free_shapes(const Colouring& colouring, FigureTally& tally, Crew& crew) {
  const FreeShapes& shapes = model_.free_shapes();
  const std::vector<FreeSums*> sums =
      looked_up(free_sums_, colouring.shown, crew, [&](const Observed& observed) {
        stop_.check();
        return FreeSums{noise_ > 0 ? shapes.bounds(observed, flips_) : std::vector<double>(),
                        std::vector<double>(shapes.size()),
                        std::vector<bool>(shapes.class_count())};
      });
  const auto log_score = [&](const FigureModel::Mixture& mixture, auto values) {
    double score = mixture.log_prior;
    for (std::size_t e = 0; e < sums.size() && score > kLogZero; ++e) {
      const double likelihood = model_.mixed(mixture, sums[e]->*values);
      score += likelihood > 0 ? std::log(likelihood) : kLogZero;
    }
    return score;
  };
  std::vector<std::pair<double, std::size_t>> queue;
  for (std::size_t m = model_.first_free_mixture(); m < model_.mixtures().size(); ++m) {
    const FigureModel::Mixture& mixture = model_.mixtures()[m];
    const double log_weight = tally.log_weight(colouring.first_component + mixture.component);
    if (log_weight == kLogZero) continue;
    queue.emplace_back(noise_ > 0 ? log_weight + log_score(mixture, &FreeSums::bounds) : 0, m);
  }
  if (noise_ > 0) std::ranges::sort(queue, std::greater());

  std::vector<bool> is_summed(shapes.class_count());
  const double log_share = -std::log(4.0 * static_cast<double>(queue.size()));
  for (const auto& [log_bound, m] : queue) {
    if (noise_ > 0 && log_bound <= tally.log_negligible() + log_share) {
      tally.skip(log_bound);
      continue;
    }
    const FigureModel::Mixture& mixture = model_.mixtures()[m];
    for (const Share& share : model_.shares_of(mixture)) {
      const std::size_t shape_class = FreeShapes::class_of(share.index);
      if (is_summed[shape_class]) continue;
      is_summed[shape_class] = true;
      crew.run(sums.size(), [&](std::size_t e, std::size_t) {
        // Equal examples are neighbours, and share their sums.
        if ((e && sums[e] == sums[e - 1]) || sums[e]->is_summed[shape_class]) return;
        stop_.check();
        shapes.sum_class(shape_class, colouring.shown[e], flips_, sums[e]->likelihoods);
        sums[e]->is_summed[shape_class] = true;
      });
    }
    tally.add({ConceptKind::kMixture, colouring.is_exchanged, 0, 0, m},
              colouring.first_component + mixture.component,
              log_score(mixture, &FreeSums::likelihoods));
  }
}

void FigureSolver::add_shape_of_one(const Colouring& colouring, FigureTally& tally) const {
  const Observed& observed = colouring.shown[0];
  const double log_evidence = std::log(model_.own_shapes().evidence_of_one(observed, flips_));
  for (std::uint8_t turns : {0, 1}) {
    FigureConcept figure{ConceptKind::kShapeLikeExample, colouring.is_exchanged, turns, 0, 0};
    if (noise_ == 0 && !observed.hidden) {
      figure.kind = ConceptKind::kOwnShape;
      figure.first = shape_of(observed.ink).ink;
    }
    tally.add(figure, colouring.first_component + model_.first_own_component() + turns,
              log_evidence);
  }
}

void FigureSolver::add_pairs(const Colouring& colouring, FigureTally& tally, Crew& crew) {
  const Pairs& pairs = model_.pairs();
  const auto examples =
      looked_up(pair_examples_, colouring.shown, crew, [&](const Observed& observed) {
        stop_.check();
        return pairs.prepare(observed, flips_);
      });
  const PairSearch search(pairs, {examples.begin(), examples.end()}, flips_, colouring.is_exchanged,
                          colouring.first_component + model_.first_pair_component(), stop_);
  if (examples.size() == 1 && !needs_concepts_) {
    search.add_evidence((*model_.shape_chances(log_weights_))[colouring.is_exchanged], tally);
  } else {
    search.add_concepts(tally, crew);
  }
}

void FigureSolver::limit_memory() {
  if (free_sums_.size() > kMostKnownExamples) free_sums_.clear(), pair_examples_.clear();
}

}  // namespace gridmcmc::figure
