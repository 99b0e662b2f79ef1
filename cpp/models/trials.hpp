// Trials of the 9-way task, drawn from a model.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "program/grammar.hpp"

namespace gridmcmc {

// Three examples and the target, all of one concept, and then eight distractors.
using Trial = std::array<Bitboard, 12>;
inline constexpr int kImagesOfConcept = 4;

// Fills `images` from one concept, starting again from a new concept whenever one overflows.
// Returns that concept.
template <class DrawConcept, class DrawImage>
auto draw_concept_with_images(std::span<Bitboard> images, const DrawConcept& draw_concept,
                              const DrawImage& draw_image) {
  for (int attempt = 0; attempt < 1'000'000; ++attempt) {
    const auto drawn = draw_concept();
    std::size_t done = 0;
    for (; done < images.size(); ++done) {
      const std::optional<Bitboard> image = draw_image(drawn);
      if (!image) break;
      images[done] = *image;
    }
    if (done == images.size()) return drawn;
  }
  throw std::invalid_argument("nearly all programs overflow this grid; allow smaller sizes");
}

template <class DrawConcept, class DrawImage>
Trial trial_from(const DrawConcept& draw_concept, const DrawImage& draw_image) {
  Trial trial;
  draw_concept_with_images(std::span(trial).first(kImagesOfConcept), draw_concept, draw_image);
  for (std::size_t i = kImagesOfConcept; i < trial.size(); ++i) {
    draw_concept_with_images(std::span(trial).subspan(i, 1), draw_concept, draw_image);
  }
  return trial;
}

Trial draw_program_trial(const Grammar& grammar, Random& random);

}  // namespace gridmcmc
