// The sum over each kind's rules, on a study's bank as it stands.
//
// A fact of a rule may be a mere *habit*: the examples are drawn with it, but an image that lacks
// it still belongs. Only non-members can tell. So a fact that one of them fails is two clauses, and
// that of the habit accepts them all.
#pragma once

#include "scene/lesson.hpp"

namespace gridmcmc::SCENE {

class Sums {
 public:
  explicit Sums(const Study& study);

  const rules::Drawn& drawn() const { return drawn_; }
  rules::Conjunctions conjunctions(std::size_t kind) const;
  // A sum for each group, whose odds include the chance that no other question is asked.
  std::vector<Term> run(std::size_t keep, Random& random, Staff& staff) const;

  const std::vector<int>& heads(std::size_t kind) const { return by_kind_[kind].heads; }
  rules::Conjunction facts_of(rules::Conjunction clauses) const;
  double odds(std::size_t kind, int clause) const { return by_kind_[kind].clauses[clause].odds; }
  // The chance that an image may fail this clause and still belong.
  double leniency(std::size_t kind, int clause) const;
  const Word* meaning(int clause) const { return meanings_[clause]; }
  Words meaning(const rules::Conjunction& clauses) const;
  // Drops the clauses that are `needless`, given the meaning without them; the last first.
  rules::Conjunction pruned(rules::Conjunction clauses,
                            const std::function<bool(int, const Word*)>& needless) const;

 private:
  struct OfKind {
    std::vector<rules::Clause> clauses;
    std::vector<int> heads, optional;
  };

  void add_kind(const Kind& kind, std::span<const int> possible);
  void add_unseen();
  double habit_share(double odds) const;

  const Study& study_;
  rules::Drawn drawn_;
  std::size_t words_;  // the bank's, and then the non-members'
  Words rows_;
  std::vector<const Word*> meanings_;  // by clause: twice the fact, and one more for its habit
  std::vector<OfKind> by_kind_;
};

}  // namespace gridmcmc::SCENE
