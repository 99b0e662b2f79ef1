#include "exact/queries.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

namespace gridmcmc {
namespace {

// A move has two edges at most: its own, and the idle one of its kind.
double log_likelihood_from(const ProgramGraph& graph, NodeId node, Program rest) {
  if (!rest.codes) return 0;
  const Code idle = graph.grammar().kind_of(rest[0]).likeliest;
  for (const ProgramEdge& edge : graph.edges(node)) {
    if (edge.action != (edge.idle ? idle : rest[0])) continue;
    const double later = log_likelihood_from(graph, edge.child, rest.from(1));
    if (later > kLogZero) return edge.log_likelihood + later;
  }
  return kLogZero;
}

}  // namespace

double log_likelihood(const ProgramGraph& graph, Program program) {
  const auto root = std::ranges::find(graph.roots(), program.size(), &ProgramRoot::length);
  return root == graph.roots().end() ? kLogZero : log_likelihood_from(graph, root->node, program);
}

// From the last action back: each node gets the distribution of the rest of the template.
std::vector<WeightedProgram> template_masses(const ProgramGraph& graph, const StopFlag& stop) {
  using Suffix = FlatMap<Program, double>::Entry;
  std::vector<Suffix> suffixes{{Program{}, 1}};
  std::vector<std::size_t> first_suffix{0, 0, 1};  // kDead has none, and kEnd the empty one
  const auto suffixes_of = [&](NodeId node) {
    return std::span(suffixes).subspan(first_suffix[node],
                                       first_suffix[node + 1] - first_suffix[node]);
  };
  FlatMap<Program, double> masses;
  for (NodeId node = kEnd + 1; node < graph.size(); ++node) {
    stop.check_turn(node);
    masses.clear();
    for (const ProgramEdge& edge : graph.edges(node)) {
      const Program kind{graph.grammar().kind_of(edge.action).codes.front()};
      for (const auto& [rest, mass] : suffixes_of(edge.child)) {
        masses[kind + rest] += edge.share * mass;
      }
    }
    suffixes.insert(suffixes.end(), masses.begin(), masses.end());
    first_suffix.push_back(suffixes.size());
  }

  std::vector<WeightedProgram> templates;
  for (const ProgramRoot& root : graph.roots()) {
    for (const auto& [shape_of_program, mass] : suffixes_of(root.node)) {
      templates.push_back({shape_of_program, std::log(root.share * mass)});
    }
  }
  std::ranges::sort(templates, heavier);
  return templates;
}

// A best-first search whose bound is exact, so it never opens a prefix in vain.
std::vector<WeightedProgram> best_programs(const ProgramGraph& graph, std::size_t count,
                                           const StopFlag& stop) {
  struct Prefix {
    double rank;  // the best score that it can reach, rounded so that ties are ties
    Program program;
    double log_score;
    NodeId node;

    // Among ties the longer prefix goes first, so one program is finished before the next begins.
    bool operator<(const Prefix& other) const {
      return std::tuple(rank, program.size(), other.program) <
             std::tuple(other.rank, other.program.size(), program);
    }
  };
  std::priority_queue<Prefix> open;
  const auto reach = [&](Program program, double log_score, NodeId node) {
    open.push({std::round((log_score + graph.log_best(node)) * 1e10), program, log_score, node});
  };
  for (const ProgramRoot& root : graph.roots()) {
    reach({}, root.log_prior - graph.log_evidence(), root.node);
  }
  std::vector<WeightedProgram> best;
  while (best.size() < count && !open.empty()) {
    stop.check();
    const Prefix prefix = open.top();
    open.pop();
    if (prefix.node == kEnd) best.push_back({prefix.program, prefix.log_score});
    for (const ProgramEdge& edge : graph.edges(prefix.node)) {
      for (Code action : graph.actions(edge)) {
        reach(prefix.program + Program{action},
              prefix.log_score + graph.log_prior(prefix.node, action) + edge.log_likelihood,
              edge.child);
      }
    }
  }
  return best;
}

std::vector<Program> draw_programs(const ProgramGraph& graph, std::size_t count, Random& random,
                                   const StopFlag& stop) {
  std::vector<Program> programs;
  std::vector<double> shares;
  for (const ProgramRoot& root : graph.roots()) shares.push_back(root.share);
  while (!shares.empty() && programs.size() < count) {
    stop.check_turn(programs.size());
    Program program;
    for (NodeId node = graph.roots()[random.weighted(shares, 1)].node; node != kEnd;) {
      const std::span<const ProgramEdge> edges = graph.edges(node);
      const ProgramEdge* edge = edges.data();
      for (double left = random.uniform(); edge != &edges.back(); ++edge) {
        if ((left -= edge->share) <= 0) break;
      }
      program = program + Program{edge->idle ? graph.grammar().kind_of(edge->action).draw(random)
                                             : edge->action};
      node = edge->child;
    }
    programs.push_back(program);
  }
  return programs;
}

double count_programs(const ProgramGraph& graph) {
  std::vector<double> paths(graph.size());
  paths[kEnd] = 1;
  for (NodeId node = kEnd + 1; node < graph.size(); ++node) {
    for (const ProgramEdge& edge : graph.edges(node)) {
      paths[node] += static_cast<double>(graph.actions(edge).size()) * paths[edge.child];
    }
  }
  double total = 0;
  for (const ProgramRoot& root : graph.roots()) total += paths[root.node];
  return total;
}

}  // namespace gridmcmc
