#include "figure/pairs.hpp"

#include <cstring>
#include <numeric>

#include "figure/layouts.hpp"

namespace gridmcmc::figure {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kMostSecondShapes = 1024;
constexpr std::size_t kMostKeptBytes = std::size_t{128} << 20;  // for all the examples
// A product is lifted by this whenever it falls under its inverse, so that it never underflows.
constexpr double kLift = 0x1p150;

// The most that the placements beyond the cutoff can add to a likelihood.
double beyond_cutoff(const Pairs::Sums& sums, const Flips& flips) {
  return sums.cutoff < Pairs::kNoCutoff ? flips[sums.cutoff + 1] : 0;
}

// Multiplies by the likelihoods, which are sums times scales, and returns the greatest of those.
double multiply(std::span<double> products, std::span<int> lifts, std::span<const double> sums,
                std::span<const double> scales) {
  std::array<double, kRelationCount> best{};
  for (std::size_t i = 0; i < products.size(); i += kRelationCount) {
    for (int r = 0; r < kRelationCount; ++r) {
      const double likelihood = sums[i + r] * scales[i + r];
      best[r] = std::max(best[r], likelihood);
      products[i + r] *= likelihood;
    }
  }
  for (std::size_t i = 0; i < products.size(); ++i) {
    for (; products[i] < 1 / kLift && products[i] > 0; ++lifts[i]) products[i] *= kLift;
  }
  return std::ranges::max(best);
}

}  // namespace

Pairs::Pairs(const Catalogue& catalogue) : catalogue_(catalogue) {
  std::vector<std::uint32_t> numbers(catalogue.shapes.size());  // counted from 1
  for (std::uint32_t p = 0; p < catalogue.parts.size(); ++p) {
    const Part& part = catalogue.parts[p];
    if (part.has_range()) continue;
    firsts_.push_back(p);
    const auto is_tiny = [&](Share share) {
      const Shape& shape = catalogue.shapes[share.index];
      return ink_count(shape.ink) <= kMostTinyCells && shape.rows * shape.columns <= 9;
    };
    if (!catalogue.is_simple[part.family] && !std::ranges::all_of(part.shapes, is_tiny)) continue;
    Second& second = seconds_.emplace_back(Second{p, part.shapes});
    for (Share& share : second.shapes) {
      if (!numbers[share.index]) {
        second_shapes_.push_back(share.index);
        numbers[share.index] = static_cast<std::uint32_t>(second_shapes_.size());
      }
      share.index = numbers[share.index] - 1;
    }
  }
  if (second_shapes_.size() > kMostSecondShapes) {
    throw std::invalid_argument(
        "over 1,024 shapes could be the second of two parts; give large families simple = false");
  }

  row_size_ = second_shapes_.size() * kRelationCount;
  std::vector<int> counts;
  for (const std::vector<Bitboard>& placed : catalogue.placed) {
    counts.assign(row_size_, 0);
    for (Bitboard first : placed) {
      const Surroundings around(first);
      for (std::size_t s = 0; s < second_shapes_.size(); ++s) {
        around.count(catalogue.grid, catalogue.shapes[second_shapes_[s]],
                     &counts[s * kRelationCount]);
      }
    }
    for (int* of = counts.data(); of != counts.data() + row_size_; of += kRelationCount) {
      of[kAnywhere] = std::accumulate(of, of + kInside, 0);
    }
    counts_.insert(counts_.end(), counts.begin(), counts.end());
  }

  masses_.resize(catalogue.is_simple.size() * catalogue.is_simple.size() * kRelationCount);
  std::vector<double> chances;
  for (std::uint32_t p : firsts_) {
    const Part& first = catalogue.parts[p];
    chances_possible(first, chances);
    for (std::size_t s = 0; s < seconds_.size(); ++s) {
      const Part& second = catalogue.parts[seconds_[s].part];
      double* masses = &masses_[component_of(first, second, 0)];
      for (int r = 0; r < kRelationCount; ++r) {
        masses[r] += chances[s * kRelationCount + r] > 0 ? first.prior * second.prior : 0;
      }
    }
  }
}

std::size_t Pairs::component_of(const Part& first, const Part& second, int relation) const {
  return (first.family * catalogue_.is_simple.size() + second.family) * kRelationCount + relation;
}

void Pairs::average(const std::vector<double>& by_shape, std::vector<double>& by_part) const {
  by_part.resize(seconds_.size() * kRelationCount);
  for (std::size_t s = 0; s < seconds_.size(); ++s) {
    std::array<double, kRelationCount> sums{};
    for (const auto& [shape, weight] : seconds_[s].shapes) {
      for (int r = 0; r < kRelationCount; ++r)
        sums[r] += weight * by_shape[shape * kRelationCount + r];
    }
    std::ranges::copy(sums, &by_part[s * kRelationCount]);
  }
}

void Pairs::chances_possible(const Part& first, std::vector<double>& by_part) const {
  std::vector<double> by_shape(row_size_);
  for (const auto& [shape, weight] : first.shapes) {
    const std::uint16_t* counts = counts_.data() + shape * row_size_;
    for (std::size_t i = 0; i < row_size_; ++i) by_shape[i] += weight * (counts[i] > 0);
  }
  average(by_shape, by_part);
}

// The union has the stray cells of both parts, and covers at most the ink of both.
int Pairs::least_distance(Bitboard first, const Sums& sums) const {
  const int stray = ink_count(first & ~sums.sight.target());
  const int uncovered = ink_count(sums.sight.ink & ~first);
  int least = kMaxSide * kMaxSide;
  for (int strays = stray; strays < least; ++strays) {
    if (sums.most_covered[strays] < 0) continue;
    least = std::min(least, strays + std::max(uncovered - sums.most_covered[strays], 0));
  }
  return least;
}

Pairs::Sums Pairs::prepare(const Sight& sight, int cutoff, const Flips& flips) const {
  Sums sums{sight, cutoff, {}, {}, {}, std::vector<std::vector<double>>(catalogue_.shapes.size()),
            {}};
  sums.most_covered.fill(-1);
  for (std::uint32_t s = 0; s < second_shapes_.size(); ++s) {
    for (Bitboard second : catalogue_.placed[second_shapes_[s]]) {
      const Bitboard stray = second & ~sight.target();
      if (stray && flips.odds == 0) continue;
      const int strays = ink_count(stray);
      sums.most_covered[strays] =
          std::max(sums.most_covered[strays], ink_count(second & sight.ink));
      if (strays > cutoff) continue;
      sums.seconds.push_back(second);
      sums.shape_of.push_back(s);
    }
  }
  std::partial_sum(sums.most_covered.begin(), sums.most_covered.end(), sums.most_covered.begin(),
                   [](int a, int b) { return std::max(a, b); });
  for (const std::vector<Bitboard>& placed : catalogue_.placed) {
    double bound = 0;
    for (Bitboard first : placed) {
      if (flips.odds == 0 && first & ~sight.target()) continue;
      bound = std::max(bound, flips[least_distance(first, sums)]);
    }
    sums.bounds.push_back(bound);
  }
  return sums;
}

// A row in which all is zero has only one entry.
const std::vector<double>& Pairs::row(std::uint32_t shape, Sums& sums, const Flips& flips) const {
  std::vector<double>& row = sums.rows[shape];
  if (!row.empty()) return row;
  // Eight distances are tested at a time: adding the offset sets the top bit of those too far.
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  const std::uint64_t offset = kEachByte * (127 - sums.cutoff);
  const std::size_t count = sums.seconds.size();
  std::vector<std::uint8_t> distances(count + 8, 127);
  row.assign(row_size_, 0);
  bool is_near = false;
  for (Bitboard first : catalogue_.placed[shape]) {
    if (least_distance(first, sums) > sums.cutoff) continue;
    const Surroundings around(first);
    flips.distances(sums.seconds, first | sums.sight.hidden, sums.sight.target(), distances.data());
    for (std::size_t start = 0; start < count; start += 8) {
      std::uint64_t eight;
      std::memcpy(&eight, &distances[start], 8);
      for_each_cell(~(eight + offset) & kEachByte << 7, [&](int bit) {
        const std::size_t i = start + bit / 8;
        const std::size_t at = sums.shape_of[i] * kRelationCount;
        row[at + around.contact(sums.seconds[i])] += flips[distances[i]];
        if (around.has(kInside, sums.seconds[i])) row[at + kInside] += flips[distances[i]];
        is_near = true;
      });
    }
  }
  if (!is_near) return row = std::vector<double>(1);
  for (double* of = row.data(); of != row.data() + row_size_; of += kRelationCount) {
    of[kAnywhere] = std::accumulate(of, of + kInside, 0.0);
  }
  const std::uint16_t* counts = counts_.data() + shape * row_size_;
  for (std::size_t i = 0; i < row_size_; ++i) {
    if (row[i] > 0) row[i] /= counts[i];
  }
  sums.bytes += row_size_ * sizeof(double);
  return row;
}

void Pairs::add_concepts(std::span<Sums* const> examples, const Flips& flips, bool is_exchanged,
                         std::uint32_t first_component, FigureTally& tally,
                         const StopFlag& stop) const {
  const std::size_t families = catalogue_.is_simple.size(), size = seconds_.size() * kRelationCount;
  const auto bound_of = [](const Part& part, const Sums& sums) {
    double bound = 0;
    for (const Share& share : part.shapes) bound = std::max(bound, sums.bounds[share.index]);
    return bound;
  };
  // The prior of all the pairs that begin with a part is at most its own times this.
  std::vector<double> log_family_weights(families, std::numeric_limits<double>::quiet_NaN());
  const auto log_family_weight = [&](std::uint32_t family) {
    if (std::isnan(log_family_weights[family])) {
      LogSum sum;
      for (std::size_t i = 0; i < families * kRelationCount; ++i) {
        sum.add(tally.log_weight(first_component + family * families * kRelationCount + i));
      }
      log_family_weights[family] = sum.value();
    }
    return log_family_weights[family];
  };

  std::vector<std::pair<double, std::uint32_t>> queue;
  for (std::uint32_t p : firsts_) {
    const Part& first = catalogue_.parts[p];
    double log_bound = 0;
    for (std::size_t e = 0; e < examples.size() && log_bound > kLogZero; ++e) {
      const double bound = bound_of(first, *examples[e]);
      log_bound += bound > 0 ? std::log(bound) : kLogZero;
    }
    if (log_bound > kLogZero) log_bound += std::log(first.prior) + log_family_weight(first.family);
    if (log_bound > kLogZero) queue.emplace_back(log_bound, p);
  }
  std::ranges::sort(queue, std::greater());

  std::vector<double> by_shape, by_part, chances, products;
  std::vector<int> lifts;
  const double log_share = -std::log(2.0 * static_cast<double>(queue.size()));
  const double beyond = beyond_cutoff(*examples[0], flips);
  for (auto [log_bound, p] : queue) {
    stop.check();
    const double log_negligible = tally.log_negligible() + log_share;
    const Part& first = catalogue_.parts[p];
    bool has_begun = false;
    double log_summed = 0;  // the share of the bound that lies within the cutoff
    for (std::size_t done = 0; done < examples.size() && log_bound > log_negligible; ++done) {
      Sums& sums = *examples[done];
      bool is_near = false;
      for (const auto& [shape, weight] : first.shapes) {
        if (sums.bounds[shape] <= beyond) continue;
        const std::vector<double>& values = row(shape, sums, flips);
        if (values.size() < row_size_) continue;
        if (!std::exchange(is_near, true)) by_shape.assign(row_size_, 0);
        for (std::size_t i = 0; i < row_size_; ++i) by_shape[i] += weight * values[i];
      }
      if (sums.bytes * examples.size() > kMostKeptBytes) {
        for (std::vector<double>& kept : sums.rows) std::vector<double>().swap(kept);
        sums.bytes = 0;
      }
      if (!is_near) {
        log_bound += std::log(beyond / bound_of(first, sums));
        log_summed = kLogZero;
      }
      if (!is_near) continue;
      if (!std::exchange(has_begun, true)) {
        chances_possible(first, chances);
        for (double& chance : chances) chance = chance > 0 ? 1 / chance : 0;
        products.assign(size, 1);
        lifts.assign(size, 0);
      }
      average(by_shape, by_part);
      const double best = multiply(products, lifts, by_part, chances),
                   bound = bound_of(first, sums);
      log_bound += std::log((best + beyond) / bound);
      log_summed += beyond > 0 ? std::log(best / (best + beyond)) : 0;
    }
    if (log_bound <= log_negligible || log_summed == kLogZero) {
      tally.skip(log_bound);
      continue;
    }
    tally.skip(log_bound + std::log(-std::expm1(log_summed)));
    const double log_prior = std::log(first.prior) + log_family_weight(first.family);
    const double least = flips.odds > 0 ? std::exp(log_negligible - log_prior) : 0;
    if (flips.odds > 0) tally.skip(log_negligible);
    for (std::size_t i = 0; i < size; ++i) {
      if (products[i] <= least) continue;
      const std::uint32_t s = seconds_[i / kRelationCount].part;
      const auto relation = static_cast<std::uint8_t>(i % kRelationCount);
      const Part& second = catalogue_.parts[s];
      tally.add({ConceptKind::kPair, is_exchanged, relation, s, p},
                static_cast<std::uint32_t>(first_component + component_of(first, second, relation)),
                std::log(products[i] * first.prior * second.prior) - lifts[i] * std::log(kLift));
    }
  }
}

std::vector<double> Pairs::chances_of_shapes(std::span<const double> log_weights) const {
  std::vector<double> result(catalogue_.shapes.size() * row_size_), weights, possible, by_shape;
  for (double log_weight : log_weights.first(masses_.size()))
    weights.push_back(std::exp(log_weight));
  for (std::uint32_t p : firsts_) {
    const Part& first = catalogue_.parts[p];
    chances_possible(first, possible);
    by_shape.assign(row_size_, 0);
    for (std::size_t i = 0; i < possible.size(); ++i) {
      if (possible[i] == 0) continue;
      const Second& second = seconds_[i / kRelationCount];
      const Part& part = catalogue_.parts[second.part];
      const int relation = i % kRelationCount;
      const double chance =
          weights[component_of(first, part, relation)] * first.prior * part.prior / possible[i];
      for (const auto& [shape, weight] : second.shapes) {
        by_shape[shape * kRelationCount + relation] += chance * weight;
      }
    }
    for (const auto& [shape, weight] : first.shapes) {
      for (std::size_t i = 0; i < row_size_; ++i)
        result[shape * row_size_ + i] += weight * by_shape[i];
    }
  }
  return result;
}

void Pairs::add_evidence(Sums& example, std::span<const double> chances, const Flips& flips,
                         FigureTally& tally) const {
  const double beyond = beyond_cutoff(example, flips);
  double total = 0;
  for (std::uint32_t shape = 0; shape < catalogue_.shapes.size(); ++shape) {
    if (example.bounds[shape] <= beyond) continue;
    const std::vector<double>& values = row(shape, example, flips);
    if (values.size() < row_size_) continue;
    total = std::inner_product(values.begin(), values.end(), &chances[shape * row_size_], total);
  }
  tally.add_unlisted(std::log(total));
  tally.skip(std::log(beyond));
}

FigureConcept Pairs::draw_concept(std::size_t component, Random& random) const {
  const std::size_t families = catalogue_.is_simple.size();
  const auto relation = static_cast<std::uint8_t>(component % kRelationCount);
  const auto pick = [&](const auto& items, std::size_t family, const auto& part_of) {
    std::vector<double> weights;
    for (const auto& item : items) {
      const Part& part = catalogue_.parts[std::invoke(part_of, item)];
      weights.push_back(part.family == family ? part.prior : 0);
    }
    return random.weighted(weights, std::accumulate(weights.begin(), weights.end(), 0.0));
  };
  while (true) {
    const std::uint32_t p =
        firsts_[pick(firsts_, component / kRelationCount / families, std::identity())];
    const Second& second =
        seconds_[pick(seconds_, component / kRelationCount % families, &Second::part)];
    for (const Share& a : catalogue_.parts[p].shapes) {
      for (const Share& b : second.shapes) {
        if (counts_[a.index * row_size_ + b.index * kRelationCount + relation]) {
          return {ConceptKind::kPair, false, relation, second.part, p};
        }
      }
    }
  }
}

Bitboard Pairs::draw(const FigureConcept& pair, Random& random) const {
  const Second& second = *std::ranges::lower_bound(seconds_, pair.second, {}, &Second::part);
  std::uint32_t a, b;
  do {
    a = draw_share(catalogue_.parts[pair.first].shapes, random);
    b = draw_share(second.shapes, random);
  } while (!counts_[a * row_size_ + b * kRelationCount + pair.variant]);
  while (true) {
    const Bitboard first = random.pick(catalogue_.placed[a]);
    const Bitboard other = random.pick(catalogue_.placed[second_shapes_[b]]);
    if (Surroundings(first).has(static_cast<Relation>(pair.variant), other)) {
      return first | other;
    }
  }
}

}  // namespace gridmcmc::figure
