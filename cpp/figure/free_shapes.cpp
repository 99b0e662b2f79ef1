#include "figure/free_shapes.hpp"

#include <map>

namespace gridmcmc::figure {
namespace {

struct Sheet {
  int rows, columns;
  std::vector<Bitboard> cells;
};

// The whole grid, or each half that a fold leaves, with its first column at the axis.
std::vector<Sheet> sheets_of(const Grid& grid, Fold fold) {
  // A narrow diagram is smaller, and no class changes when the grid is transposed.
  const bool is_turned =
      fold == Fold::kTopBottom || (fold == Fold::kNone && grid.columns > grid.rows);
  const int rows = is_turned ? grid.columns : grid.rows;
  const int columns = is_turned ? grid.rows : grid.columns;
  const auto cell = [&](int row, int column) {
    return Bitboard{1} << (is_turned ? cell_index(column, row) : cell_index(row, column));
  };
  std::vector<Sheet> sheets;
  const auto add = [&](int left, int right, int width) {
    Sheet& sheet = sheets.emplace_back(Sheet{rows, width, {}});
    for (int row = 0; row < rows; ++row) {
      for (int step = 0; step < width; ++step) {
        const Bitboard mirrored = fold == Fold::kNone ? 0 : cell(row, left - step);
        sheet.cells.push_back(cell(row, right + step) | mirrored);
      }
    }
  };
  if (fold == Fold::kNone) add(0, 0, columns);
  for (int axis = 1; fold != Fold::kNone && axis < 2 * columns - 2; ++axis) {
    const int left = axis / 2, right = axis - left;
    add(left, right, std::min(left + 1, columns - right));
  }
  return sheets;
}

}  // namespace

FreeShapes::FreeShapes(const Grid& grid, const std::vector<ShapeClass>& classes, Crew& crew)
    : grid_(grid), totals_(classes.size() * kStride) {
  using Plan = std::tuple<ShapeRule, int, int>;
  std::vector<Plan> plans;
  for (std::size_t c = 0; c < classes.size(); ++c) {
    const double weight = classes[c].corner_weight;
    for (ShapeRule rule : classes[c].rules) {
      rule.touches_left = classes[c].fold != Fold::kNone;
      for (Sheet& sheet : sheets_of(grid, classes[c].fold)) {
        const Plan plan{rule, sheet.rows, sheet.columns};
        const std::size_t diagram = std::ranges::find(plans, plan) - plans.begin();
        if (diagram == plans.size()) plans.push_back(plan);
        members_.push_back({c, diagram, std::move(sheet.cells), {1, weight, weight * weight}});
      }
    }
  }
  diagrams_.resize(plans.size());
  const Flips none(0);
  crew.run(plans.size(), [&](std::size_t d, std::size_t) {
    diagrams_[d] = std::make_unique<Diagram>(std::make_from_tuple<Diagram>(plans[d]));
    for (Member& member : members_) {
      if (member.diagram == d) sum(member, {0, grid.cells()}, none, member.totals.data());
    }
  });
  for (const Member& member : members_) {
    for (std::size_t ink = 0; ink < kStride; ++ink) {
      totals_[member.shape_class * kStride + ink] += member.totals[ink];
    }
  }
}

// Only the nodes that the example can reach are visited, so a clean image takes a single path.
void FreeShapes::sum(const Member& member, const Observed& observed, const Flips& flips,
                     double* by_ink) const {
  struct Reached {
    std::int32_t node;
    std::size_t least, end;  // of the amounts of ink so far
    std::array<double, kStride> weights;
  };
  thread_local std::vector<Reached> now, next;
  thread_local std::vector<std::size_t> places;  // in `next`, counted from 1; all zero between uses
  const auto& layers = diagrams_[member.diagram]->layers;
  if (layers[0].empty()) return;
  Bitboard covered = 0;
  for (Bitboard cells : member.cells) covered |= cells;
  now.assign(1, {0, 0, 1, {flips[ink_count(observed.ink & ~covered)]}});
  if (now[0].weights[0] == 0) return;

  const Bitboard blank = grid_.blank(observed);
  for (std::size_t step = 0; step < layers.size() && !now.empty(); ++step) {
    const Bitboard cells = member.cells[step];
    const std::array fits{flips[ink_count(cells & observed.ink)], flips[ink_count(cells & blank)]};
    const std::array<std::size_t, 2> added{0, static_cast<std::size_t>(ink_count(cells))};
    const std::size_t nodes = step + 1 < layers.size() ? layers[step + 1].size() : 1;
    if (places.size() < nodes) places.resize(nodes);
    next.clear();
    next.reserve(nodes);
    for (const Reached& from : now) {
      for (int ink : {0, 1}) {
        const auto [node, corners] = layers[step][from.node][ink];
        const std::size_t least = from.least + added[ink];
        if (node == Diagram::kNoNode || fits[ink] == 0 || least >= kStride) continue;
        const std::size_t end = std::min(from.end + added[ink], kStride);
        if (!places[node]) {
          next.push_back({node, least, end, {}});
          places[node] = next.size();
        }
        Reached& to = next[places[node] - 1];
        to.least = std::min(to.least, least);
        to.end = std::max(to.end, end);
        const double weight = fits[ink] * member.by_corners[corners];
        const double* __restrict source = &from.weights[from.least];
        double* __restrict target = &to.weights[least];
        for (std::size_t i = 0; i < end - least; ++i) target[i] += weight * source[i];
      }
    }
    for (const Reached& to : next) places[to.node] = 0;
    now.swap(next);
  }
  for (const Reached& last : now) {
    for (std::size_t ink = last.least; ink < last.end; ++ink) by_ink[ink] += last.weights[ink];
  }
}

void FreeShapes::sum_class(std::size_t shape_class, const Observed& observed, const Flips& flips,
                           std::span<double> all) const {
  const std::size_t first = shape_class * kStride;
  for (const Member& member : members_) {
    if (member.shape_class == shape_class) sum(member, observed, flips, &all[first]);
  }
  for (std::size_t i = first; i < first + kStride; ++i)
    all[i] = all[i] > 0 ? all[i] / totals_[i] : 0;
}

// The sum over all amounts of ink together, in which each inked cell counts for the tilt.
FreeShapes::Tilts FreeShapes::tilted_sum(const Member& member, const Observed& observed,
                                         const Flips& flips, const Tilts& tilts) const {
  const auto& layers = diagrams_[member.diagram]->layers;
  if (layers[0].empty()) return {};
  Bitboard covered = 0;
  for (Bitboard cells : member.cells) covered |= cells;
  std::vector<Tilts> now(1), next;
  now[0].fill(flips[ink_count(observed.ink & ~covered)]);
  for (std::size_t step = 0; step < layers.size(); ++step) {
    const Bitboard cells = member.cells[step];
    std::array<std::array<Tilts, 3>, 2> weights;  // by ink and corners
    for (std::size_t t = 0; t < tilts.size(); ++t) {
      const double tilt = ink_count(cells) == 2 ? tilts[t] * tilts[t] : tilts[t];
      for (int corners = 0; corners < 3; ++corners) {
        const double weight = member.by_corners[corners];
        weights[0][corners][t] = weight * flips[ink_count(cells & observed.ink)];
        weights[1][corners][t] = weight * flips[ink_count(cells & grid_.blank(observed))] * tilt;
      }
    }
    // Entry 0 takes the edges that lead nowhere, since a branch would be unpredictable.
    static_assert(Diagram::kNoNode == -1);
    next.assign(1 + (step + 1 < layers.size() ? layers[step + 1].size() : 1), {});
    for (std::size_t node = 0; node < layers[step].size(); ++node) {
      const Tilts from = now[node + (step > 0)];
      for (int ink : {0, 1}) {
        const auto [to, corners] = layers[step][node][ink];
        for (std::size_t t = 0; t < tilts.size(); ++t)
          next[to + 1][t] += weights[ink][corners][t] * from[t];
      }
    }
    now.swap(next);
  }
  return now[1];
}

// Chernoff's bound: the images with k cells sum to at most the tilted sum over tilt^k.
std::vector<double> FreeShapes::bounds(const Observed& observed, const Flips& flips) const {
  const double root = std::sqrt(flips.odds);
  const Tilts tilts{flips.odds, root, 1, 1 / root};
  std::vector<double> result(size());
  for (const Member& member : members_) {
    Tilts sums = tilted_sum(member, observed, flips, tilts);
    for (std::size_t i = member.shape_class * kStride; class_of(i) == member.shape_class; ++i) {
      if (totals_[i] > 0) result[i] += std::ranges::min(sums) / totals_[i];
      for (std::size_t t = 0; t < tilts.size(); ++t) sums[t] /= tilts[t];
    }
  }
  return result;
}

void FreeShapes::draw(std::size_t index, Random& random, std::span<Bitboard> out) const {
  std::vector<double> weights;
  for (const Member& member : members_) {
    weights.push_back(member.shape_class == index / kStride ? member.totals[index % kStride] : 0);
  }
  std::map<std::size_t, std::vector<Bitboard*>> by_member;
  for (Bitboard& image : out) by_member[random.weighted(weights, totals_[index])].push_back(&image);
  for (const auto& [member, images] : by_member) {
    draw_from(members_[member], index % kStride, random, images);
  }
}

void FreeShapes::draw_from(const Member& member, std::size_t ink, Random& random,
                           std::span<Bitboard* const> out) const {
  const auto& layers = diagrams_[member.diagram]->layers;
  const std::size_t amounts = ink + 1;
  // For each layer and node, the weight of the ways to finish with each amount of ink.
  std::vector<std::vector<double>> ways(layers.size() + 1);
  ways.back().assign(amounts, 0);
  ways.back()[0] = 1;
  const auto through = [&](std::size_t step, Diagram::Edge edge, std::size_t left) {
    if (edge.next == Diagram::kNoNode) return 0.0;
    return member.by_corners[edge.corners] * ways[step + 1][edge.next * amounts + left];
  };
  for (std::size_t step = layers.size(); step-- > 0;) {
    const auto added = static_cast<std::size_t>(ink_count(member.cells[step]));
    ways[step].reserve(layers[step].size() * amounts);
    for (const Diagram::Node& node : layers[step]) {
      for (std::size_t left = 0; left < amounts; ++left) {
        ways[step].push_back(through(step, node[0], left) +
                             (left >= added ? through(step, node[1], left - added) : 0));
      }
    }
  }
  for (Bitboard* image : out) {
    *image = 0;
    std::size_t node = 0, left = ink;
    for (std::size_t step = 0; step < layers.size(); ++step) {
      const Diagram::Node& edges = layers[step][node];
      const double share_of_blank =
          through(step, edges[0], left) / ways[step][node * amounts + left];
      const bool is_ink = random.uniform() > share_of_blank;
      if (is_ink) {
        *image |= member.cells[step];
        left -= ink_count(member.cells[step]);
      }
      node = edges[is_ink].next;
    }
  }
}

}  // namespace gridmcmc::figure
