#include "rules/moves.hpp"

#include <bit>
#include <map>

namespace gridmcmc::rules {
namespace {

// How many meanings a scan takes, or how many nodes a draw may have. Each fourfold larger count is
// a fourth as frequent, so that all get about the same time.
std::size_t draw_count(Random& random) {
  return std::size_t{32} << 2 * (std::countr_zero(random.bits() | Word{1} << 20) / 2);
}

}  // namespace

Mover::Mover(const Language& language, const Listing& listing, const Columns& columns,
             Forest& forest, Random& random)
    : language_(language),
      listing_(listing),
      columns_(columns),
      forest_(forest),
      random_(random),
      wraps_(language.kinds.size()) {
  nothing_ = if_true_ = Words(forest.evaluator().all_items().size());
  std::map<std::pair<int, std::vector<int>>, int> families;
  for (int number = 0; const Production& production : language.productions) {
    const auto add = [&](Options& options, std::size_t child) {
      options.wraps.push_back({number, child});
      options.shares.push_back(production.share);
      options.total += production.share;
    };
    of_production_.emplace_back();
    for (std::size_t child = 0; child < production.children.size(); ++child) {
      if (production.children[child] != production.kind) continue;
      add(wraps_[production.kind], child);
      of_production_.back().push_back({number, child});
    }
    const auto next = static_cast<int>(families.size());
    family_.push_back(
        families.try_emplace({production.kind, production.children}, next).first->second);
    families_.resize(families.size());
    add(families_[family_.back()], 0);
    ++number;
  }
}

void Mover::step(const Rung& rung, State& state) {
  rung_ = &rung, state_ = &state;
  const Tree before = state.tree;
  const Forest::Mark mark = forest_.mark();
  forest_.find(before,
               static_cast<int>(random_.below(static_cast<std::size_t>(forest_[before].size))),
               path_);
  const std::size_t count = draw_count(random_);
  room_ = std::min(count, kMostNodes);
  switch (random_.below(10)) {
    case 0:
    case 1:
      rescan(count);
      break;
    case 2:
      grow(count);
      break;
    case 3:
      shrink(count);
      break;
    case 4:
      grow(0);
      break;
    case 5:
      shrink(0);
      break;
    case 6:
      relabel();
      break;
    default:
      regenerate();
  }
  if (state.tree == before) forest_.go_back(mark);
}

void Mover::regenerate() {
  if (fits(path_.end)) offer(forest_.draw(forest_[path_.end].kind, random_, room_));
}

void Mover::relabel() {
  const Node node = forest_[path_.end];
  const Options& family = families_[family_[node.production]];
  const int production = family.wraps[random_.weighted(family.shares, family.total)].production;
  if (production != node.production) offer(forest_.make(production, node.children));
}

void Mover::rescan(std::size_t count) {
  const int kind = forest_[path_.end].kind;
  if (!language_.kinds[kind].is_test_of_item()) return regenerate();
  if (!is_among(path_.end, count)) return;
  scan(kind, count);
  if (const Tree subtree = pick(kind); needed_for(subtree) < 0) accept(subtree);
}

void Mover::grow(std::size_t count) {
  const Options& options = wraps_[forest_[path_.end].kind];
  if (options.wraps.empty()) return;
  const Wrap wrap = options.wraps[random_.weighted(options.shares, options.total)];
  const std::vector<int>& kinds = language_.productions[wrap.production].children;
  const double log_odds = log_odds_of_growing(wrap.production);
  ByChild<Tree> children{};
  children[wrap.child] = path_.end;
  if (const int other = scanned_child(wrap, count); other != kAbsent) {
    const double log_sum = scan_beside(path_.end, wrap, other, count);
    const double log_ratio = log_odds + log_sum + state_->energy,
                 threshold = std::log(random_.uniform());
    if (threshold >= log_ratio) return;  // and the rule's growth only lowers the ratio
    children[other] = pick(kinds[other]);
    const Tree grown = forest_.make(wrap.production, children);
    if (threshold + size_penalty(grown) < log_ratio) accept(grown);
    return;
  }
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (i != wrap.child && (children[i] = forest_.draw(kinds[i], random_, room_)) == kAbsent)
      return;
  }
  offer(forest_.make(wrap.production, children), log_odds);
}

void Mover::shrink(std::size_t count) {
  const Node node = forest_[path_.end];
  if (of_production_[node.production].empty()) return;
  const Wrap wrap = random_.pick(of_production_[node.production]);
  const Tree kept = node.children[wrap.child];
  const double log_odds = log_odds_of_growing(wrap.production);
  const int other = scanned_child(wrap, count);
  if (other == kAbsent) {
    for (std::size_t i = 0; i < language_.productions[node.production].children.size(); ++i) {
      if (i != wrap.child && !fits(node.children[i])) return;
    }
    return offer(kept, -log_odds);
  }
  if (!is_among(node.children[other], count)) return;
  // The sum is at least its term for the present rule, which often spares the scan.
  const Node& dropped = forest_[node.children[other]];
  const double log_term = std::log(listing_.masses(dropped.kind)[dropped.listed]) - state_->energy;
  const double most = -log_odds - energy_with(kept) - needed_for(kept);
  if (log_term < most && scan_beside(kept, wrap, other, count) < most) accept(kept);
}

int Mover::scanned_child(Wrap wrap, std::size_t count) const {
  const std::vector<int>& kinds = language_.productions[wrap.production].children;
  const bool can =
      count > 0 && kinds.size() == 2 && !columns_.by_kind[kinds[1 - wrap.child]].masses.empty();
  return can ? static_cast<int>(1 - wrap.child) : kAbsent;
}

double Mover::log_odds_of_growing(int production) const {
  return std::log(wraps_[language_.productions[production].kind].total /
                  static_cast<double>(of_production_[production].size()));
}

bool Mover::is_among(Tree tree, std::size_t count) const {
  const Node& node = forest_[tree];
  return node.listed != kAbsent && listing_.rank(node.kind, node.listed) < count;
}

double Mover::scan(int kind, std::size_t count) {
  std::copy_n(forest_.meaning_with(path_, forest_.evaluator().all_items().data()), if_true_.size(),
              if_true_.begin());
  const Columns::OfKind& columns = columns_.by_kind[kind];
  return scanner_.scan(*rung_, columns, std::min(count, columns.masses.size()), if_true_.data(),
                       forest_.meaning_with(path_, nothing_.data()));
}

double Mover::scan_beside(Tree wrapped, Wrap wrap, int child, std::size_t count) {
  path_.steps.push_back(
      {forest_.sketch(wrap.production, wrapped), static_cast<std::size_t>(child)});
  const double log_sum = scan(language_.productions[wrap.production].children[child], count);
  path_.steps.pop_back();
  return log_sum;
}

// A node is drawn uniformly, so the way back from a larger rule is less likely.
double Mover::size_penalty(Tree subtree) const {
  const int size = forest_[state_->tree].size,
            after = size - forest_[path_.end].size + forest_[subtree].size;
  return after > static_cast<int>(kMostNodes) ? -kLogZero
         : after == size                      ? 0
                                              : std::log(static_cast<double>(after) / size);
}

void Mover::offer(Tree subtree, double log_ratio) {
  if (subtree == kAbsent) return;
  log_ratio += state_->energy - energy_with(subtree);
  if (log_ratio > -30 && needed_for(subtree) < log_ratio) accept(subtree);
}

void Mover::accept(Tree subtree) {
  state_->tree = forest_.replace(path_, subtree);
  state_->energy = rung_->energy(forest_.meaning(state_->tree));
}

Tree Mover::draw_listed(const Rung& rung) {
  Tree tree =
      rung.log_listed() == kLogZero
          ? kAbsent
          : forest_.draw_listed(kStart, listing_.order(kStart)[rung.draw_listed(random_)], random_);
  while (tree == kAbsent) tree = forest_.draw(kStart, random_);
  return tree;
}

}  // namespace gridmcmc::rules
