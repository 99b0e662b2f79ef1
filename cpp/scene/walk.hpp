// Chains of images, which keep to what some rules accept. They step together, so that the rules are
// asked about many images at once.
#pragma once

#include "scene/background.hpp"
#include "scene/questions.hpp"

namespace gridmcmc::SCENE {

using Rule = std::vector<Fact>;  // all of which must hold

// Judges images by several rules.
class Panel {
 public:
  Panel(const Questions& questions, std::span<const Rule> rules);

  // For each rule in turn, a row of words with a bit for each image.
  const Words& judge(std::span<const Board> images, Answers& answers);
  // For each image, the sum of the weights of the rules that accept it.
  void favours(std::span<const Board> images, std::span<const double> weights, Answers& answers,
               double* out);

 private:
  std::vector<Fact> facts_;
  std::vector<std::vector<std::size_t>> rules_;
  std::vector<int> plan_;
  Words of_facts_, of_rules_;
};

struct Walker {
  Board image;
  Random random;
  double chance = 0, favour = 0;  // of the image, once it has taken a step
};

// Each chain's target is the background times a favour, which is the sum of the `weights` of the
// rules that accept the image. Without weights, each chain has a rule of its own.
void walk(std::span<Walker> walkers, std::size_t steps, Panel& panel,
          std::span<const double> weights, const Background& background, Answers& answers,
          const StopFlag& stop);

}  // namespace gridmcmc::SCENE
