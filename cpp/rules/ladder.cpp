#include "rules/ladder.hpp"

#include <numeric>

namespace gridmcmc::rules {
namespace {

constexpr std::size_t kMostDraws = 40'000, kMostEnergies = 1000;  // of a stretch
constexpr std::size_t kMostBytes = 1 << 20;                       // of garbage
constexpr std::size_t kStepsInDraw = 10;
constexpr int kWeighings = 6;
constexpr double kLeastLogPrior = -100;  // of a derivation that is worth listing

}  // namespace

Ladder::Ladder(const Language& language, const Listing& listing, const Columns& columns,
               const Evaluator& evaluator, Random random)
    : random_(random),
      forest_(language, listing, evaluator),
      mover_(language, listing, columns, forest_, random_) {}

void Ladder::set_rungs(std::span<const Rung> rungs, const Derivation& start) {
  const bool is_first = states_.empty();
  rungs_ = rungs;
  for (std::size_t i = 0; i < rungs.size(); ++i) {
    if (i < positions_.size() && positions_[i] == rungs[i].position()) continue;
    const auto place = static_cast<std::ptrdiff_t>(i);
    const Tree tree = !is_first                                 ? states_[i].tree
                      : i + 1 == rungs.size() && !start.empty() ? forest_.build(start)
                                                                : mover_.draw_listed(rungs[i]);
    positions_.insert(positions_.begin() + place, rungs[i].position());
    states_.insert(states_.begin() + place, {tree, rungs[i].energy(forest_.meaning(tree))});
  }
}

Stretch Ladder::run(std::size_t sweeps, const StopFlag& stop) {
  const std::size_t rungs = rungs_.size(), gap = 1 + 2 * sweeps * rungs / kMostDraws;
  Stretch stretch{Rows(forest_.evaluator().all_items().size())};
  stretch.swap_rates.resize(rungs - 1);
  best_priors_.clear();
  std::vector<std::array<LogSum, 2>> bridges(rungs - 1);
  std::size_t bytes = forest_.bytes();
  std::vector<double> draws(rungs);
  for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
    stop.check();
    for (std::size_t r = 0; r < rungs; ++r) {
      for (std::size_t done = 0; done < rungs_[r].steps; done += kStepsInDraw) {
        advance(r, std::min(kStepsInDraw, rungs_[r].steps - done));
        if (sweep % gap == 0) record(states_[r].tree, stretch), ++draws[r];
      }
    }
    // Even and odd pairs take turns, so that a rule keeps its direction (Syed et al. 2022).
    for (std::size_t lower = sweep % 2; lower + 1 < rungs; lower += 2)
      swap(lower, stretch, bridges);
    if (sweep % (1 + sweeps / kMostEnergies) == 0)
      stretch.energies.push_back(states_.back().energy);
    if (forest_.bytes() > 2 * bytes + kMostBytes) replant(), bytes = forest_.bytes();
  }
  std::vector<double> log_evidences{0};
  for (const auto& [up, down] : bridges)
    log_evidences.push_back(log_evidences.back() + up.value() - down.value());
  for (double& rate : stretch.swap_rates) rate /= static_cast<double>(sweeps / 2);
  stretch.share_near_limit /= std::accumulate(draws.begin(), draws.end(), 0.0);
  weigh_draws(stretch, log_evidences, draws);
  return stretch;
}

void Ladder::advance(std::size_t r, std::size_t steps) {
  State& state = states_[r];
  if (r == 0) {
    if (const Tree fresh = forest_.draw(kStart, random_); fresh != kAbsent) state.tree = fresh;
    return;
  }
  if (forest_[state.tree].listed != kAbsent) {
    state.tree = mover_.draw_listed(rungs_[r]);
    state.energy = rungs_[r].energy(forest_.meaning(state.tree));
  }
  while (steps-- > 0) mover_.step(rungs_[r], state);
}

// The same energies bridge the two rungs, which gives the ratio of their evidences.
void Ladder::swap(std::size_t lower, Stretch& stretch,
                  std::vector<std::array<LogSum, 2>>& bridges) {
  State &below = states_[lower], &above = states_[lower + 1];
  const State raised{below.tree, rungs_[lower + 1].energy(forest_.meaning(below.tree))};
  const State lowered{above.tree, rungs_[lower].energy(forest_.meaning(above.tree))};
  const double up = below.energy - raised.energy, down = above.energy - lowered.energy;
  bridges[lower][0].add(up / 2);
  bridges[lower][1].add(down / 2);
  const double chance = std::exp(std::min(up + down, 0.0));
  stretch.swap_rates[lower] += chance;
  if (random_.uniform() < chance) below = lowered, above = raised;
}

void Ladder::record(Tree tree, Stretch& stretch) {
  const Node& node = forest_[tree];
  if (node.listed != kAbsent) return;
  stretch.share_near_limit += node.size > static_cast<int>(kMostNodes / 4);
  if (node.log_prior > kLeastLogPrior) forest_.write(tree, stretch.visited);
  const auto row = static_cast<std::size_t>(stretch.meanings.insert(forest_.meaning(tree)));
  if (row == stretch.masses.size()) {
    stretch.masses.push_back(0);
    stretch.firsts.emplace_back().reserve(static_cast<std::size_t>(node.size));
    forest_.write(tree, stretch.firsts.back());
    stretch.bests.emplace_back();
    best_priors_.push_back(node.log_prior);
  } else if (node.log_prior > best_priors_[row]) {
    stretch.bests[row].clear();
    forest_.write(tree, stretch.bests[row]);
    best_priors_[row] = node.log_prior;
  }
  ++stretch.masses[row];
}

// Turns counts into masses. A derivation is expected on each rung `draws` times its
// posterior there, which needs the rungs' evidences. Those follow from the masses in turn, and are
// anchored by the listed rules, whose part is exact.
void Ladder::weigh_draws(Stretch& stretch, std::vector<double> log_evidences,
                         const std::vector<double>& draws) const {
  const std::size_t rungs = rungs_.size(), rows = stretch.masses.size();
  std::vector<double> odds(rows * rungs), log_scales(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::span<double> own(&odds[row * rungs], rungs);
    for (std::size_t r = 0; r < rungs; ++r)
      own[r] = -rungs_[r].energy(stretch.meanings[row]) - log_evidences[r];
    log_scales[row] = std::ranges::max(own);
    for (double& value : own)
      value = value - log_scales[row] < -25 ? 0 : std::exp(value - log_scales[row]);
  }
  std::vector<double> factors = draws;  // each over the factor by which its evidence has changed
  const std::vector<double> counts = stretch.masses;
  for (int turn = 0; turn < kWeighings; ++turn) {
    std::vector<double> sums(rungs);
    for (std::size_t row = 0; row < rows; ++row) {
      double expected = 0;
      for (std::size_t r = 0; r < rungs; ++r) expected += odds[row * rungs + r] * factors[r];
      const double mass = stretch.masses[row] = counts[row] / expected;
      for (std::size_t r = 0; r < rungs; ++r) sums[r] += mass * odds[row * rungs + r];
    }
    for (std::size_t r = 1; r < rungs; ++r) {
      factors[r] =
          draws[r] /
          std::clamp(sums[r] + std::exp(rungs_[r].log_listed() - log_evidences[r]), 1e-100, 1e100);
    }
  }
  for (std::size_t row = 0; row < rows; ++row) stretch.masses[row] *= std::exp(-log_scales[row]);
}

void Ladder::replant() {
  std::vector<Derivation> kept(states_.size());
  for (std::size_t i = 0; i < kept.size(); ++i) forest_.write(states_[i].tree, kept[i]);
  forest_.go_back({0, 0});
  for (std::size_t i = 0; i < kept.size(); ++i) states_[i].tree = forest_.build(kept[i]);
}

}  // namespace gridmcmc::rules
