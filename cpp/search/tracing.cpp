#include "search/tracing.hpp"

#include <cmath>

namespace gridmcmc {
namespace {

constexpr double kStrayFit = 0.05;
constexpr int kUncoveredTolerance = 3;
// How strongly an attempt prefers a stroke for each new cell. Greedy attempts finish more often;
// the others find the spellings whose strokes overlap.
constexpr std::array kGains{1.3, 2.5, 8.0};

const auto kGainPowers = [] {
  std::array<std::array<double, 65>, kGains.size()> powers;
  for (std::size_t gain = 0; gain < kGains.size(); ++gain) {
    for (std::size_t cells = 0; cells <= 64; ++cells) {
      powers[gain][cells] = std::pow(kGains[gain], cells);
    }
  }
  return powers;
}();

// The index of a displacement of up to 7 cells each way, or -1.
int displacement_index(Offset from, Offset to) {
  const int down = to.down - from.down + 7, right = to.right - from.right + 7;
  return down < 0 || down > 14 || right < 0 || right > 14 ? -1 : 15 * down + right;
}

// Weighted choice from a stream of candidates, without storing the weights twice.
template <class Item>
class Lottery {
 public:
  void enter(Item item, double weight) {
    if (count_ == kMostEntries) return;
    total_ += weight;
    entries_[count_++] = {item, total_};
  }
  std::optional<Item> draw(Random& random) const {
    if (count_ == 0) return std::nullopt;
    const double ticket = random.uniform() * total_;
    const auto winner = std::partition_point(entries_.begin(), entries_.begin() + count_ - 1,
                                             [&](const Entry& e) { return e.until < ticket; });
    return winner->item;
  }

 private:
  struct Entry {
    Item item;
    double until;
  };
  static constexpr int kMostEntries = 2048;
  std::array<Entry, kMostEntries> entries_;
  int count_ = 0;
  double total_ = 0;
};

}  // namespace

Tracer::Tracer(const Grammar& grammar, Observed example, bool tolerant)
    : grammar_(grammar), example_(example), tolerant_(tolerant) {
  for (const Kind& kind : grammar.kinds()) {
    auto& strokes = strokes_by_kind_.emplace_back();
    auto& moves = move_by_displacement_.emplace_back();
    for (Code code : kind.concrete_codes) {
      const Stroke& stroke = grammar[code].stroke;
      const int displacement = displacement_index({}, stroke.move);
      if (kind.only_moves && displacement >= 0) moves[displacement] = code;
      if (!kind.inks) continue;
      for_each_cell(grammar.grid().corners(stroke.shape), [&](int corner) {
        const Bitboard ink = stroke.shape.ink << corner;
        const int strays = example.strays(ink);
        if (strays > (tolerant ? 1 : 0) || !(ink & example.inkable())) return;
        const Offset cursor = offset_of(corner) + -1 * stroke.corner;
        strokes.push_back({code, cursor, ink, strays ? kStrayFit : 1});
      });
    }
  }
}

class Tracer::Attempt {
 public:
  Attempt(const Tracer& tracer, Random& random)
      : tracer_(tracer),
        grammar_(tracer.grammar_),
        random_(random),
        gain_(kGainPowers[random.below(kGains.size())]),
        uncovered_(tracer.example_.ink) {}

  std::optional<Program> fill(Program shape_of_program) {
    for (int i = 0; i < shape_of_program.size(); ++i) {
      const int kind = grammar_[shape_of_program[i]].kind;
      const bool leads_to_ink = grammar_.kinds()[kind].only_moves && trace_.ink() &&
                                i + 1 < shape_of_program.size() &&
                                grammar_.kind_of(shape_of_program[i + 1]).inks;
      if (leads_to_ink) {
        if (!add_ink(grammar_[shape_of_program[++i]].kind, kind)) return std::nullopt;
      } else if (grammar_.kinds()[kind].inks) {
        if (!add_ink(kind, std::nullopt)) return std::nullopt;
      } else {
        add(random_.pick(grammar_.kinds()[kind].concrete_codes));
      }
    }
    if (ink_count(uncovered_) > (tracer_.tolerant_ ? kUncoveredTolerance : 0) + lenience_) {
      return std::nullopt;
    }
    return program_;
  }

 private:
  // Chooses a stroke, together with the move that leads to it if there is one.
  bool add_ink(int kind, std::optional<int> moving_kind) {
    const auto move_to = [&](Offset cursor) -> Code {
      const int displacement = displacement_index(cursor_, cursor);
      return displacement < 0 ? 0 : tracer_.move_by_displacement_[*moving_kind][displacement];
    };
    Lottery<const PlacedStroke*> lottery;
    for (const PlacedStroke& stroke : tracer_.strokes_by_kind_[kind]) {
      if (!trace_.ink() || (moving_kind ? move_to(stroke.cursor) != 0 : stroke.cursor == cursor_)) {
        lottery.enter(&stroke, stroke.fit * gain_[ink_count(stroke.ink & uncovered_)]);
      }
    }
    const std::optional<const PlacedStroke*> chosen = lottery.draw(random_);
    if (!chosen) return false;
    if (moving_kind) add(move_to((*chosen)->cursor));
    cursor_ = (*chosen)->cursor;
    uncovered_ &= ~(*chosen)->ink;
    add((*chosen)->code);
    return true;
  }

  void add(Code code) {
    const Stroke& stroke = grammar_[code].stroke;
    program_ = program_ + Program{code};
    cursor_ = cursor_ + stroke.move;
    trace_.apply(stroke, grammar_.grid());  // cannot overflow: every stroke lies on the grid
    for (int copy = 0; copy < stroke.extra_copies; ++copy) place_copy();
    if (stroke.places) trace_ = {};
  }

  void place_copy() {
    Lottery<Bitboard> lottery;
    for_each_cell(grammar_.grid().corners(trace_.shape()), [&](int corner) {
      const Bitboard ink = trace_.ink() << corner;
      const Bitboard strays = ink & ~tracer_.example_.inkable();
      if (!strays || (tracer_.tolerant_ && ink_count(strays) == 1)) {
        lottery.enter(ink, (strays ? kStrayFit : 1) * gain_[ink_count(ink & uncovered_)]);
      }
    });
    uncovered_ &= ~lottery.draw(random_).value_or(0);
    // The program does not record where a copy went, and another place may have done better.
    ++lenience_;
  }

  const Tracer& tracer_;
  const Grammar& grammar_;
  Random& random_;
  const std::array<double, 65>& gain_;
  Bitboard uncovered_;
  int lenience_ = 0;
  Program program_;
  Trace trace_;
  Offset cursor_;  // on the grid
};

std::optional<Program> Tracer::trace(Program shape_of_program, Random& random) const {
  return Attempt(*this, random).fill(shape_of_program);
}

}  // namespace gridmcmc
