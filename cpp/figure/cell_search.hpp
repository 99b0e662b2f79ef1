// Branch and bound over the cells of an unknown shape.
//
// It serves where there are too many alignments, as with many examples of a small or symmetric
// shape. The bound on a partial shape is the product of the examples' norms over its free cells.
#pragma once

#include <functional>

#include "figure/alignment.hpp"
#include "support/log_math.hpp"
#include "support/stopping.hpp"

namespace gridmcmc::figure {

class CellSearch {
 public:
  using Visit = std::function<void(Bitboard shape)>;

  // `views` has the ways to lay each example on the box. `norm` is that of a single example.
  CellSearch(const ShapeBox& box, std::span<const std::vector<View>> views, const Norm& norm,
             const Flips& flips, const StopFlag& stop);

  // Visits tight shapes, and returns a bound on the summed likelihood of all the others. It leaves
  // out the branches whose bound is under `log_floor`, and all that remain once `work`, which it
  // adds to, has passed `most_work`.
  double run(double log_floor, std::size_t& work, std::size_t most_work, const Visit& visit);

 private:
  // The norms of the views, given some of the cells. Single precision is enough for a bound.
  struct Branch {
    std::vector<float> norms;   // example after example, each padded to whole vectors
    std::vector<float> totals;  // by example
    double log_bound;
  };

  void fix(const Branch& from, const std::vector<float>& shares, Branch& to);
  void descend(const Branch& branch, std::size_t depth, Bitboard ink, Bitboard free);

  const ShapeBox& box_;
  const StopFlag& stop_;
  const float least_norm_;
  std::vector<int> order_;         // of the cells
  std::vector<std::size_t> ends_;  // of each example's norms
  Branch root_;
  // By depth, and for blank and ink.
  std::vector<std::array<std::vector<float>, 2>> shares_;  // of each norm that is left
  std::vector<std::array<Branch, 2>> branches_;

  double log_floor_ = 0;
  std::size_t *work_ = nullptr, most_work_ = 0, turns_ = 0;
  const Visit* visit_ = nullptr;
  LogSum left_out_;
};

}  // namespace gridmcmc::figure
