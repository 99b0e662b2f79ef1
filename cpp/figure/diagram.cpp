#include "figure/diagram.hpp"

#include <optional>

#include "bitmap/bitboard.hpp"
#include "support/flat_map.hpp"

namespace gridmcmc::figure {
namespace {

// The last columns + 1 cells, oldest first. So 0 is above left of the next cell, 1 is above it, 2
// is above right, and the newest is to its left.
struct Past {
  static constexpr int kBits = 6;
  static constexpr std::uint8_t kNewPiece = 14;
  static constexpr std::uint8_t kSettled = 15;  // ink that can gain no more neighbours

  explicit Past(std::uint64_t key, int columns) : columns(columns) {
    for (int i = 0; i <= columns; ++i, key >>= kBits) {
      piece[i] = key & 15;
      neighbours[i] = key >> 4 & 3;
    }
    is_finished = key & 1;
    has_hole = key >> 1 & 1;
    has_touched = key >> 2 & 1;
  }

  // Drops the oldest cell, and numbers the pieces in the order in which they appear.
  std::uint64_t next_key() const {
    std::array<std::uint8_t, 16> numbers{};
    numbers[kSettled] = kSettled;
    std::uint64_t key = is_finished | has_hole << 1 | has_touched << 2;
    std::uint8_t used = 0;
    for (int i = columns + 1; i > 0; --i) {
      if (piece[i] && !numbers[piece[i]]) numbers[piece[i]] = ++used;
      key = key << kBits | neighbours[i] << 4 | numbers[piece[i]];
    }
    return key;
  }

  int window(bool ink) const {
    return bool(piece[0]) | bool(piece[1]) << 1 | bool(piece[columns]) << 2 | ink << 3;
  }

  bool add_ink(const ShapeRule& rule, int column) {
    const int self = columns + 1;
    piece[self] = rule.connected ? kNewPiece : kSettled;
    has_touched |= rule.touches_left && column == 0;
    if (!rule.connected) return true;
    if (is_finished) return false;
    const bool has_left = column > 0, has_right = column + 1 < columns;
    for (const auto& [other, is_near] :
         {std::pair(1, true), std::pair(columns, has_left),
          std::pair(0, rule.by_corners && has_left), std::pair(2, rule.by_corners && has_right)}) {
      if (!is_near || !piece[other]) continue;
      if (rule.thin && (++neighbours[other] > 2 || ++neighbours[self] > 2)) return false;
      if (piece[other] == kNewPiece) {
        if (rule.no_cycles) return false;
        if (rule.one_hole && !piece[0] && std::exchange(has_hole, true)) return false;
      }
      std::ranges::replace(piece, std::uint8_t{piece[other]}, kNewPiece);
    }
    return true;
  }

  // The cell that has now met its last possible neighbour.
  bool settle(const ShapeRule& rule) {
    const int cell = rule.by_corners ? 0 : 1;
    if (!rule.connected || !piece[cell]) return true;
    if (std::exchange(neighbours[cell], 0) < 2 && rule.closed) return false;
    const std::uint8_t own = std::exchange(piece[cell], kSettled);
    if (std::ranges::count(piece, own)) return true;
    is_finished = true;
    return std::ranges::all_of(piece, [](int other) { return !other || other == kSettled; });
  }

  int columns;
  std::array<std::uint8_t, kMaxSide + 2> piece{}, neighbours{};
  bool is_finished, has_hole, has_touched;
};

std::optional<std::uint64_t> advance(const ShapeRule& rule, Past past, int column, bool ink) {
  if ((ink && !past.add_ink(rule, column)) || !past.settle(rule)) return std::nullopt;
  if (column + 1 == past.columns && !rule.by_corners) past.piece[1] = 0;  // no window needs it
  return past.next_key();
}

bool may_end(const ShapeRule& rule, std::uint64_t key, int columns) {
  for (int step = 0; step <= columns; ++step) {
    const auto next = advance(rule, Past(key, columns), step % columns, false);
    if (!next) return false;
    key = *next;
  }
  const Past past(key, columns);
  return past.is_finished == rule.connected && past.has_hole == rule.one_hole &&
         past.has_touched == rule.touches_left;
}

int corners_of(int window) {
  return window == 0b0110 || window == 0b1001 ? 2 : std::popcount(unsigned(window)) % 2;
}

// Removes dead ends, and merges the nodes that have the same future. `numbers` renames the nodes
// of the layer after this one, and is left renaming those of this one.
void reduce(std::vector<Diagram::Node>& layer, std::vector<std::int32_t>& numbers) {
  FlatMap<std::uint64_t, std::int32_t> known;  // counted from 1
  std::vector<Diagram::Node> kept;
  std::vector<std::int32_t> own_numbers;
  for (Diagram::Node node : layer) {
    std::uint64_t key = 0;
    for (Diagram::Edge& edge : node) {
      if (edge.next != Diagram::kNoNode) edge.next = numbers[edge.next];
      key = key << 32 | (edge.next == Diagram::kNoNode ? 0 : 4 * (edge.next + 1) + edge.corners);
    }
    std::int32_t& number = known[key];
    if (key && !number) {
      kept.push_back(node);
      number = static_cast<std::int32_t>(kept.size());
    }
    own_numbers.push_back(number - 1);
  }
  layer = std::move(kept);
  numbers = std::move(own_numbers);
}

}  // namespace

Diagram::Diagram(const ShapeRule& rule, int rows, int columns) {
  std::vector<std::uint64_t> keys{0};
  FlatMap<std::uint64_t, std::int32_t> numbers;  // counted from 1
  for (int cell = 0; cell < rows * columns; ++cell) {
    const int column = cell % columns;
    const bool has_window = cell >= columns && column > 0;
    std::vector<std::uint64_t> next_keys;
    std::vector<Node>& layer = layers.emplace_back(keys.size());
    numbers.clear(2 * keys.size());
    for (std::size_t node = 0; node < keys.size(); ++node) {
      const Past past(keys[node], columns);
      for (bool ink : {false, true}) {
        const int window = has_window ? past.window(ink) : 0;
        if (rule.forbidden_windows >> window & 1) continue;
        const auto next = advance(rule, past, column, ink);
        if (!next) continue;
        std::int32_t& number = numbers[*next];
        if (!number) {
          next_keys.push_back(*next);
          number = static_cast<std::int32_t>(next_keys.size());
        }
        layer[node][ink] = {number - 1, corners_of(window)};
      }
    }
    keys = std::move(next_keys);
  }
  std::vector<std::int32_t> renamed;
  for (std::uint64_t key : keys) renamed.push_back(may_end(rule, key, columns) ? 0 : kNoNode);
  for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) reduce(*layer, renamed);
}

}  // namespace gridmcmc::figure
