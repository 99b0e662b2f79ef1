#include "rules/conjunctions.hpp"

#include <bit>
#include <numeric>

#include "support/flat_map.hpp"
#include "support/log_math.hpp"
#include "support/thinning.hpp"

namespace gridmcmc::rules {
namespace {

// A search must see a gain in ruling out one non-member of several, even where no slip is allowed.
constexpr double kLeastLogSlip = -30;
// A rule that is behind may gain from later clauses, so thinning is gentler than the scores.
constexpr double kThinningPower = 0.6;
constexpr double kLeastWorth = 1e-4, kLeastProposed = 0.01, kMostProposed = 0.1;
constexpr std::size_t kDecidedPerKept = 3;
constexpr int kMostPasses = 60;

double log_score_of(const Drawn& drawn, const Word* meaning, double size, double log_slip) {
  if (size == 0) return kLogZero;
  double score = 0;
  size += drawn.unseen_size(meaning);
  for (const Scale& example : drawn.examples) {
    const double accepted = example(meaning);
    score += std::log(accepted), size = std::max(size, accepted);
  }
  score -= drawn.power * std::log(size);
  for (std::size_t item : drawn.non_members) score += bit_at(meaning, item) ? log_slip : 0;
  return score;
}

double guide_of(const Drawn& drawn, const Word* meaning, double size) {
  return log_score_of(drawn, meaning, size, std::max(drawn.log_slip, kLeastLogSlip));
}

double guide_of(const Drawn& drawn, const Words& meaning) {
  return guide_of(drawn, meaning.data(), drawn.size(meaning.data()));
}

// To a search, high odds are no gain in themselves.
double capped(double odds) { return std::min(odds, 0.99); }

// A term while the sum is under way. Its rules are lists of classes.
struct Partial : Term {
  double size, log_guide, best_odds;

  void merge(Partial&& other, Random& random) {
    odds += other.odds;
    if (random.uniform() * odds < other.odds) drawn = std::move(other.drawn);
    if (other.best_odds > best_odds) best = std::move(other.best), best_odds = other.best_odds;
  }
};

void thin(std::vector<Partial>& partials, std::size_t keep, Random& random) {
  std::vector<double> priorities;
  for (const Partial& partial : partials)
    priorities.push_back(std::log(partial.odds) + partial.log_guide);
  const double most = std::ranges::max(priorities);
  for (double& priority : priorities)
    priority = std::exp(std::max(kThinningPower * (priority - most), -200.0));
  const std::vector<double> factors = thinning_factors(priorities, keep, random);
  for (std::size_t i = 0; i < partials.size(); ++i) partials[i].odds *= factors[i];
  std::erase_if(partials, [](const Partial& partial) { return partial.odds == 0; });
}

}  // namespace

Scale::Scale(std::size_t first, std::span<const double> weights)
    : first_word_(first / 64), sums_(words_for(weights.size()) * 256) {
  for (std::size_t item = 0; item < sums_.size() / 4; ++item) {
    double* sums = &sums_[item / 4 * 16];
    const std::size_t bit = std::size_t{1} << item % 4;
    const double weight = item < weights.size() ? weights[item] : 0;
    for (std::size_t subset = 0; subset < bit; ++subset) sums[bit + subset] = sums[subset] + weight;
  }
}

double Scale::operator()(const Word* meaning) const {
  double totals[4] = {};
  meaning += first_word_;
  for (const double *sums = sums_.data(), *end = sums + sums_.size(); sums < end; sums += 256) {
    const Word word = *meaning++;
    if (!word) continue;
    for (int four = 0; four < 16; ++four)
      totals[four % 4] += sums[16 * four + (word >> 4 * four & 15)];
  }
  return (totals[0] + totals[1]) + (totals[2] + totals[3]);
}

std::size_t Scale::pick(const Word* meaning, Random& random) const {
  double left = random.uniform() * (*this)(meaning);
  std::size_t picked = 0;
  for (std::size_t item = 0; item < sums_.size() / 4 && left >= 0; ++item) {
    const double weight = sums_[item / 4 * 16 + (std::size_t{1} << item % 4)];
    if (weight > 0 && bit_at(meaning + first_word_, item)) left -= weight, picked = item;
  }
  return 64 * first_word_ + picked;
}

double Drawn::unseen_size(const Word* meaning) const {
  double sum = unseen;
  for (std::size_t i = 0; i < unseen_by_example.size(); ++i) {
    if (const double part = unseen_by_example[i](meaning); part > 0)
      sum += part / examples[i](meaning);
  }
  return sum;
}

double Drawn::log_likelihood(const Word* meaning) const {
  return log_score_of(*this, meaning, size(meaning), log_slip);
}

Conjunctions::Conjunctions(std::span<const Clause> clauses, std::span<const int> heads,
                           std::span<const int> optional, const Drawn& drawn, std::size_t words)
    : clauses_(clauses), heads_(heads.begin(), heads.end()), drawn_(drawn), words_(words) {
  // Clauses need only differ where a rule can hold.
  Words reach(words, heads.empty() ? ~Word{0} : 0);
  for (int head : heads) {
    for (std::size_t i = 0; i < words; ++i) reach[i] |= clauses[head].meaning[i];
  }
  const auto agree = [&](const Word* one, const Word* other) {
    Word differing = 0;
    for (std::size_t i = 0; i < words; ++i) differing |= (one[i] ^ other[i]) & reach[i];
    return !differing;
  };
  FlatMap<Word, std::size_t> places;  // by a hash of the meaning, one more than that of its class
  places.clear(optional.size()), classes_.reserve(optional.size());
  for (int number : optional) {
    const Clause& clause = clauses[number];
    Word hash = 0;
    for (std::size_t i = 0; i < words; ++i)
      hash = std::rotl(hash, 7) + (clause.meaning[i] & reach[i]) * 0x9e3779b97f4a7c15;
    std::size_t& place = places[hash];
    if (!place || !agree(classes_[place - 1].meaning, clause.meaning))
      classes_.push_back({clause.meaning, 0, {}}), place = classes_.size();
    Class& found = classes_[place - 1];
    found.odds += clause.odds * (1 + found.odds);
    found.members.push_back(number);
    if (clause.odds > clauses[found.members[0]].odds)
      std::swap(found.members.front(), found.members.back());
  }
}

Words Conjunctions::meaning_of(const Conjunction& rule) const {
  return all_of(rule, words_, [&](int clause) { return clauses_[clause].meaning; });
}

std::vector<Conjunctions::Gain> Conjunctions::gains(const Words& meaning, Crew& crew) const {
  const double size = drawn_.size(meaning.data());
  std::vector<Gain> found(classes_.size(), {guide_of(drawn_, meaning.data(), size), size});
  const std::size_t block = std::max<std::size_t>(16384 / words_, 1);
  crew.run((found.size() + block - 1) / block, [&](std::size_t task, std::size_t) {
    Words both(words_);
    for (std::size_t i = task * block; i < std::min(found.size(), (task + 1) * block); ++i) {
      if (intersect(meaning, classes_[i].meaning, both)) {
        found[i].size = drawn_.size(both.data());
        found[i].log_score = guide_of(drawn_, both.data(), found[i].size);
      }
      found[i].log_score += std::log(capped(classes_[i].odds));
    }
  });
  return found;
}

bool Conjunctions::narrow(Conjunction& rule, double least_share, Crew& crew) const {
  const std::size_t length = rule.size();
  for (double least = 0;;) {
    const Words meaning = meaning_of(rule);
    const double size = drawn_.size(meaning.data());
    if (rule.size() == length) least = least_share * size;
    if (size < 2 * least) return true;
    const std::vector<Gain> found = gains(meaning, crew);
    const auto best = std::ranges::max_element(found, {}, &Gain::log_score);
    const double log_score = guide_of(drawn_, meaning.data(), size);
    if (found.empty() || best->log_score <= log_score) return rule.size() > length;
    // A step must lead toward the best clause, and so keep what that accepts of the examples.
    const auto log_kept = [&](const Gain& gain) {
      return gain.log_score + drawn_.power * std::log(gain.size) -
             std::log(capped(classes_[&gain - found.data()].odds));
    };
    const double least_kept = std::min(log_kept(*best), log_score + drawn_.power * std::log(size));
    const auto log_step = [&](const Gain& gain) {
      const bool is_step = gain.size >= least && gain.size < 0.7 * size;
      return is_step && log_kept(gain) > least_kept - 2 ? gain.log_score : kLogZero;
    };
    auto chosen = std::ranges::max_element(found, {}, log_step);
    if (log_step(*chosen) == kLogZero) {
      if (rule.size() > length) return true;
      chosen = best;
    }
    rule.push_back(classes_[chosen - found.begin()].members[0]);
  }
}

Words Conjunctions::meaning_of_classes(std::span<const int> rule, std::size_t left_out) const {
  Words meaning = meaning_of(best_head_);
  for (std::size_t i = 0; i < rule.size(); ++i) {
    if (i != left_out) intersect(meaning, classes_[rule[i]].meaning, meaning);
  }
  return meaning;
}

std::vector<std::vector<Conjunctions::Gain>> Conjunctions::search(std::vector<int>& rule,
                                                                  Crew& crew) const {
  // Each place is filled anew in turn. It ends after a round without change.
  std::vector<std::vector<Gain>> by_place(1);
  std::size_t place = 0, unchanged = 0;
  for (int pass = 0; unchanged <= rule.size() && !classes_.empty(); ++pass) {
    const Words others = meaning_of_classes(rule, place);
    const std::vector<Gain>& found = by_place[place] = gains(others, crew);
    const auto best = std::ranges::max_element(found, {}, &Gain::log_score);
    const double if_empty = guide_of(drawn_, others);
    const double now = place < rule.size() ? found[rule[place]].log_score : if_empty;
    if (pass > kMostPasses || !(std::max(best->log_score, if_empty) > now + 1e-9)) {
      ++unchanged, ++place;
    } else if (if_empty >= best->log_score) {
      rule.erase(rule.begin() + static_cast<std::ptrdiff_t>(place)), unchanged = 0;
    } else {
      rule.resize(std::max(rule.size(), place + 1));
      rule[place++] = static_cast<int>(best - found.begin()), unchanged = 1;
    }
    place %= rule.size() + 1;
    by_place.resize(rule.size() + 1);
  }
  return by_place;
}

void Conjunctions::plan(std::size_t keep, Crew& crew) {
  keep_ = keep;
  if (!heads_.empty())
    best_head_ = {
        std::ranges::max(heads_, {}, [&](int one) { return guide_of(drawn_, meaning_of({one})); })};
  std::vector<int> rule;
  const std::vector<std::vector<Gain>> by_place = search(rule, crew);
  const Words whole = meaning_of_classes(rule, rule.size());
  const double log_whole = guide_of(drawn_, whole);

  for (std::size_t at = 0; at < rule.size(); ++at) {
    const Words others = meaning_of_classes(rule, at);
    const auto accepted = static_cast<double>(std::ranges::count_if(
        drawn_.non_members, [&](std::size_t item) { return bit_at(others.data(), item); }));
    LogSum filled;
    for (const Gain& gain : by_place[at]) filled.add(gain.log_score);
    const double lenient = log_score_of(drawn_, others.data(), drawn_.size(others.data()), 0);
    if (accepted > 0) log_refusal_ = std::min(log_refusal_, (filled.value() - lenient) / accepted);
  }
  log_refusal_ = std::max(log_refusal_, drawn_.log_slip);

  // A class matters by what it adds to that rule, or by its odds against one that it could replace.
  // It comes right before that one, while the rules without either are still kept.
  struct Step {
    double worth;
    std::pair<std::size_t, double> order;
    int number;
  };
  std::vector<Step> steps;
  Words both(words_);
  const double of_first = drawn_.is_all_uncertain() ? drawn_.examples[0](whole.data()) : 0;
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    Class& each = classes_[i];
    const double added =
        log_whole > kLogZero ? std::exp(by_place.back()[i].log_score - log_whole) : 0;
    each.proposed = each.odds * std::max(added / capped(each.odds), kLeastProposed);
    if (of_first > 0) {
      // It is drawn only where it accepts a reading of the first example.
      intersect(whole, each.meaning, both);
      const double share = drawn_.examples[0](both.data()) / of_first;
      each.proposed = share > 0 ? std::min(each.proposed / share,
                                           std::max({each.proposed, each.odds, kMostProposed}))
                                : each.odds;
    }
    Step step{added - capped(each.odds), {rule.size(), -added}, static_cast<int>(i)};
    for (std::size_t at = 0; at < rule.size(); ++at) {
      const double odds = std::exp(by_place[at][i].log_score - by_place[at][rule[at]].log_score);
      if (odds > step.worth) step.worth = odds, step.order = {at, odds};
    }
    if (step.worth > kLeastWorth) steps.push_back(step);
    for (int member :
         std::span(each.members).first(each.members.size() > 1 ? each.members.size() : 0))
      each.lottery.add(clauses_[member].odds);
  }
  std::ranges::stable_sort(steps, std::greater(), &Step::worth);
  steps.resize(std::min(steps.size(), kDecidedPerKept * keep + rule.size()));
  std::ranges::stable_sort(steps, {}, &Step::order);
  for (const Step& step : steps)
    decided_.push_back(step.number), classes_[step.number].proposed = 0;
  for (Class& each : classes_)
    others_.add(each.proposed), each.log_factor = std::log1p(each.proposed);
}

void Conjunctions::draw_others(Term& term, Random& random) const {
  const auto take = [&](std::size_t number) {
    intersect(term.meaning, classes_[number].meaning, term.meaning);
    term.odds *= classes_[number].odds / classes_[number].proposed;
    term.drawn.push_back(static_cast<int>(number));
  };
  if (!drawn_.is_all_uncertain()) {
    term.odds *= std::exp(others_.log_total());
    return others_.draw(random, false, take);
  }
  // Classes that were drawn freely would nearly always contradict each other. So they all accept
  // one reading of the first example, which is drawn with them.
  const Scale& first = drawn_.examples[0];
  const double before = first(term.meaning.data());
  const std::size_t item = first.pick(term.meaning.data(), random);
  const auto wait = [&] { return -std::log1p(-random.uniform()); };
  double log_total = 0, next = wait();
  for (std::size_t number = 0; number < classes_.size(); ++number) {
    if (bit_at(classes_[number].meaning, item) && (log_total += classes_[number].log_factor) > next)
      take(number), next = log_total + wait();
  }
  term.odds *= std::exp(log_total) * before / first(term.meaning.data());
}

// Draws the classes that were not decided, and then the clauses of each class.
Term Conjunctions::finished(Term term, Random& random) const {
  draw_others(term, random);
  for (int number : std::exchange(term.drawn, {})) {
    if (number < 0 || classes_[number].members.size() == 1) {
      term.drawn.push_back(number < 0 ? ~number : classes_[number].members[0]);
    } else {
      classes_[number].lottery.draw(
          random, true, [&](std::size_t i) { term.drawn.push_back(classes_[number].members[i]); });
    }
  }
  for (int& number : term.best) number = number < 0 ? ~number : classes_[number].members[0];
  return term;
}

std::vector<Term> Conjunctions::sum(Random& random, const StopFlag& stop) const {
  std::vector<Partial> partials;
  FlatMap<Word, std::size_t> places;  // by size, which nearly tells meanings apart
  const auto add = [&](Partial&& partial) {
    std::size_t& place = places[std::bit_cast<Word>(partial.size)];
    if (place && partials[place - 1].meaning == partial.meaning)
      return partials[place - 1].merge(std::move(partial), random);
    partials.push_back(std::move(partial));
    place = partials.size();
  };
  // A head is held as the complement of its number, to tell it from a class.
  const auto begin = [&](const Conjunction& head, double odds) {
    Words meaning = meaning_of(head);
    const double size = drawn_.size(meaning.data()),
                 guide = log_score_of(drawn_, meaning.data(), size, log_refusal_);
    const Conjunction rule(head.size(), head.empty() ? 0 : ~head[0]);
    if (guide > kLogZero) add({{std::move(meaning), odds, rule, rule}, size, guide, odds});
  };
  if (heads_.empty()) begin({}, 1);
  for (int head : heads_) begin({head}, clauses_[head].odds);

  Words both(words_);
  std::vector<Partial> children;
  for (int number : decided_) {
    stop.check();
    if (partials.size() > keep_ + keep_ / 4) {
      thin(partials, keep_, random);
      places.clear();
      for (std::size_t i = 0; i < partials.size(); ++i)
        places[std::bit_cast<Word>(partials[i].size)] = i + 1;
    }
    const double odds = classes_[number].odds;
    children.clear();
    for (Partial& parent : partials) {
      if (!intersect(parent.meaning, classes_[number].meaning, both)) {
        parent.odds *= 1 + odds;
        if (random.uniform() * (1 + odds) < odds) parent.drawn.push_back(number);
        continue;
      }
      const double size = drawn_.size(both.data()),
                   guide = log_score_of(drawn_, both.data(), size, log_refusal_);
      if (guide == kLogZero) continue;
      const double best_odds =
          parent.best_odds * capped(clauses_[classes_[number].members[0]].odds);
      children.push_back(
          {{both, parent.odds * odds, parent.drawn, parent.best}, size, guide, best_odds});
      children.back().drawn.push_back(number);
      children.back().best.push_back(number);
    }
    for (Partial& child : children) add(std::move(child));
  }

  // A likely meaning is finished several times.
  LogSum total;
  for (const Partial& partial : partials) total.add(std::log(partial.odds) + partial.log_guide);
  std::vector<Term> terms;
  for (Partial& partial : partials) {
    const double share = std::exp(std::log(partial.odds) + partial.log_guide - total.value());
    const double copies = std::ceil(share * static_cast<double>(keep_) + 1e-9);
    partial.odds /= copies;
    for (double copy = 0; copy < copies; ++copy) {
      terms.push_back(finished(partial, random));
      if (drawn_.log_likelihood(terms.back().meaning.data()) == kLogZero) terms.pop_back();
    }
  }
  return terms;
}

}  // namespace gridmcmc::rules
