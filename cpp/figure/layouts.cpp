#include "figure/layouts.hpp"

#include <utility>

namespace gridmcmc::figure {
namespace {

constexpr std::array<Bitboard, 1> kNothing{0};

}  // namespace

Layouts::Layouts(const Catalogue& catalogue, const std::vector<Layout>& layouts)
    : catalogue_(catalogue), ones_(kMaxSide * kMaxSide, 1) {
  for (std::uint32_t shape = 0; shape < catalogue.shapes.size(); ++shape) {
    for (const Layout& layout : layouts) unions_.push_back(lay_out(shape, layout));
  }
}

std::span<const Bitboard> Layouts::kept(std::vector<Bitboard> images) {
  if (images.size() > ones_.size()) ones_.resize(images.size(), 1);
  return images.empty() ? std::span<const Bitboard>() : lists_.emplace_back(std::move(images));
}

Layouts::Unions Layouts::lay_out(std::uint32_t shape, const Layout& layout) {
  const std::vector<Bitboard>& placed = catalogue_.placed[shape];
  const Bitboard ink = catalogue_.shapes[shape].ink;
  Unions unions{kNothing, {}, shape, layout.copies * ink_count(ink)};
  if (layout.copies == 1) {
    unions.inner = placed;
    return unions;
  }
  if (layout.copies == 3 && ink_count(ink) > kMostTinyCells) return unions;
  const Shape second = oriented(ink, layout.mirror);
  const std::span others = second.ink == ink ? placed : kept(placements(catalogue_.grid, second));
  if (layout.copies == 2 && layout.relation == kAnywhere) {
    return {placed, others, shape, unions.most_ink};
  }
  std::vector<Bitboard> images;
  for (std::size_t a = 0; a < placed.size(); ++a) {
    const Surroundings first(placed[a]);
    const bool is_ordered = second.ink != ink || layout.relation == kAnywhere;
    for (std::size_t b = is_ordered ? 0 : a + 1; b < others.size(); ++b) {
      const Bitboard both = placed[a] | others[b];
      if (!first.has(layout.relation, others[b])) continue;
      if (layout.copies == 2 || layout.relation == kAnywhere) {
        images.push_back(both);
        continue;
      }
      const Surroundings two(both);
      for (Bitboard third : others.subspan(b + 1)) {
        if (two.has(layout.relation, third)) images.push_back(both | third);
      }
    }
  }
  unions.inner = kept(std::move(images));
  if (layout.relation == kAnywhere) unions.outer = placed;
  return unions;
}

bool Layouts::is_possible(std::size_t index) const { return !unions_[index].inner.empty(); }

void Layouts::likelihoods(const Observed& observed, const Flips& flips,
                          std::span<double> out) const {
  const int seen_ink = ink_count(observed.ink);
  std::array<Bitboard, kMaxSide * kMaxSide> outer;
  std::uint32_t last_shape = -1;
  Bitboard corners_inside = 0;
  for (std::size_t i = 0; i < unions_.size(); ++i) {
    const Unions& unions = unions_[i];
    out[i] = 0;
    if (unions.inner.empty() || (flips.odds == 0 && unions.most_ink < seen_ink)) continue;
    if (flips.odds == 0 && std::exchange(last_shape, unions.shape) != unions.shape) {
      corners_inside =
          catalogue_.grid.corners_inside(catalogue_.shapes[last_shape], observed.inkable());
    }
    if (flips.odds == 0 && !corners_inside) continue;
    std::size_t count = 0;
    for (Bitboard image : unions.outer) {
      if (flips.odds > 0 || !(image & ~observed.inkable()))
        outer[count++] = image | observed.hidden;
    }
    const std::span<const double> ones = ones_;
    out[i] = flips.pair_sum({std::span(outer).first(count), ones.first(count)},
                            {unions.inner, ones.first(unions.inner.size())}, observed.inkable(),
                            flips.weights) /
             static_cast<double>(unions.outer.size() * unions.inner.size());
  }
}

void Layouts::draw(std::size_t index, Random& random, std::span<Bitboard> out) const {
  for (Bitboard& image : out) {
    image = random.pick(unions_[index].outer);
    image |= random.pick(unions_[index].inner);
  }
}

}  // namespace gridmcmc::figure
