// The posterior over rules about objects, given examples and non-members.
#pragma once

#include "scene/sums.hpp"

namespace gridmcmc::SCENE {

class ScenePosterior {
 public:
  struct Listed {
    Instance instance;
    double mass;
    std::size_t term;  // the likeliest of those that it stands for
  };

  // With `is_brief`, only the evidence and the readings are wanted.
  ScenePosterior(const SceneModel& model, Lesson lesson, bool is_brief, Staff& staff);
  // With one more example. It has the same bank, and so shares most of its errors with this.
  ScenePosterior with(const Observed& example, Staff& staff) const;

  const SceneModel& model() const { return *study_.model; }
  // By kind, without its weight.
  const std::vector<Estimate>& log_evidences() const { return log_evidences_; }
  std::vector<Estimate> memberships(std::span<const Board> images, Staff& staff) const;
  // The posterior over the clean images behind one example.
  Readings readings(std::size_t example) const;

  // About so many, and at least one of each kind that has mass. Each stands also for the rules that
  // add facts which the examples do not support.
  std::vector<Listed> best_rules(std::size_t count, Crew& crew) const;
  std::vector<Board> draw(std::size_t count, Random& random, Staff& staff) const;
  std::vector<Board> draw_from(std::span<const std::size_t> terms, Random& random,
                               Staff& staff) const;

 private:
  struct Weighed : Term {
    Estimate mass{};
    Rule rule{};                       // the facts of `drawn`
    std::vector<double> leniencies{};  // of those
  };

  // Terms that differ only in facts which the examples do not support, the likeliest first.
  struct Gathered {
    rules::Conjunction clauses;
    std::vector<std::size_t> terms;
    double mass = 0;
  };

  std::vector<Gathered> gathered(std::size_t count, const Sums& sums) const;
  bool is_background() const {
    return study_.shown.size() == 1 && study_.lesson.non_members.empty();
  }
  void read(std::span<const Observed> examples, Staff& staff);
  void search(std::size_t keep, Random& random, Staff& staff);
  void conclude(std::vector<Term> terms, const Sums& sums, Staff& staff);
  Estimate log_likelihood(const Words& meaning, const rules::Drawn& drawn) const;
  double log_unit() const;

  Study study_;
  std::vector<Weighed> terms_;
  std::vector<Estimate> log_evidences_;
};

}  // namespace gridmcmc::SCENE
