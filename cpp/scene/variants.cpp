#include "scene/variants.hpp"

namespace gridmcmc::SCENE {
namespace {

constexpr double kUpright = 0.5, kStretched = 0.7, kOfStatic = 0.5;

}  // namespace

Variants::Variants(std::span<const Board> originals, const Background& background)
    : background_(background), of_ink_(background.grid().cell_count() + 1) {
  std::vector<double> chances;
  for (Board original : originals) {
    if (kIsWide && original && background.looks_like_static(original)) {
      const double share = kOfStatic / static_cast<double>(originals.size());
      static_inks_.push_back(ink_count(original));
      of_ink_[ink_count(original)] += share, static_share_ += share;
    }
    for (int way = 0; way < kOrientations; ++way) {
      const Shape& shape = shapes_.emplace_back(oriented(original, way));
      chances.push_back((kUpright * (way == 0) + (1 - kUpright) / kOrientations) /
                        static_cast<double>(originals.size()));
      if (!background.grid().holds(shape)) continue;
      by_shape_[shape.ink] += chances.back() * (1 - kStretched);
      by_skeleton_[skeleton_of(shape.ink).ink] += chances.back() * kStretched;
    }
  }
  picks_ = Discrete(chances);
}

Board Variants::draw(Random& random) const {
  if (kIsWide && random.uniform() < static_share_)
    return background_.draw_static(random.pick(static_inks_), random);
  const Shape& shape = shapes_[picks_.draw(random)];
  const Grid& grid = background_.grid();
  if (!shape.ink || !grid.holds(shape) || random.uniform() > kStretched)
    return place(shape, grid, random);
  const Shape skeleton = skeleton_of(shape.ink);
  return stretched(skeleton.ink, {draw_subset(grid.rows + 1, skeleton.rows + 1, random),
                                  draw_subset(grid.columns + 1, skeleton.columns + 1, random)});
}

double Variants::chance(const Board& image) const {
  const Grid& grid = background_.grid();
  const int inked = ink_count(image);
  const double of_static = of_ink_[inked] * background_.static_chance(inked);
  const Shape shape = shape_of(image), skeleton = skeleton_of(image);
  const double *moved = by_shape_.find(shape.ink), *stretches = by_skeleton_.find(skeleton.ink);
  if (!image || !stretches) return of_static;
  return of_static + kWhole * (1 - static_share_) *
                         ((moved ? *moved / grid.placement_count(shape) : 0) +
                          *stretches / subset_count(grid.rows + 1, skeleton.rows + 1) /
                              subset_count(grid.columns + 1, skeleton.columns + 1));
}

}  // namespace gridmcmc::SCENE
