#include "inference/weighing.hpp"

#include "support/thinning.hpp"

namespace gridmcmc {
namespace {

constexpr double kLeastEffort = 1.5;
constexpr double kLeastDoubt = 0.02, kMostDoubt = 20;
constexpr double kLeastTailFactor = 1e-3;

// The families that have the same traces.
struct Alike {
  Program program;
  double log_likelihood = 0;  // the best guess at it
  double doubt = 0;
  double mass = 1e-200;  // never 0, even far below a borrowed mode
  double log_settled = 0;
  bool is_sure = false;  // of a new estimate
};

// The light groups of one template: their guessed mass, and an estimate of how far that is off.
struct Tail {
  double mass = 0, error = 0;
};

// Work is spread by the square root of the mass. Spread by the mass itself, it would rarely reach
// a program whose surrogate is far too low, and the estimate would usually fall short.
void settle(std::span<Alike> groups, Target& target, std::size_t allowance, Random& random) {
  std::vector<double> priorities;
  for (const Alike& group : groups) priorities.push_back(std::sqrt(group.mass * group.doubt));
  double cost = 0;
  for (std::size_t i = 0; i < groups.size(); ++i)
    cost += kLeastEffort * priorities[i] * target.usual_cost(groups[i].program);
  const double scale = static_cast<double>(allowance + 1) / cost;
  FlatMap<Program, Tail> tails;
  const auto tail_of = [&](const Alike& group) -> Tail& {
    return tails[target.grammar().template_of(group.program)];
  };
  thin(priorities, scale, random, [&](std::size_t i, double factor) {
    Alike& group = groups[i];
    const double effort = kLeastEffort * std::max(scale * priorities[i], 1.0);
    const double estimate = target.estimate(group.program, effort, random);
    const double change = estimate - group.log_likelihood;
    group.is_sure = factor == 1;
    if (group.is_sure) {
      group.log_settled = estimate;
    } else {
      tail_of(group).error += factor * group.mass * std::expm1(std::min(change, 200.0));
    }
    group.doubt = std::clamp(std::max(std::expm1(std::abs(change)), group.doubt / 8), kLeastDoubt,
                             kMostDoubt);
    if (estimate > kLogZero) group.log_likelihood = estimate;
  });
  for (const Alike& group : groups) tail_of(group).mass += group.is_sure ? 0 : group.mass;
  for (Alike& group : groups) {
    const auto [mass, error] = tail_of(group);
    if (!group.is_sure) group.log_settled += std::log(std::max(1 + error / mass, kLeastTailFactor));
  }
}

}  // namespace

std::vector<ArchivedFamily> weigh_families(Archive& archive, std::span<const Archive::Find> modes,
                                           Target& target, std::size_t allowance, std::size_t late,
                                           Random& random) {
  const Grammar& grammar = target.grammar();
  std::vector<Archive::Find> finds = archive.finds();
  const std::size_t own = finds.size();
  for (const Archive::Find& mode : modes) {
    if (!archive.has(mode.head)) finds.push_back(mode);
  }
  const double best = std::ranges::max(finds, {}, &Archive::Find::log_score).log_score;
  std::vector<Alike> groups;
  FlatMap<std::uint64_t, std::size_t> places;  // by key
  for (const Archive::Find& find : finds) {
    if (find.doubt == 0) continue;
    const double guess = find.log_score - grammar.log_prior(find.head);
    if (!places.find(find.key)) {
      places[find.key] = groups.size();
      groups.push_back({find.head, guess});
    }
    // A guess that is too high gets work and is mended, where one that is too low may stay so.
    Alike& group = groups[places[find.key]];
    group.log_settled = group.log_likelihood = std::max(group.log_likelihood, guess);
    group.doubt = std::max(group.doubt, find.doubt);
  }
  const auto group_of = [&](const Archive::Find& find) {
    const std::size_t* place = places.find(find.key);
    return place ? &groups[*place] : nullptr;
  };
  const auto log_prior_of_family = [&](Program head) {
    return grammar.log_prior(head) - log_share_of_family(grammar, head);
  };
  for (const Archive::Find& find : finds) {
    if (Alike* group = group_of(find))
      group->mass += std::exp(log_prior_of_family(find.head) + group->log_likelihood - best);
  }
  settle(groups, target, allowance, random);
  // With every estimate zero, the guesses are all that is known.
  const bool is_void = std::ranges::all_of(finds, [&](const Archive::Find& find) {
    return group_of(find) && group_of(find)->log_settled == kLogZero;
  });

  FlatMap<std::uint64_t, double> settled;
  std::vector<ArchivedFamily> families;
  for (Archive::Find& find : finds) {
    double log_mass = find.log_mass(grammar);
    if (const Alike* group = group_of(find)) {
      settled[find.key] = is_void ? group->log_likelihood : group->log_settled;
      log_mass = log_prior_of_family(find.head) + settled[find.key];
      find.log_score = grammar.log_prior(find.head) + group->log_likelihood;
      find.doubt = group->doubt;
    }
    const bool is_own = families.size() < own;
    families.push_back({find.head, find.log_score, log_mass, is_own, is_own && find.time <= late});
  }
  archive.rescore(std::span(finds).first(own));
  target.settle(std::move(settled));
  return families;
}

}  // namespace gridmcmc
