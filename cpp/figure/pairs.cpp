#include "figure/pairs.hpp"

#include <cstring>
#include <functional>
#include <numeric>
#include <utility>

#include "figure/layouts.hpp"

namespace gridmcmc::figure {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kMostSecondShapes = 1024;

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

void Pairs::mark_shapes(std::size_t second, std::vector<bool>& wanted) const {
  wanted.resize(second_shapes_.size());
  for (const Share& share : seconds_[second].shapes) wanted[share.index] = true;
}

void Pairs::Seconds::add(Bitboard image, std::uint16_t shape, int gain) {
  images.push_back(image);
  shapes.push_back(shape);
  gains.push_back(static_cast<std::int8_t>(gain));
}

std::size_t Pairs::Seconds::count_gaining(int least) const {
  return std::ranges::partition_point(gains, [&](int gain) { return gain >= least; }) -
         gains.begin();
}

// The union has the stray cells of both parts, and covers at most the ink of both.
int Pairs::least_distance(Bitboard first, const Example& example) {
  const int stray = ink_count(first & ~example.observed.inkable());
  const int uncovered = ink_count(example.observed.ink & ~first);
  int least = kCells;
  for (int strays = stray; strays < least; ++strays) {
    if (example.most_covered[strays] < 0) continue;
    least = std::min(least, strays + std::max(uncovered - example.most_covered[strays], 0));
  }
  return least;
}

Pairs::Example Pairs::prepare(const Observed& observed, const Flips& flips) const {
  Example example{observed, {}, {}, {}, flips.odds > 0 ? kCells : 0};
  auto& most_covered = example.most_covered;
  most_covered.fill(-1);
  std::vector<std::tuple<int, std::uint16_t, Bitboard>> seconds;
  for (std::uint16_t s = 0; s < second_shapes_.size(); ++s) {
    for (Bitboard second : catalogue_.placed[second_shapes_[s]]) {
      const Bitboard stray = second & ~observed.inkable();
      if (stray && flips.odds == 0) continue;
      const int strays = ink_count(stray), covered = ink_count(second & observed.ink);
      most_covered[strays] = std::max(most_covered[strays], covered);
      seconds.emplace_back(strays - covered, s, second);
    }
  }
  std::ranges::sort(seconds);
  for (const auto& [loss, shape, image] : seconds) example.seconds.add(image, shape, -loss);
  std::partial_sum(most_covered.begin(), most_covered.end(), most_covered.begin(),
                   [](int a, int b) { return std::max(a, b); });
  for (const std::vector<Bitboard>& placed : catalogue_.placed) {
    double bound = 0;
    for (Bitboard first : placed) {
      if (flips.odds == 0 && first & ~observed.inkable()) continue;
      bound = std::max(bound, flips[least_distance(first, example)]);
      example.nearest = std::min(example.nearest, observed.flips(first));
    }
    example.bounds.push_back(bound);
  }
  return example;
}

Pairs::Rows::Rows(const Pairs& pairs, const Example& example, int cutoff,
                  const std::vector<bool>& wanted, const Flips& flips)
    : pairs_(pairs), example_(example), cutoff_(std::clamp(cutoff, -1, kCells)), flips_(flips) {
  if (wanted.empty()) return;
  const Seconds& all = example.seconds;
  wanted_.emplace();
  for (std::size_t i = 0; i < all.images.size(); ++i) {
    if (wanted[all.shapes[i]]) wanted_->add(all.images[i], all.shapes[i], all.gains[i]);
  }
}

std::vector<double> Pairs::Rows::row(std::uint32_t shape) const {
  std::vector<double> row;
  if (example_.bounds[shape] < flips_[std::max(cutoff_, 0)]) return row;
  // Eight distances are tested at a time: adding the offset sets the top bit of those too far.
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  const std::uint64_t offset = kEachByte * (127 - cutoff_);
  const Seconds& seconds = wanted_ ? *wanted_ : example_.seconds;
  const Observed& observed = example_.observed;
  std::vector<std::uint8_t> distances;
  for (Bitboard first : pairs_.catalogue_.placed[shape]) {
    if (least_distance(first, example_) > cutoff_) continue;
    const std::size_t count = seconds.count_gaining(ink_count(observed.ink & ~first) - cutoff_);
    distances.resize(std::max(distances.size(), count + 8));
    std::fill_n(&distances[count], 8, 127);
    flips_.distances({seconds.images.data(), count}, first | observed.hidden, observed.inkable(),
                     distances.data());
    const Surroundings around(first);
    for (std::size_t start = 0; start < count; start += 8) {
      std::uint64_t eight;
      std::memcpy(&eight, &distances[start], 8);
      for_each_cell(~(eight + offset) & kEachByte << 7, [&](int bit) {
        if (row.empty()) row.resize(pairs_.row_size_);
        const std::size_t i = start + bit / 8;
        double* of = &row[seconds.shapes[i] * kRelationCount];
        of[around.contact(seconds.images[i])] += flips_[distances[i]];
        if (around.has(kInside, seconds.images[i])) of[kInside] += flips_[distances[i]];
      });
    }
  }
  for (double* of = row.data(); of != row.data() + row.size(); of += kRelationCount) {
    of[kAnywhere] = std::accumulate(of, of + kInside, 0.0);
  }
  const std::uint16_t* counts = pairs_.counts_.data() + shape * row.size();
  for (std::size_t i = 0; i < row.size(); ++i) row[i] /= std::max<int>(counts[i], 1);
  return row;
}

bool Pairs::Rows::mix(std::span<const Share> shapes, std::vector<double>& sum) {
  bool is_near = false;
  for (const auto& [shape, weight] : shapes) {
    const auto [place, is_new] = known_.try_emplace(shape);
    std::vector<double>& values = place->second;
    if (is_new) values = row(shape);
    if (!values.empty() && !std::exchange(is_near, true)) sum.assign(values.size(), 0);
    for (std::size_t i = 0; i < values.size(); ++i) sum[i] += weight * values[i];
  }
  return is_near;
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
