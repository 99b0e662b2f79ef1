#include "shapes/strokes.hpp"

#include "shapes/scribbles.hpp"
#include "support/flat_map.hpp"

namespace gridmcmc::shapes {
namespace {

constexpr Hand winding(std::size_t most_strokes, std::size_t longest, bool slants, bool branches) {
  return {most_strokes, longest, slants, branches, false, Hand::kAsDrawn, true};
}

constexpr std::array kHands{Hand{10, 14, false, false},
                            Hand{8, 12, true, false},
                            Hand{20, 12, false, true},
                            winding(80, 6, false, false),
                            winding(120, 3, false, false),
                            winding(100, 4, true, false),
                            winding(80, 6, false, true),
                            winding(100, 4, true, true),
                            Hand{24, 4, true, false, true},
                            Hand{16, 5, true, true, false, Hand::kFilled},
                            Hand{60, 2, true, true, false, Hand::kFilled},
                            Hand{12, 6, true, true, false, Hand::kOutlined}};
constexpr int kDrawingsOfHand = 300;
using ByHand = std::array<float, kHands.size()>;

// Rows of cells that wrap around, with room above and below.
class Canvas {
 public:
  bool has(int row, int column) const { return rows_[row + 2] >> (column & 63) & 1; }
  void add(int row, int column) { rows_[row + 2] |= std::uint64_t{1} << (column & 63); }
  // All that comes before a cell of the first row.
  void add_before(int column) {
    rows_[0] = rows_[1] = ~std::uint64_t{0};
    rows_[2] = std::rotl(~std::uint64_t{0} << 32, column);
  }
  template <int reach>
  std::uint64_t window(int row, int column) const {
    constexpr int kWidth = 2 * reach + 1;
    std::uint64_t cells = 0;
    for (int r = row + 2 - reach; r <= row + 2 + reach; ++r)
      cells = cells << kWidth | (std::rotr(rows_[r], column - reach) & ((1 << kWidth) - 1));
    return cells;
  }

 private:
  std::array<std::uint64_t, 37> rows_{};
};

// Of a context, which has the ink within two steps and then the settled cells within one.
constexpr std::uint64_t kWithinOneStep = 0b00000'01110'01110'01110'00000'111'111'111;

// `inks` gets each cell with its context, and says whether it has ink. None may below row 31.
template <class Inks>
void grow(int first_column, const Inks& inks) {
  Canvas ink, settled;
  std::array<std::pair<std::int8_t, std::int8_t>, 32 * 32> cells;
  ink.add(0, first_column), settled.add_before(first_column), settled.add(0, first_column);
  cells[0] = {0, static_cast<std::int8_t>(first_column)};
  for (std::size_t next = 0, end = 1; next < end; ++next) {
    for (int way : {2, 4, 6, 0, 3, 5, 1, 7}) {
      const int row = cells[next].first + kCompass[way][0];
      const int column = cells[next].second + kCompass[way][1];
      if (settled.has(row, column)) continue;
      if (inks(row, column, ink.window<2>(row, column) << 9 | settled.window<1>(row, column))) {
        ink.add(row, column);
        cells[end++] = {static_cast<std::int8_t>(row), static_cast<std::int8_t>(column)};
      }
      settled.add(row, column);
    }
  }
}

template <class Visit>
void retrace(const LargestShape& object, const Visit& visit) {
  grow(first_cell(object.ink), [&](int row, int column, std::uint64_t context) {
    const bool is_inked = row < object.rows && column >= 0 && column < object.columns &&
                          row_of(object.ink, row) >> column & 1;
    return visit(context, is_inked), is_inked;
  });
}

class InkChances {
 public:
  InkChances() {
    struct Counts {
      ByHand inked, all;
    };
    FlatMap<std::uint64_t, Counts> wide, near;
    Random random(0);
    for (std::size_t i = 0; i < kDrawingsOfHand * kHands.size(); ++i) {
      const std::size_t hand = i % kHands.size();
      const auto drawn = scribble<WideBoard<32>>(kHands[hand], random);
      if (!drawn) continue;
      retrace(shape_of(first_piece<kByCornersToo>(drawn)),
              [&](std::uint64_t context, bool is_inked) {
                Counts& counts = wide[context];
                counts.inked[hand] += is_inked, ++counts.all[hand];
              });
    }
    for (const auto& [context, counts] : wide) {
      Counts& sum = near[context & kWithinOneStep];
      for (std::size_t h = 0; h < kHands.size(); ++h)
        sum.inked[h] += counts.inked[h], sum.all[h] += counts.all[h];
    }
    // A rare context leans on its nearest cells.
    const auto leaning = [](const Counts& counts, const ByHand& guesses, float trust) {
      ByHand chances;
      for (std::size_t h = 0; h < kHands.size(); ++h) {
        chances[h] = std::clamp((counts.inked[h] + trust * guesses[h]) / (counts.all[h] + trust),
                                2e-3f, 1 - 2e-3f);
      }
      return chances;
    };
    unknown_.fill(0.2f);
    for (const auto& [context, counts] : near) near_[context] = leaning(counts, unknown_, 1);
    for (const auto& [context, counts] : wide)
      wide_[context] = leaning(counts, *near_.find(context & kWithinOneStep), 3);
  }

  const ByHand& operator()(std::uint64_t context) const {
    const ByHand* found = wide_.find(context);
    return found || (found = near_.find(context & kWithinOneStep)) ? *found : unknown_;
  }

 private:
  FlatMap<std::uint64_t, ByHand> wide_, near_;
  ByHand unknown_;
};

const InkChances& ink_chances() {
  static const InkChances chances;
  return chances;
}

}  // namespace

LargestShape draw_strokes(int rows, int columns, Random& random) {
  const InkChances& chances = ink_chances();
  const std::size_t hand = random.below(kHands.size());
  LargestShape object{box<WideBoard<32>>(1, 1), 1, 1};
  int left = 0;
  grow(0, [&](int row, int column, std::uint64_t context) {
    if (!object.rows || random.uniform() >= chances(context)[hand]) return false;
    if (column < left) object.ink = object.ink << 1, --left, ++object.columns;
    object.rows = std::max(object.rows, row + 1);
    object.columns = std::max(object.columns, column - left + 1);
    if (object.rows > rows || object.columns > columns) return object = {}, false;
    return flip_in_row(object.ink, row, 1u << (column - left)), true;
  });
  return object;
}

double strokes_chance(const LargestShape& object) {
  const InkChances& chances = ink_chances();
  std::array<double, kHands.size()> products;
  products.fill(1.0 / kHands.size());
  retrace(object, [&](std::uint64_t context, bool is_inked) {
    const ByHand& of_ink = chances(context);
    const double start = !is_inked, sign = is_inked ? 1 : -1;
    for (std::size_t h = 0; h < kHands.size(); ++h) products[h] *= start + sign * of_ink[h];
  });
  double total = 0;
  for (double product : products) total += product;
  return total;
}

}  // namespace gridmcmc::shapes
