#include "scene/bank.hpp"

#include <cmath>
#include <numeric>

namespace gridmcmc::SCENE {
namespace {

constexpr std::size_t kImagesAtOnce = kSide == 32 ? 64
                                      : kIsWide   ? 128
                                                  : 384;  // their pairs must fit the memory
constexpr double kLeastCurving = 1e-4;  // of a draw's sources, the share that Newton's method heeds
constexpr double kHeavy = 6;            // expected draws
// The weight of other groups' images as starts. On a wide grid, a group that has none of its own
// would start at the examples, which its chains are too short to leave.
constexpr double kBorrowed = kIsWide ? 0.1 : 0;

// Gives `visit` the images in runs of whole words, with the place of the first and a worker.
void for_each_run(std::span<const Board> images, Staff& staff, const auto& visit) {
  const std::size_t length =
      std::min(kImagesAtOnce, 64 * rules::words_for(images.size() / staff.crew.size()));
  staff.crew.run((images.size() + length - 1) / length, [&](std::size_t task, std::size_t worker) {
    staff.stop.check();
    const std::size_t first = task * length;
    visit(images.subspan(first, std::min(length, images.size() - first)), first, worker);
  });
}

// Solves a small positive definite system in place.
void solve_linear(std::vector<double>& matrix, std::vector<double>& sides) {
  const std::size_t size = sides.size();
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t row = 0; row < size; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row * size + pivot] / matrix[pivot * size + pivot];
      for (std::size_t i = 0; i < size; ++i)
        matrix[row * size + i] -= factor * matrix[pivot * size + i];
      sides[row] -= factor * sides[pivot];
    }
  }
  for (std::size_t row = 0; row < size; ++row) sides[row] /= matrix[row * size + row];
}

}  // namespace

Bank::Bank(const Questions& questions, const Background& background, std::vector<Fact> facts)
    : questions_(questions),
      background_(background),
      facts_(std::move(facts)),
      meanings_(facts_.size()) {
  std::vector<int> nodes;
  for (const Fact& fact : facts_) nodes.push_back(fact.node);
  plan_ = questions.plan(nodes);
}

Words Bank::meaning(const rules::Conjunction& rule) const {
  return rules::all_of(rule, words(), [&](int fact) { return meaning(fact); });
}

Rule Bank::rule(const rules::Conjunction& numbers) const {
  Rule found;
  for (int number : numbers) found.push_back(facts_[number]);
  return found;
}

std::vector<double> Bank::weights_within(const Word* meaning) const {
  std::vector<double> found(weights_.size());
  for (std::size_t i = 0; i < found.size(); ++i)
    found[i] = !meaning || rules::bit_at(meaning, i) ? weights_[i][kAll] : 0;
  return found;
}

double Bank::draws_per_weight(std::size_t place) const {
  double expected = first_draws_ / kWhole;
  for (const Target& target : targets_) {
    // Where no draw led to a target, its chains began at the examples, and have seen little of it.
    const double size = target.size[kAll], trust = std::min(size / target.round.unseen, 1.0);
    expected += trust * trust * target.draws / size * target.favours[place];
  }
  return expected;
}

void Bank::add(std::span<const Board> images, bool are_listed, Staff& staff) {
  const std::size_t first = images_.size(), end = first + (images.size() + 63) / 64 * 64;
  images_.insert(images_.end(), images.begin(), images.end());
  images_.resize(end);
  entries_.resize(end, {kVoid, 0, 0});
  weights_.resize(end, Estimate::exact(0));
  for (Words& meaning : meanings_) meaning.resize(words());
  for_each_run(images, staff, [&](auto some, std::size_t place, std::size_t worker) {
    const std::size_t start = first + place;
    Answers& answers = staff.answers(worker);
    answers.ask(some, plan_);
    for (std::size_t i = 0; i < facts_.size(); ++i)
      answers.write_meaning(facts_[i], &meanings_[i][start / 64]);
    for (std::size_t i = start; i < start + some.size(); ++i) {
      const double plain = background_.plain_chance(images_[i]),
                   chance = background_.weighed(images_[i], plain);
      const double expected =
          are_listed ? 0
                     : first_draws_ * ((plain + variants_->chance(images_[i])) / chance / kWhole);
      entries_[i] = {chance == 0 ? kVoid : are_listed ? kListed : i % kGroups, chance, expected};
    }
  });
  for (Target& target : targets_) update_favours(target);
}

std::size_t Bank::add_listed(std::span<const Board> images, Staff& staff) {
  const std::size_t first = images_.size();
  add(images, true, staff);
  for (std::size_t i = first; i < first + images.size(); ++i) {
    std::size_t& place = listed_[images_[i]];
    if (place) {
      entries_[i].group = kVoid;
    } else {
      place = i + 1;
    }
  }
  return first;
}

void Bank::add_draws(const Variants& variants, std::size_t count, Random& random, Staff& staff) {
  variants_ = std::make_shared<Variants>(variants), first_draws_ = static_cast<double>(count);
  const std::size_t first = images_.size();
  std::vector<Board> images(2 * count);
  const std::uint64_t seed = random.bits();
  staff.crew.run(kGroups, [&](std::size_t group, std::size_t) {
    Random own(seed, group);
    for (std::size_t i = group; i < count; i += kGroups)
      images[i] = background_.draw_plain(own), images[count + i] = variants.draw(own);
  });
  add(images, false, staff);
  for (std::size_t i = count; i < 2 * count; ++i) {
    if (!images[i]) entries_[first + i].group = kVoid;
  }
}

void Bank::update_favours(Target& target) const {
  const std::size_t first_word = target.favours.size() / 64;
  target.favours.resize(images_.size());
  for (std::size_t rule = 0; rule < target.round.rules.size(); ++rule) {
    for (std::size_t word = first_word; word < words(); ++word) {
      Word accepted = ~Word{0};
      for (int fact : target.round.rules[rule]) accepted &= meanings_[fact][word];
      for_each_cell(accepted, [&](int bit) {
        target.favours[64 * word + bit] += target.round.weights[rule];
      });
    }
  }
}

// Chains are slow to find a simple image that happens to follow an elaborate rule, though it may
// hold most of the rule's mass.
void Bank::add_commonest(const Target& target, std::span<const Rule> judged, Staff& staff) {
  const std::span commonest = background_.commonest();
  std::vector<double> shares(commonest.size());
  for_each_run(commonest, staff, [&](auto some, std::size_t first, std::size_t worker) {
    Panel(questions_, judged)
        .favours(some, target.round.weights, staff.answers(worker), &shares[first]);
  });
  std::vector<Board> found;
  for (std::size_t i = 0; i < commonest.size() && found.size() < 64; ++i) {
    if (shares[i] > 0 && !listed_.find(commonest[i]) &&
        shares[i] * background_.chance(commonest[i]) > 0.002 * target.size[kAll])
      found.push_back(commonest[i]);
  }
  if (found.empty()) return;
  add_listed(found, staff);
  weigh(false, staff);
}

double Bank::add_round(Round round, Chains chains, Random& random, Staff& staff) {
  Target target{std::move(round), static_cast<double>(chains.count * chains.looks)};
  std::vector<Rule> judged;
  for (const rules::Conjunction& numbers : target.round.rules) judged.push_back(rule(numbers));
  const auto measure = [&] {
    update_favours(target);
    return target.size[kAll] = std::inner_product(target.favours.begin(), target.favours.end(),
                                                  weights_within().begin(), 0.0);
  };
  const double size_before = measure();
  if (target.round.seeks_gaps) add_commonest(target, judged, staff), measure();

  // A group's chains start from its own images, and from the listed ones.
  std::array<std::vector<double>, kGroups> shares;
  std::array<std::vector<Board>, kGroups> starts;
  for (std::size_t i = 0; i < images_.size(); ++i) {
    const double share = weights_[i][kAll] * target.favours[i];
    for (std::size_t group = 0; group < kGroups && share > 0; ++group) {
      const double factor = entries_[i].group == group     ? kGroups
                            : entries_[i].group == kListed ? 1
                                                           : kBorrowed;
      if (factor == 0) continue;
      shares[group].push_back(share * factor);
      starts[group].push_back(images_[i]);
    }
  }
  const std::uint64_t seed = random.bits();
  std::vector<Board> images(chains.count * chains.looks);
  // Every chain has its own stream, so it does not matter which thread takes it.
  const std::size_t tasks = std::min(std::bit_floor(staff.crew.size()), kGroups);
  staff.crew.run(tasks, [&](std::size_t task, std::size_t worker) {
    std::vector<Walker> walkers;
    std::vector<std::size_t> numbers;
    for (std::size_t group = task; group < kGroups; group += tasks) {
      const Discrete picks(shares[group]);
      for (std::size_t number = group; number < chains.count; number += kGroups) {
        Random own(seed, number);
        const Board start = starts[group][picks.draw(own)];
        walkers.push_back({start, own}), numbers.push_back(number);
      }
    }
    Panel panel(questions_, judged);
    for (std::size_t look = 0; look < chains.looks; ++look) {
      walk(walkers, chains.stride, panel, target.round.weights, background_, staff.answers(worker),
           staff.stop);
      for (std::size_t i = 0; i < walkers.size(); ++i)
        images[look * chains.count + numbers[i]] = walkers[i].image;
    }
  });
  targets_.push_back(std::move(target));
  add(images, false, staff);
  weigh(false, staff);
  return std::log(targets_.back().size[kAll] / size_before);
}

// The sizes minimise a convex function of their logarithms, which Newton's method finds.
void Bank::solve_sizes(std::size_t left_out) {
  const std::size_t count = targets_.size();
  const double kept = left_out == kAll ? 1 : 1 - 1.0 / kGroups;
  std::vector<double> rates(count), shares(count);
  std::vector<std::size_t> favouring;
  for (int turn = 0; turn < 50; ++turn) {
    std::vector<double> curvature(count * count), slopes(count);
    for (std::size_t t = 0; t < count; ++t)
      rates[t] = targets_[t].draws / targets_[t].size[left_out];
    for (std::size_t i = 0; i < images_.size(); ++i) {
      const Entry& entry = entries_[i];
      double& weight = weights_[i][left_out] = 0;
      if (entry.group == kVoid || (entry.group == left_out && entry.group != kListed)) continue;
      double expected = entry.expected;
      favouring.clear();
      for (std::size_t t = 0; t < count; ++t) {
        if (targets_[t].favours[i] > 0)
          expected += shares[t] = rates[t] * targets_[t].favours[i], favouring.push_back(t);
      }
      weight = entry.group == kListed ? entry.chance : 1 / (kept * expected);
      for (std::size_t t : favouring) {
        slopes[t] += weight * shares[t];
        if (entry.group == kListed || shares[t] < kLeastCurving * expected) continue;
        const double factor = weight * shares[t] / expected;
        for (std::size_t other : favouring) curvature[t * count + other] -= factor * shares[other];
      }
    }
    for (std::size_t t = 0; t < count; ++t) {
      curvature[t * count + t] += slopes[t] * (1 + 1e-9) + 1e-9;
      slopes[t] -= targets_[t].draws;
    }
    solve_linear(curvature, slopes);
    double longest = 0;
    for (double step : slopes) longest = std::max(longest, std::abs(step));
    if (longest < 0.005) return;
    for (std::size_t t = 0; t < count; ++t)
      targets_[t].size[left_out] *= std::exp(slopes[t] / std::max(longest, 1.0));
  }
}

// A draw that should have come several times is known better by its own chance. That also bounds
// a size from below where the chains are far from equilibrium.
bool Bank::list_heavy_draws() {
  const std::size_t before = listed_.size();
  for (std::size_t i = 0; i < images_.size(); ++i) {
    if (entries_[i].group >= kGroups || entries_[i].chance < kHeavy * weights_[i][kAll]) continue;
    if (std::size_t& place = listed_[images_[i]]; !place)
      place = i + 1, entries_[i].group = kListed;
  }
  return listed_.size() > before;
}

void Bank::weigh(bool has_errors, Staff& staff) {
  for (int pass = 0; pass == 0 || (pass == 1 && !targets_.empty() && list_heavy_draws()); ++pass) {
    for (std::size_t i = 0; i < images_.size(); ++i) {
      if (entries_[i].group < kGroups && listed_.find(images_[i])) entries_[i].group = kVoid;
    }
    solve_sizes(kAll);
  }
  if (!has_errors) return;
  for (Target& target : targets_) target.size = Estimate::exact(target.size[kAll]);
  staff.crew.run(kGroups, [&](std::size_t group, std::size_t) { solve_sizes(group); });
}

}  // namespace gridmcmc::SCENE
