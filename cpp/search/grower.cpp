#include "search/grower.hpp"

#include <cmath>

#include "bitmap/tally.hpp"
#include "support/log_math.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kExamplesAtOnce = 4;
constexpr double kBeam = 10;
constexpr std::size_t kLimitPerBeam = 16;
constexpr double kChildren = 24;
// Drafts of each length get work in proportion to it. Those that cannot grow get only this of that.
constexpr double kShareOfLongest = 0.3;
// The prior of a program's kinds of action, which a draft's score lacks, is below this.
constexpr double kMostLogPriorOfKinds = -1;
// An uncovered cell costs a draft between these many nats.
constexpr double kLeastCellCost = 0.8;
constexpr double kMostCellCost = 1.8;
// The next three are in units; see Grower::unit().
constexpr double kCopyBonus = 2;  // a guess at what copies will gain, until they are scored
constexpr double kVariantPenalty = 0.3;
constexpr double kRespellingPenalty = 2;
constexpr std::size_t kMostRemembered = std::size_t{1} << 19;

double seen_cell_count(const Grid& grid, std::span<const Observed> examples) {
  double count = 0;
  for (Observed example : examples) count += grid.cell_count() - ink_count(example.hidden);
  return count;
}

double draw_uncovered_odds(Random& random) {
  return std::exp(-kLeastCellCost - (kMostCellCost - kLeastCellCost) * random.uniform());
}

}  // namespace

Grower::Grower(const Grammar& grammar, const std::vector<Approach>& approaches,
               std::span<const Observed> examples, double noise, double effort, Random& random)
    : grammar_(grammar),
      approaches_(approaches),
      random_(random),
      drafting_(grammar),
      beam_(static_cast<std::size_t>(kBeam * std::sqrt(effort))),
      children_(static_cast<std::size_t>(kChildren * std::sqrt(effort))),
      coverer_(grammar),
      log_no_flip_(seen_cell_count(grammar.grid(), examples) * std::log1p(-noise)),
      frontier_(grammar) {
  const double uncovered_odds = draw_uncovered_odds(random);
  std::vector<Tallied> distinct = tally_examples(grammar.grid(), examples);
  while (distinct.size() > kExamplesAtOnce) {
    distinct.erase(distinct.begin() + static_cast<std::ptrdiff_t>(random.below(distinct.size())));
  }
  // The least ink comes first, since it rules a draft out soonest.
  for (auto example = distinct.rbegin(); example != distinct.rend(); ++example) {
    examples_.emplace_back(
        coverer_, Goal(grammar, coverer_.landings(), example->image, noise, uncovered_odds));
  }
  example_weight_ = static_cast<double>(examples.size()) / static_cast<double>(examples_.size());
  totals_.resize(examples_.size());
  for (Code code : examples_[0].finished.strokes())
    stroke_priors_.push_back(std::exp(grammar[code].log_prior / example_weight_));
  best_by_length_.fill({{}, kLogZero});
  frontier_.push({{}, 0});
}

// Scores grow with the number of examples, and so must the gaps that count as small.
double Grower::unit() const { return example_weight_ * static_cast<double>(examples_.size()); }

double Grower::draft_prior(Program draft) const {
  double total = 0;
  for (Code code : draft) total += grammar_[code].log_prior;
  return total;
}

std::span<const Program> Grower::grow(double floor) {
  floor_ = floor;
  suggestions_.clear();
  int length = -1;
  for (int other = 0; other <= kMaxActions; ++other) {
    if ((length < 0 || spent_[other] < spent_[length]) && frontier_.has(other)) length = other;
  }
  const std::size_t before = work();
  take_turn(frontier_.pop(unit(), length, random_).program);
  const double share =
      std::max(length, 1) * (length == grammar_.max_length() ? kShareOfLongest : 1);
  spent_[length] += static_cast<double>(work() - before) / share;
  return suggestions_;
}

void Grower::take_turn(Program draft) {
  work_ += 200;
  const Progress before = progress_[drafting_.key(draft)];
  if (before.extended) return;
  const Scores scores = score(draft);
  if (scores.unfinished == kLogZero) return;
  if (!before.scored) {
    progress_[drafting_.key(draft)].scored = true;
    suggest(draft, scores.finished);
    // The draft was queued on a guess. If that was too kind, it waits for its real turn.
    const bool is_respelling = std::exchange(signatures_[scores.signature], true);
    const double real =
        draft_prior(draft) + scores.unfinished - (is_respelling ? kRespellingPenalty * unit() : 0);
    if (real < frontier_.best_rival(draft) - unit() / 2) {
      return frontier_.push({draft, real});
    }
  }
  extend(draft, scores);
}

std::span<const Program> Grower::revise(Program program, double floor) {
  floor_ = floor;
  suggestions_.clear();
  work_ += 100;
  Program draft = drafting_.opened_at_random(program, random_);
  for (std::size_t cuts = random_.pick(std::array{0, 1, 1, 1, 2, 2}); cuts && draft.codes; --cuts) {
    draft = random_.below(4) ? drafting_.shortened(draft) : drafting_.without_last_trace(draft);
    if (cuts > 1 || random_.below(4) == 0) draft = drafting_.opened_at_random(draft, random_);
  }
  if (draft.codes && !drafting_.copy_codes().empty() && random_.below(4) == 0) {
    draft = drafting_.copied(draft, random_.below(3) ? random_.pick(drafting_.copy_codes()) : 0);
  }
  if (!draft.codes || progress_[drafting_.key(draft)].extended) return {};
  const Scores scores = score(draft);
  if (scores.unfinished == kLogZero) return {};
  suggest(draft, scores.finished);
  extend(draft, scores);
  return suggestions_;
}

Program Grower::promising_draft() const {
  return best_by_length_[1 + random_.below(grammar_.max_length())].program;
}

void Grower::cover(std::span<const Program> traces, ExampleTables& example) {
  constexpr int kAll = kMaxSide * kMaxSide;
  Covers& covers = example.covers;
  coverer_.begin(example.goal, kLimitPerBeam * beam_, random_, true);
  coverer_.cover(traces.empty() ? Program{} : traces[0], kAll, covers);
  for (std::size_t i = 1; i < traces.size(); ++i) {
    std::swap(earlier_, covers);
    coverer_.cover(traces[i], kAll, covers);
    coverer_.narrow_product(earlier_, kAll, covers, kAll, kLimitPerBeam * beam_);
    coverer_.unite(earlier_, covers);
  }
  coverer_.narrow(covers, beam_, {kAll});
}

Grower::Scores Grower::score(Program draft) {
  TraceList traces = traces_in_order(grammar_, draft);
  Scores scores{0, log_no_flip_, static_cast<std::uint64_t>(draft.size())};
  for (std::size_t e = 0; e < examples_.size(); ++e) {
    cover(traces.view(), examples_[e]);
    const Goal& goal = examples_[e].goal;
    const Covers& covers = examples_[e].covers;
    double unfinished = 0, finished = 0, best = 0;
    std::uint64_t of_best = 0;
    for (std::size_t i = 0; i < covers.count; ++i) {
      const int uncovered = goal.image.uncovered(covers.images[i]);
      const double weight =
          covers.weights[i] * goal.flipped.whole[goal.image.strays(covers.images[i])];
      const double share = weight * goal.left_for_later.whole[uncovered];
      unfinished += share;
      finished += weight * goal.flipped.whole[uncovered];
      if (share > best) best = share, of_best = mix(covers.images[i]) + covers.pens[i].cursor;
    }
    scores.signature += mix(of_best);
    work_ += 100 + 4 * covers.count;
    if (unfinished == 0) return {kLogZero, kLogZero};
    totals_[e] = unfinished;
    scores.unfinished += example_weight_ * std::log(unfinished);
    scores.finished += example_weight_ * std::log(finished);
  }
  return scores;
}

void Grower::extend(Program draft, const Scores& scores) {
  if (progress_.size() > kMostRemembered) {
    progress_.clear();
    signatures_.clear();
  }
  progress_[drafting_.key(draft)] = {true, true, true};
  const double score = draft_prior(draft) + scores.unfinished;
  if (score > best_by_length_[draft.size()].log_weight) {
    best_by_length_[draft.size()] = {draft, score};
  }
  queue_variants(draft, score);

  const int room = grammar_.max_length() - draft.size();
  if (room == 0) return;
  for (std::size_t e = 0; e < examples_.size(); ++e) {
    work_ += examples_[e].fill(room, draft.codes, totals_[e]);
    if (examples_[e].finished.filled().none() && examples_[e].unfinished.filled().none()) return;
  }
  list_extensions(draft, scores, &ExampleTables::finished, 2 * children_,
                  floor_ - log_no_flip_ - kMostLogPriorOfKinds);
  for (const auto& list : extensions_) {
    for (const auto& [program, guess] : list) {
      suggest(program, guess - draft_prior(program) + log_no_flip_);
    }
  }
  list_extensions(draft, scores, &ExampleTables::unfinished, draft.codes ? children_ : kCodeCount,
                  kLogZero);
  for (const auto& list : extensions_) {
    for (const auto& [child, guess] : list) queue(child, guess);
  }
}

// Leaves the best `keep` of each length in `extensions_`, if they score above the floor.
void Grower::list_extensions(Program draft, const Scores& scores,
                             StrokeTable ExampleTables::* table, std::size_t keep, double floor) {
  const std::vector<Code>& strokes = examples_[0].finished.strokes();
  const bool finishes = table == &ExampleTables::finished;
  const double base = draft_prior(draft) + scores.unfinished;
  const double likeliest = std::ranges::max(stroke_priors_);
  double highest = likeliest;
  for (const ExampleTables& example : examples_) highest *= (example.*table).highest();
  // Until the end, weights are products over the examples, on the scale of one.
  std::array<double, kMaxActions + 1> least;
  least.fill(std::exp((floor - base) / example_weight_));
  const auto keep_best = [&](std::size_t length) {
    std::vector<WeightedProgram>& list = extensions_[length];
    if (list.size() <= keep) return;
    std::ranges::nth_element(list, list.begin() + static_cast<std::ptrdiff_t>(keep), heavier);
    least[length] = list[keep].log_weight;
    work_ += 8 * list.size();
    list.resize(keep);
  };
  for (auto& list : extensions_) list.clear();
  if (!(highest > least[0])) return;
  const int room = grammar_.max_length() - draft.size() - !finishes;
  for (const Approach& approach : approaches_) {
    if (approach.moves.size() >= room || (approach.is_rare && !finishes)) continue;
    const std::size_t length =
        drafting_.extended(draft, approach.moves + Program{strokes[0]}, approach.starts_trace())
            .size();
    work_ += 4;
    if (length == 0 || static_cast<int>(length) > draft.size() + room) continue;
    const double prior = std::exp(approach.log_prior / example_weight_);
    double bound = prior * highest;
    for (auto e = examples_.begin(); e != examples_.end() && bound > least[length]; ++e) {
      bound *= ((*e).*table).highest(approach) / ((*e).*table).highest();
      work_ += 2 + approach.landings.size() / 2;
    }
    if (!(bound > least[length])) continue;
    int before = drafting_.kind_before(draft, approach.starts_trace());
    if (approach.moves.codes) {
      if (!grammar_.may_follow(before, grammar_[approach.moves[0]].kind)) continue;
      before = grammar_[approach.moves[approach.moves.size() - 1]].kind;
    }
    products_ = stroke_priors_;
    for (ExampleTables& example : examples_) {
      work_ += (example.*table).multiply(approach, products_) * strokes.size() / 8;
    }
    for (std::size_t i = 0; i < strokes.size(); ++i) {
      if (!(prior * products_[i] > least[length]) ||
          !grammar_.may_follow(before, grammar_[strokes[i]].kind))
        continue;
      const Program child =
          drafting_.extended(draft, approach.moves + Program{strokes[i]}, approach.starts_trace());
      extensions_[length].push_back({child, prior * products_[i]});
      work_ += 5;
    }
    if (extensions_[length].size() > 2 * keep) keep_best(length);
  }
  for (std::size_t length = 0; length < extensions_.size(); ++length) {
    keep_best(length);
    std::ranges::sort(extensions_[length], heavier);
    for (auto& [child, weight] : extensions_[length])
      weight = base + example_weight_ * std::log(weight);
    work_ += 40 * extensions_[length].size();
  }
}

// The same strokes with other copies, or open at another end.
void Grower::queue_variants(Program draft, double score) {
  const int traces = traces_in_order(grammar_, draft).count;
  if (traces == 0) return;
  for (Code copies : drafting_.copy_codes()) {
    const Program variant = drafting_.copied(draft, copies);
    queue(variant, score + (variant.size() > draft.size() ? kCopyBonus * unit() : 0));
  }
  if (draft.size() == grammar_.max_length()) return;
  for (int trace = 0; trace < traces; ++trace) {
    for (bool reversed : {false, true}) {
      queue(drafting_.opened(draft, trace, reversed), score - kVariantPenalty * unit());
    }
  }
}

void Grower::queue(Program draft, double score) {
  if (!draft.codes || std::exchange(progress_[drafting_.key(draft)].queued, true)) return;
  frontier_.push({draft, score});
}

void Grower::suggest(Program program, double log_likelihood) {
  const double score = grammar_.log_prior(program) + log_likelihood;
  if (score > floor_) suggestions_.push_back(program);
}

}  // namespace gridmcmc
