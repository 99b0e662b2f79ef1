#include "exact/stroke_index.hpp"

namespace gridmcmc {

StrokeIndex::StrokeIndex(const Grammar& grammar, Bitboard example)
    : grammar_(grammar),
      example_ink_(ink_count(example)),
      origins_by_kind_(grammar.kinds().size()),
      capacities_((kMaxActions + 1) * (grammar.boundary() + 1)) {
  const Grid& grid = grammar.grid();
  for (const Kind& kind : grammar.kinds()) {
    auto& usable = usable_.emplace_back();
    int most_ink = 0, most_copies = 0;
    for (Code code : kind.concrete_codes) {
      const Stroke& stroke = grammar[code].stroke;
      if (stroke.inks()) {
        const Bitboard corners = grid.corners_inside(stroke.shape, example);
        if (!corners) continue;
        index_stroke(code, corners);
      }
      usable.push_back(code);
      most_ink = std::max(most_ink, ink_count(stroke.shape.ink));
      most_copies = std::max(most_copies, stroke.extra_copies);
    }
    largest_stroke_ = std::max(largest_stroke_, most_ink);
    most_ink_.push_back(most_ink);
    most_copies_.push_back(most_copies);
  }
  for (int kind = 0; kind < grammar.boundary(); ++kind) find_reaches(kind);
}

void StrokeIndex::index_stroke(Code code, Bitboard corners) {
  const Stroke& stroke = grammar_[code].stroke;
  const int to_cursor = cell_index(-stroke.corner.down, -stroke.corner.right);
  all_origins_ |= origins_[code] = corners << to_cursor;
  for_each_cell(corners, [&](int corner) {
    const PlacedStroke placed{stroke.shape.ink << corner, Bitboard{1} << (corner + to_cursor)};
    for_each_cell(placed.ink, [&](int cell) { strokes_through_[cell].push_back(placed); });
    Origin& origin = origins_by_kind_[grammar_[code].kind][corner + to_cursor];
    origin.codes.insert(code);
    origin.strokes.push_back({placed.ink, placed.ink, code});
    origin.ink |= placed.ink;
  });
}

void StrokeIndex::find_reaches(int kind) {
  for_each_cell(all_origins_, [&](int cell) {
    for (StrokeFromCell& stroke : origins_by_kind_[kind][cell].strokes) {
      const Offset move = grammar_[stroke.code].stroke.move;
      const Bitboard cursor = shifted(Bitboard{1} << cell, move.down, move.right);
      for (int last : grammar_.next_kinds(1, kind)) {
        const Kind& action = grammar_.kinds()[last];
        if (action.inks && action.adds_copies) stroke.reach = ~Bitboard{0};
        if (cursor) stroke.reach |= origins_by_kind_[last][std::countr_zero(cursor)].ink;
      }
    }
  });
}

CodeSet StrokeIndex::strokes_from(int kind, Bitboard cursors) const {
  CodeSet codes;
  for_each_cell(cursors & all_origins_,
                [&](int cell) { codes |= origins_by_kind_[kind][cell].codes; });
  return codes;
}

CodeSet StrokeIndex::next_to_last_strokes(int kind, const Trace& trace, Bitboard cursors,
                                          Bitboard uncovered) {
  CodeSet fitting, promising;
  const int to_cursor = cell_index(trace.cursor().down, trace.cursor().right);
  for_each_cell(cursors & all_origins_, [&](int cell) {
    const Bitboard placed = trace.ink() ? trace.ink() << (cell - to_cursor) : 0;
    const Origin& origin = origins_by_kind_[kind][cell];
    fitting |= origin.codes;
    for (const StrokeFromCell& stroke : origin.strokes) {
      if (!(uncovered & ~(placed | stroke.reach))) promising.insert(stroke.code);
      inked_by_copies_[stroke.code] |= placed | stroke.ink;
    }
  });
  const bool may_copy = std::ranges::any_of(grammar_.next_kinds(1, kind),
                                            [&](int last) { return most_copies_[last] > 0; });
  fitting.for_each([&](Code code) {
    const Bitboard inked = std::exchange(inked_by_copies_[code], 0);
    if (may_copy && !(uncovered & ~inked)) promising.insert(code);
  });
  return promising;
}

int StrokeIndex::capacity(int remaining, int previous, int ink, int copies) {
  if (remaining == 0) return ink * std::max(copies, 1);
  // Ink and copies beyond the example's cells change nothing, so the table can stop there.
  copies = std::min(copies, example_ink_);
  std::vector<std::int16_t>& known = capacities_[remaining * (grammar_.boundary() + 1) + previous];
  if (known.empty()) known.assign((example_ink_ + 1) * (example_ink_ + 1), -1);
  const int place = copies * (example_ink_ + 1) + ink;
  if (known[place] >= 0) return known[place];
  int most = 0;
  for (int kind : grammar_.next_kinds(remaining, previous)) {
    if (usable_[kind].empty()) continue;
    const int more_ink = std::min(ink + most_ink_[kind], example_ink_);
    const int more_copies = copies == kPinned ? kPinned : copies + most_copies_[kind];
    most = std::max(most,
                    grammar_.kinds()[kind].places
                        ? more_ink * std::max(more_copies, 1) + capacity(remaining - 1, kind, 0, 1)
                        : capacity(remaining - 1, kind, more_ink, more_copies));
  }
  return known[place] = static_cast<std::int16_t>(std::min(most, example_ink_));
}

Bitboard StrokeIndex::origins_covering(Bitboard cells) const {
  if (!cells) return all_origins_;
  if (ink_count(cells) > largest_stroke_) return 0;
  Bitboard origins = 0;
  for (const PlacedStroke& stroke : strokes_through_[std::countr_zero(cells)]) {
    origins |= cells & ~stroke.ink ? 0 : stroke.origin;
  }
  return origins;
}

}  // namespace gridmcmc
