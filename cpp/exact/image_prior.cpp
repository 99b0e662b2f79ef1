#include "exact/image_prior.hpp"

#include <cmath>
#include <map>

#include "exact/budget.hpp"
#include "exact/prior_graph.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kMostTableWork = 100'000'000;
constexpr std::size_t kMostTraces = 2'000'000;
constexpr std::size_t kMostImages = 6'000'000;
constexpr std::size_t kMostPairs = 2'000'000'000;
constexpr double kNegligibleShare = 1e-9;

// The images of a cloud that cover equally much of the seen ink, and stray equally far from it.
struct Stratum {
  Cloud cloud;
  double mass = 0;
  int covered = 0, strays = 0;
};

std::vector<Stratum> stratify(Cloud cloud, Observed seen) {
  if (seen.hidden) {
    for (Bitboard& image : cloud.images) image |= seen.hidden;
    FlatMap<Bitboard, double> scratch;
    cloud.merge_equal(scratch);
  }
  const int cover_counts = ink_count(seen.ink) + 1;
  std::vector<Stratum> strata(cover_counts * (kMaxSide * kMaxSide + 1));
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    const int covered = ink_count(cloud.images[i] & seen.ink),
              strays = seen.strays(cloud.images[i]);
    Stratum& stratum = strata[strays * cover_counts + covered];
    stratum.cloud.add(cloud.images[i], cloud.weights[i]);
    stratum.mass += cloud.weights[i];
    stratum.covered = covered;
    stratum.strays = strays;
  }
  std::erase_if(strata, [](const Stratum& stratum) { return stratum.mass == 0; });
  return strata;
}

}  // namespace

class ImagePrior::Builder {
 public:
  Builder(const Grammar& grammar, const StopFlag& stop)
      : grammar_(grammar),
        graph_(grammar),
        traces_(kMostTableWork, kMostTraces, stop),
        images_(kMostPairs, kMostImages, stop) {
    for (NodeId node = 0; node < graph_.size(); ++node) {
      const auto inks = [&](const ProgramEdge& edge) { return grammar.kind_of(edge.action).inks; };
      only_inks_.push_back(node > kEnd && std::ranges::all_of(graph_.edges(node), inks));
    }
  }

  void build(ImagePrior& prior) {
    for (auto& [next, cloud] : draw_trace(graph_.roots())) {
      if (next == kEnd) {
        prior.of_one_trace_ = std::move(cloud);
        continue;
      }
      cloud.merge_equal(scratch_);
      prior.products_.push_back({std::move(cloud), images_from(next)});
      images_.spend(prior.products_.back().first.size() * prior.products_.back().rest.size());
    }
  }

 private:
  using Traces = FlatMap<Trace, double>;

  // Whether ink at the cursor would leave the trace within the grid's size.
  bool is_within_reach(const Trace& trace) const {
    const auto [down, right] = trace.cursor();
    const Grid& grid = grammar_.grid();
    return down < grid.rows && trace.shape().rows - down <= grid.rows && right < grid.columns &&
           trace.shape().columns - right <= grid.columns;
  }

  // The images of one trace, by the node at which the program goes on after it.
  std::map<NodeId, Cloud> draw_trace(std::span<const ProgramRoot> starts) {
    std::vector<Traces> open(graph_.size()), placed(graph_.size());
    for (const ProgramRoot& start : starts) open[start.node][Trace()] = start.share;
    for (auto node = static_cast<NodeId>(graph_.size() - 1); node > kEnd; --node) {
      for (const auto& [trace, mass] : std::exchange(open[node], {})) {
        traces_.spend(graph_.edges(node).size());
        for (const ProgramEdge& edge : graph_.edges(node)) {
          const Stroke& stroke = grammar_[edge.action].stroke;
          Trace next = trace;
          if (!next.apply(stroke, grammar_.grid())) continue;
          if (!stroke.places && only_inks_[edge.child] && !is_within_reach(next)) continue;
          const bool ends = stroke.places || edge.child == kEnd;
          double& total = ends ? placed[edge.child][next.without_cursor()] : open[edge.child][next];
          if (total == 0) traces_.store(1);
          total += mass * edge.share;
        }
      }
    }
    std::map<NodeId, Cloud> clouds;
    for (NodeId node = kEnd; node < graph_.size(); ++node) {
      for (const auto& [trace, mass] : placed[node]) {
        const Grid& grid = grammar_.grid();
        images_.store(static_cast<std::size_t>(std::min(
            Cloud::count_of_copies(grid.placement_count(trace.shape()), trace.copies()), 1e9)));
        clouds[node].add_copies(trace.ink(), grid.corners(trace.shape()), trace.copies(), mass);
      }
    }
    return clouds;
  }

  // The images of all that a program draws from a node at which a trace begins.
  const Cloud& images_from(NodeId node) {
    if (known_.contains(node)) return known_[node];
    Cloud all, blank;
    blank.add(0, 1);
    for (auto& [next, cloud] : draw_trace(std::array{ProgramRoot{node, 0, 0, 1}})) {
      cloud.merge_equal(scratch_);
      const Cloud& rest = next == kEnd ? blank : images_from(next);
      images_.store(cloud.size() * rest.size());
      all.add_unions(cloud, rest);
    }
    all.merge_equal(scratch_);
    return known_[node] = std::move(all);
  }

  const Grammar& grammar_;
  const PriorGraph graph_;
  std::vector<char> only_inks_;  // by node: whether the next action is sure to ink
  Budget traces_, images_;
  std::map<NodeId, Cloud> known_;
  FlatMap<Bitboard, double> scratch_;
};

ImagePrior::ImagePrior(const Grammar& grammar, const StopFlag& stop) : grid_(grammar.grid()) {
  Builder(grammar, stop).build(*this);
}

double ImagePrior::chance(Observed image, double noise, const StopFlag& stop) const {
  grid_.check(image);
  const DistanceWeights by_distance(noise / (1 - noise));
  const PairSum pair_sum = chosen_pair_sum();
  Cloud blank;
  blank.add(image.hidden, 1);
  double sum = pair_sum(blank.view(), of_one_trace_.view(), image.inkable(), by_distance);

  struct Block {
    double bound;
    const Cloud *first, *rest;
  };
  for (const Product& product : products_) {
    const std::vector<Stratum> firsts = stratify(product.first, image),
                               rests = stratify(product.rest, image);
    std::vector<Block> blocks;
    for (const Stratum& first : firsts) {
      for (const Stratum& rest : rests) {
        const int fewest_flips = std::max(first.strays, rest.strays) +
                                 std::max(0, ink_count(image.ink) - first.covered - rest.covered);
        blocks.push_back(
            {first.mass * rest.mass * by_distance.whole[fewest_flips], &first.cloud, &rest.cloud});
      }
    }
    std::ranges::stable_sort(blocks, {}, &Block::bound);
    double allowance = kNegligibleShare * sum / static_cast<double>(products_.size());
    for (const auto& [bound, first, rest] : blocks) {
      if ((allowance -= bound) >= 0) continue;
      stop.check();
      const bool first_is_longer = first->size() > rest->size();
      sum += pair_sum((first_is_longer ? rest : first)->view(),
                      (first_is_longer ? first : rest)->view(), image.inkable(), by_distance);
    }
  }
  return sum * std::pow(1 - noise, grid_.cell_count() - ink_count(image.hidden));
}

}  // namespace gridmcmc
