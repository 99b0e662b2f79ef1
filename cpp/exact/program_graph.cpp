#include "exact/program_graph.hpp"

#include <algorithm>
#include <memory>

#include "exact/budget.hpp"
#include "support/log_math.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kMostWork = 600'000'000;
constexpr std::size_t kMostStored = 40'000'000;  // in shares; a node or an edge counts as four
constexpr std::size_t kMostSetsPerBlock = 768;

// The first edge that led to a node: all that is needed to find its joint state.
struct Arrival {
  std::uint32_t parent;  // its place in the layer before, or kRoot
  Code action;
  bool idle;
};
constexpr std::uint32_t kRoot = ~std::uint32_t{0};

// Consecutive nodes of one layer, which one thread handles.
struct Block {
  JointStates states;
  std::vector<ProgramEdge> edges;
  std::vector<std::uint32_t> first_edges{0};
  std::vector<Signature> signatures;  // by edge
};

// The nodes that have the same number of actions to come.
struct Layer {
  std::vector<Arrival> arrivals;
  std::size_t block_size = 1;
  std::vector<Block> blocks;
  NodeId first_node = kEnd;
};

}  // namespace

// Goes down the layers to find the nodes, and back up to sum their scores. Threads share out each
// layer, and only the merging of equal states, which fixes the numbering, is done by one.
class ProgramGraph::Builder {
 public:
  Builder(ProgramGraph& graph, std::span<const ParsedExample> examples, double limits_share,
          Crew& crew, const StopFlag& stop)
      : graph_(graph),
        grammar_(graph.grammar_),
        joined_(grammar_, examples),
        crew_(crew),
        budget_(share_of(kMostWork, limits_share), share_of(kMostStored, limits_share), stop),
        steppers_(crew.size()) {}

  void build() {
    const int longest = grammar_.max_length();
    for (int remaining = longest; remaining >= 1; --remaining) {
      if (has_root(remaining)) layers_[remaining].arrivals.push_back({kRoot, 0, false});
      expand(remaining);
      if (remaining > 1) merge_children(remaining);
    }
    auto count = static_cast<NodeId>(graph_.nodes_.size());
    for (int remaining = 1; remaining <= longest; ++remaining) {
      layers_[remaining].first_node = count;
      count += static_cast<NodeId>(layers_[remaining].arrivals.size());
    }
    graph_.nodes_.resize(count);
    for (int remaining = 1; remaining <= longest; ++remaining) {
      sum_scores(remaining);
      const Layer& layer = layers_[remaining];
      const auto root = static_cast<NodeId>(layer.first_node + layer.arrivals.size() - 1);
      if (has_root(remaining) && !graph_.edges(root).empty()) {
        graph_.roots_.push_back({root, remaining, grammar_.log_length_prior(remaining)});
      }
    }
  }

 private:
  bool has_root(int length) const {
    return std::ranges::all_of(joined_.examples, [&](const ParsedExample& example) {
      return !example.repeats || example.graph->root(length) != kDead;
    });
  }

  void expand(int remaining) {
    Layer& layer = layers_[remaining];
    layer.block_size =
        crew_.block_size(layer.arrivals.size(), kMostSetsPerBlock / joined_.examples.size());
    layer.blocks.resize((layer.arrivals.size() + layer.block_size - 1) / layer.block_size);
    crew_.run(layer.blocks.size(), [&](std::size_t block, std::size_t worker) {
      if (!steppers_[worker]) steppers_[worker] = std::make_unique<JointStepper>(joined_);
      expand_block(remaining, block, *steppers_[worker]);
    });
    for (Block& block : layers_[remaining + 1].blocks) block.states = JointStates();
  }

  void expand_block(int remaining, std::size_t index, JointStepper& stepper) {
    Layer& layer = layers_[remaining];
    const Layer& above = layers_[remaining + 1];
    const std::size_t first = index * layer.block_size;
    const std::size_t count = std::min(layer.block_size, layer.arrivals.size() - first);
    Block block;
    block.states = JointStates(joined_.examples.size());
    for (const Arrival& arrival : std::span(layer.arrivals).subspan(first, count)) {
      if (remaining == 1) block.states.clear();
      if (arrival.parent == kRoot) {
        for (const ParsedExample& example : joined_.examples) {
          const Share root{example.graph->root(remaining), 1};
          block.states.add_set({&root, root.node != kDead});
        }
      } else {
        stepper.follow(above.blocks[arrival.parent / above.block_size].states,
                       arrival.parent % above.block_size, arrival.action, arrival.idle,
                       block.states);
      }
      stepper.list_edges(block.states, block.states.count() - 1, block.edges,
                         remaining > 1 ? &block.signatures : nullptr);
      block.first_edges.push_back(static_cast<std::uint32_t>(block.edges.size()));
    }
    if (remaining == 1) block.states = JointStates();
    budget_.spend(stepper.take_work());
    budget_.store(4 * (count + block.edges.size()) + block.states.share_count());
    layer.blocks[index] = std::move(block);
  }

  // Gives each edge its child's place in the next layer, counted from 1.
  void merge_children(int remaining) {
    std::vector<Arrival>& arrivals = layers_[remaining - 1].arrivals;
    std::size_t edge_count = 0;
    for (const Block& block : layers_[remaining].blocks) edge_count += block.edges.size();
    FlatMap<Signature, NodeId> places;
    places.clear(edge_count / 2);
    std::uint32_t parent = 0;
    for (Block& block : layers_[remaining].blocks) {
      budget_.check();
      for (std::size_t node = 1; node < block.first_edges.size(); ++node, ++parent) {
        for (std::size_t i = block.first_edges[node - 1]; i < block.first_edges[node]; ++i) {
          ProgramEdge& edge = block.edges[i];
          NodeId& place = places[block.signatures[i]];
          if (!place) {
            arrivals.push_back({parent, edge.action, edge.idle});
            place = static_cast<NodeId>(arrivals.size());
          }
          edge.child = place;
        }
      }
      block.signatures = std::vector<Signature>();
    }
  }

  void sum_scores(int remaining) {
    Layer& layer = layers_[remaining];
    crew_.run(layer.blocks.size(), [&](std::size_t index, std::size_t) {
      budget_.check();
      Block& block = layer.blocks[index];
      for (std::size_t i = 0; i + 1 < block.first_edges.size(); ++i) {
        const std::size_t place = index * layer.block_size + i;
        const Arrival& arrival = layer.arrivals[place];
        Node& node = graph_.nodes_[layer.first_node + place];
        node.log_priors = grammar_.log_kind_priors(remaining, arrival.parent == kRoot
                                                                  ? grammar_.boundary()
                                                                  : grammar_[arrival.action].kind);
        finish(node,
               {block.edges.data() + block.first_edges[i],
                block.edges.data() + block.first_edges[i + 1]},
               layers_[remaining - 1].first_node);
      }
    });
    for (Block& block : layer.blocks) graph_.edge_blocks_.push_back(std::move(block.edges));
  }

  // Numbers the children, drops the edges to those that lead nowhere, and shares out the rest.
  void finish(Node& node, std::span<ProgramEdge> edges, NodeId first_child) const {
    std::size_t kept = 0;
    node.log_best = kLogZero;
    for (ProgramEdge edge : edges) {
      edge.child = edge.child ? first_child + edge.child - 1 : kEnd;
      const Node& child = graph_.nodes_[edge.child];
      if (child.log_best == kLogZero) continue;
      const Action& action = grammar_[edge.action];
      const double of_kind = node.log_priors[action.kind] + edge.log_likelihood;
      node.log_best = std::max(node.log_best, of_kind + action.log_prior + child.log_best);
      edge.share = of_kind + (edge.idle ? 0 : action.log_prior) + child.log_total;
      edges[kept++] = edge;
    }
    node.edges = edges = edges.first(kept);
    double total = 0;
    for (ProgramEdge& edge : edges) total += edge.share = std::exp(edge.share - node.log_best);
    for (ProgramEdge& edge : edges) edge.share /= total;
    node.log_total = node.log_best + std::log(total);
  }

  ProgramGraph& graph_;
  const Grammar& grammar_;
  const JoinedExamples joined_;
  Crew& crew_;
  SharedBudget budget_;
  std::vector<std::unique_ptr<JointStepper>> steppers_;  // by worker
  std::array<Layer, kMaxActions + 2> layers_;            // by the number of actions to come
};

ProgramGraph::ProgramGraph(const Grammar& grammar, std::span<const ParsedExample> examples,
                           double limits_share, Crew& crew, const StopFlag& stop)
    : grammar_(grammar) {
  Builder(*this, examples, limits_share, crew, stop).build();
  LogSum evidence;
  for (const ProgramRoot& root : roots_) evidence.add(root.log_prior + log_total(root.node));
  log_evidence_ = evidence.value();
  for (ProgramRoot& root : roots_)
    root.share = std::exp(root.log_prior + log_total(root.node) - log_evidence_);
}

}  // namespace gridmcmc
