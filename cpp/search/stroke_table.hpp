// The score of a draft with one more stroke, for every stroke and landing at once.
//
// One pass over the draft's covers of an example fills the table. A stroke or a move with `any`
// scores the mean of its values, so the thousands of ways to extend a draft cost little more than
// one.
#pragma once

#include "search/approaches.hpp"
#include "search/covers.hpp"

namespace gridmcmc {

// A row for each landing, and a column for each inking action.
class StrokeTable {
 public:
  explicit StrokeTable(const Grammar& grammar);

  const std::vector<Code>& strokes() const { return strokes_; }
  const LandingSet& filled() const { return filled_; }

  void clear() { filled_.reset(); }
  // Adds to a concrete stroke, and to those with `any` that can run as it.
  void add(int landing, Code stroke, double weight);
  // Multiplies each stroke's score by its sum after the approach. Returns the rows that it read.
  std::size_t multiply(const Approach& approach, std::span<double> scores);

 private:
  std::span<double> row(int landing) {
    return std::span(sums_).subspan(landing * strokes_.size(), strokes_.size());
  }

  const Grammar& grammar_;
  std::vector<Code> strokes_;
  std::array<std::uint8_t, kCodeCount> column_{};
  std::vector<double> sums_, mean_, draw_chances_;
  LandingSet filled_;
};

// One example, with the tables of the draft that is being extended.
class ExampleTables {
 public:
  ExampleTables(const Grammar& grammar, Observed example, bool noisy);

  // `room` is how many actions the draft may still gain. Sums are divided by `scale`.
  // Returns the work done.
  std::size_t fill(std::span<const Cover> covers, const Penalties& penalties, int room,
                   double scale);

  const Observed image;
  StrokeTable unfinished;  // uncovered ink is left to later strokes
  StrokeTable finished;    // uncovered ink is noise, so these are likelihoods

 private:
  struct Fitting {
    Code code;
    Bitboard corners;  // where its shape lies on the ink
  };
  struct Pass;

  void extend_trace(const Cover& cover, Pass& pass);
  void start_trace(const Cover& cover, Pass& pass);
  void record(int landing, Code code, Bitboard ink, double chance, bool may_go_on, Pass& pass);
  bool can_finish(const Cover& cover, int copies, const Pass& pass) const;

  const Grammar& grammar_;
  std::vector<Fitting> fittings_;
  int largest_stroke_ = 0;
};

}  // namespace gridmcmc
