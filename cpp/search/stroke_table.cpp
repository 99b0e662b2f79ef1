#include "search/stroke_table.hpp"

namespace gridmcmc {
namespace {

// With noise, a stroke at the cursor may stray this far off the ink, and any other by one cell.
constexpr int kMostStrays = 3;
// With noise, one elsewhere is left out if it adds less than this share of what the best one does.
constexpr double kLeastUnfinished = 0.02;
constexpr double kLeastFinished = 1e-3;

}  // namespace

StrokeTable::StrokeTable(const Grammar& grammar) : grammar_(grammar) {
  for (const Kind& kind : grammar.kinds()) {
    if (!kind.inks) continue;
    for (Code code : kind.codes) {
      column_[code] = static_cast<std::uint8_t>(strokes_.size());
      strokes_.push_back(code);
      draw_chances_.push_back(1 / static_cast<double>(grammar[code].draws.size()));
    }
  }
  sums_.resize(kLandingCount * strokes_.size());
  mean_.resize(strokes_.size());
}

void StrokeTable::clear() {
  filled_.reset();
  highest_in_row_.fill(0);
  highest_ = 0;
}

double StrokeTable::highest(const Approach& approach) const {
  double sum = 0;
  for (const auto [landing, chance] : approach.landings) sum += chance * highest_in_row_[landing];
  return sum;
}

void StrokeTable::add(int landing, Code stroke, double weight) {
  const std::span<double> sums = row(landing);
  if (!filled_[landing]) std::ranges::fill(sums, 0);
  filled_[landing] = true;
  for (Code code : grammar_[stroke].generalisations) sums[column_[code]] += weight;
  highest_in_row_[landing] = std::max(highest_in_row_[landing], sums[column_[stroke]]);
  highest_ = std::max(highest_, highest_in_row_[landing]);
}

std::size_t StrokeTable::multiply(const Approach& approach, std::span<double> scores) {
  std::ranges::fill(mean_, 0);
  std::size_t rows = 1;
  for (const auto [landing, chance] : approach.landings) {
    if (!filled_[landing]) continue;
    const std::span<const double> sums = row(landing);
    for (std::size_t i = 0; i < sums.size(); ++i) mean_[i] += chance * sums[i];
    ++rows;
  }
  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] *= mean_[i] * draw_chances_[i];
  return rows;
}

struct ExampleTables::Pass {
  double scale;
  bool may_go_on;
  std::size_t work = 0;
};

ExampleTables::ExampleTables(const Coverer& coverer, const Goal& goal)
    : goal(goal),
      unfinished(coverer.grammar()),
      finished(coverer.grammar()),
      grammar_(coverer.grammar()),
      landings_(coverer.landings()),
      distances_(chosen_distances()) {
  for (Code code : finished.strokes()) {
    if (!grammar_[code].concrete()) continue;
    for (int start = 0; start < kAnywhere; ++start) {
      for (const Landing& landing : landings_.from(code, start)) {
        const int strays = goal.image.strays(landing.ink);
        if (strays > (goal.noisy ? kMostStrays : 0)) continue;
        by_start_[start].push_back({landing, start, strays});
        if (strays > 1 || 2 * strays >= ink_count(landing.ink)) continue;
        fittings_.push_back(by_start_[start].back());
        inks_.push_back(landing.ink);
      }
    }
  }
  uncovered_.resize(fittings_.size());
}

std::size_t ExampleTables::fill(int room, bool is_open, double scale) {
  unfinished.clear();
  finished.clear();
  Pass pass{1 / scale, room > 1};
  for (std::size_t cover = 0; is_open && cover < covers.count; ++cover) {
    for (const Fitting& stroke : by_start_[covers.pens[cover].cursor])
      add_stroke(cover, stroke, pass);
  }
  if (fittings_.empty()) return pass.work;
  // A stroke elsewhere needs a move or a START before it, unless strokes place themselves.
  const int actions = is_open && !grammar_[fittings_[0].landing.draw].stroke.places ? 2 : 1;
  if (room < actions) return pass.work;
  pass.may_go_on = room > actions;
  for_each_promising(pass, [&](std::size_t cover, const Fitting& stroke) {
    record(kNewTrace, stroke.landing.draw, covers.images[cover] | stroke.landing.ink,
           covers.weights[cover] * landings_.chance_of_place(stroke.landing.extent), pass);
    if (!is_open || room < 2) return;
    const auto [down, right] = offset_of(stroke.start) + -1 * offset_of(covers.pens[cover].cursor);
    const bool takes_one_move = !down || !right || std::abs(down) == std::abs(right);
    if ((down || right) && (takes_one_move || room > 2)) add_stroke(cover, stroke, pass);
  });
  return pass.work;
}

// The pairs of a cover and a stroke that come near the best pair so far.
template <class Visit>
void ExampleTables::for_each_promising(Pass& pass, const Visit& visit) {
  const DistanceWeights& by_uncovered = pass.may_go_on ? goal.left_for_later : goal.flipped;
  const double share = pass.may_go_on ? kLeastUnfinished : kLeastFinished;
  const auto weight_of = [&](std::size_t cover) {
    return covers.weights[cover] * goal.flipped.whole[goal.image.strays(covers.images[cover])];
  };
  double best = 0;  // without noise it stays so, and no pair is left out
  for (std::size_t cover = 0; goal.noisy && cover < covers.count; ++cover) {
    distances_(inks_, covers.images[cover] | ~goal.image.ink, ~Bitboard{0}, uncovered_.data());
    best = std::max(best, weight_of(cover) * by_uncovered.whole[std::ranges::min(uncovered_)]);
  }
  for (std::size_t cover = 0; cover < covers.count; ++cover) {
    // Further copies get the stroke too, so what it does for the first says little.
    const double least = covers.pens[cover].copies ? -1 : share * best / weight_of(cover);
    distances_(inks_, covers.images[cover] | ~goal.image.ink, ~Bitboard{0}, uncovered_.data());
    for (std::size_t i = 0; i < fittings_.size(); ++i) {
      if (by_uncovered.whole[uncovered_[i]] * goal.flipped.whole[fittings_[i].strays] > least)
        visit(cover, fittings_[i]);
    }
    pass.work += fittings_.size();
  }
}

// Every copy of the last trace gets the stroke, so it has to fit beside each of them.
void ExampleTables::add_stroke(std::size_t cover, const Fitting& stroke, Pass& pass) {
  const Pen& pen = covers.pens[cover];
  const Extent grown = pen.extent | stroke.landing.extent;
  const double gain = landings_.chance_of_place(grown) * landings_.placements(pen.extent);
  Bitboard image = covers.images[cover] | stroke.landing.ink;
  double chance = covers.weights[cover] * gain;
  for (Bitboard copies = pen.copies; copies; copies &= copies - 1) {
    const Offset by = offset_of(first_cell(copies)) + -1 * offset_of(pen.extent.corner());
    const auto [down, right] = offset_of(grown.corner()) + by;
    ++pass.work;
    if (down < 0 || right < 0 || down >= kMaxSide || right >= kMaxSide ||
        !(landings_.corners(grown) >> cell_index(down, right) & 1)) {
      return;
    }
    image |= stroke.landing.ink >> grown.corner() << cell_index(down, right);
    chance *= gain;
  }
  record(landing_index(offset_of(stroke.start) + -1 * offset_of(pen.cursor)), stroke.landing.draw,
         image, chance, pass);
}

void ExampleTables::record(int landing, Code code, Bitboard image, double chance, Pass& pass) {
  const int uncovered = goal.image.uncovered(image);
  const double weight = chance * pass.scale * goal.flipped.whole[goal.image.strays(image)];
  pass.work += 4;
  if (weight == 0) return;
  if (pass.may_go_on) unfinished.add(landing, code, weight * goal.left_for_later.whole[uncovered]);
  if (goal.noisy || !uncovered) finished.add(landing, code, weight * goal.flipped.whole[uncovered]);
  pass.work += 4;
}

}  // namespace gridmcmc
