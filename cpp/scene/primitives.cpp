#include "scene/primitives.hpp"

#include <array>
#include <cstdlib>

#include "scene/outlines.hpp"

namespace gridmcmc::SCENE {
namespace {

constexpr int kMirrors[] = {kLeftRight, kUpDown, kTransposed, kTransposed | kHalfTurn};

// The cells that are in at least one, two and three of the boards that were added.
struct Counts {
  void add(Board cells) { three |= two & cells, two |= one & cells, one |= cells; }
  Board one{}, two{}, three{};
};

// How many separate runs of ink lie around each cell.
Counts arms(Board ink) {
  Counts counts;
  for (int way = 0; way < 8; ++way) counts.add(ink & toward(ink, way) & ~toward(ink, way + 1));
  return counts;
}

Board ends(Board ink) {
  Counts sides;
  for (int way = 0; way < 8; way += 2) sides.add(toward(ink, way));
  const Counts found = arms(ink);
  return found.one & ~found.two & ~sides.two;
}

// The cells whose neighbours all lie behind them.
template <int direction>
Value tips(const Thing& x) {
  Board found = x.ink, behind{};
  for (int way = 0; way < 8; ++way) {
    const Board next = toward(x.ink, direction + way);
    way >= 3 && way <= 5 ? behind |= next : found &= ~next;
  }
  return ink_count(found & behind);
}

Value corners(const Thing& x) {
  int count = 0;
  for (int way = 0; way < 8; way += 2)
    count += ink_count(x.ink & ~toward(x.ink, way) & ~toward(x.ink, way + 2));
  return count;
}

// The cells from which the ink goes on by a corner alone.
Board slants(Board ink, int direction) {
  return ink & toward(ink, direction) & ~toward(ink, direction + 1) & ~toward(ink, direction + 7);
}

// It has a gap from which nothing bars the way out in this direction, but something does opposite.
template <int direction>
Value is_open(const Thing& x) {
  return bool(gaps<direction + 2>(x.ink) & ~facing<direction>(x.ink) &
              facing<direction + 4>(x.ink));
}

Board side_of(const Thing& x, int direction) { return x.frame() & ~toward(x.frame(), direction); }

template <int direction>
Value is_flat(const Thing& x) {
  return !(side_of(x, direction) & ~x.ink);
}

template <int direction>
Value has_corner(const Thing& x) {
  return bool(x.ink & side_of(x, direction) & side_of(x, direction + 2));
}

template <int orientation>
Value is_kept(const Thing& x) {
  return turned(x.shape, orientation).ink == x.shape.ink;
}

template <int orientation>
Value turned_key(const Thing& x) {
  return key_of(turned(x.shape, orientation).ink);
}

Value full_rows(const Shape& shape) {
  Value count = 0;
  for (int row = 0; row < shape.rows; ++row)
    count += row_of(shape.ink, row) == ~0u >> (32 - shape.columns);
  return count;
}

// Twice the centres of its objects' boxes, in reading order.
struct Centres {
  explicit Centres(Board ink) {
    for_each_piece(ink, [&](Board object) {
      const Shape shape = shape_of(object);
      at[count++] = {2 * (corner_of(object) / kSide) + shape.rows,
                     2 * (corner_of(object) % kSide) + shape.columns};
    });
    std::sort(at.begin(), at.begin() + count);
  }

  // Whether `holds` of each two steps from one to the next.
  bool all_steps(bool (*holds)(int, int, int, int)) const {
    for (int i = 2; i < count; ++i) {
      const auto &a = at[i - 2], &b = at[i - 1], &c = at[i];
      if (!holds(b.first - a.first, b.second - a.second, c.first - b.first, c.second - b.second))
        return false;
    }
    return count > 2;
  }

  std::array<std::pair<int, int>, kMostObjects> at;
  int count = 0;
};

// Of one band of equal lines, or 0 past the last.
Value thickness(CutBits cuts, int band) {
  for (; band && cuts; --band) cuts &= cuts - 1;
  return cuts & (cuts - 1) ? std::countr_zero(cuts & (cuts - 1)) - std::countr_zero(cuts) : 0;
}

// Of a straight line, from 1 to 4. Anything else has 0.
int direction_of(const Thing& x) {
  const auto& [ink, rows, columns] = x.shape;
  if (rows * columns < 2) return 0;
  if (rows == 1) return row_of(ink, 0) == ~0u >> (32 - columns) ? 2 : 0;
  const auto each_row_has = [&](int first, int step) {
    for (int row = 0; row < x.shape.rows; ++row) {
      if (row_of(x.shape.ink, row) != 1u << (first + step * row)) return false;
    }
    return true;
  };
  if (columns == 1) return each_row_has(0, 0) ? 4 : 0;
  return rows != columns ? 0 : each_row_has(0, 1) ? 3 : each_row_has(columns - 1, -1);
}

int runs(unsigned cells) { return ink_count(cells & ~(cells << 1)); }
int last_row(const Thing& x) { return x.top + x.shape.rows; }
int last_column(const Thing& x) { return x.left + x.shape.columns; }
bool share_rows(const Thing& x, const Thing& y) {
  return x.top < last_row(y) && y.top < last_row(x);
}
bool share_columns(const Thing& x, const Thing& y) {
  return x.left < last_column(y) && y.left < last_column(x);
}
bool is_within(const Thing& x, const Thing& y) {
  return x.top >= y.top && x.left >= y.left && x.bottom >= y.bottom && x.right >= y.right;
}
bool is_inside(const Thing& x, const Thing& y) {
  return is_within(x, y) && x.ink & holes_of(y.ink);
}

// Whether so many steps, also by corners, lead from one to the other.
bool reaches(const Thing& x, const Thing& y, int steps) {
  if (std::max({x.top - last_row(y), y.top - last_row(x), x.left - last_column(y),
                y.left - last_column(x)}) >= steps)
    return false;
  for (int row = x.top; row < last_row(x); ++row) {
    unsigned near = row_of(x.ink, row);
    for (int step = 0; step < steps; ++step) near |= near << 1 | near >> 1;
    for (int other = std::max(row - steps, y.top); other <= row + steps && other < last_row(y);
         ++other) {
      if (near & row_of(y.ink, other)) return true;
    }
  }
  return false;
}

}  // namespace

const std::map<std::string, Board (*)(const Thing&)>& forms() {
  using X = const Thing&;
  static const std::map<std::string, Board (*)(X)> table{
      {"shape", [](X x) { return x.shape.ink; }},
      {"turned shape", [](X x) { return in_any_orientation(x.shape); }},
      {"skeleton", [](X x) { return skeleton_of(x.ink).ink; }},
      {"turned skeleton", [](X x) { return in_any_orientation(skeleton_of(x.ink)); }},
  };
  return table;
}

const std::map<std::string, Measure>& thing_measures() {
  using X = const Thing&;
  static const auto measures = [] {
    using Table = std::map<std::string, std::function<Value(X)>>;
    Table of_shape{
        {"size", [](X x) { return ink_count(x.ink); }},
        {"height", [](X x) { return x.shape.rows; }},
        {"width", [](X x) { return x.shape.columns; }},
        {"length", [](X x) { return std::max(x.shape.rows, x.shape.columns); }},
        {"breadth", [](X x) { return std::min(x.shape.rows, x.shape.columns); }},
        {"holes", [](X x) { return piece_count<kBySides>(holes_of(x.ink)); }},
        {"hole cells", [](X x) { return ink_count(holes_of(x.ink)); }},
        {"ends", [](X x) { return ink_count(ends(x.ink)); }},
        {"junctions", [](X x) { return ink_count(arms(x.ink).three); }},
        {"corners", corners},
        {"blocks", [](X x) { return ink_count(blocks(x.ink)); }},
        {"objects", [](X x) { return piece_count(x.ink); }},
        {"different shapes",
         [](X x) {
           std::array<Value, kMostObjects> shapes;
           auto end = shapes.begin();
           for_each_piece(x.ink, [&](Board object) {
             *end = key_of(shape_of(object).ink);
             end += std::find(shapes.begin(), end, *end) == end;
           });
           return end - shapes.begin();
         }},
        {"full rows", [](X x) { return full_rows(x.shape); }},
        {"full columns", [](X x) { return full_rows(turned(x.shape, kTransposed)); }},
        {"tips up", tips<kUp>},
        {"tips right", tips<kRight>},
        {"tips down", tips<kDown>},
        {"tips left", tips<kLeft>},
        {"left-right image", turned_key<kLeftRight>},
        {"up-down image", turned_key<kUpDown>},
        {"half turn image", turned_key<kHalfTurn>},
        {"quarter turn images", [](X x) { return std::min(turned_key<5>(x), turned_key<6>(x)); }},
        {"half turn images",
         [](X x) { return std::min(turned_key<0>(x), turned_key<kHalfTurn>(x)); }},
        {"outline", [](X x) { return outlines(x.ink, true); }},
        {"turned outline", [](X x) { return outlines(x.ink, false); }},

        {"any", [](X) { return true; }},
        {"even", [](X x) { return ink_count(x.ink) % 2 == 0; }},
        {"rectangle", [](X x) { return x.ink == x.frame(); }},
        {"square",
         [](X x) {
           return x.ink == x.frame() && x.shape.rows == x.shape.columns && x.shape.rows > 1;
         }},
        {"horizontal", [](X x) { return x.shape.rows == 1 && x.shape.columns > 1; }},
        {"vertical", [](X x) { return x.shape.columns == 1 && x.shape.rows > 1; }},
        {"line", [](X x) { return (x.shape.rows == 1) != (x.shape.columns == 1); }},
        {"diagonal", [](X x) { return direction_of(x) % 2; }},
        {"straight", [](X x) { return direction_of(x) != 0; }},
        {"tall", [](X x) { return x.shape.rows > x.shape.columns; }},
        {"wide", [](X x) { return x.shape.rows < x.shape.columns; }},
        {"as tall as wide", [](X x) { return x.shape.rows == x.shape.columns; }},
        {"thick",
         [](X x) {
           const Board pairs = blocks(x.ink) | blocks(x.ink) << 1;
           return x.ink == (pairs | pairs << kSide);
         }},
        {"path",
         [](X x) {
           return ink_count(ends(x.ink)) == 2 &&
                  !(arms(x.ink).three | blocks(x.ink) | holes_of(x.ink));
         }},
        {"loop",
         [](X x) { return is_one_object(holes_of(x.ink)) && !(x.ink & ~around(holes_of(x.ink))); }},
        {"convex", [](X x) { return !(gaps<kUp>(x.ink) | gaps<kRight>(x.ink)); }},
        {"joined by sides", [](X x) { return piece_count<kBySides>(x.ink) == piece_count(x.ink); }},
        {"only corners",
         [](X x) { return !(x.ink & (toward(x.ink, kUp) | toward(x.ink, kLeft))); }},
        {"rising", [](X x) { return bool(slants(x.ink, 1)); }},
        {"falling", [](X x) { return bool(slants(x.ink, 3)); }},
        {"on its rim",
         [](X x) {
           Board inner = x.ink;
           for (int way = 0; way < 8; way += 2) inner &= toward(x.frame(), way);
           return !inner;
         }},
        {"inked centre",
         [](X x) {
           const Board centre = box(2 - x.shape.rows % 2, 2 - x.shape.columns % 2);
           return x.shape.rows &&
                  !(centre << cell_index((x.shape.rows - 1) / 2, (x.shape.columns - 1) / 2) &
                    ~x.shape.ink);
         }},
        {"open up", is_open<kUp>},
        {"open right", is_open<kRight>},
        {"open down", is_open<kDown>},
        {"open left", is_open<kLeft>},
        {"flat top", is_flat<kUp>},
        {"flat right", is_flat<kRight>},
        {"flat bottom", is_flat<kDown>},
        {"flat left", is_flat<kLeft>},
        {"top right corner", has_corner<kUp>},
        {"bottom right corner", has_corner<kRight>},
        {"bottom left corner", has_corner<kDown>},
        {"top left corner", has_corner<kLeft>},
        {"left-right", is_kept<kLeftRight>},
        {"up-down", is_kept<kUpDown>},
        {"falling mirror", is_kept<kTransposed>},
        {"rising mirror", is_kept<kTransposed | kHalfTurn>},
        {"half turn", is_kept<kHalfTurn>},
        {"quarter turn", is_kept<kTransposed | kLeftRight>},
        {"mirrors",
         [](X x) {
           return std::ranges::count_if(
               kMirrors, [&](int way) { return turned(x.shape, way).ink == x.shape.ink; });
         }},
        {"even count", [](X x) { return piece_count(x.ink) % 2 == 0; }},
        {"in a line",
         [](X x) {
           return Centres(x.ink).all_steps(
               [](int a, int b, int c, int d) { return a * d == b * c; });
         }},
        {"evenly spaced",
         [](X x) {
           return Centres(x.ink).all_steps(
               [](int a, int b, int c, int d) { return a == c && b == d; });
         }},
    };
    for (int band = 0; band < kSide; ++band) {
      of_shape["rows " + std::to_string(band + 1)] = [=](X x) {
        return thickness(cuts_of(x.ink).rows, band);
      };
      of_shape["columns " + std::to_string(band + 1)] = [=](X x) {
        return thickness(column_cuts(x.ink), band);
      };
    }
    for (const auto& [name, form] : forms())
      of_shape[name] = [form = form](X x) { return key_of(form(x)); };
    const Table of_place{
        {"top", [](X x) { return x.top; }},
        {"bottom", [](X x) { return x.bottom; }},
        {"left", [](X x) { return x.left; }},
        {"right", [](X x) { return x.right; }},
        {"edges", [](X x) { return !x.top + !x.bottom + !x.left + !x.right; }},
        {"in a corner", [](X x) { return (!x.top || !x.bottom) && (!x.left || !x.right); }},
        {"level with the centre", [](X x) { return x.top == x.bottom; }},
        {"in line with the centre", [](X x) { return x.left == x.right; }},
        {"centred", [](X x) { return x.top == x.bottom && x.left == x.right; }},
        {"top half", [](X x) { return last_row(x) <= x.bottom; }},
        {"bottom half", [](X x) { return x.bottom + x.shape.rows <= x.top; }},
        {"left half", [](X x) { return last_column(x) <= x.right; }},
        {"right half", [](X x) { return x.right + x.shape.columns <= x.left; }},
    };
    std::map<std::string, Measure> table;
    for (const auto& [name, of] : of_shape) table[name] = {of};
    for (const auto& [name, of] : of_place) table[name] = {of, true};
    return table;
  }();
  return measures;
}

const std::map<std::string, Value (*)(const Line&)>& line_measures() {
  using X = const Line&;
  static const std::map<std::string, Value (*)(X)> measures{
      {"any", [](X) -> Value { return true; }},
      {"size", [](X x) -> Value { return ink_count(x.cells); }},
      {"runs", [](X x) -> Value { return runs(x.cells); }},
      {"full", [](X x) -> Value { return x.cells == x.box; }},
      {"across", [](X x) -> Value { return x.cells == x.grid; }},
      {"from the first edge", [](X x) -> Value { return !(x.cells & (x.cells + 1)); }},
      {"from the last edge",
       [](X x) -> Value { return !((x.cells ^ x.grid) & ((x.cells ^ x.grid) + 1)); }},
      {"at the first side", [](X x) -> Value { return (x.cells & ~(x.box << 1)) != 0; }},
      {"at the last side", [](X x) -> Value { return (x.cells & ~(x.box >> 1)) != 0; }},
      {"first", [](X x) -> Value { return x.index == 0; }},
      {"last", [](X x) -> Value { return x.index == x.count - 1; }},
      {"middle", [](X x) -> Value { return std::abs(2 * x.index + 1 - x.count) <= 1; }},
      {"longer", [](X x) -> Value { return !x.index || ink_count(x.cells) > ink_count(x.before); }},
      {"shorter",
       [](X x) -> Value { return !x.index || ink_count(x.cells) < ink_count(x.before); }},
      {"no shorter", [](X x) -> Value { return ink_count(x.cells) >= ink_count(x.before); }},
      {"no longer", [](X x) -> Value { return ink_count(x.cells) <= ink_count(x.before); }},
      {"covers", [](X x) -> Value { return !(x.before & ~x.cells); }},
      {"covered", [](X x) -> Value { return !(x.cells & ~x.before); }},
      {"repeats", [](X x) -> Value { return x.index && x.cells == x.before; }},
      {"alternates", [](X x) -> Value { return x.cells == x.two_before; }},
      {"one step",
       [](X x) -> Value {
         const unsigned wider = x.cells | x.cells << 1 | x.cells >> 1;
         return !(x.before & ~wider) && !(x.cells & ~(x.before | x.before << 1 | x.before >> 1));
       }},
  };
  return measures;
}

const std::map<std::string, bool (*)(const Thing&, const Thing&)>& relations() {
  using X = const Thing&;
  static const std::map<std::string, bool (*)(X, X)> table{
      {"enlarged",
       [](X x, X y) {
         const int times = x.shape.rows / y.shape.rows;
         return times > 1 && x.shape.columns == times * y.shape.columns &&
                enlarged(y.shape, times).ink == x.shape.ink;
       }},
      {"above", [](X x, X y) { return last_row(x) <= y.top; }},
      {"below", [](X x, X y) { return last_row(y) <= x.top; }},
      {"left of", [](X x, X y) { return last_column(x) <= y.left; }},
      {"right of", [](X x, X y) { return last_column(y) <= x.left; }},
      {"share rows", share_rows},
      {"share columns", share_columns},
      {"level", [](X x, X y) { return x.top - x.bottom == y.top - y.bottom; }},
      {"in line", [](X x, X y) { return x.left - x.right == y.left - y.right; }},
      {"diagonal",
       [](X x, X y) {
         return std::abs(x.top - x.bottom - y.top + y.bottom) ==
                std::abs(x.left - x.right - y.left + y.right);
       }},
      {"duplicate",
       [](X x, X y) {
         return x.shape.rows == y.shape.rows && x.shape.columns == y.shape.columns &&
                x.shape.ink == y.shape.ink;
       }},
      {"inside", is_inside},
      {"around", [](X x, X y) { return is_inside(y, x); }},
      {"within", is_within},
      {"near", [](X x, X y) { return reaches(x, y, 2); }},
      {"far", [](X x, X y) { return !reaches(x, y, 4); }},
      {"parallel", [](X x, X y) { return direction_of(x) && direction_of(x) == direction_of(y); }},
      {"crosswise",
       [](X x, X y) {
         return (x.shape.rows - x.shape.columns) * (y.shape.rows - y.shape.columns) < 0;
       }},
  };
  return table;
}

}  // namespace gridmcmc::SCENE
