// Reading a program off one example: a random template is filled in with strokes that lie on the
// example's ink, preferring those that cover more of what is left.
#pragma once

#include <optional>
#include <vector>

#include "program/grammar.hpp"

namespace gridmcmc {

class Tracer {
 public:
  // With `tolerant`, strokes may stray off the ink by a cell, and some ink may stay uncovered.
  Tracer(const Grammar& grammar, Observed example, bool tolerant);

  // A program without `any` that may well draw the example; nothing if this attempt failed.
  std::optional<Program> trace(Program shape_of_program, Random& random) const;

 private:
  struct PlacedStroke {
    Code code;
    Offset cursor;
    Bitboard ink;
    double fit;  // below 1 if it strays
  };
  class Attempt;

  const Grammar& grammar_;
  Observed example_;
  bool tolerant_;
  std::vector<std::vector<PlacedStroke>> strokes_by_kind_;
  // [kind][displacement]: a moving action with that displacement, or 0.
  std::vector<std::array<Code, 15 * 15>> move_by_displacement_;
};

}  // namespace gridmcmc
