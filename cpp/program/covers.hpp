// The ways in which a trace can lie on one example, followed action by action.
//
// A cover is one outcome of the trace's `any`s, with a place for each of its copies. Where there
// are too many, they are thinned at random, which keeps every sum over them unbiased. Those that
// fit the example best are the likeliest to stay, so a few hundred can stand for billions.
#pragma once

#include <array>
#include <vector>

#include "bitmap/kernels.hpp"
#include "program/landings.hpp"

namespace gridmcmc {

// One example, with what it costs a cover to differ from it.
struct Goal {
  // `later_odds` is for a cell of ink that is left to strokes which are still to come.
  Goal(const Grammar& grammar, const Landings& landings, Observed image, double noise,
       double later_odds);

  Observed image;
  bool noisy;
  DistanceWeights flipped, left_for_later;
  std::array<double, 65> out_of_reach;  // the further factor for ink that nothing can cover later
  std::array<std::uint8_t, kCodeCount> reach{};  // the most of its ink that an action can cover
};

// How a cover's trace goes on.
struct Pen {
  Bitboard copies = 0;      // the corners of all copies but the first
  std::uint32_t place = 0;  // of the last copy in the Coverer's list, and how many lie there
  Extent extent{};          // of the first copy
  std::uint8_t cursor = 0;  // of the first copy
  std::uint8_t size = 0;    // of one copy, in cells
};

// The arrays only ever grow, so that filling them does not begin with clearing them.
struct Covers {
  WeightedImages view() const { return {{images.data(), count}, {weights.data(), count}}; }
  void make_room(std::size_t more);
  void add(Bitboard image, double weight, const Pen& pen) {
    images[count] = image;
    weights[count] = weight;
    pens[count++] = pen;
  }

  std::size_t count = 0;
  std::vector<Bitboard> images;  // with the hidden cells inked
  std::vector<double> weights;
  std::vector<Pen> pens;
};

// What else may cover the example's ink: so many cells, and so many more copies of the trace.
struct Outlook {
  int cells;
  int copies = 0;
};

// The scratch memory of one thread, for any number of examples.
class Coverer {
 public:
  explicit Coverer(const Grammar& grammar);

  const Grammar& grammar() const { return grammar_; }
  const Landings& landings() const { return landings_; }

  // Sets the example and the budget of the calls that follow: a step makes about `limit` covers at
  // most. `random` is drawn from only if covers are thinned. Cursors are kept only on request.
  void begin(const Goal& goal, std::size_t limit, Random& random, bool keeps_cursors = false);
  // Whether nothing has been thinned since then.
  bool is_exact() const { return exact_; }

  // The most of the example's ink that a trace and its copies can cover.
  int reach(Program trace) const;
  // `others` is the most that the rest of the program can cover. Without noise, covers that cannot
  // lead to the example may be left out.
  void cover(Program trace, int others, Covers& covers);
  // Leaves about `keep` covers at most.
  void narrow(Covers& covers, std::size_t keep, Outlook outlook);
  // Narrows two factors until they have `pairs` pairs at most.
  void narrow_product(Covers& first, int beside_first, Covers& second, int beside_second,
                      std::size_t pairs);
  // Replaces `last` by the unions of all pairs, with its own pens.
  void unite(const Covers& earlier, Covers& last);
  void merge(Covers& covers);

  // A measure of cost that does not depend on the clock: about one for each cover that is made.
  std::size_t work() const { return work_; }
  void add_work(std::size_t work) { work_ += work; }

 private:
  struct Place {
    Bitboard ink;
    std::uint32_t end;  // of the places of this shape
    int corner;
  };
  using CopyChances = std::array<double, kMaxActions * kMaxSide + 1>;

  void move(Program moves, Code next, Outlook outlook, Covers& covers);
  void draw(Code code, Outlook outlook, Covers& covers);
  void copy(Program trace, int others, int most_copies, Covers& covers);
  void list_places(Covers& covers);
  void add_copy(int placed, Covers& covers);
  void rank(const Covers& covers, Outlook outlook);
  std::size_t affordable(double children_each) const;

  const Grammar& grammar_;
  const Landings landings_;
  const Distances distances_;
  const Goal* goal_ = nullptr;
  Random* random_ = nullptr;
  std::size_t limit_ = 0, work_ = 0;
  bool keeps_cursors_ = false, exact_ = true;

  FlatMap<Program, std::vector<Displacement>> displacements_;
  Covers next_, finished_;
  std::vector<Place> places_;
  std::vector<std::uint8_t> strays_, uncovered_;
  std::vector<double> priorities_;
  FlatMap<std::pair<Bitboard, std::uint64_t>, std::uint32_t> merged_;
};

}  // namespace gridmcmc
