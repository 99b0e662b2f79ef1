#include "exact/parse_graph.hpp"

#include <algorithm>

#include "bitmap/cloud.hpp"
#include "exact/budget.hpp"
#include "exact/stroke_index.hpp"
#include "support/log_math.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kWorkPerState = 100;

// What the moves since the trace's last ink have promised.
enum class Promise : std::int8_t { kNothing, kMoreInk, kNoMoreInk };

// A partial execution whose ink lies on the example.
struct Partial {
  Bitboard uncovered;  // the cells of interest that no placed trace has inked
  Trace trace;
  int remaining;
  int previous;
  bool placing;  // the trace is about to be placed
  Promise promise = Promise::kNothing;
};

// A Partial in three whole words, which compare and hash faster than its bytes.
struct PartialKey {
  explicit PartialKey(const Partial& state)
      : uncovered(state.uncovered), ink(state.trace.ink()), rest(state.trace.fields()) {
    for (int field :
         {state.remaining, state.previous, 2 * static_cast<int>(state.promise) + state.placing}) {
      rest = rest << 8 | static_cast<std::uint64_t>(field);
    }
  }
  bool operator==(const PartialKey&) const = default;

  std::uint64_t uncovered, ink, rest;
};

std::uint64_t hash_of(const PartialKey& key) {
  return mix(key.ink * 0xbf58476d1ce4e5b9 + key.rest * 0x9e3779b97f4a7c15 + key.uncovered);
}

}  // namespace

// A depth-first search with a memo. `corners` always says where the state's trace fits on the
// example, which makes the test of whether a stroke fits one AND.
class ParseGraph::Builder {
 public:
  Builder(ParseGraph& graph, const Grammar& grammar, Observed example, bool by_completion,
          std::size_t most_states, const StopFlag& stop)
      : graph_(graph),
        grammar_(grammar),
        seen_ink_(example.ink),
        by_completion_(by_completion),
        index_(grammar, example.inkable()),
        budget_(kWorkPerState * most_states, most_states, stop) {
    for (int code = 1; code < grammar.code_count(); ++code) {
      for (Code general : grammar[static_cast<Code>(code)].generalisations) {
        runs_as_[code].insert(general);
      }
    }
    for (int kind = 0; kind < grammar.boundary(); ++kind) {
      precedes_last_stroke_.push_back(
          !grammar.kinds()[kind].inks && !grammar.kinds()[kind].adds_copies &&
          std::ranges::all_of(grammar.next_kinds(1, kind), [&](int k) { return only_inks(k); }));
    }
  }

  NodeId visit(const Partial& state, Bitboard corners) {
    if (state.remaining == 0 && !state.placing) return end_leaving(state.uncovered);
    // Most states with one action left are dead, which is quicker to see than to look up.
    if (state.remaining == 1 && !state.placing && state.trace.ink()) return expand(state, corners);
    const PartialKey key(state);
    if (const NodeId* known = visited_.find(key)) return *known;
    budget_.store(1);
    const NodeId node = expand(state, corners);
    return visited_[key] = node;
  }

 private:
  // The seen ink that is still to be covered.
  Bitboard owed(const Partial& state) const { return state.uncovered & seen_ink_; }

  NodeId end_leaving(Bitboard blank_cells) {
    NodeId& end = graph_.ends_[blank_cells];
    if (!end) {
      budget_.store(1);
      end = static_cast<NodeId>(graph_.nodes_.size());
      graph_.nodes_.emplace_back();
    }
    return end;
  }

  NodeId expand(const Partial& state, Bitboard corners) {
    const std::size_t first = pending_.size();
    if (state.placing) {
      add_placements(state, corners);
    } else {
      for (int kind : grammar_.next_kinds(state.remaining, state.previous)) {
        if (is_worth_trying(state, corners, kind)) add_actions(state, corners, kind);
      }
    }
    return intern(first);
  }

  static Bitboard cursor_cells(const Trace& trace, Bitboard corners) {
    return trace.ink() ? shifted(corners, trace.cursor().down, trace.cursor().right) : ~Bitboard{0};
  }

  static bool is_lone(const Trace& trace) { return trace.ink() && trace.copies() == 1; }

  // The cursor cells from which an inking action of this kind might help.
  Bitboard useful_origins(const Partial& state, Bitboard corners, int kind) {
    if (state.promise == Promise::kNoMoreInk) return 0;
    const bool finishes = state.remaining == 1 && is_lone(state.trace) && only_inks(kind);
    return finishes ? finishing_origins(state, corners) : index_.all_origins();
  }

  // For a kind without ink, the answer does not depend on the cursor.
  bool is_worth_trying(const Partial& state, Bitboard corners, int kind_index) {
    const Kind& kind = grammar_.kinds()[kind_index];
    if (kind.inks) {
      const Bitboard cursors = cursor_cells(state.trace, corners) & index_.all_origins();
      return cursors && (cursors & useful_origins(state, corners, kind_index));
    }
    const bool ends_trace = kind.places || state.remaining == 1;
    if (ends_trace && state.promise == Promise::kMoreInk) return false;
    const bool leaves_one_stroke =
        state.remaining == 2 && is_lone(state.trace) && precedes_last_stroke_[kind_index];
    return !leaves_one_stroke || finishing_origins(state, corners);
  }

  static Partial after(const Partial& state, int kind, bool placing, Promise promise) {
    return {state.uncovered, state.trace, state.remaining - 1, kind, placing, promise};
  }

  void add_edge(Code code, Partial& next, Bitboard corners) {
    if (next.remaining == 0) {
      const double chance = chance_of_covering(next.trace, corners, owed(next));
      if (chance == 0) return;
      if (!by_completion_) return pending_.push_back({chance, kEnd, code});
      next.placing = true;
      next.previous = 0;
    }
    if (next.placing) next.trace = next.trace.without_cursor();
    if (const NodeId child = visit(next, corners)) pending_.push_back({1, child, code});
  }

  void add_moves(const Partial& state, Bitboard corners, int kind) {
    Partial next = after(state, kind, false, Promise::kNoMoreInk);
    if (capacity(next, corners) < ink_count(owed(state))) return;
    if (state.promise != Promise::kMoreInk) {
      next.trace = state.trace.without_cursor();
      if (const NodeId child = visit(next, corners)) {
        pending_.push_back({1, child, grammar_.kinds()[kind].likeliest, true});
      }
    }
    if (state.promise == Promise::kNoMoreInk) return;

    // Unless an action without ink may come next, a move must land where a stroke can begin.
    next.promise = Promise::kMoreInk;
    bool lands_anywhere = !state.trace.ink();
    Bitboard landings = 0;
    for (int later : grammar_.next_kinds(next.remaining, kind)) {
      if (grammar_.kinds()[later].inks) {
        landings |= useful_origins(next, corners, later);
      } else {
        lands_anywhere = lands_anywhere || is_worth_trying(next, corners, later);
      }
    }
    if (!lands_anywhere && !landings) return;
    budget_.spend(index_.usable(kind).size());
    for (Code code : index_.usable(kind)) {
      next.trace = state.trace;
      next.trace.move_cursor(grammar_[code].stroke.move);
      if (lands_anywhere || (cursor_cells(next.trace, corners) & landings)) {
        add_edge(code, next, corners);
      }
    }
  }

  void add_actions(const Partial& state, Bitboard corners, int kind_index) {
    const Kind& kind = grammar_.kinds()[kind_index];
    if (kind.only_moves && state.remaining > 1) return add_moves(state, corners, kind_index);
    const Promise promise = kind.inks || kind.places ? Promise::kNothing : state.promise;
    const int needed = ink_count(owed(state));
    const Bitboard cursors = cursor_cells(state.trace, corners);
    const auto add = [&](Code code) {
      const Stroke& stroke = grammar_[code].stroke;
      Partial next = after(state, kind_index, kind.places, promise);
      next.trace.apply(stroke, grammar_.grid());  // cannot overflow: the ink is on the example
      const Bitboard next_corners =
          kind.inks ? (cursors & index_.origins(code)) >>
                          cell_index(next.trace.cursor().down - stroke.move.down,
                                     next.trace.cursor().right - stroke.move.right)
                    : corners;
      if (capacity(next, next_corners) >= needed) add_edge(code, next, next_corners);
    };

    budget_.spend(index_.usable(kind_index).size());
    if (!kind.inks) {
      for (Code code : index_.usable(kind_index)) add(code);
    } else if (state.remaining == 2 && state.trace.copies() == 1 && only_inks(kind_index) &&
               !kind.places) {
      index_.next_to_last_strokes(kind_index, state.trace, cursors, owed(state)).for_each(add);
    } else {
      index_.strokes_from(kind_index, cursors).for_each(add);
    }
  }

  int capacity(const Partial& state, Bitboard corners) {
    const int ink = ink_count(state.trace.ink());
    // A trace that fits in one place only gains nothing from copies, now or later.
    const int copies = ink && ink_count(corners) == 1 ? StrokeIndex::kPinned : state.trace.copies();
    return state.placing
               ? ink * std::max(copies, 1) + index_.capacity(state.remaining, state.previous, 0, 1)
               : index_.capacity(state.remaining, state.previous, ink, copies);
  }

  bool only_inks(int kind) const {
    return grammar_.kinds()[kind].inks && !grammar_.kinds()[kind].adds_copies;
  }

  // The cells from which one more stroke could complete the example. The search tries many
  // cursors on one ink, so recent answers are kept.
  Bitboard finishing_origins(const Partial& state, Bitboard corners) {
    const Bitboard ink = state.trace.ink(), uncovered = owed(state);
    Finish& known = finishes_[((ink + 3 * uncovered) * 0x9e3779b97f4a7c15) >> 54];
    if (known.ink != ink || known.uncovered != uncovered) {
      known = {ink, uncovered, 0};
      for_each_cell(corners, [&](int corner) {
        known.origins |= index_.origins_covering(uncovered & ~(ink << corner));
      });
    }
    return known.origins;
  }

  double chance_of_covering(const Trace& trace, Bitboard corners, Bitboard cells) {
    if (!trace.ink()) return cells ? 0 : 1;
    if (trace.copies() > kFewCopies) {
      const Cloud left = left_after_placing(trace, corners, cells, 0);
      return left.size() ? left.weights[0] : 0;
    }
    std::array<Bitboard, 64> placements;
    std::size_t count = 0;
    for_each_cell(corners, [&](int corner) { placements[count++] = trace.ink() << corner; });
    double chance = covering_ways({placements.data(), count}, trace.copies(), cells);
    for (int copy = 0; copy < trace.copies(); ++copy)
      chance /= grammar_.grid().placement_count(trace.shape());
    return chance;
  }

  // In how many ways some placements, one for each copy, can cover the cells.
  int covering_ways(std::span<const Bitboard> placements, int copies, Bitboard cells) {
    int ways = 0;
    if (copies == 1) {
      for (Bitboard placement : placements) ways += !(cells & ~placement);
      return ways;
    }
    const int most = (copies - 1) * ink_count(placements.front());
    for (Bitboard placement : placements) {
      const Bitboard rest = cells & ~placement;
      if (ink_count(rest) <= most) ways += covering_ways(placements, copies - 1, rest);
    }
    budget_.spend(placements.size() * placements.size() / 4);
    return ways;
  }

  // The distribution of what stays of `cells` after all copies, where at most `spare` cells of
  // seen ink do.
  Cloud left_after_placing(const Trace& trace, Bitboard corners, Bitboard cells, int spare) {
    if (!trace.ink()) corners = 1;
    Bitboard reach = 0;
    for_each_cell(corners, [&](int corner) { reach |= trace.ink() << corner; });
    Cloud left;
    if (ink_count(cells & seen_ink_ & ~reach) > spare) return left;
    left.add(cells, 1);
    const double chance = 1.0 / grammar_.grid().placement_count(trace.shape());
    for (int to_come = trace.copies() - 1; to_come >= 0; --to_come) {
      const int most = spare + to_come * ink_count(trace.ink());
      budget_.spend(4 * left.size() * static_cast<std::size_t>(ink_count(corners)));
      merged_.clear();
      for (std::size_t i = 0; i < left.size(); ++i) {
        for_each_cell(corners, [&](int corner) {
          const Bitboard rest = left.images[i] & ~(trace.ink() << corner);
          if (ink_count(rest & seen_ink_) <= most) merged_[rest] += left.weights[i] * chance;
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
      for (const ParseEdge& edge : edges) {
        if (edge.idle) {
          added.possible_actions.insert(0);
        } else {
          added.possible_actions |= runs_as_[edge.action];
        }
      }
      graph_.edges_.insert(graph_.edges_.end(), edges.begin(), edges.end());
    }
    pending_.resize(first);
    return node;
  }

  static constexpr int kFewCopies = 3;  // counting their placements beats merging equal remainders
  static constexpr std::size_t kMostCoverings = std::size_t{1} << 19;

  ParseGraph& graph_;
  const Grammar& grammar_;
  const Bitboard seen_ink_;
  const bool by_completion_;
  StrokeIndex index_;
  Budget budget_;
  std::array<CodeSet, kCodeCount> runs_as_;
  FlatMap<PartialKey, NodeId> visited_;
  FlatMap<std::uint64_t, NodeId> node_by_edges_;
  FlatMap<Bitboard, double> merged_;
  struct Finish {
    Bitboard ink, uncovered, origins;
  };
  std::array<Finish, 1024> finishes_{};
  std::vector<char> precedes_last_stroke_;  // by kind: it adds no ink, and only a stroke may follow
  std::vector<ParseEdge> pending_;          // a stack: the edges of the nodes being visited
};

ParseGraph::ParseGraph(const Grammar& grammar, Observed example, std::size_t most_states,
                       const StopFlag& stop, bool by_completion) {
  Builder builder(*this, grammar, example, by_completion, most_states, stop);
  const Bitboard of_interest = by_completion ? example.inkable() : example.ink;
  for (int length = 1; length <= grammar.max_length(); ++length) {
    if (grammar.log_length_prior(length) == kLogZero) continue;
    roots_[length] = builder.visit({of_interest, {}, length, grammar.boundary(), false}, 0);
  }
}

}  // namespace gridmcmc
