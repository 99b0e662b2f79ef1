// Weighted images that stand for the background, and which facts hold of each. A rule's size is the
// weight of those that it accepts.
//
// A *listed* image has its own chance as its weight. The others are draws: from the background, of
// variants of the examples, and from rounds of chains that keep to ever rarer rules. A draw's
// weight is its chance over the number of times that all those sources together would be expected
// to give it. That needs the size of each round's target, which is solved for as in Vardi (1985).
#pragma once

#include "rules/conjunctions.hpp"
#include "scene/estimate.hpp"
#include "scene/variants.hpp"
#include "scene/walk.hpp"

namespace gridmcmc::SCENE {

// The threads, with what each needs to ask questions.
struct Staff {
  Staff(const Questions& questions, int threads, const StopFlag& stop_flag)
      : crew(threads, stop_flag), stop(stop_flag), questions_(questions), answers_(crew.size()) {}

  Answers& answers(std::size_t worker = 0) {
    if (!answers_[worker]) answers_[worker] = std::make_unique<Answers>(questions_);
    return *answers_[worker];
  }

  Crew crew;
  const StopFlag& stop;

 private:
  const Questions& questions_;
  std::vector<std::unique_ptr<Answers>> answers_;
};

class Bank {
 public:
  // Its chains favour an image by the sum of the weights of the rules that accept it.
  struct Round {
    std::vector<rules::Conjunction> rules;  // of the numbers of facts
    std::vector<double> weights;
    double unseen = 0;        // the size that the bank could have missed, were it to show none
    bool seeks_gaps = false;  // its rules were picked for looking rare
  };

  // Each gives `looks` images, which lie `stride` steps apart. All groups have as many.
  struct Chains {
    std::size_t count, looks, stride;
  };

  // The facts are sorted.
  Bank(const Questions& questions, const Background& background, std::vector<Fact> facts);

  // Gives the place of the first, which is a multiple of 64.
  std::size_t add_listed(std::span<const Board> images, Staff& staff);
  void add_draws(const Variants& variants, std::size_t count, Random& random, Staff& staff);
  // Gives the logarithm of the factor by which the size of their target has changed.
  double add_round(Round round, Chains chains, Random& random, Staff& staff);
  // After anything but a round, this brings the weights up to date; the jackknife's too, if
  // `has_errors`.
  void weigh(bool has_errors, Staff& staff);

  std::size_t words() const { return images_.size() / 64; }
  const std::vector<Fact>& facts() const { return facts_; }
  const Word* meaning(std::size_t fact) const { return meanings_[fact].data(); }
  Words meaning(const rules::Conjunction& rule) const;
  Rule rule(const rules::Conjunction& numbers) const;
  const std::vector<Board>& images() const { return images_; }
  const std::vector<Estimate>& weights() const { return weights_; }
  std::vector<double> weights_within(const Word* meaning = nullptr) const;
  // One over the weight that the image in this place would have as a draw, but for the variants.
  double draws_per_weight(std::size_t place) const;
  std::size_t place_of_listed(Board image) const { return *listed_.find(image) - 1; }

 private:
  static constexpr std::size_t kListed = kGroups, kVoid = kGroups + 1;  // in place of a group
  struct Entry {
    std::size_t group;
    double chance, expected;  // the second from the first draws alone, over the chance
  };
  struct Target {
    Round round;
    double draws;
    std::vector<double> favours{};  // by image
    Estimate size{};
  };

  void add(std::span<const Board> images, bool are_listed, Staff& staff);
  void add_commonest(const Target& target, std::span<const Rule> judged, Staff& staff);
  void update_favours(Target& target) const;
  void solve_sizes(std::size_t left_out);
  bool list_heavy_draws();

  const Questions& questions_;
  const Background& background_;
  std::vector<Fact> facts_;
  std::vector<int> plan_;
  std::vector<Words> meanings_;
  std::vector<Board> images_;
  std::vector<Entry> entries_;
  std::vector<Estimate> weights_;
  FlatMap<Board, std::size_t> listed_;  // one more than the place
  std::vector<Target> targets_;
  std::shared_ptr<const Variants> variants_;
  double first_draws_ = 0;  // from the background, and as many variants
};

}  // namespace gridmcmc::SCENE
