#include "scene/questions.hpp"

#include <optional>

#include "support/flat_map.hpp"

namespace gridmcmc::SCENE {

constexpr std::size_t kMostShapes = 4096;  // whose measures are remembered

Questions::Questions(const Grid& grid, std::vector<Vocabulary> vocabularies,
                     std::vector<Node> nodes)
    : grid_(grid), vocabularies_(std::move(vocabularies)), nodes_(std::move(nodes)) {
  for (Vocabulary& vocabulary : vocabularies_) {
    for (Primitive& primitive : vocabulary.primitives) {
      if (primitive.other.empty()) primitive.other = primitive.name;
      if (primitive.use != Use::kLike) continue;
      primitive.use = Use::kEquals;
      primitive.number = thing_measures()
                             .at(primitive.name)
                             .of({copied_to<Board>(primitive.number), {kSide, kSide}});
    }
    std::map<std::string, std::size_t> numbers;
    const auto number = [&](const std::string& name) {
      return numbers.try_emplace(name, numbers.size()).first->second;
    };
    auto& measures = measures_.emplace_back();
    for (const Primitive& primitive : vocabulary.primitives)
      measures.push_back({number(primitive.name), number(primitive.other)});
  }
}

const rules::Kind& Questions::kind_of(int node) const {
  const rules::Language& language = vocabularies_[nodes_[node].vocabulary].language;
  return language.kinds[language.productions[nodes_[node].production].kind];
}

std::vector<int> Questions::plan(std::span<const int> nodes) const {
  std::vector<bool> is_needed(nodes_.size());
  std::vector<int> needed;
  const auto need = [&](int node) {
    if (!is_needed[node]) is_needed[node] = true, needed.push_back(node);
  };
  std::ranges::for_each(nodes, need);
  for (std::size_t i = 0; i < needed.size(); ++i)
    std::ranges::for_each(nodes_[needed[i]].children, need);
  std::ranges::sort(needed);
  return needed;
}

// The things of some images in one view, with the measures that have been taken of them.
class Answers::Viewed {
 public:
  Viewed(const Vocabulary& vocabulary, std::span<const std::array<std::size_t, 2>> numbers)
      : vocabulary_(vocabulary),
        numbers_(numbers),
        evaluator_(vocabulary.language, {},
                   [&](int function, std::vector<Value> arguments, std::size_t) {
                     return vocabulary.primitives[function].number >>
                                (arguments[0] + 2 * arguments.back() * (arguments.size() - 1)) &
                            1;
                   }),
        measured_(2 * numbers.size()),
        remembered_(measured_.size()) {}

  void show(std::span<const Board> images, const Grid& grid) {
    things_.clear(), lines_.clear(), points_.clear();
    for (std::vector<Value>& values : measured_) values.clear();
    items_.resize(images.size(), {0, 0, {}, rules::kAbsent});
    starts_.assign(1, 0);
    for (std::size_t i = 0; i < images.size(); ++i) {
      add_things(images[i], grid);
      starts_.push_back(things_.size() + lines_.size());
      items_[i].objects.resize(starts_[i + 1] - starts_[i]);
    }
    evaluator_.show(items_);
    if (kIsWide) number_shapes();
    for (std::size_t i = 0; i < images.size(); ++i) {
      for (std::size_t thing = 0; thing < items_[i].objects.size(); ++thing)
        points_.push_back(evaluator_.point(i, thing));
    }
  }

  std::size_t width(const rules::Kind& kind) const { return evaluator_.width(kind); }

  void apply(int production, const rules::ByChild<const Word*>& children, Word* meaning) {
    const Primitive& primitive = vocabulary_.primitives[production];
    if (primitive.use == Use::kEngine) return evaluator_.apply(production, children, meaning);
    const rules::Language& language = vocabulary_.language;
    std::fill_n(meaning, width(language.kinds[language.productions[production].kind]), 0);
    if (primitive.use == Use::kRelation) return relate(primitive, meaning);
    const Value* values = measure(production, 0).data();
    switch (primitive.use) {
      case Use::kAtLeast:
        return test(meaning, [&](std::size_t x) { return values[x] >= primitive.number; });
      case Use::kEquals:
        return test(meaning, [&](std::size_t x) { return values[x] == primitive.number; });
      case Use::kTied:
        return test(meaning, [&, others = measure(production, 1).data()](std::size_t x) {
          return values[x] == others[x];
        });
      case Use::kSame:
        return test_pairs(
            meaning, [&, others = measure(production, 1).data()](std::size_t x, std::size_t y) {
              return values[x] == others[y];
            });
      case Use::kGreater:
        return test_pairs(meaning,
                          [&](std::size_t x, std::size_t y) { return values[x] > values[y]; });
      case Use::kLess:
        return test_pairs(meaning,
                          [&](std::size_t x, std::size_t y) { return values[x] < values[y]; });
      case Use::kExtremes:
        return pair_extremes(values, meaning);
      case Use::kValues:
        for (std::size_t i = 0; i < items_.size(); ++i)
          for_each_value(values, children[0], i,
                         [&](std::size_t x) { meaning[i] += mix(values[x]); });
        return;
      default:
        return mark_extremes(values, primitive.use == Use::kMost ? 0 : ~Value{0}, meaning);
    }
  }

  std::vector<std::pair<Value, Board>> values(int production, const Word* passing,
                                              std::size_t image) {
    const Value* values = measure(production, 0).data();
    std::vector<std::pair<Value, Board>> found;
    for_each_value(values, passing, image, [&](std::size_t x) {
      const auto form = forms().find(vocabulary_.primitives[production].name);
      found.emplace_back(values[x], things_.empty()         ? Board{}
                                    : form == forms().end() ? things_[x].ink
                                                            : form->second(things_[x]));
    });
    return found;
  }

 private:
  void add_things(const Board& image, const Grid& grid) {
    const View view = vocabulary_.view;
    if (view == View::kObjects)
      return for_each_piece(image,
                            [&](const Board& object) { things_.emplace_back(object, grid); });
    if (view == View::kFigure) return void(things_.emplace_back(image, grid));
    if (view == View::kTurnedFigure) {
      const int way = standard_orientation(shape_of(image));
      const Shape whole = turned(Shape{image, grid.rows, grid.columns}, way);
      return void(things_.emplace_back(whole.ink, Grid(whole.rows, whole.columns)));
    }
    const bool is_row = view == View::kRows;
    const Thing all(turned_board(image, is_row ? 0 : kTransposed),
                    is_row ? grid : Grid(grid.columns, grid.rows));
    const auto across = ~0u >> (32 - (is_row ? grid.columns : grid.rows)),
               in_box = row_of(all.frame(), all.top);
    for (int i = 0; i < all.shape.rows; ++i) {
      const auto back = [&](int lines) {
        return row_of(all.ink, all.top + i - (i >= lines ? lines : 0));
      };
      lines_.push_back({back(0), back(1), back(2), in_box, across, i, all.shape.rows});
    }
  }

  const std::vector<Value>& measure(int production, int which) {
    std::vector<Value>& values = measured_[numbers_[production][which]];
    if (!values.empty()) return values;
    const Primitive& primitive = vocabulary_.primitives[production];
    const std::string& name = which ? primitive.other : primitive.name;
    if (primitive.own) {
      std::vector<Board> inks;
      for (const Thing& thing : things_) inks.push_back(thing.ink);
      values = primitive.own(inks);
    } else if (!lines_.empty()) {
      values.resize(lines_.size());
      std::ranges::transform(lines_, values.begin(), line_measures().at(name));
    } else if (!things_.empty() && !thing_measures().contains(name)) {
      values.resize(things_.size());
      for_each_pair([&, holds = relations().at(name)](std::size_t x, std::size_t y, std::size_t) {
        values[x] += holds(things_[x], things_[y]);
      });
    } else if (!things_.empty()) {
      values.resize(things_.size());
      const Measure& measure = thing_measures().at(name);
      auto& remembered = remembered_[numbers_[production][which]];
      remembered.resize(shape_numbers_.size());
      for (std::size_t x = 0; x < things_.size(); ++x) {
        if (!kIsWide || measure.heeds_place) {
          values[x] = measure.of(things_[x]);
        } else {
          std::optional<Value>& known = remembered[shapes_[x]];
          values[x] = known ? *known : known.emplace(measure.of(things_[x]));
        }
      }
    }
    return values;
  }

  // A step of a chain leaves most shapes as they were, and on a wide board a measure is costly.
  void number_shapes() {
    if (shape_numbers_.size() > kMostShapes) {
      shape_numbers_.clear(kMostShapes);
      for (auto& values : remembered_) values.clear();
    }
    shapes_.clear();
    for (const Thing& thing : things_) {
      std::size_t& number = shape_numbers_[key_of(thing.shape.ink)];
      if (!number) number = shape_numbers_.size();
      shapes_.push_back(number - 1);
    }
  }

  static void set_if(bool holds, Word* meaning, std::size_t point) {
    meaning[point / 64] |= Word{holds} << point % 64;
  }

  template <class Holds>
  void test(Word* meaning, const Holds& holds) const {
    for (std::size_t x = 0; x < points_.size(); ++x) set_if(holds(x), meaning, points_[x]);
  }

  template <class Visit>
  void for_each_pair(const Visit& visit) const {
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const std::size_t first = starts_[i], end = starts_[i + 1], step = evaluator_.point(0, 1);
      for (std::size_t x = first; x < end; ++x) {
        for (std::size_t y = first, point = evaluator_.point(i, 0, x - first); y < end;
             ++y, point += step) {
          if (x != y) visit(x, y, point);
        }
      }
    }
  }

  template <class Holds>
  void test_pairs(Word* meaning, const Holds& holds) const {
    for_each_pair([&](std::size_t x, std::size_t y, std::size_t point) {
      set_if(holds(x, y), meaning, point);
    });
  }

  void relate(const Primitive& primitive, Word* meaning) const {
    if (!primitive.own) {
      const auto holds = relations().at(primitive.name);
      return test_pairs(
          meaning, [&](std::size_t x, std::size_t y) { return holds(things_[x], things_[y]); });
    }
    std::vector<Board> inks;
    for_each_pair([&](std::size_t x, std::size_t y, std::size_t) {
      inks.insert(inks.end(), {things_[x].ink, things_[y].ink});
    });
    const std::vector<Value> answers = primitive.own(inks);
    auto next = answers.begin();
    test_pairs(meaning, [&](std::size_t, std::size_t) { return *next++ != 0; });
  }

  void pair_extremes(const Value* values, Word* meaning) const {
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const std::span own(values + starts_[i], values + starts_[i + 1]);
      if (own.empty()) continue;
      const auto [least, most] = std::ranges::minmax(own);
      for (std::size_t x = 0; x < own.size(); ++x) {
        for (std::size_t y = 0; y < own.size() && own[x] == least; ++y)
          set_if(x != y && own[y] == most, meaning, evaluator_.point(i, y, x));
      }
    }
  }

  // `flip` reverses the order of the values.
  void mark_extremes(const Value* values, Value flip, Word* meaning) const {
    for (std::size_t i = 0; i < items_.size(); ++i) {
      Value most = 0;
      for (std::size_t x = starts_[i]; x < starts_[i + 1]; ++x)
        most = std::max(most, values[x] ^ flip);
      for (std::size_t x = starts_[i]; x < starts_[i + 1]; ++x)
        set_if((values[x] ^ flip) == most, meaning, points_[x]);
    }
  }

  // The first thing with each value, among those of an image that pass.
  template <class Visit>
  void for_each_value(const Value* values, const Word* passing, std::size_t image,
                      const Visit& visit) const {
    const auto passes = [&](std::size_t x) { return rules::bit_at(passing, points_[x]); };
    for (std::size_t x = starts_[image]; x < starts_[image + 1]; ++x) {
      if (!passes(x)) continue;
      std::size_t first = starts_[image];
      while (values[first] != values[x] || !passes(first)) ++first;
      if (first == x) visit(x);
    }
  }

  const Vocabulary& vocabulary_;
  std::span<const std::array<std::size_t, 2>> numbers_;
  rules::Evaluator evaluator_;
  std::vector<rules::Item> items_;
  std::vector<Thing> things_;
  std::vector<Line> lines_;
  std::vector<std::size_t> starts_, points_;  // by image, of its things; and by thing, in a meaning
  std::vector<std::vector<Value>> measured_;  // empty until it is needed
  FlatMap<Value, std::size_t> shape_numbers_;                  // by a shape's key, from 1
  std::vector<std::size_t> shapes_;                            // by thing, that number from 0
  std::vector<std::vector<std::optional<Value>>> remembered_;  // by measure and shape
};

Answers::Answers(const Questions& questions)
    : questions_(questions), starts_(questions.nodes_.size()) {
  for (std::size_t i = 0; i < questions.vocabularies_.size(); ++i)
    viewed_.push_back(std::make_unique<Viewed>(questions.vocabularies_[i], questions.measures_[i]));
}

Answers::~Answers() = default;

void Answers::ask(std::span<const Board> images, std::span<const int> plan) {
  images_ = images.size();
  std::vector<bool> is_shown(viewed_.size());
  std::size_t end = 0;
  for (int node : plan) {
    const int vocabulary = questions_.nodes_[node].vocabulary;
    if (!is_shown[vocabulary]) viewed_[vocabulary]->show(images, questions_.grid());
    is_shown[vocabulary] = true;
    starts_[node] = std::exchange(end, end + viewed_[vocabulary]->width(questions_.kind_of(node)));
  }
  if (meanings_.size() < end) meanings_ = Words(end + end / 4);
  for (int number : plan) {
    const Node& node = questions_.nodes_[number];
    rules::ByChild<const Word*> children{};
    for (std::size_t i = 0; i < node.children.size(); ++i) children[i] = meaning(node.children[i]);
    viewed_[node.vocabulary]->apply(node.production, children, &meanings_[starts_[number]]);
  }
}

void Answers::for_each_answer(int node, std::size_t first, std::size_t end,
                              const std::function<void(Value)>& visit) const {
  const Word* known = meaning(node);
  if (!questions_.is_yes_or_no(node)) {
    for (std::size_t i = first; i < end; ++i) {
      if (i == first || known[i] != known[i - 1]) visit(known[i]);
    }
    return;
  }
  for (std::size_t count; first < end; first += count) {
    count = std::min(end - first, 64 - first % 64);
    const Word asked = ~Word{0} >> (64 - count) << first % 64;
    if (asked & known[first / 64]) visit(1);
    if (asked & ~known[first / 64]) visit(0);
  }
}

void Answers::write_meaning(const Fact& fact, Word* out) const {
  const Word* known = meaning(fact.node);
  const std::size_t words = rules::words_for(images_);
  if (questions_.is_yes_or_no(fact.node)) {
    for (std::size_t i = 0; i < words; ++i) out[i] = fact.value ? known[i] : ~known[i];
    if (images_ % 64) out[words - 1] &= (Word{1} << images_ % 64) - 1;
    return;
  }
  for (std::size_t i = 0; i < words; ++i, known += 64) {
    Word bits = 0;
    for (std::size_t j = std::min<std::size_t>(64, images_ - 64 * i); j--;)
      bits = bits << 1 | (known[j] == fact.value);
    out[i] = bits;
  }
}

std::vector<std::pair<Value, Board>> Answers::values(int number, std::size_t image) {
  const Node& node = questions_.nodes_[number];
  if (questions_.vocabularies_[node.vocabulary].primitives[node.production].use != Use::kValues)
    return {};
  return viewed_[node.vocabulary]->values(node.production, meaning(node.children[0]), image);
}

}  // namespace gridmcmc::SCENE
