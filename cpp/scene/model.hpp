// Rules about the objects of an image, on one grid.
//
// A rule is made by drawing an image from the background, and some questions from the language. It
// accepts the images that give the same answers as that one. So its prior is the odds of its
// questions times its size, no rule is empty, and a single image has the background's chance.
#pragma once

#include <optional>

#include "scene/bank.hpp"

namespace gridmcmc::SCENE {

// A prior over questions. One may be asked always, and each of the others by its odds.
struct Kind {
  int head;                  // a node, or kAbsent
  std::vector<double> odds;  // by node
};

// A rule, with an image that it accepts.
struct Instance {
  std::size_t kind;
  Rule rule;
  Board image;
};

class SceneModel {
 public:
  SceneModel(Questions questions, std::vector<Kind> kinds, std::span<const Family> families,
             Background::Weight weight, Crew& crew, const StopFlag& stop);
  SceneModel(const SceneModel&) = delete;

  const Questions& questions() const { return questions_; }
  const Background& background() const { return background_; }
  const std::vector<Kind>& kinds() const { return kinds_; }
  // Of a kind's rule without any optional question.
  double log_prior_of_none(std::size_t kind) const { return -lotteries_[kind].log_total(); }
  // On a tiny grid, all images and all facts, so that sizes are exact. Otherwise null.
  const std::shared_ptr<const Bank>& whole_bank() const { return whole_bank_; }

  // Those that hold of some image in each list.
  std::vector<Fact> shared_facts(std::span<const std::vector<Board>> lists, Staff& staff) const;
  std::vector<Instance> draw_rules(std::span<const double> kind_weights, std::size_t count,
                                   Random& random, Staff& staff) const;
  // For each, the image that a chain reaches from its own in so many steps.
  std::vector<Board> wander(std::span<const Instance> instances, std::size_t steps, Random& random,
                            Staff& staff) const;

 private:
  Questions questions_;
  std::vector<Kind> kinds_;
  Background background_;
  std::vector<int> asked_, plan_;
  std::vector<Lottery> lotteries_;  // by kind, of the nodes
  std::shared_ptr<const Bank> whole_bank_;
};

}  // namespace gridmcmc::SCENE
