#include "exact/predictive.hpp"

#include "exact/prior_graph.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kMostPredictiveWork = 1'000'000'000;
constexpr std::size_t kMostWaitingShares = 16'000'000;
constexpr double kLeastWeight = 1e-280;

// A weighted set of parse nodes, summed as they are added.
class ParseSet {
 public:
  explicit ParseSet(const ParseGraph& graph) : graph_(graph), weights_(graph.size()) {}

  void add(NodeId node, double weight) {
    if (weights_[node] == 0) nodes_.push_back(node);
    weights_[node] += std::max(weight, kLeastWeight);
  }

  // Empties the set. A node that places a trace is replaced by the nodes that it leads to.
  template <class Visit>
  void take(const Visit& visit) {
    for (std::size_t i = 0, count = nodes_.size(); i < count; ++i) {
      if (!graph_.is_placing(nodes_[i])) continue;
      const double weight = std::exchange(weights_[nodes_[i]], 0);
      for (const ParseEdge& edge : graph_.edges(nodes_[i])) add(edge.child, weight * edge.weight);
    }
    for (NodeId node : nodes_) {
      if (weights_[node] > 0) visit(node, std::exchange(weights_[node], 0));
    }
    nodes_.clear();
  }

 private:
  const ParseGraph& graph_;
  std::vector<double> weights_;
  std::vector<NodeId> nodes_;
};

// A ProgramGraph marks its idle moves. In a PriorGraph any move may turn out to be idle.
template <class Graph>
bool may_be_idle(const Grammar& grammar, const ProgramEdge& edge) {
  return std::is_same_v<Graph, PriorGraph> ? grammar.kind_of(edge.action).only_moves : edge.idle;
}

// Where each edge of a parse leads from one node of the graph of programs.
template <class Graph>
class Successors {
 public:
  explicit Successors(const Grammar& grammar) : grammar_(grammar) {}

  // Leaves out the edges that no parse can follow.
  void load(std::span<const ProgramEdge> edges, const CodeSet& possible) {
    for (int index : used_) by_edge_[index].clear();
    used_.clear();
    for (const ProgramEdge& edge : edges) {
      const Kind& kind = grammar_.kind_of(edge.action);
      if (may_be_idle<Graph>(grammar_, edge) && possible.contains(0))
        add(JoinedExamples::sum_index(kind.likeliest, true), edge.child, edge.share);
      if (edge.idle || !possible.contains(edge.action)) continue;
      const std::vector<Code>& draws = grammar_[edge.action].draws;
      for (Code draw : draws) add(draw, edge.child, edge.share / static_cast<double>(draws.size()));
    }
  }

  std::span<const Share> of(const ParseEdge& edge) const {
    return by_edge_[JoinedExamples::sum_index(edge.action, edge.idle)];
  }

 private:
  void add(int index, NodeId child, double chance) {
    std::vector<Share>& list = by_edge_[index];
    if (list.empty()) used_.push_back(index);
    if (list.empty() || list.back().node != child) list.push_back({child, 0});
    list.back().weight += chance;
  }

  const Grammar& grammar_;
  std::array<std::vector<Share>, 2 * kCodeCount> by_edge_;
  std::vector<int> used_;
};

}  // namespace

template <class Graph>
Predictive<Graph>::Predictive(const Graph& programs)
    : programs_(programs), actions_(programs.size()) {
  for (NodeId node = kEnd + 1; node < programs.size(); ++node) {
    for (const ProgramEdge& edge : programs.edges(node)) {
      if (!edge.idle) actions_[node].insert(edge.action);
      if (may_be_idle<Graph>(programs.grammar(), edge)) actions_[node].insert(0);
    }
  }
}

template <class Graph>
std::vector<double> Predictive<Graph>::chances_of_ends(const ParseGraph& image,
                                                       const StopFlag& stop) const {
  Budget budget(kMostPredictiveWork, 0, stop);
  std::vector<std::vector<Share>> waiting(programs_.size());
  std::size_t waiting_count = 0;
  for (const ProgramRoot& root : programs_.roots()) {
    if (image.root(root.length) == kDead) continue;
    waiting[root.node].push_back({image.root(root.length), root.share});
    ++waiting_count;
  }
  std::vector<Share> parses;
  ParseSet here(image), finished(image);
  Successors<Graph> successors(programs_.grammar());
  for (auto node = static_cast<NodeId>(programs_.size() - 1); node > kEnd; --node) {
    if (waiting[node].empty()) continue;
    std::size_t work = waiting[node].size();
    waiting_count -= work;
    for (const Share& share : std::exchange(waiting[node], {})) here.add(share.node, share.weight);
    parses.clear();
    CodeSet possible;
    here.take([&](NodeId parse, double weight) {
      parses.push_back({parse, weight});
      possible |= image.possible_actions(parse);
    });
    successors.load(programs_.edges(node), possible);
    for (const auto& [parse, weight] : parses) {
      work += image.edges(parse).size();
      for (const ParseEdge& edge : image.edges(parse)) {
        for (const Share& next : successors.of(edge)) {
          const double chance = weight * edge.weight * next.weight;
          if (next.node == kEnd) {
            finished.add(edge.child, chance);
          } else if (!(actions_[next.node] & image.possible_actions(edge.child)).empty() ||
                     image.is_placing(edge.child)) {
            waiting[next.node].push_back({edge.child, chance});
            ++waiting_count;
          }
        }
      }
      if (waiting_count > kMostWaitingShares) throw TooLarge("too many programs fit this image");
    }
    budget.spend(work);
  }
  std::vector<double> chances(image.size());
  finished.take([&](NodeId end, double chance) { chances[end] = chance; });
  return chances;
}

template class Predictive<ProgramGraph>;
template class Predictive<PriorGraph>;

}  // namespace gridmcmc
