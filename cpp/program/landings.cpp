#include "program/landings.hpp"

#include <cstdlib>

namespace gridmcmc {

namespace {

Extent extent_at(const Shape& shape, int top, int left) {
  const unsigned rows = (1U << shape.rows) - 1, columns = (1U << shape.columns) - 1;
  return {static_cast<std::uint16_t>(rows << top | columns << (kMaxSide + left))};
}

}  // namespace

std::vector<Displacement> displacements(const Grammar& grammar, Program moves) {
  std::vector<Displacement> list{{{}, 1}};
  FlatMap<std::uint64_t, Displacement> merged;
  for (Code code : moves) {
    merged.clear(list.size() * grammar[code].draws.size());
    for (const auto& [by, chance] : list) {
      for (Code draw : grammar[code].draws) {
        const Offset to = by + grammar[draw].stroke.move;
        Displacement& same = merged[static_cast<std::uint64_t>(256 * to.down + to.right)];
        same = {to, same.chance + chance / static_cast<double>(grammar[code].draws.size())};
      }
    }
    list.clear();
    for (const auto& entry : merged) list.push_back(entry.value);
  }
  std::erase_if(list, [&](const Displacement& move) {
    return std::abs(move.by.down) >= grammar.grid().rows ||
           std::abs(move.by.right) >= grammar.grid().columns;
  });
  return list;
}

Landings::Shifts::Shifts(int side) {
  for (unsigned lines = 0; lines < count.size(); ++lines) {
    const int span = lines ? static_cast<int>(std::bit_width(lines)) - std::countr_zero(lines) : 1;
    count[lines] = static_cast<std::uint8_t>(std::max(side - span + 1, 1));
    chance[lines] = 1.0 / count[lines];
  }
}

Landings::Landings(const Grammar& grammar)
    : rows_(grammar.grid().rows),
      columns_(grammar.grid().columns),
      starts_(grammar.code_count()),
      inks_cursor_(grammar.code_count(), true) {
  for (int code = 1; code < grammar.code_count(); ++code) {
    const Action& action = grammar[static_cast<Code>(code)];
    if (!action.stroke.inks()) continue;
    for (int cell = 0; cell < kAnywhere; ++cell) {
      starts_[code][cell] = static_cast<std::uint32_t>(all_.size());
      const Offset cursor = offset_of(cell);
      for (Code draw : action.draws) {
        const Stroke& stroke = grammar[draw].stroke;
        const auto [top, left] = cursor + stroke.corner;
        if (top < 0 || left < 0 || top + stroke.shape.rows > grammar.grid().rows ||
            left + stroke.shape.columns > grammar.grid().columns) {
          continue;
        }
        const Bitboard ink = stroke.shape.ink << cell_index(top, left);
        const auto [down, right] = cursor + stroke.move;
        all_.push_back({ink, extent_at(stroke.shape, top, left),
                        static_cast<std::uint8_t>(cell_index(down, right)), draw});
        if (!(ink >> cell & 1)) inks_cursor_[code] = false;
      }
    }
    starts_[code][kAnywhere] = static_cast<std::uint32_t>(all_.size());
  }
  all_.push_back({});
}

}  // namespace gridmcmc
