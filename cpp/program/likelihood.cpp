#include "program/likelihood.hpp"

#include <algorithm>
#include <cmath>

namespace gridmcmc {
namespace {

// The kernel sums about this many pairs in the time that making one cover takes.
constexpr std::size_t kPairsPerCover = 8;
constexpr std::size_t kPairsPerLimit = 128;
constexpr double kLaterOdds = 0.08;
// Few traces are one stroke and its copies, and many programs have them, so they get more work.
constexpr std::size_t kLimitsPerCopiedStroke = 3;
// Of the covers that the kernel has time for: remembered ones then need no second thinning.
constexpr double kRememberedShare = 0.85;

double checked_noise(double noise) {
  if (!(noise == 0 || (noise >= 1e-4 && noise <= 0.5))) {
    throw std::invalid_argument("noise must be 0, or from 0.0001 to 0.5");
  }
  return noise;
}

}  // namespace

Likelihood::Likelihood(Workspace& workspace, Observed example, double noise, std::size_t cache_size)
    : scratch_(workspace),
      goal_(workspace.coverer.grammar(), workspace.coverer.landings(), example,
            checked_noise(noise), kLaterOdds),
      no_flip_(std::pow(
          1 - noise, workspace.coverer.grammar().grid().cell_count() - ink_count(example.hidden))),
      pair_sum_(chosen_pair_sum()),
      cache_size_(cache_size) {}

Probability Likelihood::operator()(std::span<const Program> traces, std::size_t limit,
                                   Random& random) {
  const bool exact = factorise(traces, limit, kPairsPerLimit * limit, std::nullopt, random);
  return {sum_pairs(), exact};
}

Probability Likelihood::fixed(std::span<const Program> traces, std::size_t limit,
                              std::uint64_t seed) {
  seed += mix(goal_.image.ink);
  Random random(seed, traces.empty() ? 0 : traces[0].codes);
  const bool exact = factorise(traces, limit, kPairsPerLimit * limit, seed, random);
  return {sum_pairs(), exact};
}

bool Likelihood::recall(Program trace, int others, std::size_t limit, std::uint64_t seed,
                        Covers& covers) {
  others = std::min(others + others % 2, ink_count(goal_.image.ink));
  const std::uint64_t key =
      mix(mix(hash_of(trace) + seed) + 128 * limit + static_cast<std::uint64_t>(others));
  Coverer& coverer = scratch_.coverer;
  if (const Remembered* known = remembered_.find(key)) {
    covers.count = 0;
    covers.make_room(known->count);
    covers.count = known->count;
    std::copy_n(store_.images.begin() + known->start, covers.count, covers.images.begin());
    std::copy_n(store_.weights.begin() + known->start, covers.count, covers.weights.begin());
    coverer.add_work(32 + covers.count / 4);
    return known->exact;
  }
  Random random(key);
  const bool is_copied_stroke =
      trace.size() == 2 && coverer.grammar().kind_of(trace[1]).adds_copies;
  coverer.begin(goal_, is_copied_stroke ? kLimitsPerCopiedStroke * limit : limit, random);
  coverer.cover(trace, others, covers);
  std::fill_n(covers.pens.begin(), covers.count, Pen{});
  coverer.narrow(
      covers,
      goal_.noisy
          ? static_cast<std::size_t>(kRememberedShare * std::sqrt(kPairsPerLimit * limit)) + 1
          : kLimitsPerCopiedStroke * limit,
      {others});
  if (store_.size() + remembered_.size() > cache_size_) {
    remembered_.clear();
    store_.clear();
  }
  remembered_[key] = {static_cast<std::uint32_t>(store_.size()),
                      static_cast<std::uint32_t>(covers.count), coverer.is_exact()};
  store_.images.insert(store_.images.end(), covers.images.data(),
                       covers.images.data() + covers.count);
  store_.weights.insert(store_.weights.end(), covers.weights.data(),
                        covers.weights.data() + covers.count);
  return coverer.is_exact();
}

double Likelihood::sum_pairs() {
  const auto [shorter, longer] = std::minmax({&scratch_.covers[0], &scratch_.covers[1]},
                                             [](auto* a, auto* b) { return a->count < b->count; });
  scratch_.coverer.add_work((shorter->count + 1) * longer->count / kPairsPerCover);
  return no_flip_ *
         pair_sum_(shorter->view(), longer->view(), goal_.image.inkable(), goal_.flipped);
}

bool Likelihood::factorise(std::span<const Program> traces, std::size_t limit, std::size_t pairs,
                           std::optional<std::uint64_t> seed, Random& random) {
  Coverer& coverer = scratch_.coverer;
  auto& covers = scratch_.covers;
  coverer.begin(goal_, limit, random);
  std::array<int, kMaxActions> reach{};
  int total = 0;
  for (std::size_t i = 0; i < traces.size(); ++i) total += reach[i] = coverer.reach(traces[i]);
  covers[0].count = covers[1].count = 0;
  if (!goal_.noisy && total < ink_count(goal_.image.ink)) return true;
  bool exact = true;
  for (std::size_t i = 0; i < traces.size(); ++i) {
    if (seed && traces.size() > 1) {
      exact &= recall(traces[i], total - reach[i], limit, *seed, covers[i]);
      coverer.begin(goal_, limit, random);
    } else {
      coverer.cover(traces[i], total - reach[i], covers[i]);
    }
    if (traces.size() > 1) std::fill_n(covers[i].pens.begin(), covers[i].count, Pen{});
  }
  for (std::size_t i = traces.size(); i < 2; ++i) {
    covers[i].make_room(1);
    covers[i].add(goal_.image.hidden, 1, {});
  }
  for (std::size_t count = traces.size(); count > 1; --count) {
    // The largest set meets the others in the kernel, where a term is cheapest.
    const auto largest = static_cast<std::size_t>(
        std::max_element(covers.begin(), covers.begin() + count,
                         [](auto& a, auto& b) { return a.count < b.count; }) -
        covers.begin());
    std::swap(covers[0], covers[largest]);
    std::swap(reach[0], reach[largest]);
    const std::size_t last = count - 1, other = count - 2;
    coverer.narrow_product(covers[other], total - reach[other], covers[last], total - reach[last],
                           count > 2 ? limit : pairs);
    if (count == 2) break;
    coverer.unite(covers[last], covers[other]);
    reach[other] += reach[last];
  }
  return exact && coverer.is_exact();
}

Bitboard Likelihood::likeliest_clean_image(std::span<const Program> traces, std::size_t limit,
                                           Random& random) {
  factorise(traces, limit, limit, std::nullopt, random);
  Covers& all = scratch_.covers[0];
  scratch_.coverer.unite(scratch_.covers[1], all);
  std::fill_n(all.pens.begin(), all.count, Pen{});
  scratch_.coverer.merge(all);
  Bitboard likeliest = goal_.image.ink;
  double best = 0;
  for (std::size_t i = 0; i < all.count; ++i) {
    const double weight = all.weights[i] * goal_.flipped.whole[goal_.image.flips(all.images[i])];
    if (weight > best) best = weight, likeliest = all.images[i];
  }
  return likeliest & ~goal_.image.hidden;
}

}  // namespace gridmcmc
