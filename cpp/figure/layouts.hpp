// One shape on the grid: alone, or with copies of itself.
#pragma once

#include "figure/catalogue.hpp"

namespace gridmcmc::figure {

struct Layout {
  int copies;         // 1 to 3; three only of tiny shapes
  Relation relation;  // between every two
  int mirror;         // the orientation of the second copy
};

inline constexpr int kMostTinyCells = 4;

// Number shape * layouts + layout is uniform over all ways to place the copies.
class Layouts : public Source {
 public:
  Layouts(const Catalogue& catalogue, const std::vector<Layout>& layouts);

  std::size_t size() const override { return unions_.size(); }
  bool is_possible(std::size_t index) const override;
  void likelihoods(const Observed& observed, const Flips& flips, std::span<double> out) const;
  void draw(std::size_t index, Random& random, std::span<Bitboard> out) const override;

 private:
  // An image is the union of one from each list.
  struct Unions {
    std::span<const Bitboard> outer, inner;
    std::uint32_t shape;
    int most_ink;
  };

  Unions lay_out(std::uint32_t shape, const Layout& layout);
  std::span<const Bitboard> kept(std::vector<Bitboard> images);

  const Catalogue& catalogue_;
  std::vector<std::vector<Bitboard>> lists_;
  std::vector<Unions> unions_;
  std::vector<double> ones_;
};

}  // namespace gridmcmc::figure
