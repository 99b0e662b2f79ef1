#include "figure/pair_search.hpp"

#include <numeric>

namespace gridmcmc::figure {
namespace {

// A product is lifted by this whenever it falls under its inverse, so that it never underflows.
constexpr double kLift = 0x1p150;
const double kLogLift = std::log(kLift);
// What is left out under each colouring stays about this many nats under what is negligible.
constexpr double kHeadroom = 1.5;
constexpr double kLogConcepts = 14;   // about as many as can be open at once
constexpr double kFirstWidening = 6;  // in nats; it doubles with each pass

}  // namespace

// The likelihoods of one first part's concepts, over the examples so far.
struct PairSearch::Product {
  // Multiplies by likelihoods that lie between `sums * scales`, and that plus `beyond`.
  void multiply(std::span<const double> sums, double beyond) {
    for (std::size_t i = 0; i < uppers.size(); ++i) {
      const double lower = sums[i] * scales[i];
      uppers[i] *= lower + beyond;
      if (beyond > 0) shares[i] = std::max(shares[i] * lower / (lower + beyond) - 1e-30, 0.0);
    }
    double most = 0;
    int fewest_lifts = std::numeric_limits<int>::max();
    for (std::size_t i = 0; i < uppers.size(); ++i) {
      if (uppers[i] == 0) continue;
      for (; uppers[i] < 1 / kLift; ++lifts[i]) uppers[i] *= kLift;
      if (lifts[i] > fewest_lifts) continue;
      most = lifts[i] < fewest_lifts ? uppers[i] : std::max(most, uppers[i]);
      fewest_lifts = lifts[i];
    }
    log_most = std::log(most) - fewest_lifts * kLogLift;
  }

  double log_bound() const { return log_most + log_far + log_ahead; }

  std::vector<double> scales, uppers, shares;  // the last is the lower bound over the upper
  std::vector<int> lifts;
  double log_most = 0;   // the greatest of `uppers`
  double log_far = 0;    // the bound for the examples with no placement within the cutoff
  double log_ahead = 0;  // the bound for the examples that are yet to come
  bool is_all_near = true, is_dropped = false;
};

PairSearch::PairSearch(const Pairs& pairs, std::vector<const Pairs::Example*> examples,
                       const Flips& flips, bool is_exchanged, std::uint32_t first_component,
                       const StopFlag& stop)
    : pairs_(pairs),
      catalogue_(pairs.catalogue()),
      examples_(std::move(examples)),
      flips_(flips),
      is_exchanged_(is_exchanged),
      first_component_(first_component),
      stop_(stop) {}

void PairSearch::add_concepts(FigureTally& tally, Crew& crew) const {
  Families families = all_parts(tally);
  if (examples_.size() > 2 && first_margin(tally) > 1) scout(families, tally, crew);
  int margin = first_margin(tally);
  for (double widening = kFirstWidening; !families.empty(); widening *= 2) {
    // A margin that takes in most pairs costs as much as all, and would leave another pass to do.
    if (margin > catalogue_.grid.cell_count() / 4) margin = kCells;
    std::vector<Outcome> outcomes = pass(families, margin, tally, false, crew);
    families.clear();
    LogSum lower;
    for (Outcome& outcome : outcomes) {
      tally.merge(outcome.settled);
      lower.add(outcome.open_lower.value());
      if (!outcome.open.empty()) families.push_back(std::move(outcome.open));
    }
    tally.expect(log_add(tally.log_total(), lower.value()));
    margin += static_cast<int>(std::min(1 + flips_.to_fall(widening), 1.0 * kCells));
  }
}

void PairSearch::add_evidence(std::span<const double> chances, FigureTally& tally) const {
  const Pairs::Rows rows(pairs_, *examples_[0], examples_[0]->nearest + first_margin(tally), {},
                         flips_);
  double total = 0;
  for (std::uint32_t shape = 0; shape < catalogue_.shapes.size(); ++shape) {
    const std::vector<double> row = rows.row(shape);
    if (!row.empty()) stop_.check();
    total = std::inner_product(row.begin(), row.end(), chances.begin() + shape * row.size(), total);
  }
  tally.add_unlisted(std::log(total));
  tally.skip(std::log(rows.beyond()));
}

PairSearch::Families PairSearch::all_parts(const FigureTally& tally) const {
  const std::size_t count = catalogue_.is_simple.size(), each = count * kRelationCount;
  Families families(count);
  std::vector<std::optional<double>> log_weights(count);
  for (std::uint32_t p : pairs_.firsts()) {
    const auto is_possible = [&](const auto& e) { return bound_of(p, &e - examples_.data()) > 0; };
    if (!std::ranges::all_of(examples_, is_possible)) continue;
    const Part& part = catalogue_.parts[p];
    std::optional<double>& log_weight = log_weights[part.family];
    if (!log_weight) {
      LogSum sum;
      for (std::size_t i = 0; i < each; ++i) {
        sum.add(tally.log_weight(first_component_ + part.family * each + i));
      }
      log_weight = sum.value();
    }
    if (*log_weight == kLogZero) continue;
    families[part.family].push_back({p, std::log(part.prior) + *log_weight, {}});
  }
  std::erase_if(families, [](const std::vector<Open>& parts) { return parts.empty(); });
  return families;
}

double PairSearch::bound_of(std::uint32_t part, std::size_t example) const {
  double bound = 0;
  for (const Share& share : catalogue_.parts[part].shapes) {
    bound = std::max(bound, examples_[example]->bounds[share.index]);
  }
  return bound;
}

// An example's cutoff is its distance from the nearest single shape, plus the margin.
int PairSearch::first_margin(const FigureTally& tally) const {
  if (flips_.odds == 0) return 0;
  double flips = flips_.to_fall(kHeadroom - tally.log_negligible());
  for (const Pairs::Example* example : examples_) flips -= example->nearest + 1;
  const double margin = std::floor(flips / static_cast<double>(examples_.size())) + 1;
  return static_cast<int>(std::clamp(margin, -1.0 * kCells, 1.0 * kCells));
}

// A wide cutoff is costly, and needless if the best concept is itself a pair. So the pair that
// leads under a narrow cutoff is summed in full first, to learn what is negligible.
void PairSearch::scout(const Families& families, FigureTally& tally, Crew& crew) const {
  const std::vector<Outcome> outcomes = pass(families, 0, tally, true, crew);
  const auto best = std::ranges::max_element(outcomes, {}, &Outcome::log_lead);
  if (best == outcomes.end() || best->log_lead == kLogZero) return;
  tally.expect(pass({{best->lead}}, kCells, tally, false, crew)[0].settled.log_total());
}

std::vector<PairSearch::Outcome> PairSearch::pass(const Families& families, int margin,
                                                  const FigureTally& tally, bool is_scouting,
                                                  Crew& crew) const {
  std::vector<Outcome> outcomes(families.size(), {tally.branch(), {}, {}, kLogZero, {}});
  const double log_slight = tally.log_negligible() - kHeadroom;
  crew.run(families.size(), [&](std::size_t f, std::size_t) {
    const std::vector<Product> products = multiply(families[f], margin, log_slight);
    for (std::size_t p = 0; p < products.size(); ++p) {
      settle(families[f][p], products[p], log_slight, is_scouting, outcomes[f]);
    }
  });
  return outcomes;
}

std::vector<PairSearch::Product> PairSearch::multiply(std::span<const Open> parts, int margin,
                                                      double log_slight) const {
  std::vector<Product> products(parts.size());
  std::vector<bool> wanted;  // by second shape; empty for all
  for (std::size_t p = 0; p < parts.size(); ++p) {
    for (std::size_t e = 0; e < examples_.size(); ++e) {
      products[p].log_ahead += std::log(bound_of(parts[p].part, e));
    }
    for (std::uint32_t i : parts[p].concepts) pairs_.mark_shapes(i / kRelationCount, wanted);
  }
  std::vector<double> by_shape, by_part;
  for (std::size_t e = 0; e < examples_.size(); ++e) {
    std::optional<Pairs::Rows> rows;
    for (std::size_t p = 0; p < parts.size(); ++p) {
      Product& product = products[p];
      if ((product.is_dropped |= product.log_bound() <= log_slight)) continue;
      stop_.check();
      if (!rows)
        rows.emplace(pairs_, *examples_[e], examples_[e]->nearest + margin, wanted, flips_);
      const Part& first = catalogue_.parts[parts[p].part];
      const double bound = bound_of(parts[p].part, e);
      product.log_ahead -= std::log(bound);
      if (!rows->mix(first.shapes, by_shape)) {
        product.log_far += std::log(std::min(rows->beyond(), bound));
        product.is_all_near = false;
        continue;
      }
      if (product.scales.empty()) begin(parts[p], product);
      pairs_.average(by_shape, by_part);
      product.multiply(by_part, rows->beyond());
    }
    if (!rows) break;
  }
  return products;
}

void PairSearch::begin(const Open& open, Product& product) const {
  pairs_.chances_possible(catalogue_.parts[open.part], product.scales);
  product.uppers.resize(product.scales.size());
  for (std::size_t i = 0; i < product.scales.size(); ++i) {
    if (product.scales[i] == 0) continue;
    product.scales[i] = 1 / product.scales[i];
    product.uppers[i] = open.concepts.empty();
  }
  for (std::uint32_t i : open.concepts) product.uppers[i] = 1;
  product.shares.assign(product.scales.size(), 1);
  product.lifts.assign(product.scales.size(), 0);
}

// A concept is settled once its likelihood is known to within `log_slight`, since priors sum to 1.
void PairSearch::settle(const Open& open, const Product& product, double log_slight,
                        bool is_scouting, Outcome& outcome) const {
  if (product.is_dropped || product.log_bound() <= log_slight || product.uppers.empty()) {
    return outcome.settled.skip(open.log_prior + product.log_bound());
  }
  const Part& first = catalogue_.parts[open.part];
  Open left{open.part, open.log_prior, {}};
  // Most concepts are slight, which can be seen without a logarithm.
  const double slight = std::exp(log_slight - product.log_far);
  double log_most_slight = kLogZero, most_slight = 0;
  for (std::uint32_t i = 0; i < product.uppers.size(); ++i) {
    if (product.uppers[i] == 0) continue;
    if (product.uppers[i] <= slight && product.lifts[i] == 0) {
      most_slight = std::max(most_slight, product.uppers[i]);
      continue;
    }
    const double log_upper =
        std::log(product.uppers[i]) - product.lifts[i] * kLogLift + product.log_far;
    if (log_upper <= log_slight) {
      log_most_slight = std::max(log_most_slight, log_upper);
      continue;
    }
    const std::uint32_t s = pairs_.second_part(i / kRelationCount);
    const auto relation = static_cast<std::uint8_t>(i % kRelationCount);
    const Part& second = catalogue_.parts[s];
    const auto component =
        static_cast<std::uint32_t>(first_component_ + pairs_.component_of(first, second, relation));
    const double log_score = log_upper + std::log(first.prior * second.prior);
    const double log_mass = log_score + outcome.settled.log_weight(component);
    if (log_mass > outcome.log_lead) {
      outcome.log_lead = log_mass;
      outcome.lead = {open.part, open.log_prior, {i}};
    }
    if (is_scouting || log_mass == kLogZero) continue;
    const double share = product.is_all_near ? product.shares[i] : 0;
    const double log_unknown = share < 1 ? std::log1p(-share) : kLogZero;
    const double log_known = share < 1 ? std::log(share) : 0;
    if (log_upper + log_unknown > log_slight &&
        log_mass + log_unknown > log_slight - kLogConcepts) {
      left.concepts.push_back(i);
      outcome.open_lower.add(log_mass + log_known);
      continue;
    }
    outcome.settled.add({ConceptKind::kPair, is_exchanged_, relation, s, open.part}, component,
                        log_score + log_known);
    outcome.settled.skip(log_mass + log_unknown);
  }
  outcome.settled.skip(open.log_prior +
                       std::max(log_most_slight, std::log(most_slight) + product.log_far));
  if (!left.concepts.empty()) outcome.open.push_back(std::move(left));
}

}  // namespace gridmcmc::figure
