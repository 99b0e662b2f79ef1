#include "scene/model.hpp"

#include <cmath>
#include <numeric>

namespace gridmcmc::SCENE {
namespace {

constexpr int kMostCellsOfWholeBank = 12;
constexpr std::size_t kAtOnce = kIsWide ? 64 : 256;

void sort_distinct(auto& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

SceneModel::SceneModel(Questions questions, std::vector<Kind> kinds,
                       std::span<const Family> families, Background::Weight weight, Crew& crew,
                       const StopFlag& stop)
    : questions_(std::move(questions)),
      kinds_(std::move(kinds)),
      background_(questions_.grid(), families, std::move(weight), crew) {
  for (const Kind& kind : kinds_) {
    Lottery& lottery = lotteries_.emplace_back();
    for (int node = 0; node < std::ssize(kind.odds); ++node) {
      lottery.add(kind.odds[node]);
      if (kind.odds[node] > 0 || node == kind.head) asked_.push_back(node);
    }
  }
  sort_distinct(asked_);
  plan_ = questions_.plan(asked_);
  if (questions_.grid().cell_count() > kMostCellsOfWholeBank) return;
  Staff staff(questions_, static_cast<int>(crew.size()), stop);
  const std::vector<Board> images = all_images(questions_.grid().cells());
  auto bank = std::make_shared<Bank>(questions_, background_, shared_facts({&images, 1}, staff));
  bank->add_listed(images, staff);
  bank->weigh(true, staff);
  whole_bank_ = std::move(bank);
}

std::vector<Fact> SceneModel::shared_facts(std::span<const std::vector<Board>> lists,
                                           Staff& staff) const {
  std::vector<Board> images;
  std::vector<std::size_t> owners;
  for (std::size_t list = 0; list < lists.size(); ++list) {
    images.insert(images.end(), lists[list].begin(), lists[list].end());
    owners.resize(images.size(), list);
  }
  // By question, each answer that all lists so far have given, with the number of those lists.
  std::vector<FlatMap<Value, std::size_t>> counts(asked_.size());
  Answers& answers = staff.answers();
  for (std::size_t first = 0; first < images.size(); first += kAtOnce) {
    staff.stop.check();
    const std::span some =
        std::span(images).subspan(first, std::min(kAtOnce, images.size() - first));
    answers.ask(some, plan_);
    for (std::size_t start = 0, end; start < some.size(); start = end) {
      const std::size_t list = owners[first + start];
      for (end = start; end < some.size() && owners[first + end] == list;) ++end;
      for (std::size_t q = 0; q < asked_.size(); ++q) {
        answers.for_each_answer(asked_[q], start, end, [&found = counts[q], list](Value value) {
          if (const std::size_t* count = found.find(value); (count ? *count : 0) == list)
            found[value] = list + 1;
        });
      }
    }
  }
  std::vector<Fact> facts;
  for (std::size_t q = 0; q < asked_.size(); ++q) {
    for (const auto& [value, count] : counts[q]) {
      if (count == lists.size()) facts.push_back({asked_[q], value});
    }
  }
  // A kind has no rules unless the question that it always asks has a shared answer.
  std::vector<const Kind*> possible;
  for (const Kind& kind : kinds_) {
    if (kind.head == rules::kAbsent || std::ranges::count(facts, kind.head, &Fact::node))
      possible.push_back(&kind);
  }
  std::erase_if(facts, [&](const Fact& fact) {
    return std::ranges::none_of(possible, [&](const Kind* kind) {
      return kind->odds[fact.node] > 0 || kind->head == fact.node;
    });
  });
  std::ranges::sort(facts);
  return facts;
}

std::vector<Instance> SceneModel::draw_rules(std::span<const double> kind_weights,
                                             std::size_t count, Random& random,
                                             Staff& staff) const {
  const Discrete picks(kind_weights);
  std::vector<Instance> drawn;
  for (std::size_t i = 0; i < count; ++i) {
    staff.stop.check_turn(i);
    const std::size_t kind = picks.draw(random);
    std::vector<int> nodes(kinds_[kind].head != rules::kAbsent, kinds_[kind].head);
    lotteries_[kind].draw(random, false,
                          [&](std::size_t node) { nodes.push_back(static_cast<int>(node)); });
    Instance& instance = drawn.emplace_back(Instance{kind, {}, background_.draw(random)});
    staff.answers().ask({&instance.image, 1}, questions_.plan(nodes));
    for (int node : nodes)
      staff.answers().for_each_answer(node, 0, 1,
                                      [&](Value value) { instance.rule.push_back({node, value}); });
  }
  return drawn;
}

std::vector<Board> SceneModel::wander(std::span<const Instance> instances, std::size_t steps,
                                      Random& random, Staff& staff) const {
  constexpr std::size_t kTogether = 32;
  std::vector<Board> images(instances.size());
  const std::uint64_t seed = random.bits();
  staff.crew.run(
      (instances.size() + kTogether - 1) / kTogether, [&](std::size_t task, std::size_t worker) {
        const std::size_t first = task * kTogether;
        std::vector<Rule> own_rules;
        std::vector<Walker> walkers;
        for (std::size_t i = first; i < std::min(first + kTogether, instances.size()); ++i)
          own_rules.push_back(instances[i].rule),
              walkers.push_back({instances[i].image, Random(seed, i)});
        Panel panel(questions_, own_rules);
        walk(walkers, steps, panel, {}, background_, staff.answers(worker), staff.stop);
        for (std::size_t i = 0; i < walkers.size(); ++i) images[first + i] = walkers[i].image;
      });
  return images;
}

}  // namespace gridmcmc::SCENE
