#include "rules/evaluator.hpp"

#include <bit>

namespace gridmcmc::rules {

constexpr std::size_t kMostRemembered = 1 << 20;  // words, of the measures of one production

Evaluator::Evaluator(const Language& language, std::span<const Item> items, Call call)
    : language_(language), call_(std::move(call)) {
  for (const Production& production : language.productions) {
    calls_.push_back({.arguments = Rows(production.arguments.size()),
                      .is_connective = language.is_connective(production)});
  }
  show(items);
}

void Evaluator::show(std::span<const Item> items) {
  items_ = items, words_ = words_for(items.size()), objects_ = 1;
  for (const Item& item : items) objects_ = std::max(objects_, item.objects.size());
  blocks_ = {1, objects_, objects_ * objects_};
  const int deepest = std::ranges::max(language_.kinds, {}, &Kind::depth).depth;
  for (int depth = 0; depth <= deepest; ++depth) {
    real_[depth].assign(blocks_[depth] * words_, 0);
    others_[depth] = real_[depth];
    for (std::size_t i = 0; i < items.size(); ++i) {
      const std::size_t objects = items[i].objects.size();
      for (std::size_t outer = 0; outer < (depth == 2 ? objects : 1); ++outer) {
        for (std::size_t inner = 0; inner < (depth > 0 ? objects : 1); ++inner) {
          const std::size_t first = (outer * objects_ + inner) * words_;
          set_bit(&real_[depth][first], i);
          const bool is_taken =
              static_cast<int>(inner) == items[i].place || (depth == 2 && inner == outer);
          if (!is_taken) set_bit(&others_[depth][first], i);
        }
      }
    }
  }
  for (Calls& calls : calls_) calls.ranges.clear();
}

unsigned Evaluator::truth_table(const Production& production) {
  int& table = calls_[production.function].truth_table;
  if (table == kAbsent) {
    int found = 0;
    for (Value row = 0; row < 4; ++row) {
      const Value arguments[] = {row & 1, row >> 1};
      found |= static_cast<int>(call(production, arguments, 0) << row);
    }
    table = found;
  }
  return static_cast<unsigned>(table);
}

std::size_t Evaluator::work(int function) const {
  const Production& production = language_.productions[function];
  const Operation operation = production.operation;
  const bool is_quantifier = operation != Operation::kFunction;
  const bool is_by_word =
      is_quantifier ? operation != Operation::kHowMany : calls_[function].is_connective;
  return 1 + blocks_[depth_of(production) + is_quantifier] * (is_by_word ? words_ : items()) / 8;
}

void Evaluator::apply(int function, const ByChild<const Word*>& children, Word* meaning) {
  const Production& production = language_.productions[function];
  if (calls_[function].is_connective) {
    // Any connective is c ^ (a & ca) ^ (b & cb) ^ (a & b & cab).
    const unsigned table = truth_table(production);
    const auto term = [&](unsigned rows) { return Word{0} - (0x6996u >> (table & rows) & 1); };
    const Word c = term(0b0001), ca = term(0b0011), cb = term(0b0101), cab = term(0b1111);
    const Word *a = children[0], *b = children[production.children.size() - 1];
    const Words& real = real_[depth_of(production)];
    for (std::size_t i = 0, end = real.size(); i < end; ++i) {
      meaning[i] = (c & real[i]) ^ (a[i] & ca) ^ (b[i] & (cb ^ (a[i] & cab)));
    }
    return;
  }
  std::fill_n(meaning, width(language_.kinds[production.kind]), 0);
  switch (production.operation) {
    case Operation::kFunction:
      return apply_function(production, children, meaning);
    case Operation::kHowMany:
      return count(production, children[0], meaning);
    case Operation::kLargest:
      return quantify(production, largest(production, children[0]), children[1], meaning);
    default:
      return quantify(production, range_of(production), children[0], meaning);
  }
}

Value Evaluator::call(const Production& production, const Value* arguments, std::size_t item) {
  Calls& calls = calls_[production.function];
  if (const int known = calls.arguments.find(arguments); known != kAbsent)
    return calls.results[known];
  calls.results.push_back(
      call_(production.function, {arguments, arguments + calls.arguments.width()}, item));
  calls.arguments.insert(arguments);
  ++calls_made_;
  return calls.results.back();
}

void Evaluator::apply_function(const Production& production, const ByChild<const Word*>& children,
                               Word* meaning) {
  const Kind& kind = language_.kinds[production.kind];
  ByChild<Value> values{};
  for (std::size_t block = 0; block < blocks_[kind.depth]; ++block) {
    for (std::size_t i = 0; i < items(); ++i) {
      if (!bit_at(&real_[kind.depth][block * words_], i)) continue;
      const Item& item = items_[i];
      for (std::size_t place = 0, child = 0; int argument : production.arguments) {
        values[place++] = argument >= 0         ? value_at(argument, children[child++], block, i)
                          : argument == kItem   ? item.value
                          : argument == kScene  ? item.scene
                          : argument == kObject ? item.objects[block % objects_]
                                                : item.objects[block / objects_];
      }
      const Value value = call(production, values.data(), i);
      if (!kind.is_truth) {
        meaning[block * items() + i] = value;
      } else if (value) {
        set_bit(meaning + block * words_, i);
      }
    }
  }
}

void Evaluator::quantify(const Production& production, const Word* range, const Word* body,
                         Word* meaning) const {
  const int depth = depth_of(production);
  const Word flip = production.operation == Operation::kEvery ? ~Word{0} : 0;
  const Word only_one = production.operation == Operation::kExactlyOne ? ~Word{0} : 0;
  for (std::size_t block = 0; block < blocks_[depth]; ++block) {
    for (std::size_t word = 0; word < words_; ++word) {
      Word one = 0, several = 0;
      for (std::size_t object = 0; object < objects_; ++object) {
        const std::size_t at = (block * objects_ + object) * words_ + word;
        const Word found = (body[at] ^ flip) & range[at];
        several |= one & found;
        one |= found;
      }
      const std::size_t at = block * words_ + word;
      meaning[at] = ((one & ~(several & only_one)) ^ flip) & real_[depth][at];
    }
  }
}

void Evaluator::count(const Production& production, const Word* body, Word* meaning) const {
  const int depth = depth_of(production);
  const Word* range = range_of(production);
  for (std::size_t block = 0; block < blocks_[depth]; ++block) {
    Value* totals = meaning + block * items();
    for (std::size_t word = 0; word < words_; ++word) {
      const auto add = [&](Word points, Value more) {
        for (; points; points &= points - 1) totals[64 * word + std::countr_zero(points)] += more;
      };
      add(real_[depth][block * words_ + word], kCountOfZero);
      for (std::size_t object = 0; object < objects_; ++object) {
        const std::size_t at = (block * objects_ + object) * words_ + word;
        add(body[at] & range[at], 1);
      }
    }
  }
}

const Word* Evaluator::largest(const Production& production, const Word* measure) {
  Calls& calls = calls_[production.function];
  const std::size_t wide = width(language_.kinds[production.children[0]]);
  if (calls.ranges.empty() || calls.measures.size() * wide > kMostRemembered)
    calls.measures = Rows(wide), calls.ranges.clear();
  const std::size_t size = real_[depth_of(production) + 1].size();
  if (const int known = calls.measures.find(measure); known != kAbsent)
    return &calls.ranges[known * size];
  Words tops(size);
  const Word* range = range_of(production);
  for (std::size_t first = 0; first < blocks_[depth_of(production) + 1]; first += objects_) {
    for (std::size_t i = 0; i < items(); ++i) {
      const auto value = [&](std::size_t block) {
        return value_at(production.children[0], measure, block, i);
      };
      const auto is_below = [&](std::size_t one, std::size_t other) {
        const Value pair[] = {value(one), value(other)};
        return pair[0] != pair[1] && call(production, pair, i);
      };
      std::vector<std::size_t> blocks;
      for (std::size_t block = first; block < first + objects_; ++block) {
        if (bit_at(range + block * words_, i)) blocks.push_back(block);
      }
      const auto top = std::ranges::max_element(blocks, is_below);
      for (std::size_t block : blocks) {
        if (!is_below(block, *top)) set_bit(&tops[block * words_], i);
      }
    }
  }
  calls.ranges.insert(calls.ranges.end(), tops.begin(), tops.end());
  return &calls.ranges[calls.measures.insert(measure) * size];
}

}  // namespace gridmcmc::rules
