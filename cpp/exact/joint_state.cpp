#include "exact/joint_state.hpp"

#include <algorithm>
#include <cmath>

namespace gridmcmc {
namespace {

// Two sets that differ by a share this light still have equal sketches with a chance below 1e-9.
// A set that may hold a lighter one is built, and hashed entry by entry.
constexpr double kLightestSketched = 0x1p-24;

// 40 bits of a weight, so that the order in which it was summed does not keep equal sets apart.
std::uint64_t rounded(double weight) {
  return (std::bit_cast<std::uint64_t>(weight) + 0x800) >> 12;
}

}  // namespace

JoinedExamples::JoinedExamples(const Grammar& grammar, std::span<const ParsedExample> parsed)
    : grammar(grammar), runs_edge(kCodeCount + grammar.code_count()) {
  for (const ParsedExample& given : parsed) {
    const ParseGraph& graph = *given.graph;
    Example example{given, std::vector<Sketch>(graph.size()), std::vector<double>(graph.size(), 1)};
    Random random(0);
    for (NodeId node = kEnd; node < graph.size(); ++node) {
      const bool placing = graph.is_placing(node);
      if (!placing) example.sketches[node] = {1, 1 + random.uniform(), 1 + random.uniform()};
      for (const ParseEdge& edge : graph.edges(node)) {
        if (placing) example.sketches[node].add(example.sketches[edge.child].times(edge.weight));
        const double after = graph.is_placing(edge.child) ? example.lightest[edge.child] : 1;
        example.lightest[node] = std::min(example.lightest[node], edge.weight * after);
      }
    }
    examples.push_back(std::move(example));
  }

  constexpr std::uint16_t kSpare = 2 * kCodeCount;
  sums_fed.fill({kSpare, kSpare + 1, kSpare + 2, kSpare + 3});
  for (int code = 1; code < grammar.code_count(); ++code) {
    const Action& action = grammar[static_cast<Code>(code)];
    const int idle = sum_index(static_cast<Code>(code), true);
    std::ranges::copy(action.generalisations, sums_fed[code].begin());
    sums_fed[idle][0] = static_cast<std::uint16_t>(idle);
    draw_chance[code] = 1.0 / static_cast<double>(action.draws.size());
    draw_chance[idle] = 1;
    for (Code draw : action.draws) runs_edge[code][draw] = true;
    runs_edge[idle][idle] = true;
  }
}

void JointStepper::LogProduct::multiply(double factor, int times) {
  for (int i = 0; i < times; ++i) {
    if (product < 1e-150) logarithm += std::log(std::exchange(product, 1.0));
    product *= factor;
  }
}

double JointStepper::LogProduct::value() const { return logarithm + std::log(product); }

JointStepper::JointStepper(const JoinedExamples& joined) : joined_(joined) {
  for (const ParsedExample& example : joined.examples) {
    weight_of_.resize(std::max(weight_of_.size(), example.graph->size()));
  }
  reached_.resize(weight_of_.size());
}

void JointStepper::follow(const JointStates& from, std::size_t state, Code action, bool idle,
                          JointStates& into) {
  for (std::size_t e = 0; e < joined_.examples.size(); ++e) {
    into.add_set(step(*joined_.examples[e].graph, from.set(state, e),
                      JoinedExamples::sum_index(action, idle)));
  }
}

void JointStepper::list_edges(const JointStates& states, std::size_t state,
                              std::vector<ProgramEdge>& edges, std::vector<Signature>* signatures) {
  list_candidates(states, state);
  for (std::size_t e = 0; e < joined_.examples.size() && !candidates_.empty(); ++e) {
    const JoinedExamples::Example& example = joined_.examples[e];
    const std::span<const Share> set = states.set(state, e);
    const double lightest =
        signatures ? sum_edges<true>(example, set) : sum_edges<false>(example, set);
    for (Candidate& candidate : candidates_) {
      const Sketch& sum = sums_[candidate.sum_index];
      candidate.likelihood.multiply(sum.total * joined_.draw_chance[candidate.sum_index],
                                    example.repeats);
      if (!signatures) {
        if (!example.repeats && sum.total > 0) candidate.likelihood.multiply(0, 1);
      } else if (sum.total == 0) {
        candidate.signature = {mix(candidate.signature.first), mix(candidate.signature.second)};
      } else if (lightest < kLightestSketched * sum.total) {
        hash_in_full(*example.graph, set, candidate);
      } else {
        const double scale = 1 / sum.total;
        candidate.signature = {mix(candidate.signature.first + rounded(sum.first * scale)),
                               mix(candidate.signature.second + rounded(sum.second * scale))};
      }
    }
  }
  for (const Candidate& candidate : candidates_) {
    const double log_likelihood = candidate.likelihood.value();
    if (std::isinf(log_likelihood)) continue;  // such as idle moves that one example lacks
    edges.push_back({log_likelihood, 0, kDead, static_cast<Code>(candidate.sum_index),
                     candidate.sum_index >= kCodeCount});
    if (signatures) signatures->push_back(candidate.signature);
  }
}

void JointStepper::list_candidates(const JointStates& states, std::size_t state) {
  CodeSet possible;
  for (std::size_t e = 0; e < joined_.examples.size(); ++e) {
    if (!joined_.examples[e].repeats) break;
    CodeSet here;
    for (const Share& share : states.set(state, e)) {
      here |= joined_.examples[e].graph->possible_actions(share.node);
    }
    possible = e == 0 ? here : possible & here;
  }
  candidates_.clear();
  const auto add = [&](Code code, bool idle) {
    const auto kind = static_cast<std::uint64_t>(joined_.grammar[code].kind);
    candidates_.push_back({JoinedExamples::sum_index(code, idle), {}, {mix(kind), mix(~kind)}});
  };
  possible.for_each([&](Code code) {
    if (code) return add(code, false);
    for (const Kind& kind : joined_.grammar.kinds()) {
      if (kind.only_moves) add(kind.likeliest, true);
    }
  });
}

// Fills the candidates' sums, and returns a lower bound on the weight of any node that they count.
// Other sums are written to as well, which is quicker than asking.
template <bool kSketches>
double JointStepper::sum_edges(const JoinedExamples::Example& example, std::span<const Share> set) {
  for (const Candidate& candidate : candidates_) sums_[candidate.sum_index] = {};
  double lightest = 1;
  for (const auto& [node, weight] : set) {
    const std::span<const ParseEdge> edges = example.graph->edges(node);
    work_ += edges.size();
    if (kSketches) lightest = std::min(lightest, weight * example.lightest[node]);
    for (const ParseEdge& edge : edges) {
      const auto& fed = joined_.sums_fed[JoinedExamples::sum_index(edge.action, edge.idle)];
      if constexpr (kSketches) {
        const Sketch term = example.sketches[edge.child].times(weight * edge.weight);
        for (int index : fed) sums_[index].add(term);
      } else {
        const double term = weight * edge.weight;
        for (int index : fed) sums_[index].total += term;
      }
    }
  }
  return lightest;
}

void JointStepper::hash_in_full(const ParseGraph& graph, std::span<const Share> set,
                                Candidate& candidate) {
  auto& [first, second] = candidate.signature;
  for (const auto& [node, weight] : step(graph, set, candidate.sum_index)) {
    const WideProduct product = multiply_wide(mix(node), mix(rounded(weight)) | 1);
    first += product.low;
    second += product.high;
  }
  candidate.signature = {mix(first), mix(second)};
}

// The set that an action leads to, scaled to sum to 1. It lasts until the next call.
std::span<const Share> JointStepper::step(const ParseGraph& graph, std::span<const Share> set,
                                          int sum_index) {
  const auto& runs = joined_.runs_edge[sum_index];
  // Branchless, because matches and new children are unpredictable.
  std::size_t matches = 0;
  for (const auto& [node, weight] : set) {
    const std::span<const ParseEdge> edges = graph.edges(node);
    if (matched_.size() < matches + edges.size()) matched_.resize(2 * (matches + edges.size()));
    work_ += edges.size();
    Share* const matched = matched_.data();
    for (const ParseEdge& edge : edges) {
      matched[matches] = {edge.child, weight * edge.weight};
      matches += runs[JoinedExamples::sum_index(edge.action, edge.idle)];
    }
  }
  std::size_t count = 0;
  double total = 0;
  const auto gather = [&](NodeId node, double weight) {
    reached_[count].node = node;
    count += weight_of_[node] == 0;
    weight_of_[node] += weight;
    total += weight;
  };
  const bool places = joined_.grammar[static_cast<Code>(sum_index)].stroke.places;
  for (const auto& [node, weight] : std::span(matched_).first(matches)) {
    if (!places) {
      gather(node, weight);
      continue;
    }
    work_ += graph.edges(node).size();
    for (const ParseEdge& edge : graph.edges(node)) gather(edge.child, weight * edge.weight);
  }
  const double scale = 1 / total;
  const std::span<Share> reached(reached_.data(), count);
  for (Share& share : reached) share.weight = scale * std::exchange(weight_of_[share.node], 0);
  return reached;
}

}  // namespace gridmcmc
