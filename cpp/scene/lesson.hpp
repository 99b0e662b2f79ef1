// What the scene model is shown, and where that lies in a bank.
#pragma once

#include "scene/model.hpp"
#include "scene/readings.hpp"

namespace gridmcmc::SCENE {

struct Lesson {
  // Other examples get other streams, so that their errors are independent.
  Random stream(std::uint64_t number) const {
    std::uint64_t key = seed;
    for (const Observed& example : examples)
      key = mix(mix(key + key_of(example.ink)) + key_of(example.hidden));
    return Random(key, number);
  }

  std::vector<Observed> examples;
  std::vector<Board> non_members;
  double noise;  // also the chance that a non-member is a slip
  std::vector<double> kind_weights;
  std::size_t effort;
  std::uint64_t seed;
};

struct Shown {
  bool is_certain() const { return readings.images.size() == 1; }

  Readings readings;
  std::size_t first = 0;  // the place of its first reading in the bank
};

struct Term : rules::Term {
  std::size_t kind, group;
};

struct Study {
  const SceneModel* model;
  Lesson lesson;
  std::vector<Shown> shown;  // by example
  std::shared_ptr<const Bank> bank;
  // The examples that set the odds of a habit. One that is only being predicted does not count.
  std::size_t taught = lesson.examples.size();
  double drift = 0;  // in the logarithm of the likely rules' size, during the last rounds
};

// Gives a study a bank of its own, shortens its readings, and returns the terms of its sum.
//
// First the bank's chains follow a ladder of ever rarer rules, each a small step from the last.
// Then they follow the posterior itself, where a rule that only looks rare draws them to the images
// that it also accepts. A last search would find new such rules, so the sum is a mean of the
// rounds' own sums, whose rules have been tried.
std::vector<Term> gather(Study& study, Random& random, Staff& staff);

}  // namespace gridmcmc::SCENE
