#include "rules/digest.hpp"

#include <numeric>

#include "support/thinning.hpp"

namespace gridmcmc::rules {
namespace {

constexpr std::size_t kSubstitutes = 100, kDerivationsDrawn = 10'000;

// Puts a likelier subtree anywhere that the rule's meaning allows. Returns kAbsent if there is
// none.
Tree shortened(Tree tree, const Listing& listing, Forest& forest) {
  const Words meaning(forest.meaning(tree),
                      forest.meaning(tree) + listing.meanings(kStart).width());
  Path path, inner;
  for (int place = 0; place < forest[tree].size; ++place) {
    forest.find(tree, place, path);
    const Node node = forest[path.end];
    const auto will_do = [&](const Word* other) {
      return std::equal(meaning.begin(), meaning.end(), forest.meaning_with(path, other));
    };
    const Rows& listed = listing.meanings(node.kind);
    const auto& order = listing.order(node.kind);
    std::vector<int> options(order.data(), order.data() + std::min(order.size(), kSubstitutes));
    options.push_back(listed.find(forest.meaning(path.end)));
    for (int option : options) {
      if (option == kAbsent ||
          std::log(listing.best_prior(node.kind, option)) <= node.log_prior + 1e-9 ||
          !will_do(listed[option]))
        continue;
      Derivation derivation;
      listing.append_best(node.kind, option, derivation);
      return forest.replace(path, forest.build(derivation));
    }
    for (int below = 1; below < node.size; ++below) {
      forest.find(path.end, below, inner);
      if (forest[inner.end].kind == node.kind && will_do(forest.meaning(inner.end)))
        return forest.replace(path, inner.end);
    }
  }
  return kAbsent;
}

}  // namespace

std::vector<Found> best_rules(const Pool& pool, const Target& target, std::size_t count,
                              const Listing& listing, Forest& forest, Random& random) {
  std::vector<double> shares;
  weigh(pool.hypotheses(), target, shares);
  std::vector<std::size_t> order(shares.size());
  std::iota(order.begin(), order.end(), 0);
  count = std::min(count, order.size());
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(count), {},
                            [&](std::size_t row) { return std::pair(-shares[row], row); });
  std::vector<Found> found;
  for (std::size_t row : std::span(order).first(count)) {
    if (shares[row] < kExact) break;
    Tree tree = forest.build(pool.derive(row, true, random));
    for (Tree shorter; (shorter = shortened(tree, listing, forest)) != kAbsent;) tree = shorter;
    forest.write(tree, found.emplace_back(Found{{}, shares[row]}).derivation);
  }
  return found;
}

Thinned thin(const Pool& pool, std::span<const Target> targets, std::size_t count,
             std::size_t productions, Random& random) {
  std::vector<double> priorities(pool.masses.size()), shares;
  for (const Target& target : targets) {
    weigh(pool.hypotheses(), target, shares);
    for (std::size_t row = 0; row < shares.size(); ++row)
      priorities[row] += shares[row] * shares[row];
  }
  double total = 0;
  for (double& priority : priorities) total += priority = std::sqrt(priority);
  const std::vector<double> factors = thinning_factors(priorities, count, random);
  Thinned kept;
  for (std::size_t row = 0; row < factors.size(); ++row) {
    if (factors[row] == 0) continue;
    kept.meanings.insert(kept.meanings.end(), &pool.meanings[row * pool.width],
                         &pool.meanings[row * pool.width] + pool.width);
    kept.masses.push_back(pool.masses[row] * factors[row]);
    if (productions == 0) continue;
    kept.uses.resize(kept.uses.size() + productions);
    double* const uses = &kept.uses[kept.uses.size() - productions];
    const double draws = std::ceil(kDerivationsDrawn * priorities[row] / total);
    for (double draw = 0; draw < draws; ++draw) {
      for (int production : pool.derive(row, false, random)) uses[production] += 1 / draws;
    }
  }
  return kept;
}

}  // namespace gridmcmc::rules
