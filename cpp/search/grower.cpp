#include "search/grower.hpp"

#include <cmath>

#include "bitmap/tally.hpp"
#include "support/log_math.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kExamplesAtOnce = 4;
constexpr double kBeam = 48;
constexpr double kChildren = 24;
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
      penalties_(draw_uncovered_odds(random), noise, grammar.grid()),
      beam_(static_cast<std::size_t>(kBeam * std::sqrt(effort))),
      children_(static_cast<std::size_t>(kChildren * std::sqrt(effort))),
      log_no_flip_(seen_cell_count(grammar.grid(), examples) * std::log1p(-noise)),
      frontier_(grammar),
      coverer_(grammar) {
  std::vector<Tallied> distinct = tally_examples(grammar.grid(), examples);
  while (distinct.size() > kExamplesAtOnce) {
    distinct.erase(distinct.begin() + static_cast<std::ptrdiff_t>(random.below(distinct.size())));
  }
  // The least ink comes first, since it rules a draft out soonest.
  for (auto example = distinct.rbegin(); example != distinct.rend(); ++example) {
    examples_.emplace_back(grammar, example->image, noise > 0);
  }
  example_weight_ = static_cast<double>(examples.size()) / static_cast<double>(examples_.size());
  covers_.resize(examples_.size());
  totals_.resize(examples_.size());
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

std::span<const WeightedProgram> Grower::grow() {
  suggestions_.clear();
  work_ += 200;
  const std::optional<WeightedProgram> next = frontier_.pop(unit(), random_);
  exhausted_ = !next;
  if (!next) return {};
  const Program draft = next->program;
  const Progress before = progress_[drafting_.key(draft)];
  if (before.extended) return {};
  const Scores scores = score(draft);
  if (scores.unfinished == kLogZero) return {};
  if (!before.scored) {
    progress_[drafting_.key(draft)].scored = true;
    suggest(draft, scores.finished);
    // The draft was queued on a guess. If that was too kind, it waits for its real turn.
    const bool is_respelling = std::exchange(signatures_[scores.signature], true);
    const double real =
        draft_prior(draft) + scores.unfinished - (is_respelling ? kRespellingPenalty * unit() : 0);
    if (real < frontier_.best_rival(draft) - unit() / 2) {
      frontier_.push({draft, real});
      return suggestions_;
    }
  }
  extend(draft, scores);
  return suggestions_;
}

std::span<const WeightedProgram> Grower::revise(Program program) {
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

Grower::Scores Grower::score(Program draft) {
  TraceList traces = traces_in_order(grammar_, draft);
  Scores scores{0, log_no_flip_, static_cast<std::uint64_t>(draft.size())};
  for (std::size_t e = 0; e < examples_.size(); ++e) {
    const Observed image = examples_[e].image;
    coverer_.cover(traces.view(), image, penalties_, beam_, random_, covers_[e]);
    double unfinished = 0, finished = 0;
    for (const Cover& cover : covers_[e]) {
      const int uncovered = image.uncovered(cover.ink);
      const double weight = cover.chance * penalties_.flipped[image.strays(cover.ink)];
      unfinished += weight * penalties_.uncovered[uncovered];
      finished += weight * penalties_.flipped[uncovered];
      scores.signature += mix(hash_of(cover.last) + cover.ink);
    }
    work_ += 100 + 4 * covers_[e].size();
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
    work_ += examples_[e].fill(covers_[e], penalties_, room, totals_[e]);
    if (examples_[e].finished.filled().none() && examples_[e].unfinished.filled().none()) return;
  }
  list_extensions(draft, scores, &ExampleTables::finished, 2 * children_);
  for (const auto& list : extensions_) {
    for (const auto& [program, log_likelihood] : list) {
      suggest(program, log_likelihood + log_no_flip_);
    }
  }
  list_extensions(draft, scores, &ExampleTables::unfinished, draft.codes ? children_ : kCodeCount);
  for (const auto& list : extensions_) {
    for (const auto& [child, log_likelihood] : list) {
      if (child.size() < grammar_.max_length()) queue(child, draft_prior(child) + log_likelihood);
    }
  }
}

// Leaves the best `keep` of each length in `extensions_`, with their log likelihoods.
void Grower::list_extensions(Program draft, const Scores& scores,
                             StrokeTable ExampleTables::* table, std::size_t keep) {
  const std::vector<Code>& strokes = examples_[0].finished.strokes();
  for (auto& list : extensions_) list.clear();
  if (std::ranges::any_of(examples_, [&](auto& e) { return (e.*table).filled().none(); })) return;
  const int room = grammar_.max_length() - draft.size();
  for (const Approach& approach : approaches_) {
    if (approach.moves.size() >= room || (approach.is_rare && table != &ExampleTables::finished)) {
      continue;
    }
    work_ += 2;
    const auto is_reached = [&](auto& e) { return ((e.*table).filled() & approach.reached).any(); };
    if (!std::ranges::all_of(examples_, is_reached)) continue;
    int before = drafting_.kind_before(draft, approach.starts_trace());
    if (approach.moves.codes) {
      if (!grammar_.may_follow(before, grammar_[approach.moves[0]].kind)) continue;
      before = grammar_[approach.moves[approach.moves.size() - 1]].kind;
    }
    products_.assign(strokes.size(), 1);
    for (ExampleTables& example : examples_) {
      work_ += (example.*table).multiply(approach, products_) * strokes.size() / 8;
    }
    for (std::size_t i = 0; i < strokes.size(); ++i) {
      if (!(products_[i] > 0) || !grammar_.may_follow(before, grammar_[strokes[i]].kind)) continue;
      const Program child =
          drafting_.extended(draft, approach.moves + Program{strokes[i]}, approach.starts_trace());
      if (child.codes) extensions_[child.size()].push_back({child, products_[i]});
      work_ += 5;
    }
  }
  for (auto& list : extensions_) {
    const auto end = list.begin() + static_cast<std::ptrdiff_t>(std::min(keep, list.size()));
    std::partial_sort(list.begin(), end, list.end(), heavier);
    list.erase(end, list.end());
    for (auto& [child, weight] : list) {
      weight = scores.unfinished + example_weight_ * std::log(weight);
    }
    work_ += 40 * list.size();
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
  if (score > kLogZero) suggestions_.push_back({program, score});
}

}  // namespace gridmcmc
