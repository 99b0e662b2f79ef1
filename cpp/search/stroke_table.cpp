#include "search/stroke_table.hpp"

namespace gridmcmc {
namespace {

Offset cell_at(int index) { return {index / kMaxSide, index % kMaxSide}; }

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

void StrokeTable::add(int landing, Code stroke, double weight) {
  const std::span<double> sums = row(landing);
  if (!filled_[landing]) std::ranges::fill(sums, 0);
  filled_[landing] = true;
  for (Code code : grammar_[stroke].generalisations) sums[column_[code]] += weight;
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
  const Penalties& penalties;
  int room;
  double scale;
  std::size_t work = 0;
};

ExampleTables::ExampleTables(const Grammar& grammar, Observed example, bool noisy)
    : image(example), unfinished(grammar), finished(grammar), grammar_(grammar) {
  for (Code code : finished.strokes()) {
    if (!grammar[code].concrete()) continue;
    const Shape& shape = grammar[code].stroke.shape;
    if (const Bitboard corners = grammar.grid().corners_near(shape, example.inkable(), noisy)) {
      fittings_.push_back({code, corners});
      largest_stroke_ = std::max(largest_stroke_, ink_count(shape.ink));
    }
  }
}

std::size_t ExampleTables::fill(std::span<const Cover> covers, const Penalties& penalties, int room,
                                double scale) {
  unfinished.clear();
  finished.clear();
  Pass pass{penalties, room, 1 / scale};
  for (const Cover& cover : covers) {
    if (cover.corners) extend_trace(cover, pass);
    start_trace(cover, pass);
  }
  return pass.work;
}

bool ExampleTables::can_finish(const Cover& cover, int copies, const Pass& pass) const {
  return image.flips(cover.ink) <= copies * largest_stroke_ + pass.penalties.most_flips;
}

// Every copy of the last trace gets the stroke, so it has to fit beside each of them.
void ExampleTables::extend_trace(const Cover& cover, Pass& pass) {
  const Grid& grid = grammar_.grid();
  const Shape shape = cover.last.shape();
  const int first = std::countr_zero(cover.corners);
  const Offset at = cell_at(first), cursor = at + cover.last.cursor();
  const bool may_finish = can_finish(cover, ink_count(cover.corners), pass);
  if (pass.room == 1 && !may_finish) return;
  const bool may_move = pass.room > 2 || (pass.room == 2 && may_finish);
  if (cursor.down < 0 || cursor.right < 0 || cursor.down >= kMaxSide || cursor.right >= kMaxSide) {
    return;
  }
  pass.work += 2 * fittings_.size();
  for (const Fitting& entry : fittings_) {
    const Code code = entry.code;
    Bitboard corners = entry.corners;
    const Stroke& stroke = grammar_[code].stroke;
    const Offset unmoved = cursor + stroke.corner;
    const Bitboard fitting = corners;
    if (!may_move) corners &= shifted(1, unmoved.down, unmoved.right);
    for_each_cell(corners ? cover.corners & (cover.corners - 1) : 0, [&](int copy) {
      const Offset back = at + -1 * cell_at(copy);
      corners &= shifted(fitting, back.down, back.right);
    });
    for_each_cell(corners, [&](int corner) {
      const Offset to = cell_at(corner), move = to + -1 * unmoved;
      Bitboard ink = cover.ink;
      for_each_cell(cover.corners,
                    [&](int copy) { ink |= stroke.shape.ink << (corner + copy - first); });
      const Shape grown{
          1,
          std::max(at.down + shape.rows, to.down + stroke.shape.rows) - std::min(at.down, to.down),
          std::max(at.right + shape.columns, to.right + stroke.shape.columns) -
              std::min(at.right, to.right)};
      const double gain =
          static_cast<double>(grid.placement_count(shape)) / grid.placement_count(grown);
      double chance = cover.chance;
      for (int copy = 0; copy < cover.placed; ++copy) chance *= gain;
      record(landing_index(move), code, ink, chance, pass.room > (move == Offset{} ? 1 : 2), pass);
    });
  }
}

void ExampleTables::start_trace(const Cover& cover, Pass& pass) {
  if (fittings_.empty()) return;
  const int actions = cover.corners && !grammar_[fittings_.front().code].stroke.places ? 2 : 1;
  if (pass.room < actions || (pass.room == actions && !can_finish(cover, 1, pass))) return;
  for (const Fitting& entry : fittings_) {
    const Code code = entry.code;
    const Shape& shape = grammar_[code].stroke.shape;
    const double chance = cover.chance / grammar_.grid().placement_count(shape);
    for_each_cell(entry.corners, [&](int corner) {
      record(kNewTrace, code, cover.ink | shape.ink << corner, chance, pass.room > actions, pass);
    });
  }
}

void ExampleTables::record(int landing, Code code, Bitboard ink, double chance, bool may_go_on,
                           Pass& pass) {
  const Penalties& penalties = pass.penalties;
  const int uncovered = image.uncovered(ink);
  const int strays = penalties.most_flips ? image.strays(ink) : 0;
  const double weight = chance * pass.scale * penalties.flipped[strays];
  if (may_go_on) unfinished.add(landing, code, weight * penalties.uncovered[uncovered]);
  if (uncovered + strays <= penalties.most_flips) {
    finished.add(landing, code, weight * penalties.flipped[uncovered]);
  }
  pass.work += may_go_on ? 3 : 2;
}

}  // namespace gridmcmc
