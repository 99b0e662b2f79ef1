// Where a prefix of a program leaves the parses of all the examples, and where each action leads
// from there.
//
// After a prefix, each example's ParseGraph is in a weighted set of nodes: a value follows one
// edge, and `any` follows all of them. The sets are scaled to sum to 1, and the factors go on the
// edges, so prefixes whose sets agree up to a factor have one future.
#pragma once

#include <span>
#include <vector>

#include "exact/parse_graph.hpp"

namespace gridmcmc {

struct ParsedExample {
  const ParseGraph* graph;
  int repeats;  // 0 for a non-member, which no program may be able to draw. Its set may be empty.
};

struct ProgramEdge {
  double log_likelihood;
  double share;  // the chance that a posterior draw which has reached the edge's node takes it
  NodeId child;
  Code action;
  // The edge stands for all values of a move after which its trace gets no more ink, and `action`
  // is the likeliest of them.
  bool idle;
};

struct Share {
  NodeId node;
  double weight;
};

// Joint states, end to end. Each has one set for each example.
class JointStates {
 public:
  explicit JointStates(std::size_t examples = 0) : examples_(examples) {}

  std::span<const Share> set(std::size_t state, std::size_t example) const {
    const std::size_t* bounds = &starts_[state * examples_ + example];
    return {shares_.data() + bounds[0], shares_.data() + bounds[1]};
  }
  std::size_t count() const { return (starts_.size() - 1) / examples_; }
  std::size_t share_count() const { return shares_.size(); }

  void add_set(std::span<const Share> set) {
    shares_.insert(shares_.end(), set.begin(), set.end());
    starts_.push_back(shares_.size());
  }
  void clear() {
    shares_.clear();
    starts_.resize(1);
  }

 private:
  std::size_t examples_;
  std::vector<Share> shares_;
  std::vector<std::size_t> starts_{0};
};

// 128 bits that stand for a joint state and the kind of action that led to it.
using Signature = std::pair<std::uint64_t, std::uint64_t>;

// A weighted set's total and two random projections of it. All three are linear in the weights, so
// the sketch of the set that an action leads to is a sum over edges, and most such sets, which have
// been met before, never need to be built.
struct alignas(16) Sketch {
  double total = 0, first = 0, second = 0, unused = 0;

  void add(const Sketch& other) {
    *this = {total + other.total, first + other.first, second + other.second,
             unused + other.unused};
  }
  Sketch times(double factor) const {
    return {total * factor, first * factor, second * factor, unused * factor};
  }
};

// What the threads of one join share, with non-members last. Never changes after construction.
struct JoinedExamples {
  JoinedExamples(const Grammar& grammar, std::span<const ParsedExample> parsed);

  struct Example : ParsedExample {
    std::vector<Sketch> sketches;  // by node: itself, or what it becomes once its trace is placed
    std::vector<double> lightest;  // by node: the least weight that one action passes on
  };

  // An edge adds to the sums of the actions that can run as it: up to four, or else spare sums.
  // The sum of a kind's idle moves is at kCodeCount plus its likeliest code.
  static constexpr int kSumCount = 2 * kCodeCount + kMostGeneralisations;
  static int sum_index(Code code, bool idle) { return code + (idle ? kCodeCount : 0); }

  const Grammar& grammar;
  std::vector<Example> examples;
  std::array<std::array<std::uint16_t, kMostGeneralisations>, 2 * kCodeCount> sums_fed{};
  std::array<double, 2 * kCodeCount> draw_chance{};
  std::vector<std::array<bool, 2 * kCodeCount>> runs_edge;  // by the action, then the edge
};

// One thread's means of moving between joint states.
class JointStepper {
 public:
  explicit JointStepper(const JoinedExamples& joined);

  // Adds to `into` the state that an edge of `state` leads to.
  void follow(const JointStates& from, std::size_t state, Code action, bool idle,
              JointStates& into);

  // Adds an edge, without its child, for each action that all examples allow, and for the idle
  // moves of each kind. Unless `signatures` is null, adds those of the states that they lead to.
  void list_edges(const JointStates& states, std::size_t state, std::vector<ProgramEdge>& edges,
                  std::vector<Signature>* signatures);

  // The parse edges read since the last call.
  std::size_t take_work() { return std::exchange(work_, 0); }

 private:
  // Multiplies probabilities with few logarithms and no underflow.
  struct LogProduct {
    void multiply(double factor, int times);
    double value() const;
    double product = 1, logarithm = 0;
  };
  struct Candidate {
    int sum_index;
    LogProduct likelihood;
    Signature signature;
  };

  void list_candidates(const JointStates& states, std::size_t state);
  template <bool kSketches>
  double sum_edges(const JoinedExamples::Example& example, std::span<const Share> set);
  void hash_in_full(const ParseGraph& graph, std::span<const Share> set, Candidate& candidate);
  std::span<const Share> step(const ParseGraph& graph, std::span<const Share> set, int sum_index);

  const JoinedExamples& joined_;
  std::vector<Candidate> candidates_;
  std::array<Sketch, JoinedExamples::kSumCount> sums_;
  std::vector<Share> matched_, reached_;
  std::vector<double> weight_of_;  // by node; zero between steps
  std::size_t work_ = 0;
};

}  // namespace gridmcmc
