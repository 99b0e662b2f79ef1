// Questions about an image, and their answers for many images at once.
//
// A question is a derivation in a language of rules, whose quantifiers range over one *view* of the
// image. The engine applies connectives and quantifiers, and the primitives are filled in here.
// Questions share their parts, as nodes that come after their children.
#pragma once

#include <memory>

#include "rules/evaluator.hpp"
#include "scene/primitives.hpp"

namespace gridmcmc::SCENE {

using rules::Word;
using rules::Words;

// In the last two, all ink is one thing: as it lies, and in its standard orientation.
enum class View { kObjects, kRows, kColumns, kFigure, kTurnedFigure };

enum class Use {
  kEngine,   // a connective, whose `number` is its truth table, or a quantifier
  kAtLeast,  // the measure is `number` or more
  kEquals,
  kLike,  // it equals that of the ink `number`, which is a Bitboard
  kMost,  // no thing of the image has more
  kLeast,
  kTied,     // it equals the `other` measure
  kSame,     // that of the outer thing equals that, or the `other`, of the inner
  kGreater,  // the outer one has more
  kLess,
  kExtremes,  // the outer one has the least of the image, and the inner the most
  kRelation,  // of the outer thing to the inner
  kValues,    // the set of the measures of the things that pass a test
};

// A user's function of objects' ink. For a relation, each two in turn are a pair.
using OwnFunction = std::function<std::vector<Value>(const std::vector<Board>&)>;

struct Primitive {
  Use use;
  std::string name, other;
  Value number;
  OwnFunction own;  // in place of a built-in one, under the same name wherever it is used
};

struct Vocabulary {
  View view;
  rules::Language language;
  std::vector<Primitive> primitives;  // by production
};

struct Node {
  int vocabulary, production;
  std::vector<int> children;
};

class Questions {
 public:
  Questions(const Grid& grid, std::vector<Vocabulary> vocabularies, std::vector<Node> nodes);

  const Grid& grid() const { return grid_; }
  bool is_yes_or_no(int node) const { return kind_of(node).is_truth; }
  // The nodes that these need, in order.
  std::vector<int> plan(std::span<const int> nodes) const;

 private:
  friend class Answers;

  const rules::Kind& kind_of(int node) const;

  Grid grid_;
  std::vector<Vocabulary> vocabularies_;
  std::vector<Node> nodes_;
  // By vocabulary and production, the numbers of its two measures among those of the vocabulary.
  std::vector<std::vector<std::array<std::size_t, 2>>> measures_;
};

// A question with its answer, which is 0 or 1 for no or yes.
struct Fact {
  int node;
  Value value;

  auto operator<=>(const Fact&) const = default;
};

// Each thread needs its own.
class Answers {
 public:
  explicit Answers(const Questions& questions);
  ~Answers();

  void ask(std::span<const Board> images, std::span<const int> plan);

  // These read the last images.
  void write_meaning(const Fact& fact, Word* meaning) const;
  // Calls `visit` with the answers of the images from `first` to `end`, each at least once.
  void for_each_answer(int node, std::size_t first, std::size_t end,
                       const std::function<void(Value)>& visit) const;
  // For a question about values, each of them, with the ink that shows it.
  std::vector<std::pair<Value, Board>> values(int node, std::size_t image);

 private:
  class Viewed;

  const Word* meaning(int node) const { return meanings_.data() + starts_[node]; }

  const Questions& questions_;
  std::size_t images_ = 0;
  std::vector<std::unique_ptr<Viewed>> viewed_;  // by vocabulary
  std::vector<std::size_t> starts_;              // by node
  Words meanings_;
};

}  // namespace gridmcmc::SCENE
