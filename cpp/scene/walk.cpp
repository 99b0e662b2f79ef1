#include "scene/walk.hpp"

#include "scene/moves.hpp"

namespace gridmcmc::SCENE {

Panel::Panel(const Questions& questions, std::span<const Rule> rules) {
  std::map<Fact, std::size_t> numbers;
  std::vector<int> nodes;
  for (const Rule& rule : rules) {
    rules_.emplace_back();
    for (const Fact& fact : rule) {
      const auto [place, is_new] = numbers.try_emplace(fact, facts_.size());
      if (is_new) facts_.push_back(fact), nodes.push_back(fact.node);
      rules_.back().push_back(place->second);
    }
  }
  plan_ = questions.plan(nodes);
}

const Words& Panel::judge(std::span<const Board> images, Answers& answers) {
  const std::size_t words = rules::words_for(images.size());
  answers.ask(images, plan_);
  of_facts_.resize(facts_.size() * words);
  for (std::size_t i = 0; i < facts_.size(); ++i)
    answers.write_meaning(facts_[i], &of_facts_[i * words]);
  of_rules_.assign(rules_.size() * words, ~Word{0});
  for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
    for (std::size_t fact : rules_[rule]) {
      for (std::size_t i = 0; i < words; ++i)
        of_rules_[rule * words + i] &= of_facts_[fact * words + i];
    }
  }
  return of_rules_;
}

void Panel::favours(std::span<const Board> images, std::span<const double> weights,
                    Answers& answers, double* out) {
  const Word* accepted = judge(images, answers).data();
  std::fill_n(out, images.size(), 0);
  for (double weight : weights) {
    for (std::size_t first = 0; first < images.size(); first += 64) {
      for_each_cell(*accepted++, [&](int bit) {
        if (first + bit < images.size()) out[first + bit] += weight;
      });
    }
  }
}

void walk(std::span<Walker> walkers, std::size_t steps, Panel& panel,
          std::span<const double> weights, const Background& background, Answers& answers,
          const StopFlag& stop) {
  std::vector<Board> images;
  std::vector<double> favours;
  std::vector<std::pair<std::size_t, double>> asking;  // a walker, and its image's chance
  // Delayed acceptance: the rules see only the proposals that the background has accepted.
  for (std::size_t step = 0; step <= steps; ++step) {
    stop.check_turn(step);
    images.clear(), asking.clear();
    for (std::size_t i = 0; i < walkers.size(); ++i) {
      Walker& walker = walkers[i];
      const Proposal next =
          step ? propose(walker.image, background, walker.random) : Proposal{walker.image};
      if (step ? next.image == walker.image : walker.favour > 0) continue;
      const double chance = background.chance(next.image);
      if (!step || walker.random.uniform() * walker.chance < chance * next.ratio)
        images.push_back(next.image), asking.emplace_back(i, chance);
    }
    if (images.empty()) continue;
    favours.resize(images.size());
    if (weights.empty()) {
      const Word* accepted = panel.judge(images, answers).data();
      for (std::size_t i = 0; i < images.size(); ++i)
        favours[i] = rules::bit_at(accepted + asking[i].first * rules::words_for(images.size()), i);
    } else {
      panel.favours(images, weights, answers, favours.data());
    }
    for (std::size_t i = 0; i < images.size(); ++i) {
      const auto [number, chance] = asking[i];
      const double favour = favours[i];
      Walker& walker = walkers[number];
      if (!step || walker.random.uniform() * walker.favour < favour)
        walker.image = images[i], walker.chance = chance, walker.favour = favour;
    }
  }
}

}  // namespace gridmcmc::SCENE
