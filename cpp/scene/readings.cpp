#include "scene/readings.hpp"

#include <cmath>
#include <numeric>

#include "scene/moves.hpp"
#include "support/flat_map.hpp"

namespace gridmcmc::SCENE {
namespace {

constexpr int kMostListedCells = 13;
constexpr std::size_t kStepsOfChain = 375 * kSide, kGuesses = 100;

// Readings that a chain on a wide grid would be slow to reach: without the specks, and with the ink
// carried on straight through the hidden cells, from one side or from both.
std::vector<Board> plain_guesses(const Observed& seen, bool has_noise) {
  Board ink = seen.ink;
  for_each_piece(has_noise ? ink : Board{},
                 [&](const Board& object) { ink ^= ink_count(object) == 1 ? object : Board{}; });
  std::vector<Board> guesses(4, ink);
  for (int way = 0; way < 4; ++way) {
    for (int step = 0; step < kSide; ++step)
      guesses[way] |= toward(guesses[way], 2 * way) & seen.hidden;
  }
  const Board upright = guesses[0] & guesses[2], level = guesses[1] & guesses[3];
  guesses.insert(guesses.end(), {upright, level, upright | level});
  return guesses;
}

Board stroke_within(const Board& cells, Random& random) {
  Board stroke = one_cell(pick_cell(cells, random));
  // Few are diagonal, and short ones are likelier.
  const auto way = static_cast<int>(random.below(4) ? 2 * random.below(4) : random.below(8));
  for (std::size_t more = 1 + random.below(1 + random.below(kSide)); more; --more)
    stroke |= toward(stroke, way) & cells;
  return stroke;
}

}  // namespace

double Readings::weight(Board image, const Background& background) const {
  const int flips = seen.flips(image);
  return flips && odds == 0 ? 0 : std::pow(odds, flips) * background.chance(image);
}

Readings::Readings(const Observed& example, double noise, const Background& background,
                   std::size_t effort, Random& random, const StopFlag& stop)
    : seen(example), odds(noise / (1 - noise)) {
  const Board free = noise > 0 ? background.grid().cells() : seen.hidden;
  if (ink_count(free) > kMostListedCells && background.grid().cell_count() > kMostTableCells) {
    explore(background, effort * kStepsOfChain, random, stop);
    return;
  }
  images = all_images(free, seen.ink & ~free);
  for (const Board& image : images) weights.push_back(Estimate::exact(weight(image, background)));
}

void Readings::explore(const Background& background, std::size_t steps, Random& random,
                       const StopFlag& stop) {
  const Board free = odds > 0 ? background.grid().cells() : seen.hidden;
  // On a wide grid, the slips that matter are lost among all its cells.
  const Board inked = kIsWide && seen.ink & free ? seen.ink : free;
  const std::array suspects{inked, kIsWide ? around(inked) & free : free, inked, free};
  FlatMap<Board, double> known;
  struct Chain {
    Board image;
    double weight;
  };
  const auto step = [&](Chain& chain, bool collects) {
    const std::size_t how = random.below(kIsWide && seen.hidden ? 12 : 8);
    const Proposal next = how < 4
                              ? Proposal{chain.image ^ one_cell(pick_cell(suspects[how], random))}
                          : how < 8 ? propose(chain.image, background, random)
                                    : Proposal{chain.image ^ stroke_within(seen.hidden, random)};
    if (next.image == chain.image || (odds == 0 && seen.flips(next.image))) return;
    const double* listed = known.find(next.image);
    const double proposed = listed ? *listed : weight(next.image, background);
    if (collects && !listed) known[next.image] = proposed;
    if (random.uniform() * chain.weight <= proposed * next.ratio) chain = {next.image, proposed};
  };

  // Each chain starts from one of many guesses, picked by its weight.
  std::array<Chain, kGroups> chains;
  for (Chain& chain : chains) {
    chain = {seen.ink, known[seen.ink] = weight(seen.ink, background)};
    const auto guess = [&](const Board& image) {
      const double guessed = known[image] = weight(image, background);
      if (random.uniform() * (chain.weight + guessed) < guessed) chain = {image, guessed};
    };
    if (kIsWide) std::ranges::for_each(plain_guesses(seen, odds > 0), guess);
    for (std::size_t i = 0; i < kGuesses * (steps / kStepsOfChain) && (!kIsWide || seen.hidden);
         ++i)
      guess(seen.ink | (background.draw(random) & seen.hidden));
    for (std::size_t i = 0; i < steps / 2; ++i) step(chain, true);
    stop.check();
  }
  double listed = 0;
  for (const auto& [image, value] : known) {
    images.push_back(image), weights.push_back(Estimate::exact(value));
    listed += value;
  }

  Estimate inside = Estimate::exact(0);
  constexpr std::size_t kStride = 8;
  const double of_look = 1.0 / static_cast<double>(steps / 2 / kStride);
  for (std::size_t group = 0; group < kGroups; ++group) {
    inside += Estimate::of_group(group, 1e-3 * of_look);
    for (std::size_t look = 0; look < steps / 2 / kStride; ++look) {
      for (std::size_t i = 0; i < kStride; ++i) step(chains[group], false);
      if (known.find(chains[group].image)) {
        inside += Estimate::of_group(group, of_look);
      } else {
        images.push_back(chains[group].image),
            weights.push_back(Estimate::of_group(group, of_look));
      }
    }
    stop.check();
  }
  const Estimate whole = inside.mapped([&](double share) { return listed / share; });
  for (std::size_t i = known.size(); i < weights.size(); ++i) weights[i] = weights[i] * whole;
}

Estimate Readings::total() const {
  Estimate sum = Estimate::exact(0);
  for (const Estimate& weight : weights) sum += weight;
  return sum;
}

double Readings::drawn_share() const {
  double drawn = 0;
  for (const Estimate& weight : weights) drawn += std::ranges::min(weight) > 0 ? 0 : weight[kAll];
  return drawn / total()[kAll];
}

std::vector<Board> Readings::closest(std::vector<Board> candidates, std::size_t count) const {
  std::ranges::sort(candidates, {},
                    [&](Board image) { return std::pair(seen.flips(image), image); });
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  candidates.resize(std::min(candidates.size(), count));
  return candidates;
}

void Readings::shorten(std::size_t most, std::span<const Board> favourites,
                       const Background& background, Random& random) {
  if (images.size() == 1) return;
  const std::size_t draws = std::max<std::size_t>(most / 4 / kGroups, 1);
  // Only a reading that no group has to itself has an exact weight.
  const auto listed_weight = [&](std::size_t i) { return std::ranges::min(weights[i]); };
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (listed_weight(i) > 0) order.emplace_back(-listed_weight(i), i);
  }
  const std::size_t room = most - std::min(most - 1, draws * kGroups + favourites.size());
  const auto top =
      std::span(order).first(std::min(order.size(), order.size() <= most ? most : room));
  std::ranges::partial_sort(order, order.begin() + std::ssize(top));
  FlatMap<Board, double> kept;
  for (const auto& [value, i] : top) kept[images[i]] = -value;
  for (Board image : favourites) {
    if (const double value = weight(image, background); value > 0) kept[image] = value;
  }

  Readings shorter;
  shorter.seen = seen, shorter.odds = odds;
  for (const auto& [image, value] : kept)
    shorter.images.push_back(image), shorter.weights.push_back(Estimate::exact(value));
  std::vector<double> rest(images.size());
  Estimate of_rest = Estimate::exact(0);
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (!kept.find(images[i])) rest[i] = weights[i][kAll], of_rest += weights[i];
  }
  if (of_rest[kAll] > 0) {
    const Discrete picks(rest);
    for (std::size_t i = 0; i < draws * kGroups; ++i) {
      shorter.images.push_back(images[picks.draw(random)]);
      shorter.weights.push_back(of_rest *
                                Estimate::of_group(i % kGroups, 1.0 / static_cast<double>(draws)));
    }
  }
  if (!shorter.images.empty()) *this = std::move(shorter);
}

}  // namespace gridmcmc::SCENE
