#include "shapes/sketches.hpp"

#include <array>

#include "shapes/scribbles.hpp"

namespace gridmcmc::shapes {
namespace {

constexpr std::size_t kContexts = 1 << 16;
constexpr unsigned kNearest = 0b1111'00'01'01'01'00'10;  // the sides, and the four adjacent cells
constexpr int kScribbles = 8000;

enum Manner { kLongStrokes, kShortStrokes, kRepeating, kFilled, kManners };
using ByManner = std::array<float, kManners>;

// The two rows above some row, with their cells in turn, and two blank columns before the first.
class Above {
 public:
  void push(unsigned row) {
    row = (row | row << 4) & 0x0f0f, row = (row | row << 2) & 0x3333,
    row = (row | row << 1) & 0x5555;
    cells_ = (cells_ & 0x55555555) << 1 | row << 6;
  }
  // From the lowest bit: two cells to the left, ten above, and the four sides of the box.
  unsigned context(unsigned row, int column, unsigned sides) const {
    return (row << 2 >> column & 3) | (cells_ >> 2 * column & 0xffc) | sides;
  }

 private:
  unsigned cells_ = 0;
};

constexpr unsigned kFirstColumn = 1 << 14, kLastColumn = 1 << 15;

// Gives each cell's context and its value to `visit`, which may ink it. Returns the ink.
template <class Visit>
Bitboard scan(const Shape& shape, const Visit& visit) {
  Bitboard ink = 0;
  Above above;
  for (int r = 0, last = shape.columns - 1; r < shape.rows; ++r) {
    unsigned row = row_of(shape.ink, r);
    const unsigned sides = (r == 0) << 12 | (r == shape.rows - 1) << 13;
    const auto at = [&](int c, unsigned more) {
      row |= visit(above.context(row, c, sides | more), row >> c & 1) << c;
    };
    if (last > 0) at(0, kFirstColumn);
    for (int c = 1; c < last; ++c) at(c, 0);
    at(last, last > 0 ? kLastColumn : kFirstColumn | kLastColumn);
    ink |= Bitboard{row} << cell_index(r, 0);
    above.push(row);
  }
  return ink;
}

// Some of the strokes become the line around them.
Hand hand_for(int manner, Random& random) {
  constexpr std::size_t kMostStrokes[] = {7, 20, 14, 4}, kLongest[] = {kMaxSide, 2, 3, kMaxSide};
  Hand hand{kMostStrokes[manner], kLongest[manner], random.below(2) == 0, false};
  hand.repeats = manner == kRepeating;
  hand.branches = !hand.repeats && random.below(2);
  if (!hand.repeats && random.below(5) == 0) hand.finish = Hand::kOutlined;
  if (manner == kFilled) hand.finish = Hand::kFilled;
  return hand;
}

// By context, of a blank and of ink.
const std::vector<std::array<ByManner, 2>>& cell_chances() {
  static const auto chances = [] {
    std::vector<std::array<ByManner, 2>> counts(kContexts), nearest(kContexts);
    Random random(0);
    for (int i = 0; i < kScribbles * kManners; ++i) {
      const int manner = i % kManners;
      const Shape drawn = shape_of(scribble<Bitboard>(hand_for(manner, random), random));
      for (int way = 0; way < kOrientations && drawn.ink; ++way) {
        scan(turned(drawn, way), [&](unsigned context, unsigned is_inked) {
          return ++counts[context][is_inked][manner],
                 ++nearest[context & kNearest][is_inked][manner], 0u;
        });
      }
    }
    // A rare context leans on its nearest cells.
    for (std::size_t context = 0; context < kContexts; ++context) {
      auto& [blank, inked] = counts[context];
      const auto& [near_blank, near_inked] = nearest[context & kNearest];
      for (int m = 0; m < kManners; ++m) {
        const float guess = (near_inked[m] + 1) / (near_blank[m] + near_inked[m] + 2);
        inked[m] = std::clamp((inked[m] + 4 * guess) / (blank[m] + inked[m] + 4), 1e-3f, 1 - 1e-3f);
        blank[m] = 1 - inked[m];
      }
    }
    return counts;
  }();
  return chances;
}

}  // namespace

Bitboard draw_sketch(int rows, int columns, Random& random) {
  const auto& chances = cell_chances();
  const auto way = static_cast<int>(random.below(kOrientations));
  const std::size_t manner = random.below(kManners);
  if (way & kTransposed) std::swap(rows, columns);
  const Bitboard ink = scan({0, rows, columns}, [&](unsigned context, unsigned) {
    return unsigned{random.uniform() < chances[context][1][manner]};
  });
  return turned(Shape{ink, rows, columns}, way).ink;
}

double sketch_chance(const Shape& shape) {
  const auto& chances = cell_chances();
  double total = 0;
  for (int way = 0; way < kOrientations; ++way) {
    std::array<double, kManners> products{1, 1, 1, 1};
    scan(turned(shape, way), [&](unsigned context, unsigned is_inked) {
      const ByManner& factors = chances[context][is_inked];
      for (int m = 0; m < kManners; ++m) products[m] *= factors[m];
      return 0u;
    });
    for (double product : products) total += product;
  }
  return total / kOrientations / int{kManners};
}

}  // namespace gridmcmc::shapes
