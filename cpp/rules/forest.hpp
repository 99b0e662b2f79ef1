// Derivations as trees that share their subtrees. A node never changes, and holds its meaning, so
// a change to a rule evaluates only the way from there to the root.
#pragma once

#include "rules/listing.hpp"

namespace gridmcmc::rules {

using Tree = int;  // the place of its root among the nodes

struct Node {
  int production, kind;
  int length;          // of its derivation
  int size;            // without the nodes that an opaque production hides
  int listed;          // its meaning in the listing, or kAbsent if the derivation is not listed
  std::size_t offset;  // of its meaning, if that is not listed
  double log_prior;
  ByChild<Tree> children;
};

// The way from a root down to a subtree.
struct Path {
  struct Step {
    Tree parent;
    std::size_t child;
  };
  std::vector<Step> steps;
  Tree end;
};

class Forest {
 public:
  Forest(const Language& language, const Listing& listing, Evaluator evaluator);

  // Both are valid until the next tree is made.
  const Node& operator[](Tree tree) const { return nodes_[tree]; }
  const Word* meaning(Tree tree) const {
    const Node& node = nodes_[tree];
    return node.listed == kAbsent ? &words_[node.offset]
                                  : listing_.meanings(node.kind)[node.listed];
  }

  Tree make(int production, const ByChild<Tree>& children);
  // A node without a meaning, whose children are all `child`. It can only be a step of a path.
  Tree sketch(int production, Tree child);
  Tree build(const Derivation& derivation);
  void write(Tree tree, Derivation& derivation) const;

  // A draw from the prior, or kAbsent if its derivation is longer than `room`.
  Tree draw(int kind, Random& random, std::size_t room = kMostNodes);
  // A draw from the listed derivations of a meaning.
  Tree draw_listed(int kind, int meaning, Random& random);

  // `node` counts in the order of a derivation.
  void find(Tree root, int node, Path& path) const;
  // The root's meaning if the path's end had this one. It is valid until the next call.
  const Word* meaning_with(const Path& path, const Word* meaning);
  // The root of the tree in which the path ends at `subtree`.
  Tree replace(const Path& path, Tree subtree);

  // Going back to a mark forgets the trees that were made since.
  using Mark = std::pair<std::size_t, std::size_t>;
  Mark mark() const { return {nodes_.size(), used_}; }
  void go_back(Mark mark) { nodes_.resize(mark.first), used_ = mark.second; }
  std::size_t bytes() const { return nodes_.size() * sizeof(Node) + used_ * sizeof(Word); }

  Evaluator& evaluator() { return evaluator_; }

 private:
  const Language& language_;
  const Listing& listing_;
  Evaluator evaluator_;
  std::vector<Discrete> choices_;   // by kind, among its productions
  std::vector<double> log_shares_;  // by production
  // An opaque production has one child, of a kind so small that it is best drawn anew with it.
  std::vector<char> is_opaque_;
  std::vector<Node> nodes_;
  Words words_;
  std::size_t used_ = 0;
  std::array<Words, 2> scratch_;
  Derivation drawn_;
  std::vector<int> open_;  // kinds that a draw has yet to derive
};

}  // namespace gridmcmc::rules
