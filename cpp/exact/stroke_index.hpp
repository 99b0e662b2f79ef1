// Where each stroke fits on one example, and the bounds that follow. They let the search for the
// example's programs leave a branch as soon as it cannot ink all of the example.
#pragma once

#include <array>
#include <vector>

#include "exact/code_set.hpp"
#include "program/grammar.hpp"

namespace gridmcmc {

class StrokeIndex {
 public:
  StrokeIndex(const Grammar& grammar, Bitboard example);

  // The cursor cells from which the action's ink lands on the example's.
  Bitboard origins(Code code) const { return origins_[code]; }
  Bitboard all_origins() const { return all_origins_; }
  // A kind's concrete actions, less those whose ink fits nowhere.
  const std::vector<Code>& usable(int kind) const { return usable_[kind]; }

  // An upper bound on the cells that a trace of `ink` cells, and `remaining` more actions, can ink.
  // `copies` is kPinned for a trace whose copies would all land on one another.
  static constexpr int kPinned = 0;
  int capacity(int remaining, int previous, int ink, int copies);

  // The cursor cells from which one stroke can ink all of `cells`.
  Bitboard origins_covering(Bitboard cells) const;

  // The actions of an inking kind that fit from at least one of the cursor cells.
  CodeSet strokes_from(int kind, Bitboard cursors) const;
  // Those of them after which one last action might still ink all of `uncovered`. The trace must
  // be one that is placed once, and the kind one that only inks.
  CodeSet next_to_last_strokes(int kind, const Trace& trace, Bitboard cursors, Bitboard uncovered);

 private:
  struct PlacedStroke {
    Bitboard ink;
    Bitboard origin;
  };
  struct StrokeFromCell {
    Bitboard ink;
    Bitboard reach;  // its ink, and every cell that a last stroke could ink after it
    Code code;
  };
  struct Origin {
    CodeSet codes;
    std::vector<StrokeFromCell> strokes;
    Bitboard ink = 0;  // of all of them
  };

  void index_stroke(Code code, Bitboard corners);
  void find_reaches(int kind);

  const Grammar& grammar_;
  int example_ink_;
  int largest_stroke_ = 0;
  std::array<Bitboard, kCodeCount> origins_{};
  Bitboard all_origins_ = 0;
  std::vector<std::vector<Code>> usable_;
  std::vector<int> most_ink_, most_copies_;  // by kind
  std::array<std::vector<PlacedStroke>, 64> strokes_through_;
  std::vector<std::array<Origin, 64>> origins_by_kind_;
  std::array<Bitboard, kCodeCount> inked_by_copies_{};  // scratch; zero between calls
  std::vector<std::vector<std::int16_t>> capacities_;   // a memo; -1 is not yet known
};

}  // namespace gridmcmc
