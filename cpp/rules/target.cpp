#include "rules/target.hpp"

#include <array>

namespace gridmcmc::rules {
namespace {

constexpr double kUnseen = -50;  // the logarithm of a share that adds nothing

// Adds a term for each item to each meaning's total, eight items at a time.
void add_terms(const Hypotheses& hypotheses, std::span<const double> if_accepted,
               std::span<const double> if_rejected, std::vector<double>& totals) {
  for (std::size_t first = 0; first < if_accepted.size(); first += 8) {
    std::array<double, 256> by_byte;
    by_byte[0] = 0;
    bool has_any = false;
    for (std::size_t item = first, filled = 1; item < std::min(first + 8, if_accepted.size());
         ++item, filled *= 2) {
      const double rejected = if_rejected.empty() ? 0 : if_rejected[item];
      has_any |= rejected != 0 || if_accepted[item] != 0;
      for (std::size_t byte = 0; byte < filled; ++byte) {
        by_byte[filled + byte] = by_byte[byte] + if_accepted[item];
        by_byte[byte] += rejected;
      }
    }
    if (!has_any) continue;
    for (std::size_t h = 0; h < totals.size(); ++h)
      totals[h] += by_byte[hypotheses.word(h, first) >> first % 64 & 255];
  }
}

}  // namespace

double Target::log_ceiling() const {
  double least = least_breadth;
  for (double breadth : breadths) {
    if (least_breadth == 0 && breadth > 0) least = least > 0 ? std::min(least, breadth) : breadth;
  }
  return draws > 0 ? -draws * std::log(least) : 0;
}

void Sums::add(const Sums& other, double log_weight) {
  const double added = other.log_evidence + log_weight;
  chances.resize(other.chances.size());
  if (added == kLogZero) return;
  log_evidence = log_add(log_evidence, added);
  const double share = std::exp(added - log_evidence);
  for (std::size_t i = 0; i < chances.size(); ++i)
    chances[i] += share * (other.chances[i] - chances[i]);
}

double weigh(const Hypotheses& hypotheses, const Target& target, std::vector<double>& shares) {
  std::vector<double>& costs = shares;
  costs.assign(hypotheses.masses.size(), 0);
  add_terms(hypotheses, target.if_accepted, target.if_rejected, costs);
  if (target.draws > 0) {
    std::vector<double> breadths(costs.size(), target.least_breadth);
    add_terms(hypotheses, target.breadths, {}, breadths);
    for (std::size_t h = 0; h < costs.size(); ++h) {
      if (breadths[h] > 0) costs[h] += target.draws * std::log(breadths[h]);
    }
  }
  double least = -kLogZero, mass_of_best = 0, total = 0;
  for (std::size_t h = 0; h < costs.size(); ++h) {
    if (costs[h] < least && hypotheses.masses[h] > 0)
      least = costs[h], mass_of_best = hypotheses.masses[h];
  }
  const double most = least - kUnseen - std::log(mass_of_best);
  for (std::size_t h = 0; h < costs.size(); ++h) {
    const double mass = hypotheses.masses[h];
    total += shares[h] = costs[h] < most && mass > 0 ? mass * std::exp(least - costs[h]) : 0;
  }
  if (total == 0) return kLogZero;
  for (double& share : shares) share *= 1 / total;
  return std::log(total) - least;
}

Sums sum_over(const Hypotheses& hypotheses, const Target& target) {
  std::vector<double> shares;
  Sums sums{weigh(hypotheses, target, shares), {}};
  // The shares by the answers to eight items give the chances of all eight.
  std::array<double, 256> by_byte;
  std::size_t held = ~std::size_t{0};
  for (int asked : target.asked) {
    const auto item = static_cast<std::size_t>(asked), first = item / 8 * 8;
    if (first != held) {
      held = first;
      by_byte.fill(0);
      for (std::size_t h = 0; h < shares.size(); ++h)
        by_byte[hypotheses.word(h, first) >> first % 64 & 255] += shares[h];
    }
    double chance = 0;
    for (std::size_t byte = 0; byte < 256; ++byte)
      chance += byte >> item % 8 & 1 ? by_byte[byte] : 0;
    sums.chances.push_back(std::min(chance, 1.0));
  }
  return sums;
}

}  // namespace gridmcmc::rules
