// How well a draft, which is a program that may be unfinished, explains one example.
//
// A cover is one way to place all of the draft's traces on the example's ink. Ink that it leaves
// uncovered is penalised and not forbidden, so a draft's score rises with each stroke that is
// right, where its likelihood would stay zero until the last.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "bitmap/cloud.hpp"
#include "program/outcomes.hpp"

namespace gridmcmc {

// The factors by which a cover is weighed, for each count of cells.
struct Penalties {
  Penalties(double uncovered_odds, double noise, const Grid& grid);

  std::array<double, 65> uncovered;  // for ink that later strokes may still explain
  std::array<double, 65> flipped;    // for cells that only noise can explain
  int most_flips;                    // in a finished cover; more are too unlikely to look for
};

struct Cover {
  Bitboard ink;
  Bitboard corners;  // where the copies of the last trace lie
  double chance;
  Trace last;
  int placed = 0;   // how many of those copies are placed so far
  int stacked = 0;  // how many of them share the highest corner
};

class Coverer {
 public:
  explicit Coverer(const Grammar& grammar) : grammar_(grammar), executor_(grammar) {}

  // About `beam` covers at most, thinned so that sums over them stay unbiased.
  void cover(std::span<const Program> traces, Observed example, const Penalties& penalties,
             std::size_t beam, Random& random, std::vector<Cover>& covers);

  // A measure of cost that does not depend on the clock.
  std::size_t work() const { return work_ + executor_.work(); }

 private:
  struct Request {
    Observed example;
    const Penalties& penalties;
    Random& random;
  };

  void add_trace(Program trace, const Request& request, std::size_t beam,
                 std::vector<Cover>& covers);
  void add_copy(const Cover& cover, Bitboard corners);
  void thin(std::vector<Cover>& covers, std::size_t keep, const Request& request);
  void forget_last_trace(std::vector<Cover>& covers);
  Bitboard corners_of(const Trace& trace, const Request& request) const;

  const Grammar& grammar_;
  Executor executor_;
  std::vector<Cover> next_;
  std::vector<double> priorities_;
  FlatMap<Bitboard, double> merged_;
  std::size_t work_ = 0;
};

}  // namespace gridmcmc
