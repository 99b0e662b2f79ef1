// The concepts that can draw one image, without noise.
#pragma once

#include <set>

#include "figure/model.hpp"

namespace gridmcmc::figure {

class Support {
 public:
  Support(const FigureModel& model, Bitboard image, std::span<const ScoredFigure> drawing)
      : model_(&model), image_(image) {
    for (const ScoredFigure& entry : drawing) keys_.insert(key_of(entry.figure));
  }

  Bitboard image() const { return image_; }
  // False for one that stands for many shapes.
  bool has(const FigureConcept& figure) const { return keys_.contains(key_of(figure)); }

 private:
  using Key = std::tuple<ConceptKind, bool, std::uint8_t, std::uint32_t, std::uint64_t>;

  // A shape that turns is the same concept in every orientation.
  Key key_of(FigureConcept figure) const {
    if (figure.kind == ConceptKind::kOwnShape)
      figure.first =
          std::ranges::min(model_->own_shapes().orientations(figure.first, figure.variant), {},
                           &Shape::ink)
              .ink;
    return {figure.kind, figure.is_exchanged, figure.variant, figure.second, figure.first};
  }

  const FigureModel* model_;
  Bitboard image_;
  std::set<Key> keys_;
};

}  // namespace gridmcmc::figure
