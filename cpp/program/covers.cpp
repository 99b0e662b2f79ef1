#include "program/covers.hpp"

#include <cmath>

#include "support/thinning.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kMostRunsOfMoves = 1 << 13;
// With noise, merging equal covers costs more than it gains, unless it may keep a sum exact.
constexpr std::size_t kLeastLimitToMerge = 1 << 16;
constexpr std::size_t kFewestKept = 4;
constexpr int kStackBits = 6;  // the low bits of Pen::place
constexpr std::size_t kWorkPerStage = 32;

template <class Item>
void grow_to(std::vector<Item>& items, std::size_t size) {
  if (items.size() < size) items.resize(size);
}

int most_copies_of(const Grammar& grammar, Program trace) {
  int copies = 1;
  for (Code code : trace) copies += grammar[grammar[code].draws.back()].stroke.extra_copies;
  return copies;
}

void keep_only(Covers& covers, std::size_t index, double factor) {
  covers.add(covers.images[index], factor * covers.weights[index], covers.pens[index]);
}

}  // namespace

Goal::Goal(const Grammar& grammar, const Landings& landings, Observed image, double noise,
           double later_odds)
    : image(image),
      noisy(noise > 0),
      flipped(noise / (1 - noise)),
      left_for_later(std::max(later_odds, noise / (1 - noise))) {
  grammar.grid().check(image);
  for (std::size_t cells = 0; cells < out_of_reach.size(); ++cells)
    out_of_reach[cells] = flipped.whole[cells] / left_for_later.whole[cells];
  for (const Kind& kind : grammar.kinds()) {
    if (!kind.inks) continue;
    for (Code draw : kind.concrete_codes) {
      std::uint8_t most = 0;
      for (const Landing& landing : landings.from(draw, kAnywhere)) {
        if (!noisy && (landing.ink & ~image.inkable())) continue;
        most = std::max(most, static_cast<std::uint8_t>(ink_count(landing.ink & image.ink)));
      }
      for (Code code : grammar[draw].generalisations) reach[code] = std::max(reach[code], most);
    }
  }
}

void Covers::make_room(std::size_t more) {
  grow_to(images, count + more);
  grow_to(weights, count + more);
  grow_to(pens, count + more);
}

Coverer::Coverer(const Grammar& grammar)
    : grammar_(grammar), landings_(grammar), distances_(chosen_distances()) {}

void Coverer::begin(const Goal& goal, std::size_t limit, Random& random, bool keeps_cursors) {
  goal_ = &goal;
  limit_ = limit;
  random_ = &random;
  keeps_cursors_ = keeps_cursors;
  exact_ = true;
}

int Coverer::reach(Program trace) const {
  int cells = 0;
  for (Code code : trace) cells += goal_->reach[code];
  return cells * most_copies_of(grammar_, trace);
}

std::size_t Coverer::affordable(double children_each) const {
  const double parents = static_cast<double>(limit_) / std::max(children_each, 1.0);
  return std::max(static_cast<std::size_t>(parents) + 1, kFewestKept);
}

void Coverer::cover(Program trace, int others, Covers& covers) {
  const int most_copies = most_copies_of(grammar_, trace);
  int to_come = 0;
  for (Code code : trace) to_come += goal_->reach[code];
  covers.count = 0;
  covers.make_room(1);
  // Copies need the trace's own shape, so for them the hidden cells are inked later.
  covers.add(most_copies > 1 ? 0 : goal_->image.hidden, 1, {.cursor = kAnywhere});
  Program moves;
  for (Code code : trace) {
    if (grammar_[code].stroke.only_moves()) moves = moves + Program{code};
    if (!grammar_[code].stroke.inks()) continue;
    const Outlook outlook{others + most_copies * to_come, most_copies - 1};
    if (moves.codes) move(std::exchange(moves, {}), code, outlook, covers);
    draw(code, outlook, covers);
    to_come -= goal_->reach[code];
  }
  for (std::size_t i = 0; i < covers.count; ++i) {
    covers.weights[i] *= landings_.chance_of_place(covers.pens[i].extent);
    if (!keeps_cursors_) covers.pens[i].cursor = 0;
  }
  if (most_copies > 1) copy(trace, others, most_copies, covers);
}

// Inking the cell that the next stroke is sure to ink tells good moves from bad ones.
void Coverer::move(Program moves, Code next, Outlook outlook, Covers& covers) {
  if (displacements_.size() > kMostRunsOfMoves) displacements_.clear();
  if (!displacements_.find(moves)) displacements_[moves] = displacements(grammar_, moves);
  const std::vector<Displacement>& list = *displacements_.find(moves);
  narrow(covers, affordable(static_cast<double>(list.size()) / 2), outlook);
  const Bitboard dot = landings_.inks_cursor(next);
  const auto rows = static_cast<unsigned>(grammar_.grid().rows);
  const auto columns = static_cast<unsigned>(grammar_.grid().columns);
  next_.count = 0;
  for (std::size_t i = 0; i < covers.count; ++i) {
    next_.make_room(list.size());
    Pen pen = covers.pens[i];
    const Offset cursor = offset_of(pen.cursor);
    for (const auto& [by, chance] : list) {
      const auto [down, right] = cursor + by;
      pen.cursor = static_cast<std::uint8_t>(cell_index(down, right) & 63);
      next_.add(covers.images[i] | dot << pen.cursor, covers.weights[i] * chance, pen);
      next_.count -=
          (static_cast<unsigned>(down) >= rows) | (static_cast<unsigned>(right) >= columns);
    }
  }
  work_ += kWorkPerStage + covers.count * list.size();
  std::swap(covers, next_);
}

void Coverer::draw(Code code, Outlook outlook, Covers& covers) {
  const std::size_t anywhere = landings_.from(code, kAnywhere).size();
  narrow(covers, affordable(static_cast<double>(anywhere) / grammar_.grid().cell_count()), outlook);
  const std::size_t draws = grammar_[code].draws.size(), parents = covers.count;
  const double chance = 1 / static_cast<double>(draws);
  const bool is_first = parents == 1 && covers.pens[0].cursor == kAnywhere;
  next_.count = 0;
  next_.make_room(is_first ? anywhere : parents * draws);
  Bitboard* __restrict const images = next_.images.data();
  double* __restrict const weights = next_.weights.data();
  Pen* __restrict const pens = next_.pens.data();
  const Bitboard* const old_images = covers.images.data();
  const double* const old_weights = covers.weights.data();
  const Pen* const old_pens = covers.pens.data();
  std::size_t count = 0;
  const auto put = [&](std::size_t i, const Landing& landing) {
    images[count] = old_images[i] | landing.ink;
    weights[count] = old_weights[i] * chance;
    pens[count] = {.extent = old_pens[i].extent | landing.extent, .cursor = landing.cursor};
  };
  if (draws == 1 && !is_first) {
    for (std::size_t i = 0; i < parents; ++i) {
      const std::span<const Landing> some = landings_.from(code, old_pens[i].cursor);
      put(i, *some.data());
      count += some.size();
    }
  } else {
    for (std::size_t i = 0; i < parents; ++i) {
      for (const Landing& landing : landings_.from(code, old_pens[i].cursor))
        put(i, landing), ++count;
    }
  }
  next_.count = count;
  work_ += kWorkPerStage + covers.count + count;
  std::swap(covers, next_);
}

void Coverer::copy(Program trace, int others, int most_copies, Covers& covers) {
  CopyChances chances;  // by the number of copies, the first included
  std::fill_n(chances.begin(), most_copies + 1, 0);
  chances[1] = 1;
  for (Code code : trace) {
    if (!grammar_[code].stroke.extra_copies) continue;
    for (int copies = most_copies; copies > 0; --copies) {
      chances[copies] = 0;
      for (Code draw : grammar_[code].draws) {
        const int before = std::max(copies - grammar_[draw].stroke.extra_copies, 0);
        chances[copies] += chances[before] / static_cast<double>(grammar_[code].draws.size());
      }
    }
  }
  double places = 0;
  for (std::size_t i = 0; i < covers.count; ++i)
    places += landings_.placements(covers.pens[i].extent);
  places /= static_cast<double>(covers.count + 1);
  if (!goal_->noisy) places = std::min<double>(places, ink_count(goal_->image.inkable()) / 2);
  narrow(covers, affordable(places / 2), {others, most_copies - 1});
  list_places(covers);
  finished_.count = 0;
  for (int placed = 1; placed < most_copies; ++placed) {
    if (chances[placed] > 0) {
      finished_.make_room(covers.count);
      for (std::size_t i = 0; i < covers.count; ++i)
        finished_.add(covers.images[i], covers.weights[i] * chances[placed], covers.pens[i]);
    }
    if (placed > 1) {
      places = 0;
      for (std::size_t i = 0; i < covers.count; ++i) {
        const std::uint32_t place = covers.pens[i].place >> kStackBits;
        places += places_[place].end - place;
      }
      narrow(covers, affordable(places / static_cast<double>(covers.count + 1)),
             {others, most_copies - placed});
    }
    add_copy(placed, covers);
  }
  for (std::size_t i = 0; i < covers.count; ++i) {
    covers.weights[i] *= chances[most_copies];
    covers.pens[i].place = 0;
  }
  covers.make_room(finished_.count);
  for (std::size_t i = 0; i < finished_.count; ++i) {
    finished_.pens[i].place = 0;
    covers.add(finished_.images[i], finished_.weights[i], finished_.pens[i]);
  }
}

// Copies are placed in one order, and weighed by the number of other orders. Those that stray less
// come first, so that a cover which looks poor can only get worse.
void Coverer::list_places(Covers& covers) {
  const Bitboard inkable = goal_->image.inkable();
  places_.clear();
  for (std::size_t i = 0; i < covers.count; ++i) {
    Pen& pen = covers.pens[i];
    const int own = pen.extent.corner();
    const Bitboard shape = covers.images[i] >> own;
    const std::size_t first = places_.size();
    Bitboard ahead = ~Bitboard{0} << own;
    Bitboard taken = 0;
    for (Bitboard corners : corners_by_strays(shape, landings_.corners(pen.extent), inkable)) {
      if (corners >> own & 1) {
        for_each_cell(corners & ~taken & std::exchange(ahead, ~Bitboard{0}),
                      [&](int corner) { places_.push_back({shape << corner, 0, corner}); });
      }
      taken = corners;
      if (!goal_->noisy) break;
    }
    for (std::size_t place = first; place < places_.size(); ++place)
      places_[place].end = static_cast<std::uint32_t>(places_.size());
    pen.place = static_cast<std::uint32_t>(first << kStackBits | 1);
    pen.size = static_cast<std::uint8_t>(ink_count(shape));
    covers.images[i] |= goal_->image.hidden;
  }
  work_ += 8 * covers.count + places_.size();
}

void Coverer::add_copy(int placed, Covers& covers) {
  next_.count = 0;
  for (std::size_t i = 0; i < covers.count; ++i) {
    const Pen pen = covers.pens[i];
    const Bitboard image = covers.images[i];
    const std::uint32_t first = pen.place >> kStackBits, end = places_[first].end;
    const double weight = covers.weights[i] * (placed + 1) * landings_.chance_of_place(pen.extent);
    next_.make_room(end - first);
    Pen child = pen;
    ++child.place;
    next_.add(image, weight / (child.place % (1 << kStackBits)), child);
    Bitboard* images = next_.images.data() + next_.count;
    double* weights = next_.weights.data() + next_.count;
    Pen* pens = next_.pens.data() + next_.count;
    for (std::uint32_t place = first + 1; place < end; ++place) {
      *images++ = image | places_[place].ink;
      *weights++ = weight;
      *pens++ = {pen.copies | Bitboard{1} << places_[place].corner, place << kStackBits | 1,
                 pen.extent, pen.cursor, pen.size};
    }
    next_.count += end - first - 1;
  }
  work_ += kWorkPerStage + 4 * covers.count + next_.count;
  std::swap(covers, next_);
}

// A guess at what each cover will add to the likelihood. It is zero only if that is certain.
void Coverer::rank(const Covers& covers, Outlook outlook) {
  const Goal& goal = *goal_;
  grow_to(strays_, covers.count);
  grow_to(uncovered_, covers.count);
  grow_to(priorities_, covers.count);
  const Bitboard inkable = goal.image.inkable();
  distances_(covers.view().images, inkable, inkable, strays_.data());
  distances_(covers.view().images, ~goal.image.ink, ~Bitboard{0}, uncovered_.data());
  const int ink = ink_count(goal.image.ink);
  const auto by_uncovered = [&](int cells, int reach) {
    return goal.left_for_later.whole[cells] * goal.out_of_reach[std::max(cells - reach, 0)];
  };
  if (outlook.copies == 0) {
    std::array<double, 65> table;
    for (int cells = 0; cells <= ink; ++cells) table[cells] = by_uncovered(cells, outlook.cells);
    for (std::size_t i = 0; i < covers.count; ++i)
      priorities_[i] = covers.weights[i] * goal.flipped.whole[strays_[i]] * table[uncovered_[i]];
  } else {
    for (std::size_t i = 0; i < covers.count; ++i) {
      const int size = covers.pens[i].size ? covers.pens[i].size : ink_count(covers.images[i]);
      priorities_[i] = covers.weights[i] * goal.flipped.whole[strays_[i]] *
                       by_uncovered(uncovered_[i], outlook.cells + outlook.copies * size);
    }
  }
  work_ += kWorkPerStage + covers.count;
}

void Coverer::narrow(Covers& covers, std::size_t keep, Outlook outlook) {
  if (!goal_->noisy) {
    rank(covers, outlook);
    for (std::size_t i = 0, count = std::exchange(covers.count, 0); i < count; ++i) {
      keep_only(covers, i, 1);
      covers.count -= priorities_[i] == 0;
    }
  }
  if (covers.count > keep && (!goal_->noisy || limit_ >= kLeastLimitToMerge)) merge(covers);
  if (covers.count <= keep) return;
  exact_ = false;
  rank(covers, outlook);
  const std::span<const double> priorities(priorities_.data(), std::exchange(covers.count, 0));
  thin(priorities, rough_thinning_scale(priorities, keep), *random_,
       [&](std::size_t index, double factor) { keep_only(covers, index, factor); });
  work_ += 4 * kWorkPerStage + priorities.size() + 2 * covers.count;
}

void Coverer::narrow_product(Covers& first, int beside_first, Covers& second, int beside_second,
                             std::size_t pairs) {
  if (first.count > second.count)
    return narrow_product(second, beside_second, first, beside_first, pairs);
  const auto even_split = static_cast<std::size_t>(std::sqrt(static_cast<double>(pairs))) + 1;
  narrow(first, std::max(even_split, pairs / (second.count + 1)), {beside_first});
  narrow(second, pairs / std::max<std::size_t>(first.count, 1) + 1, {beside_second});
}

void Coverer::unite(const Covers& earlier, Covers& last) {
  next_.count = 0;
  next_.make_room(earlier.count * last.count);
  for (std::size_t i = 0; i < earlier.count; ++i) {
    for (std::size_t j = 0; j < last.count; ++j)
      next_.add(earlier.images[i] | last.images[j], earlier.weights[i] * last.weights[j],
                last.pens[j]);
  }
  work_ += kWorkPerStage + next_.count;
  std::swap(last, next_);
}

void Coverer::merge(Covers& covers) {
  merged_.clear(covers.count);
  work_ += 4 * covers.count;
  for (std::size_t i = 0, count = std::exchange(covers.count, 0); i < count; ++i) {
    const Pen& pen = covers.pens[i];
    const std::uint64_t future = std::uint64_t{pen.place} << 32 | pen.extent.bits << 8 | pen.cursor;
    std::uint32_t& same = merged_[{covers.images[i], future}];
    if (same) {
      covers.weights[same - 1] += covers.weights[i];
    } else {
      keep_only(covers, i, 1);
      same = static_cast<std::uint32_t>(covers.count);
    }
  }
}

}  // namespace gridmcmc
