// The posterior cut into levels: sets of programs that have one likelihood.
//
// Nearly all of a graph holds programs of low likelihood and almost no mass, so only the levels
// above a floor are worked out, and the floor is lowered when that is not enough.
#pragma once

#include <optional>
#include <vector>

#include "exact/budget.hpp"
#include "exact/program_graph.hpp"

namespace gridmcmc {

struct Level {
  double log_likelihood;
  double mass;
};

class Levels {
 public:
  Levels(const ProgramGraph& graph, Budget& budget);

  // The heaviest level not yet taken, unless its mass is `enough` or less.
  std::optional<Level> take(double enough);
  // No level that is not yet taken is heavier than this.
  double heaviest_left() const;

  // Whether some way to finish from the node has this log likelihood. The question must come from
  // a prefix of a level that has been taken.
  bool reaches(NodeId node, double log_likelihood) const;

 private:
  struct Node {
    double best_so_far = kLogZero;  // the highest log likelihood of a way to the node
    double best_to_come = kLogZero;
    double below_floor = 1;  // the mass of the ways to finish that have no level listed
    std::uint32_t first_level = 0, level_count = 0;
  };

  std::span<const Level> of(NodeId node) const {
    return {levels_.data() + nodes_[node].first_level, nodes_[node].level_count};
  }
  void lower_floor();
  double gather(NodeId node, double shift, double share, double floor);
  void append_sorted(std::vector<Level>& list) const;

  const ProgramGraph& graph_;
  Budget& budget_;
  std::vector<Node> nodes_;
  std::vector<Level> levels_;  // for each node, of the likelihood that is still to come
  FlatMap<std::uint64_t, Level> gathered_;
  double best_ = kLogZero;
  double depth_ = 0;  // of the floor below the best log likelihood
  double below_floor_ = 1;
  double lowest_listed_;
  std::vector<Level> untaken_;  // the heaviest last
};

}  // namespace gridmcmc
