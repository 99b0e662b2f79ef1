#include "exact/parse_graph.hpp"

#include <algorithm>

#include "bitmap/cloud.hpp"
#include "exact/budget.hpp"
#include "exact/stroke_index.hpp"
#include "support/log_math.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kWorkPerState = 100;

// A partial execution whose ink lies on the example.
struct Partial {
  Bitboard uncovered;  // the example's cells that no placed trace has inked
  Trace trace;
  std::int8_t remaining;
  std::int8_t previous;
  bool placing;  // the trace is about to be placed
};

// A Partial in three whole words, which compare and hash faster than its bytes.
struct PartialKey {
  explicit PartialKey(const Partial& state) : uncovered(state.uncovered), ink(state.trace.ink) {
    for (int field : {+state.trace.cursor_row, +state.trace.cursor_column, +state.trace.copies,
                      +state.remaining, +state.previous, +state.placing}) {
      rest = rest << 8 | static_cast<std::uint8_t>(field);
    }
  }
  bool operator==(const PartialKey&) const = default;

  std::uint64_t uncovered, ink, rest = 0;
};

std::uint64_t hash_of(const PartialKey& key) {
  return mix(mix(key.ink ^ std::rotl(key.rest, 13) * 0x9e3779b97f4a7c15) + key.uncovered);
}

}  // namespace

// A depth-first search with a memo. `corners` always says where the state's trace fits on the
// example, which makes the test of whether a stroke fits one AND.
class ParseGraph::Builder {
 public:
  Builder(ParseGraph& graph, const Grammar& grammar, Bitboard example, std::size_t most_states,
          const StopFlag& stop)
      : graph_(graph),
        grammar_(grammar),
        index_(grammar, example),
        budget_(kWorkPerState * most_states, most_states, stop) {
    for (int code = 1; code < grammar.code_count(); ++code) {
      for (Code general : grammar[static_cast<Code>(code)].generalisations) {
        runs_as_[code].insert(general);
      }
    }
  }

  NodeId visit(const Partial& state, Bitboard corners) {
    // Most states with one action left are dead, which is quicker to see than to look up.
    if (state.remaining == 1 && !state.placing && state.trace.ink) return expand(state, corners);
    const PartialKey key(state);
    if (const NodeId* known = visited_.find(key)) return *known;
    budget_.store(1);
    const NodeId node = expand(state, corners);
    return visited_[key] = node;
  }

 private:
  NodeId expand(const Partial& state, Bitboard corners) {
    const std::size_t first = pending_.size();
    if (state.placing) {
      add_placements(state, corners);
    } else {
      for (int kind : grammar_.next_kinds(state.remaining, state.previous)) {
        add_actions(state, corners, kind);
      }
    }
    return intern(first);
  }

  static Bitboard cursor_cells(const Trace& trace, Bitboard corners) {
    return trace.ink ? shifted(corners, trace.cursor_row, trace.cursor_column) : ~Bitboard{0};
  }

  void add_actions(const Partial& state, Bitboard corners, int kind_index) {
    const Kind& kind = grammar_.kinds()[kind_index];
    const int needed = ink_count(state.uncovered);
    const Bitboard cursors = cursor_cells(state.trace, corners);
    if (kind.inks && !cursors) return;
    const bool lone_trace = state.trace.ink && state.trace.copies == 1;
    if (lone_trace && state.remaining == 1 && only_inks(kind_index) &&
        !(cursors & finishing_origins(state, corners))) {
      return;
    }
    const bool must_land = lone_trace && kind.only_moves && state.remaining == 2 &&
                           std::ranges::all_of(grammar_.next_kinds(1, kind_index),
                                               [&](int last) { return only_inks(last); });
    const Bitboard landings = must_land ? finishing_origins(state, corners) : 0;
    if (must_land && !landings) return;

    budget_.spend(index_.usable(kind_index).size());
    for (Code code : index_.usable(kind_index)) {
      const Bitboard origins = cursors & index_.origins(code);
      if (kind.inks && !origins) continue;
      const Stroke& stroke = grammar_[code].stroke;
      if (must_land && !(shifted(corners, state.trace.cursor_row + stroke.move.down,
                                 state.trace.cursor_column + stroke.move.right) &
                         landings)) {
        continue;
      }
      Partial next{state.uncovered, state.trace, static_cast<std::int8_t>(state.remaining - 1),
                   static_cast<std::int8_t>(kind_index), kind.places};
      next.trace.apply(stroke, grammar_.grid());  // cannot overflow: the ink is on the example
      const Bitboard next_corners =
          kind.inks ? origins >> cell_index(next.trace.cursor_row - stroke.move.down,
                                            next.trace.cursor_column - stroke.move.right)
                    : corners;
      if (capacity(next) < needed) continue;
      if (next.remaining == 0) {
        const double chance = chance_of_covering(next.trace, next_corners, next.uncovered);
        if (chance > 0) pending_.push_back({chance, kEnd, code});
        continue;
      }
      if (next.placing) next.trace = next.trace.without_cursor();
      if (const NodeId child = visit(next, next_corners)) pending_.push_back({1, child, code});
    }
  }

  int capacity(const Partial& state) {
    const int ink = ink_count(state.trace.ink), copies = state.trace.copies;
    return state.placing ? ink * copies + index_.capacity(state.remaining, state.previous, 0, 1)
                         : index_.capacity(state.remaining, state.previous, ink, copies);
  }

  bool only_inks(int kind) const {
    const Stroke& stroke = grammar_[grammar_.kinds()[kind].codes.front()].stroke;
    return stroke.inks() && !stroke.extra_copies;
  }

  // The cells from which one more stroke could complete the example. The search tries many
  // cursors on one ink in a row, so the last answer is kept.
  Bitboard finishing_origins(const Partial& state, Bitboard corners) {
    const std::pair question(state.uncovered, state.trace.ink);
    if (question != last_question_) {
      last_question_ = question;
      last_origins_ = 0;
      for_each_cell(corners, [&](int corner) {
        last_origins_ |= index_.origins_covering(state.uncovered & ~(state.trace.ink << corner));
      });
    }
    return last_origins_;
  }

  double chance_of_covering(const Trace& trace, Bitboard corners, Bitboard cells) {
    if (!trace.ink) return cells ? 0 : 1;
    if (trace.copies > 1) {
      const Cloud left = left_after_placing(trace, corners, cells, 0);
      return left.size() ? left.weights[0] : 0;
    }
    int covering = 0;
    for_each_cell(corners, [&](int corner) { covering += !(cells & ~(trace.ink << corner)); });
    return static_cast<double>(covering) / grammar_.grid().placement_count(trace.shape());
  }

  // The distribution of what stays of `cells` after all copies, where at most `spare` cells do.
  Cloud left_after_placing(const Trace& trace, Bitboard corners, Bitboard cells, int spare) {
    if (!trace.ink) corners = 1;
    Bitboard reach = 0;
    for_each_cell(corners, [&](int corner) { reach |= trace.ink << corner; });
    Cloud left;
    if (ink_count(cells & ~reach) > spare) return left;
    left.add(cells, 1);
    const double chance = 1.0 / grammar_.grid().placement_count(trace.shape());
    for (int to_come = trace.copies - 1; to_come >= 0; --to_come) {
      const int most = spare + to_come * ink_count(trace.ink);
      budget_.spend(4 * left.size() * static_cast<std::size_t>(ink_count(corners)));
      merged_.clear();
      for (std::size_t i = 0; i < left.size(); ++i) {
        for_each_cell(corners, [&](int corner) {
          const Bitboard rest = left.images[i] & ~(trace.ink << corner);
          if (ink_count(rest) <= most) merged_[rest] += left.weights[i] * chance;
        });
        if (merged_.size() > kMostCoverings) throw TooLarge("a trace has too many placements");
      }
      left.clear();
      for (const auto& [rest, weight] : merged_) left.add(rest, weight);
    }
    return left;
  }

  void add_placements(const Partial& state, Bitboard corners) {
    const int spare = index_.capacity(state.remaining, state.previous, 0, 1);
    const Cloud left = left_after_placing(state.trace, corners, state.uncovered, spare);
    const std::size_t first = pending_.size();
    for (std::size_t i = 0; i < left.size(); ++i) {
      const NodeId child = visit({left.images[i], {}, state.remaining, state.previous, false}, 0);
      if (child) pending_.push_back({left.weights[i], child, 0});
    }
    std::sort(pending_.begin() + static_cast<std::ptrdiff_t>(first), pending_.end(),
              [](const ParseEdge& a, const ParseEdge& b) {
                return std::pair(a.child, a.weight) < std::pair(b.child, b.weight);
              });
  }

  // Makes a node of the pending edges from `first` on, or finds the one that has them already.
  NodeId intern(std::size_t first) {
    const std::span<const ParseEdge> edges(pending_.data() + first, pending_.size() - first);
    if (edges.empty()) return kDead;
    std::uint64_t hash = 0;
    for (const ParseEdge& edge : edges) {
      hash = mix(hash + std::bit_cast<std::uint64_t>(edge.weight) +
                 (std::uint64_t{edge.child} << 8 | edge.action));
    }
    NodeId& node = node_by_edges_[hash];
    if (!node || !std::ranges::equal(edges, graph_.edges(node))) {
      budget_.store(1 + edges.size() / 4);
      node = static_cast<NodeId>(graph_.nodes_.size());
      Node& added = graph_.nodes_.emplace_back();
      added.first_edge = static_cast<std::uint32_t>(graph_.edges_.size());
      added.edge_count = static_cast<std::uint32_t>(edges.size());
      for (const ParseEdge& edge : edges) added.possible_actions |= runs_as_[edge.action];
      graph_.edges_.insert(graph_.edges_.end(), edges.begin(), edges.end());
    }
    pending_.resize(first);
    return node;
  }

  static constexpr std::size_t kMostCoverings = std::size_t{1} << 19;

  ParseGraph& graph_;
  const Grammar& grammar_;
  StrokeIndex index_;
  Budget budget_;
  std::array<CodeSet, kCodeCount> runs_as_;
  FlatMap<PartialKey, NodeId> visited_;
  FlatMap<std::uint64_t, NodeId> node_by_edges_;
  FlatMap<Bitboard, double> merged_;
  std::pair<Bitboard, Bitboard> last_question_;
  Bitboard last_origins_ = 0;
  std::vector<ParseEdge> pending_;  // a stack: the edges of the nodes being visited
};

ParseGraph::ParseGraph(const Grammar& grammar, Bitboard example, std::size_t most_states,
                       const StopFlag& stop) {
  Builder builder(*this, grammar, example, most_states, stop);
  for (int length = 1; length <= grammar.max_length(); ++length) {
    if (grammar.log_length_prior(length) == kLogZero) continue;
    roots_[length] = builder.visit({example,
                                    {},
                                    static_cast<std::int8_t>(length),
                                    static_cast<std::int8_t>(grammar.boundary()),
                                    false},
                                   0);
  }
}

}  // namespace gridmcmc
