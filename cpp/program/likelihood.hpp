// P(image | program), summed over every `any` draw and every placement.
#pragma once

#include <array>
#include <span>

#include "bitmap/cloud.hpp"
#include "program/outcomes.hpp"

namespace gridmcmc {

// Exact, or else an unbiased estimate.
struct Probability {
  double value;
  bool exact;
};

// The scratch memory that the likelihoods of one thread share, however many examples there are.
struct Workspace {
  explicit Workspace(const Grammar& grammar)
      : grammar(grammar), grid(grammar.grid()), executor(grammar) {}

  // Terms handled so far: a measure of cost that does not depend on the clock.
  std::size_t work() const { return terms + executor.work(); }

  const Grammar& grammar;
  Grid grid;
  Executor executor;
  std::size_t terms = 0;
  std::array<Cloud, kMaxActions> clouds;
  std::array<std::vector<Outcome>, kMaxActions> outcomes;  // with their chances as `ways`
  Cloud earlier_copies, last_copy, unions;
  FlatMap<Bitboard, double> merged;
};

// The likelihood of one example under any number of programs. Each trace gives a cloud of images,
// and the clouds are multiplied out. A product of more than `limit` terms has its factors thinned
// first, so the work is bounded and nothing is ever cut off with a bias.
//
// With noise, copies make the longest sums, and many programs place the same shapes. So there the
// sum is split by the outcomes of the traces, and the part for each list of shapes is remembered.
//
// Hidden cells are inked in every image of a cloud, so images that differ only there are merged.
class Likelihood {
 public:
  // Clouds are remembered up to `cache_size` images in all.
  Likelihood(Workspace& workspace, Observed example, double noise, std::size_t limit,
             std::size_t cache_size);

  // `traces` come from essential_traces(). `random` is drawn from only if the result is inexact.
  Probability operator()(std::span<const Program> traces, Random& random);

  // The image before noise that most probably gave the example, or the example if there is none.
  // Its hidden cells are blank.
  Bitboard likeliest_clean_image(std::span<const Program> traces, Random& random);

 private:
  struct Extent {
    Bitboard reach = 0;  // the union of a cloud's images
    int most_ink = 0;    // on cells that were seen
  };
  struct CachedCloud {
    std::size_t start;
    std::size_t size;
    Extent extent;
  };

  double sum_one_trace(Program trace, Random& random);
  double sum_many_traces(std::span<const Program> traces, Random& random);
  double sum_clouds(std::size_t count, std::size_t limit, Random& random);
  bool list_outcomes(std::span<const Program> traces, Random& random);
  double sum_by_outcomes(std::size_t count, std::size_t done, std::uint64_t key, Random& random);
  Extent load_cloud(Program trace, Cloud& cloud, Random& random);
  const Outcomes& execute(Program trace, Random& random);
  void add_outcome(const Outcome& outcome, double draws, Cloud& cloud) const;
  void prepare_copies(const Outcome& outcome, double draws, std::size_t limit, Random& random);
  void multiply(Cloud& product, Cloud& factor, std::size_t limit, Random& random);
  double sum_pairs(Cloud& first, Cloud& second, std::size_t limit, Random& random);
  void bound_product(Cloud& first, Cloud& second, std::size_t limit, Random& random);
  void merge(Cloud& cloud);
  void thin(Cloud& cloud, std::size_t keep, Random& random);
  Bitboard corners(const Shape& shape) const;

  Workspace& scratch_;
  const Grid grid_;
  const Observed example_;
  const bool noisy_;
  const double no_flip_;  // the chance that no cell flips
  const DistanceWeights by_distance_;
  const PairSum pair_sum_;
  const std::size_t limit_;
  const std::size_t cache_size_;
  std::array<double, 65> gain_by_ink_;
  std::array<double, 65> loss_by_stray_ink_;
  bool exact_ = true;

  FlatMap<Program, CachedCloud> cached_;      // exact clouds only, stored end to end in `store_`
  std::array<Trace, kMaxActions> chosen_;     // an outcome of each trace
  FlatMap<std::uint64_t, double> by_shapes_;  // sums, by a hash of the shapes that are placed
  Cloud store_;
  Cloud blank_;
};

}  // namespace gridmcmc
