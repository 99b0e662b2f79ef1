#include "exact/concepts.hpp"

#include <algorithm>
#include <cmath>

#include "exact/levels.hpp"
#include "exact/open_traces.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kMostSplitWork = 40'000'000;
constexpr std::size_t kMostSplitStored = 10'000'000;
// Once there is something to show, each concept that was asked for gets this much work.
constexpr std::size_t kWorkPerConcept = 150'000;

// Follows the programs of one level through the graph, this time running them in full. Prefixes
// that reach one node with the same traces travel together.
class LevelSplitter {
 public:
  LevelSplitter(const ProgramGraph& graph, const Levels& levels, Budget& budget)
      : graph_(graph), levels_(levels), budget_(budget), open_(graph.grammar(), budget) {
    for (int code = 1; code < graph.grammar().code_count(); ++code) {
      const std::size_t draws = graph.grammar()[static_cast<Code>(code)].draws.size();
      draw_chance_[code] = draws > 1 ? Fingerprint(draws).inverse() : Fingerprint();
    }
  }

  std::size_t work() const { return open_.work(); }

  void split(double log_likelihood, ConceptTable& table) {
    std::vector<Group> groups, finished;
    for (const auto& [node, length, log_prior, share] : graph_.roots()) {
      if (!levels_.reaches(node, log_likelihood)) continue;
      groups.push_back({node, log_likelihood, share, 0, {}, {}, OpenTraces::kEmpty});
    }
    while (!groups.empty()) {
      position_.clear();
      std::vector<Group> next;
      for (const Group& group : groups) {
        for (const ProgramEdge& edge : graph_.edges(group.node)) {
          if (levels_.reaches(edge.child, group.likelihood_to_come - edge.log_likelihood)) {
            follow(group, edge, edge.child == kEnd ? finished : next);
          }
        }
      }
      groups = std::move(next);
    }
    for (const Group& group : finished) table.add(group.placed, group.simplest, group.mass);
  }

 private:
  struct Group {
    NodeId node;
    double likelihood_to_come;  // a logarithm
    double mass;                // the posterior chance of any of its prefixes
    double simplest_log_prior;
    Program simplest;
    Fingerprint placed;  // the traces placed so far, divided by the open trace's number of draws
    OpenTraces::Id open;
  };

  void follow(const Group& group, const ProgramEdge& edge, std::vector<Group>& into) {
    Group next = group;
    next.node = edge.child;
    next.likelihood_to_come -= edge.log_likelihood;
    next.mass *= edge.share;
    next.simplest_log_prior += graph_.log_prior(group.node, edge.action);
    next.simplest = group.simplest + Program{edge.action};
    if (!edge.idle) {
      next.placed = group.placed * draw_chance_[edge.action];
      if (edge.child == kEnd || graph_.grammar()[edge.action].stroke.places) {
        next.placed = next.placed * open_.placed_after(group.open, edge.action);
        next.open = OpenTraces::kEmpty;
      } else {
        next.open = open_.after(group.open, edge.action);
      }
    }

    budget_.spend(1);
    const Fingerprint state = next.placed * open_.fingerprint(next.open);
    std::size_t& position = position_[{state.value(), edge.child}];
    if (position == 0) {
      budget_.store(1);
      into.push_back(next);
      position = into.size();
      return;
    }
    Group& same = into[position - 1];
    same.mass += next.mass;
    const double gap = next.simplest_log_prior - same.simplest_log_prior;
    if (gap > 1e-9 || (gap > -1e-9 && next.simplest < same.simplest)) {
      same.simplest = next.simplest;
      same.simplest_log_prior = next.simplest_log_prior;
    }
  }

  const ProgramGraph& graph_;
  const Levels& levels_;
  Budget& budget_;
  OpenTraces open_;
  std::array<Fingerprint, kCodeCount> draw_chance_;
  FlatMap<std::pair<std::uint64_t, std::uint64_t>, std::size_t> position_;  // counted from 1
};

}  // namespace

std::vector<Concept> best_concepts(const ProgramGraph& graph, std::size_t count,
                                   const StopFlag& stop) {
  if (count == 0 || graph.roots().empty()) return {};
  ConceptTable table(graph.grammar());
  std::vector<Concept> best;
  double unsplit = 0;  // no concept that is not in the table is heavier than this
  try {
    Budget budget(kMostSplitWork, kMostSplitStored, stop);
    Levels levels(graph, budget);
    LevelSplitter splitter(graph, levels, budget);
    while (true) {
      const std::optional<Level> level = levels.take(best.size() == count ? best.back().mass : 0);
      unsplit = level ? level->mass : 0;
      const bool has_leader = !best.empty() && best[0].mass >= unsplit;
      if (!level || (has_leader && splitter.work() / count > kWorkPerConcept)) break;
      splitter.split(level->log_likelihood, table);
      best = table.heaviest(count);
      unsplit = levels.heaviest_left();
    }
  } catch (const TooLarge&) {
    // The concepts of the levels that were finished are still exact.
  }
  if (!best.empty() && best[0].mass >= unsplit) {
    std::erase_if(best, [&](const Concept& entry) { return entry.mass < unsplit; });
  }
  return best;
}

}  // namespace gridmcmc
