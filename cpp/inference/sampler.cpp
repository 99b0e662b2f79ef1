#include "inference/sampler.hpp"

#include "support/crew.hpp"

namespace gridmcmc {
namespace {

constexpr int kMostChains = 64;
constexpr double kSearchShare = 0.6;
// Once all chains have archived the same mass, what error is left needs samples, not searching.
constexpr double kSettledSearchShare = 0.2;
constexpr double kSameMass = 0.02;

// After this many steps each, the chains share their best finds. Waiting for every
// chain to find every mode by itself would take several times as long, and show nothing more.
constexpr std::size_t kStepsBeforePooling = 300'000;
constexpr std::size_t kPooledPerChain = 1024;

std::vector<Program> best_finds(const Grammar& grammar, const std::vector<ChainRound>& rounds) {
  std::vector<Program> pool;
  for (const ChainRound& round : rounds) {
    std::vector<WeightedProgram> families = round.archived;
    for (auto& [head, log_mass] : families) log_mass += log_family_size(grammar, head);
    std::ranges::sort(families, heavier);
    families.resize(std::min(families.size(), kPooledPerChain));
    for (const WeightedProgram& family : families) pool.push_back(family.program);
  }
  return pool;
}

bool have_settled(const std::vector<ChainRound>& rounds) {
  const auto [least, most] =
      std::ranges::minmax_element(rounds, {}, &ChainRound::log_archived_mass);
  return most->log_archived_mass - least->log_archived_mass < kSameMass;
}

}  // namespace

Sampler::Sampler(Problem problem, int chains, std::uint64_t seed, std::size_t term_limit)
    : own_(std::move(problem)) {
  if (chains < 2 || chains > kMostChains) throw std::invalid_argument("use 2 to 64 chains");
  if (own_.problem.noise > 0)
    clean_.emplace(Problem{own_.problem.grammar, own_.problem.examples, 0});
  for (int i = 0; i < chains; ++i) {
    chains_.emplace_back(own_, clean_ ? &*clean_ : nullptr, seed, i, term_limit);
  }
}

std::optional<Summary> Sampler::run_round(std::size_t steps, int threads, const StopFlag& stop) {
  const std::size_t each = steps / chains_.size();
  const double share = settled_ ? kSettledSearchShare : kSearchShare;
  const auto searching = static_cast<std::size_t>(share * static_cast<double>(each));
  std::vector<ChainRound> rounds(chains_.size());
  Crew crew(threads, stop);
  crew.run_in_turns(chains_.size(), 2, [&](std::size_t i, int turn) {
    Chain& chain = chains_[i];
    if (turn == 0) {
      const std::size_t before = chain.cost();
      chain.offer(pool_, stop);
      chain.explore(searching - std::min(searching, chain.cost() - before), stop);
    } else if (chain.has_start()) {
      rounds[i] = chain.sample(each - searching, stop);
    }
  });

  // A chain that has found nothing borrows one program, and searches on from there by itself.
  const auto lender = std::ranges::find_if(chains_, &Chain::has_start);
  if (lender == chains_.end()) return std::nullopt;
  std::vector<std::size_t> late;
  for (std::size_t i = 0; i < chains_.size(); ++i) {
    if (chains_[i].has_start()) continue;
    chains_[i].offer(lender->any_start());
    late.push_back(i);
  }
  crew.run(late.size(), [&](std::size_t i, std::size_t) {
    rounds[late[i]] = chains_[late[i]].sample(each - searching, stop);
  });
  settled_ = have_settled(rounds);
  if (cost() > kStepsBeforePooling * chains_.size())
    pool_ = best_finds(own_.problem.grammar, rounds);
  return Summary(own_.problem.grammar, std::move(rounds));
}

void Sampler::offer(Program program) {
  own_.problem.grammar.check(program);
  for (Chain& chain : chains_) chain.offer(program);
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
