#include "exact/levels.hpp"

#include <algorithm>
#include <cmath>

namespace gridmcmc {
namespace {

constexpr double kSameLevel = 1e-9;  // log likelihoods this close differ by rounding alone
// Levels are worked out this far below the floor, so that it cuts none of the listed ones in two.
constexpr double kFloorMargin = 1e-6;
constexpr std::size_t kManyLevels = 1024;
constexpr double kFirstDepth = 7;
constexpr double kDeepening = 1.4;

}  // namespace

Levels::Levels(const ProgramGraph& graph, Budget& budget)
    : graph_(graph), budget_(budget), nodes_(graph.size()), lowest_listed_(-kLogZero) {
  nodes_[kEnd] = {0, 0, 0, 0, 1};
  for (NodeId node = kEnd + 1; node < graph.size(); ++node) {
    double best = kLogZero;
    for (const ProgramEdge& edge : graph.edges(node)) {
      best = std::max(best, edge.log_likelihood + nodes_[edge.child].best_to_come);
    }
    nodes_[node].best_to_come = best;
  }
  for (const ProgramRoot& root : graph.roots()) {
    nodes_[root.node].best_so_far = 0;
    best_ = std::max(best_, nodes_[root.node].best_to_come);
  }
  for (auto node = static_cast<NodeId>(graph.size() - 1); node > kEnd; --node) {
    if (nodes_[node].best_so_far == kLogZero) continue;
    for (const ProgramEdge& edge : graph.edges(node)) {
      double& best = nodes_[edge.child].best_so_far;
      best = std::max(best, nodes_[node].best_so_far + edge.log_likelihood);
    }
  }
}

std::optional<Level> Levels::take(double enough) {
  while (below_floor_ > std::max(enough, untaken_.empty() ? 0 : untaken_.back().mass)) {
    lower_floor();
  }
  if (untaken_.empty() || untaken_.back().mass <= enough) return std::nullopt;
  const Level level = untaken_.back();
  untaken_.pop_back();
  return level;
}

double Levels::heaviest_left() const {
  return std::max(below_floor_, untaken_.empty() ? 0 : untaken_.back().mass);
}

bool Levels::reaches(NodeId node, double log_likelihood) const {
  const std::span<const Level> levels = of(node);
  const auto found =
      std::ranges::lower_bound(levels, log_likelihood - kSameLevel, {}, &Level::log_likelihood);
  return found != levels.end() && found->log_likelihood <= log_likelihood + kSameLevel;
}

void Levels::lower_floor() {
  depth_ = std::max(kFirstDepth, kDeepening * depth_);
  const double floor = best_ - depth_;
  levels_.assign(1, {0, 1});
  for (NodeId id = kEnd + 1; id < graph_.size(); ++id) {
    Node& node = nodes_[id];
    const double needed = floor - kFloorMargin - node.best_so_far;
    if (!(node.best_to_come >= needed)) continue;
    std::size_t most = 0;
    for (const ProgramEdge& edge : graph_.edges(id)) most += of(edge.child).size();
    if (most > kManyLevels || id % 64 == 0) budget_.check();
    gathered_.clear(most);
    node.below_floor = 0;
    for (const ProgramEdge& edge : graph_.edges(id)) {
      node.below_floor += gather(edge.child, edge.log_likelihood, edge.share, needed);
    }
    budget_.store(gathered_.size() / 2 -
                  std::min<std::size_t>(node.level_count, gathered_.size()) / 2);
    node.first_level = static_cast<std::uint32_t>(levels_.size());
    node.level_count = static_cast<std::uint32_t>(gathered_.size());
    append_sorted(levels_);
  }

  gathered_.clear();
  below_floor_ = 0;
  for (const ProgramRoot& root : graph_.roots()) {
    below_floor_ += gather(root.node, 0, root.share, floor - kFloorMargin);
  }
  std::vector<Level> sorted;
  append_sorted(sorted);
  const double listed_before = lowest_listed_;
  for (std::size_t i = 0; i < sorted.size();) {
    // Rounding may have cut a level in two, and no program may be in two levels.
    Level level = sorted[i];
    while (++i < sorted.size() &&
           sorted[i].log_likelihood - sorted[i - 1].log_likelihood < 2 * kSameLevel) {
      level.mass += sorted[i].mass;
    }
    if (level.log_likelihood < floor) {
      below_floor_ += level.mass;
    } else if (level.log_likelihood < listed_before - kSameLevel) {
      untaken_.push_back(level);
      lowest_listed_ = std::min(lowest_listed_, level.log_likelihood);
    }
  }
  std::ranges::stable_sort(untaken_, {}, &Level::mass);
}

// Adds the node's levels from `floor` up to those being gathered, and returns the mass left out.
double Levels::gather(NodeId node, double shift, double share, double floor) {
  double left_out = nodes_[node].below_floor;
  for (const Level& level : of(node)) {
    const double log_likelihood = level.log_likelihood + shift;
    if (log_likelihood < floor) {
      left_out += level.mass;
      continue;
    }
    const auto rounded = static_cast<std::int64_t>(log_likelihood * (-10 / kSameLevel) + 0.5);
    Level& same = gathered_[static_cast<std::uint64_t>(rounded)];
    same = {log_likelihood, same.mass + level.mass * share};
  }
  return share * left_out;
}

void Levels::append_sorted(std::vector<Level>& list) const {
  const auto first = static_cast<std::ptrdiff_t>(list.size());
  for (const auto& entry : gathered_) list.push_back(entry.value);
  std::ranges::sort(list.begin() + first, list.end(), {}, &Level::log_likelihood);
}

}  // namespace gridmcmc
