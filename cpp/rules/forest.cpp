#include "rules/forest.hpp"

#include <cmath>

namespace gridmcmc::rules {

constexpr std::size_t kFewMeanings = 32;

Forest::Forest(const Language& language, const Listing& listing, Evaluator evaluator)
    : language_(language), listing_(listing), evaluator_(std::move(evaluator)) {
  for (const Kind& kind : language.kinds) {
    std::vector<double> shares;
    for (int number : kind.productions) shares.push_back(language.productions[number].share);
    choices_.emplace_back(shares);
    for (Words& words : scratch_) words.resize(std::max(words.size(), evaluator_.width(kind)));
  }
  for (const Production& production : language.productions) {
    log_shares_.push_back(std::log(production.share));
    const auto is_small = [&](int kind) {
      return listing.masses(kind).size() <= kFewMeanings && listing.unlisted(kind) < 1e-3;
    };
    is_opaque_.push_back(production.children.size() == 1 && is_small(production.children[0]));
  }
}

Tree Forest::make(int number, const ByChild<Tree>& children) {
  const Production& production = language_.productions[number];
  const std::size_t arity = production.children.size();
  Node node{number, production.kind, 1, 1, kAbsent, used_, log_shares_[number], children};
  ByChild<Word> listed{};
  bool may_be_listed = true;
  for (std::size_t i = 0; i < arity; ++i) {
    const Node& child = nodes_[children[i]];
    node.length += child.length;
    node.size += child.size;
    node.log_prior += child.log_prior;
    may_be_listed &= child.listed != kAbsent;
    listed[i] = static_cast<Word>(child.listed);
  }
  if (is_opaque_[number]) node.size = 1;
  if (may_be_listed) node.listed = listing_.follow(number, listed);
  if (node.listed == kAbsent) {
    used_ += listing_.meanings(node.kind).width();
    if (used_ > words_.size()) words_.resize(2 * used_);
    ByChild<const Word*> meanings{};
    for (std::size_t i = 0; i < arity; ++i) meanings[i] = meaning(children[i]);
    evaluator_.apply(production.function, meanings, &words_[node.offset]);
  }
  nodes_.push_back(node);
  return static_cast<Tree>(nodes_.size() - 1);
}

Tree Forest::sketch(int production, Tree child) {
  nodes_.emplace_back().production = production;
  nodes_.back().children.fill(child);
  return static_cast<Tree>(nodes_.size() - 1);
}

Tree Forest::build(const Derivation& derivation) {
  auto next = derivation.begin();
  const auto read = [&](const auto& self) -> Tree {
    const int number = *next++;
    ByChild<Tree> children{};
    for (std::size_t i = 0; i < language_.productions[number].children.size(); ++i)
      children[i] = self(self);
    return make(number, children);
  };
  return read(read);
}

void Forest::write(Tree tree, Derivation& derivation) const {
  const Node& node = nodes_[tree];
  derivation.push_back(node.production);
  for (std::size_t i = 0; i < language_.productions[node.production].children.size(); ++i)
    write(node.children[i], derivation);
}

Tree Forest::draw(int kind, Random& random, std::size_t room) {
  drawn_.clear();
  for (open_.assign(1, kind); !open_.empty();) {
    if (drawn_.size() + open_.size() > room) return kAbsent;
    kind = open_.back();
    open_.pop_back();
    drawn_.push_back(language_.kinds[kind].productions[choices_[kind].draw(random)]);
    const std::vector<int>& children = language_.productions[drawn_.back()].children;
    for (std::size_t i = children.size(); i-- > 0;) open_.push_back(children[i]);
  }
  return build(drawn_);
}

Tree Forest::draw_listed(int kind, int meaning, Random& random) {
  drawn_.clear();
  listing_.draw(kind, meaning, random, drawn_);
  return build(drawn_);
}

void Forest::find(Tree root, int node, Path& path) const {
  path.steps.clear();
  for (path.end = root; node-- > 0;) {
    const ByChild<Tree>& children = nodes_[path.end].children;
    std::size_t child = 0;
    while (node >= nodes_[children[child]].size) node -= nodes_[children[child++]].size;
    path.steps.push_back({path.end, child});
    path.end = children[child];
  }
}

const Word* Forest::meaning_with(const Path& path, const Word* changed) {
  for (std::size_t depth = path.steps.size(); depth-- > 0;) {
    const auto [parent, child] = path.steps[depth];
    const Production& production = language_.productions[nodes_[parent].production];
    ByChild<const Word*> meanings;
    for (std::size_t i = 0; i < production.children.size(); ++i) {
      meanings[i] = i == child ? changed : meaning(nodes_[parent].children[i]);
    }
    evaluator_.apply(production.function, meanings, scratch_[depth % 2].data());
    changed = scratch_[depth % 2].data();
  }
  return changed;
}

Tree Forest::replace(const Path& path, Tree subtree) {
  for (std::size_t depth = path.steps.size(); depth-- > 0;) {
    const auto [parent, child] = path.steps[depth];
    ByChild<Tree> children = nodes_[parent].children;
    children[child] = subtree;
    subtree = make(nodes_[parent].production, children);
  }
  return subtree;
}

}  // namespace gridmcmc::rules
