#include "program/likelihood.hpp"

#include <algorithm>
#include <cmath>

#include "support/thinning.hpp"

namespace gridmcmc {
namespace {

// The kernel sums about this many pairs in the time that storing and merging one term takes.
constexpr std::size_t kPairsPerTerm = 8;
// A product that the kernel sums may have this many pairs for each term of the limit.
constexpr std::size_t kPairsPerLimit = 32;
// A sum by outcomes is remembered, and so may be longer. In multiples of the usual limits: one
// outcome's images, the sum for one list of shapes, and the whole sum.
constexpr double kLimitsPerCloud = 4;
constexpr std::size_t kLimitsPerPart = 4;
constexpr double kLimitsPerSum = 64;
// Merging a cloud this small costs more than it saves.
constexpr std::size_t kSmallCloud = 256;
// How much more an image is worth keeping for each cell of the example that it inks.
constexpr double kInkGain = 2.5;

double checked_noise(double noise) {
  if (!(noise == 0 || (noise >= 1e-4 && noise <= 0.5))) {
    throw std::invalid_argument("noise must be 0, or from 0.0001 to 0.5");
  }
  return noise;
}

}  // namespace

Likelihood::Likelihood(Workspace& workspace, Observed example, double noise, std::size_t limit,
                       std::size_t cache_size)
    : scratch_(workspace),
      grid_(workspace.grid),
      example_(example),
      noisy_(checked_noise(noise) > 0),
      no_flip_(std::pow(1 - noise, grid_.cell_count() - ink_count(example.hidden))),
      by_distance_(noise / (1 - noise)),
      pair_sum_(chosen_pair_sum()),
      limit_(limit),
      cache_size_(cache_size) {
  grid_.check(example);
  blank_.add(example.hidden, 1);
  const double odds = noise / (1 - noise);
  const double gain = noisy_ ? std::min(kInkGain, 1 / odds) : kInkGain;
  for (std::size_t cells = 0; cells < gain_by_ink_.size(); ++cells) {
    gain_by_ink_[cells] = std::pow(gain, cells);
    loss_by_stray_ink_[cells] = std::max(by_distance_.whole[cells], 1e-100);
  }
}

Probability Likelihood::operator()(std::span<const Program> traces, Random& random) {
  exact_ = true;
  if (noisy_ && cache_size_ > 0 && list_outcomes(traces, random)) {
    if (by_shapes_.size() > cache_size_ / 2) by_shapes_.clear();
    const double sum = sum_by_outcomes(traces.size(), 0, 0, random);
    return {no_flip_ * sum, exact_};
  }
  const double sum = traces.size() > 1
                         ? sum_many_traces(traces, random)
                         : sum_one_trace(traces.empty() ? Program{} : traces[0], random);
  return {no_flip_ * sum, exact_};
}

double Likelihood::sum_one_trace(Program trace, Random& random) {
  const Outcomes& outcomes = execute(trace, random);
  const std::size_t share = limit_ / std::max<std::size_t>(outcomes.list.size() / 32, 1);
  Cloud& placed_once = scratch_.clouds[0];
  placed_once.clear();
  double sum = 0;
  for (const Outcome& outcome : outcomes.list) {
    const int most_ink = ink_count(outcome.trace.ink()) * outcome.trace.copies();
    if (!noisy_ && most_ink < ink_count(example_.ink)) continue;
    if (outcome.trace.copies() == 1) {
      add_outcome(outcome, outcomes.draws, placed_once);
    } else {
      prepare_copies(outcome, outcomes.draws, share, random);
      sum += sum_pairs(scratch_.earlier_copies, scratch_.last_copy, share, random);
    }
  }
  scratch_.terms += placed_once.size() / 4;
  return sum + pair_sum_(blank_.view(), placed_once.view(), example_.inkable(), by_distance_);
}

double Likelihood::sum_many_traces(std::span<const Program> traces, Random& random) {
  Extent all;
  for (std::size_t i = 0; i < traces.size(); ++i) {
    const Extent extent = load_cloud(traces[i], scratch_.clouds[i], random);
    if (!extent.reach) return 0;
    all = {all.reach | extent.reach, all.most_ink + extent.most_ink};
  }
  if (!noisy_ && (all.reach != example_.inkable() || all.most_ink < ink_count(example_.ink)))
    return 0;
  return sum_clouds(traces.size(), limit_, random);
}

// Over the product of the first `count` scratch clouds. The largest meets the others in the kernel,
// where a term is cheapest.
double Likelihood::sum_clouds(std::size_t count, std::size_t limit, Random& random) {
  const std::span<Cloud> clouds(scratch_.clouds.data(), count);
  if (count == 1)
    return pair_sum_(blank_.view(), clouds[0].view(), example_.inkable(), by_distance_);
  Cloud& largest = *std::ranges::max_element(clouds, {}, &Cloud::size);
  if (&largest != &clouds.back()) std::swap(largest, clouds.back());
  for (std::size_t i = 1; i + 1 < count; ++i) multiply(clouds[0], clouds[i], limit, random);
  return sum_pairs(clouds[0], clouds.back(), 4 * limit, random);
}

// Whether the program has copies, and is small enough to be summed outcome by outcome.
bool Likelihood::list_outcomes(std::span<const Program> traces, Random& random) {
  bool has_copies = false;
  for (Program trace : traces) {
    for (Code code : trace) has_copies |= scratch_.grammar.kind_of(code).adds_copies;
  }
  if (!has_copies) return false;
  double lists = 1, terms = 1, most_terms = 1, largest_cloud = 1;
  for (std::size_t i = 0; i < traces.size(); ++i) {
    const Outcomes& outcomes = execute(traces[i], random);
    if (!std::exchange(exact_, true)) return false;
    scratch_.outcomes[i] = outcomes.list;
    double images = 0, most_images = 0;
    for (auto& [trace, ways] : scratch_.outcomes[i]) {
      ways /= outcomes.draws;
      const double count =
          Cloud::count_of_copies(grid_.placement_count(trace.shape()), trace.copies());
      images += count;
      most_images = std::max(most_images, count);
    }
    lists *= static_cast<double>(outcomes.list.size());
    terms *= images;
    most_terms *= most_images;
    largest_cloud = std::max(largest_cloud, most_images);
  }
  const auto limit = static_cast<double>(limit_);
  return lists <= limit && largest_cloud <= kLimitsPerCloud * limit &&
         most_terms / largest_cloud <= limit &&
         most_terms <= kLimitsPerPart * 4 * kPairsPerLimit * limit &&
         terms <= (traces.size() == 1 ? kLimitsPerSum : kLimitsPerSum * 4 * kPairsPerLimit) * limit;
}

double Likelihood::sum_by_outcomes(std::size_t count, std::size_t done, std::uint64_t key,
                                   Random& random) {
  if (done < count) {
    double sum = 0;
    for (const auto& [trace, chance] : scratch_.outcomes[done]) {
      chosen_[done] = trace;
      const std::uint64_t more = mix(mix(trace.ink())) * static_cast<std::uint64_t>(trace.copies());
      sum += chance * sum_by_outcomes(count, done + 1, key + more, random);
    }
    return sum;
  }
  scratch_.terms += 2;
  if (const double* known = by_shapes_.find(key)) return *known;
  for (std::size_t i = 0; i < count; ++i) {
    const Trace& trace = chosen_[i];
    scratch_.clouds[i].clear();
    scratch_.clouds[i].add_copies(trace.ink(), grid_.corners(trace.shape()), trace.copies(), 1,
                                  example_.hidden);
    scratch_.terms += 4 + scratch_.clouds[i].size() / 2;
  }
  return by_shapes_[key] = sum_clouds(count, kLimitsPerPart * limit_, random);
}

Bitboard Likelihood::likeliest_clean_image(std::span<const Program> traces, Random& random) {
  Cloud all = blank_;
  for (Program trace : traces) {
    load_cloud(trace, scratch_.clouds[0], random);
    multiply(all, scratch_.clouds[0], limit_, random);
  }
  merge(all);
  Bitboard likeliest = example_.ink;
  double best = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double weight = all.weights[i] * by_distance_.whole[example_.flips(all.images[i])];
    if (weight > best) best = weight, likeliest = all.images[i];
  }
  return likeliest & ~example_.hidden;
}

Likelihood::Extent Likelihood::load_cloud(Program trace, Cloud& cloud, Random& random) {
  if (const CachedCloud* cached = cached_.find(trace)) {
    const auto start = static_cast<std::ptrdiff_t>(cached->start);
    const auto end = static_cast<std::ptrdiff_t>(cached->start + cached->size);
    cloud.images.assign(store_.images.begin() + start, store_.images.begin() + end);
    cloud.weights.assign(store_.weights.begin() + start, store_.weights.begin() + end);
    scratch_.terms += 2 + cached->size / 32;
    return cached->extent;
  }

  const bool exact_before = exact_;
  exact_ = true;
  const Outcomes& outcomes = execute(trace, random);
  const std::size_t share = limit_ / std::max<std::size_t>(outcomes.list.size() / 16, 1);
  cloud.clear();
  for (const Outcome& outcome : outcomes.list) {
    if (outcome.trace.copies() == 1) {
      add_outcome(outcome, outcomes.draws, cloud);
    } else {
      prepare_copies(outcome, outcomes.draws, share, random);
      bound_product(scratch_.earlier_copies, scratch_.last_copy, share, random);
      cloud.add_unions(scratch_.earlier_copies, scratch_.last_copy);
    }
  }
  merge(cloud);
  Extent extent;
  for (Bitboard image : cloud.images) {
    extent = {extent.reach | image, std::max(extent.most_ink, ink_count(image & ~example_.hidden))};
  }
  if (exact_ && cloud.size() <= cache_size_) {
    if (store_.size() + cached_.size() + cloud.size() > cache_size_) {
      cached_.clear();
      store_.clear();
    }
    cached_[trace] = {store_.size(), cloud.size(), extent};
    store_.add_unions(blank_, cloud);
  }
  exact_ = exact_ && exact_before;
  return extent;
}

const Outcomes& Likelihood::execute(Program trace, Random& random) {
  scratch_.executor.keep_within(noisy_ ? std::nullopt : std::optional(example_.inkable()));
  const Outcomes& outcomes = scratch_.executor.run(trace, limit_, random);
  exact_ = exact_ && outcomes.exact;
  return outcomes;
}

// Without noise, a placement that strays off the example's ink adds nothing to the sum.
Bitboard Likelihood::corners(const Shape& shape) const {
  return noisy_ ? grid_.corners(shape) : grid_.corners_inside(shape, example_.inkable());
}

void Likelihood::add_outcome(const Outcome& outcome, double draws, Cloud& cloud) const {
  const Shape shape = outcome.trace.shape();
  const double weight = outcome.ways / draws / grid_.placement_count(shape);
  for_each_cell(corners(shape),
                [&](int corner) { cloud.add(shape.ink << corner | example_.hidden, weight); });
}

// Leaves all but one copy in `earlier_copies`, and the last in `last_copy`.
void Likelihood::prepare_copies(const Outcome& outcome, double draws, std::size_t limit,
                                Random& random) {
  const auto place_once = [&] {
    scratch_.last_copy.clear();
    add_outcome({outcome.trace, 1}, 1, scratch_.last_copy);
  };
  scratch_.earlier_copies.clear();
  if (outcome.trace.copies() == 2) {
    add_outcome(outcome, draws, scratch_.earlier_copies);
  } else {
    place_once();
    scratch_.earlier_copies.add_two_of(scratch_.last_copy, outcome.ways / draws);
    scratch_.terms += scratch_.earlier_copies.size() / 8;
  }
  for (int copy = 3; copy < outcome.trace.copies(); ++copy) {
    place_once();
    multiply(scratch_.earlier_copies, scratch_.last_copy, limit, random);
  }
  place_once();
}

void Likelihood::multiply(Cloud& product, Cloud& factor, std::size_t limit, Random& random) {
  bound_product(product, factor, limit, random);
  scratch_.unions.clear();
  scratch_.unions.add_unions(product, factor);
  scratch_.terms += scratch_.unions.size() / 8;
  std::swap(product, scratch_.unions);
}

double Likelihood::sum_pairs(Cloud& first, Cloud& second, std::size_t limit, Random& random) {
  bound_product(first, second, limit * kPairsPerLimit, random);
  scratch_.terms += 2 + first.size() * second.size() / kPairsPerTerm;
  const bool first_is_longer = first.size() > second.size();
  return pair_sum_((first_is_longer ? second : first).view(),
                   (first_is_longer ? first : second).view(), example_.inkable(), by_distance_);
}

void Likelihood::bound_product(Cloud& first, Cloud& second, std::size_t limit, Random& random) {
  limit = std::max(limit, kSmallCloud);
  if (first.size() * second.size() <= limit) return;
  merge(first);
  if (first.size() * second.size() <= limit) return;
  Cloud& shorter = first.size() < second.size() ? first : second;
  Cloud& longer = &shorter == &first ? second : first;
  const auto even_split = static_cast<std::size_t>(std::sqrt(static_cast<double>(limit)));
  thin(shorter, even_split, random);
  thin(longer, limit / std::max<std::size_t>(shorter.size(), 1), random);
}

void Likelihood::merge(Cloud& cloud) {
  scratch_.terms += cloud.size();
  cloud.merge_equal(scratch_.merged);
}

void Likelihood::thin(Cloud& cloud, std::size_t keep, Random& random) {
  if (cloud.size() <= keep) return;
  exact_ = false;
  scratch_.terms += 2 * cloud.size();
  std::vector<double> priorities(cloud.size());
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    priorities[i] = cloud.weights[i] * gain_by_ink_[ink_count(cloud.images[i] & example_.ink)] *
                    loss_by_stray_ink_[example_.strays(cloud.images[i])];
  }
  const std::vector<double> factors = thinning_factors(priorities, keep, random);
  scratch_.unions.clear();
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    if (factors[i] > 0) scratch_.unions.add(cloud.images[i], cloud.weights[i] * factors[i]);
  }
  std::swap(cloud, scratch_.unions);
}

}  // namespace gridmcmc
