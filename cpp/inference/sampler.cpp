#include "inference/sampler.hpp"

#include "support/crew.hpp"

namespace gridmcmc {
namespace {

constexpr int kMostChains = 64;
constexpr double kSearchShare = 0.6;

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
  const auto searching = static_cast<std::size_t>(kSearchShare * static_cast<double>(each));
  std::vector<ChainRound> rounds(chains_.size());
  Crew crew(threads, stop);
  crew.run(chains_.size(), [&](std::size_t i, std::size_t) {
    chains_[i].explore(searching, stop);
    if (chains_[i].has_start()) rounds[i] = chains_[i].sample(each - searching, stop);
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
