#include "inference/sampler.hpp"

#include "support/crew.hpp"

namespace gridmcmc {
namespace {

constexpr int kMostChains = 64;

Pool pool_finds(const Grammar& grammar, std::span<Chain* const> chains) {
  Pool pool;
  LogSum total;
  for (const Chain* chain : chains) {
    for (const Archive::Find& find : chain->archive().finds()) {
      if (std::exchange(pool.heads[find.head], true)) continue;
      pool.modes.push_back(find);
      total.add(find.log_mass(grammar));
    }
  }
  const double least = total.value() + std::log(kNotableMass);
  std::erase_if(pool.modes,
                [&](const Archive::Find& find) { return find.log_mass(grammar) < least; });
  return pool;
}

}  // namespace

Sampler::Sampler(Problem problem, int chains, std::uint64_t seed, std::size_t term_limit)
    : problem_(std::move(problem)), guide_(problem_) {
  if (chains < 2 || chains > kMostChains) throw std::invalid_argument("use 2 to 64 chains");
  for (int i = 0; i < chains; ++i) chains_.emplace_back(guide_, seed, i, term_limit);
}

std::optional<Summary> Sampler::run_round(std::size_t steps, int threads,
                                          std::span<const Program> starts, double search_share,
                                          const Lent& lent) {
  if (!(search_share >= 0 && search_share < 1)) {
    throw std::invalid_argument("the search's share must be from 0 to below 1");
  }
  for (Program start : starts) problem_.grammar.check(start);
  const std::size_t each = steps / chains_.size(), starts_each = starts.size() / chains_.size();
  const auto searching = static_cast<std::size_t>(search_share * static_cast<double>(each));
  Crew crew(threads, lent.stop);
  crew.run(chains_.size(), [&](std::size_t i, std::size_t) {
    chains_[i].explore(starts.subspan(i * starts_each, starts_each), searching, lent);
  });

  std::vector<Chain*> started;
  for (Chain& chain : chains_) {
    if (!chain.archive().empty()) started.push_back(&chain);
  }
  if (started.empty()) return std::nullopt;
  const Pool pool = pool_finds(problem_.grammar, started);
  std::vector<ChainRound> rounds(started.size());
  crew.run(started.size(), [&](std::size_t i, std::size_t) {
    rounds[i] = started[i]->sample(each - searching, pool, lent);
  });
  return Summary(problem_, std::move(rounds), chains_.size());
}

std::size_t Sampler::steps() const {
  std::size_t total = 0;
  for (const Chain& chain : chains_) total += chain.steps();
  return total;
}

std::size_t Sampler::cost() const {
  std::size_t total = 0;
  for (const Chain& chain : chains_) total += chain.published_cost();
  return total;
}

}  // namespace gridmcmc
