#include "exact/program_graph.hpp"

#include <algorithm>

#include "exact/budget.hpp"
#include "support/log_math.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kMostWork = 600'000'000;
constexpr std::size_t kMostEdges = 10'000'000;

struct Share {
  NodeId node;
  double weight;
};
using Shares = std::vector<Share>;

// 128 bits that stand for a node's weighted sets. Weights are rounded to 40 bits first, so that
// the order in which they were summed does not keep equal sets apart.
using Signature = std::pair<std::uint64_t, std::uint64_t>;

void sign(Signature& signature, std::size_t example, const Shares& shares) {
  for (const auto& [node, weight] : shares) {
    const std::uint64_t rounded = (std::bit_cast<std::uint64_t>(weight) + 0x800) >> 12;
    const auto product = static_cast<unsigned __int128>(mix(std::uint64_t{example} << 32 | node)) *
                         (mix(rounded) | 1);
    signature.first += static_cast<std::uint64_t>(product);
    signature.second += static_cast<std::uint64_t>(product >> 64);
  }
}

// Multiplies probabilities with few logarithms and no underflow.
class LogProduct {
 public:
  void multiply(double factor, int times) {
    for (int i = 0; i < times; ++i) {
      if (product_ < 1e-150) logarithm_ += std::log(std::exchange(product_, 1.0));
      product_ *= factor;
    }
  }
  double value() const { return logarithm_ + std::log(product_); }

 private:
  double product_ = 1;
  double logarithm_ = 0;
};

}  // namespace

class ProgramGraph::Builder {
 public:
  Builder(ProgramGraph& graph, std::span<const ParsedExample> examples, const StopFlag& stop)
      : graph_(graph),
        grammar_(graph.grammar_),
        examples_(examples),
        budget_(kMostWork, kMostEdges, stop),
        last_chances_(examples.size()) {
    std::size_t largest = 0;
    for (const ParsedExample& example : examples)
      largest = std::max(largest, example.graph->size());
    slot_of_.resize(largest);
    for (int remaining = 0; remaining <= grammar_.max_length(); ++remaining) {
      levels_[remaining].sets.resize(examples.size());
      levels_[remaining].successors.resize(examples.size() * bucket_count());
    }
    for (int code = 1; code < grammar_.code_count(); ++code) {
      draw_chance_[code] =
          1.0 / static_cast<double>(grammar_[static_cast<Code>(code)].draws.size());
    }
  }

  NodeId build_root(int length) {
    for (std::size_t e = 0; e < examples_.size(); ++e) {
      const NodeId root = examples_[e].graph->root(length);
      if (root == kDead) return kDead;
      levels_[length].sets[e].assign(1, {root, 1});
    }
    return expand(length, grammar_.boundary());
  }

 private:
  struct Level {
    std::vector<Shares> sets;        // by example: the node being expanded
    std::vector<Shares> successors;  // by example and bucket; empty between expansions
    std::vector<ProgramEdge> edges;
  };

  NodeId expand(int remaining, int previous) {
    Level& level = levels_[remaining];
    level.edges.clear();
    const CodeSet possible = possible_in_all(level);
    if (possible.empty()) return kDead;
    if (remaining == 1) {
      add_last_edges(level, possible);
    } else {
      add_inner_edges(remaining, possible);
    }
    return add_node(remaining, previous);
  }

  CodeSet possible_in_all(const Level& level) {
    CodeSet all;
    for (std::size_t e = 0; e < examples_.size(); ++e) {
      CodeSet some;
      for (const Share& share : level.sets[e]) {
        some |= examples_[e].graph->possible_actions(share.node);
      }
      all = e == 0 ? some : all & some;
    }
    return all;
  }

  void add_last_edges(Level& level, const CodeSet& possible) {
    for (std::size_t e = 0; e < examples_.size(); ++e) {
      auto& chances = last_chances_[e];
      possible.for_each([&](Code code) { chances[code] = 0; });
      for (const Share& share : level.sets[e]) {
        const std::span<const ParseEdge> edges = examples_[e].graph->edges(share.node);
        budget_.spend(edges.size());
        for (const ParseEdge& edge : edges) {
          for (Code general : grammar_[edge.action].generalisations) {
            chances[general] += share.weight * edge.weight;
          }
        }
      }
    }
    possible.for_each([&](Code code) {
      LogProduct likelihood;
      for (std::size_t e = 0; e < examples_.size(); ++e) {
        likelihood.multiply(last_chances_[e][code] * draw_chance_[code], examples_[e].repeats);
      }
      level.edges.push_back({likelihood.value(), kEnd, code});
    });
  }

  // There is a bucket for each action, and then one for the idle moves of each kind.
  std::size_t bucket_count() const { return grammar_.code_count() + grammar_.kinds().size(); }
  std::size_t idle_bucket(int kind) const { return grammar_.code_count() + kind; }
  Shares& successors(int remaining, std::size_t example, std::size_t bucket) {
    return levels_[remaining].successors[example * bucket_count() + bucket];
  }

  void add_inner_edges(int remaining, const CodeSet& possible) {
    Level& level = levels_[remaining];
    for (std::size_t e = 0; e < examples_.size(); ++e) {
      Shares* const buckets = &successors(remaining, e, 0);
      for (const Share& share : level.sets[e]) {
        const std::span<const ParseEdge> edges = examples_[e].graph->edges(share.node);
        budget_.spend(8 * edges.size());
        for (const ParseEdge& edge : edges) {
          const Share next{edge.child, share.weight * edge.weight};
          const Action& action = grammar_[edge.action];
          if (edge.idle) {
            if (possible.contains(0)) buckets[idle_bucket(action.kind)].push_back(next);
            continue;
          }
          for (Code general : action.generalisations) {
            if (possible.contains(general)) buckets[general].push_back(next);
          }
        }
      }
    }

    possible.for_each([&](Code code) {
      if (code == 0) return add_idle_edges(remaining);
      const ProgramEdge edge = follow(remaining, code, code, draw_chance_[code]);
      if (edge.child != kDead) level.edges.push_back(edge);
    });
  }

  void add_idle_edges(int remaining) {
    for (int kind = 0; kind < grammar_.boundary(); ++kind) {
      const std::vector<Code>& codes = grammar_.kinds()[kind].codes;
      if (!grammar_.kinds()[kind].only_moves) continue;
      const ProgramEdge edge = follow(remaining, idle_bucket(kind), codes.front(), 1);
      for (std::size_t i = 0; edge.child != kDead && i < codes.size(); ++i) {
        levels_[remaining].edges.push_back({edge.log_likelihood, edge.child, codes[i], true});
      }
    }
  }

  // Empties a bucket into the sets of the next level, and finds or builds their node.
  ProgramEdge follow(int remaining, std::size_t bucket, Code code, double chance) {
    const Action& action = grammar_[code];
    Signature signature{remaining, action.kind};
    LogProduct likelihood;
    bool alive = true;
    for (std::size_t e = 0; e < examples_.size(); ++e) {
      Shares& set = levels_[remaining - 1].sets[e];
      Shares& reached = successors(remaining, e, bucket);
      alive = alive && !reached.empty();
      set.clear();
      for (const auto& [node, weight] : reached) gather(set, node, weight);
      reached.clear();
      if (action.stroke.places) follow_placements(*examples_[e].graph, set);
      likelihood.multiply(normalise(set) * chance, examples_[e].repeats);
      sign(signature, e, set);
    }
    if (!alive) return {kLogZero, kDead, code};
    if (const NodeId* known = node_by_signature_.find(signature)) {
      return {likelihood.value(), *known, code};
    }
    const NodeId child = expand(remaining - 1, action.kind);
    budget_.store(2);
    return {likelihood.value(), node_by_signature_[signature] = child, code};
  }

  // Adds weight to a node of the set. A stale slot is harmless: it is checked before use.
  void gather(Shares& set, NodeId node, double weight) {
    std::uint32_t& slot = slot_of_[node];
    if (slot < set.size() && set[slot].node == node) {
      set[slot].weight += weight;
    } else {
      slot = static_cast<std::uint32_t>(set.size());
      set.push_back({node, weight});
    }
  }

  void follow_placements(const ParseGraph& graph, Shares& set) {
    std::swap(set, unplaced_);
    set.clear();
    for (const Share& share : unplaced_) {
      budget_.spend(2 * graph.edges(share.node).size());
      for (const ParseEdge& edge : graph.edges(share.node)) {
        gather(set, edge.child, share.weight * edge.weight);
      }
    }
  }

  static double normalise(Shares& set) {
    double total = 0;
    for (const Share& share : set) total += share.weight;
    const double scale = 1 / total;
    for (Share& share : set) share.weight *= scale;
    return total;
  }

  NodeId add_node(int remaining, int previous) {
    const std::vector<ProgramEdge>& edges = levels_[remaining].edges;
    if (edges.empty()) return kDead;
    budget_.store(1 + edges.size());
    const auto id = static_cast<NodeId>(graph_.nodes_.size());
    const std::size_t first = graph_.edges_.size();
    Node& node = graph_.nodes_.emplace_back(Node{static_cast<std::uint32_t>(first),
                                                 static_cast<std::uint32_t>(edges.size()),
                                                 remaining, previous, 0, kLogZero});
    graph_.edges_.insert(graph_.edges_.end(), edges.begin(), edges.end());
    for (const ProgramEdge& edge : edges) {
      node.log_best =
          std::max(node.log_best, graph_.log_score(id, edge) + graph_.log_best(edge.child));
    }
    double total = 0;
    for (const ProgramEdge& edge : edges) {
      total += graph_.shares_.emplace_back(
          std::exp(graph_.log_score(id, edge) + graph_.log_total(edge.child) - node.log_best));
    }
    for (std::size_t i = first; i < graph_.shares_.size(); ++i) graph_.shares_[i] /= total;
    node.log_total = node.log_best + std::log(total);
    return id;
  }

  ProgramGraph& graph_;
  const Grammar& grammar_;
  std::span<const ParsedExample> examples_;
  Budget budget_;
  std::array<Level, kMaxActions + 1> levels_;  // by the number of actions remaining
  std::array<double, kCodeCount> draw_chance_{};
  std::vector<std::array<double, kCodeCount>> last_chances_;
  std::vector<std::uint32_t> slot_of_;
  Shares unplaced_;
  FlatMap<Signature, NodeId> node_by_signature_;
};

ProgramGraph::ProgramGraph(const Grammar& grammar, std::span<const ParsedExample> examples,
                           const StopFlag& stop)
    : grammar_(grammar) {
  Builder builder(*this, examples, stop);
  LogSum evidence;
  for (int length = 1; length <= grammar.max_length(); ++length) {
    const NodeId node = builder.build_root(length);
    if (node == kDead) continue;
    roots_.push_back({node, grammar.log_length_prior(length)});
    evidence.add(roots_.back().log_prior + log_total(node));
  }
  log_evidence_ = evidence.value();
}

}  // namespace gridmcmc
