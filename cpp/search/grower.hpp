// A best-first search that grows programs stroke by stroke inside the ink of several examples.
// It finds what no walk can reach: a program whose neighbours all have zero likelihood, such as a
// trace whose copies overlap. It only suggests programs, so none of its guesses can bias a result.
#pragma once

#include <vector>

#include "search/draft.hpp"
#include "search/frontier.hpp"
#include "search/stroke_table.hpp"

namespace gridmcmc {

class Grower {
 public:
  // Draws some of the examples to work on, and its own penalty for uncovered ink, so that two
  // searches go different ways. `effort`, from 1 up, widens the search.
  Grower(const Grammar& grammar, const std::vector<Approach>& approaches,
         std::span<const Observed> examples, double noise, double effort, Random& random);

  // Both return finished programs whose guessed log scores are above the floor, until the next
  // call. grow() extends a draft from the frontier, which must not be exhausted. revise() takes a
  // part off a program and extends what is left.
  std::span<const Program> grow(double floor);
  std::span<const Program> revise(Program program, double floor);

  bool is_exhausted() const { return frontier_.empty(); }
  // A good draft, perhaps unfinished, that is worth revising.
  Program promising_draft() const;
  // A measure of cost that does not depend on the clock.
  std::size_t work() const { return work_ + coverer_.work(); }

 private:
  struct Progress {
    bool queued = false, scored = false, extended = false;
  };
  struct Scores {
    double unfinished = 0, finished = 0;  // log likelihoods, scaled up to all the examples
    std::uint64_t signature = 0;          // of the covers, so equal for most respellings
  };

  void take_turn(Program draft);
  Scores score(Program draft);
  void cover(std::span<const Program> traces, ExampleTables& example);
  void extend(Program draft, const Scores& scores);
  void list_extensions(Program draft, const Scores& scores, StrokeTable ExampleTables::* table,
                       std::size_t keep, double floor);
  void queue_variants(Program draft, double score);
  void queue(Program draft, double score);
  void suggest(Program program, double log_likelihood);
  double draft_prior(Program draft) const;
  double unit() const;

  const Grammar& grammar_;
  const std::vector<Approach>& approaches_;
  Random& random_;
  const Drafting drafting_;
  const std::size_t beam_, children_;
  Coverer coverer_;
  std::vector<ExampleTables> examples_;
  double example_weight_;  // how many of the examples each of these stands for
  double log_no_flip_;

  Frontier frontier_;
  FlatMap<std::uint64_t, Progress> progress_;  // by Drafting::key
  FlatMap<std::uint64_t, bool> signatures_;
  std::array<WeightedProgram, kMaxActions + 1> best_by_length_;
  std::array<double, kMaxActions + 1> spent_{};  // by length, over that length's share of the work
  double floor_ = 0;
  std::size_t work_ = 0;

  Covers earlier_;
  std::vector<double> totals_, products_;
  std::vector<double> stroke_priors_;  // as factors of one example's score
  std::array<std::vector<WeightedProgram>, kMaxActions + 1> extensions_;  // by length
  std::vector<Program> suggestions_;
};

}  // namespace gridmcmc
