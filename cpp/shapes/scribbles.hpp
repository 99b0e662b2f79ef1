// Random drawings with straight strokes, from which the chances of cells are counted.
#pragma once

#include "shapes/picking.hpp"

namespace gridmcmc::shapes {

struct Hand {
  enum Finish { kAsDrawn, kFilled, kOutlined };

  std::size_t most_strokes, longest;
  bool slants, branches;
  bool repeats = false;  // its first two strokes
  Finish finish = kAsDrawn;
  bool keeps_clear = false;  // of all but the ink that it has just drawn
};

// Each stroke starts where the last ended, or branches off.
template <class Board>
Board scribble(const Hand& hand, Random& random) {
  constexpr int kSide = kSideOf<Board>;
  const std::size_t spacing = hand.slants ? 1 : 2;  // of its directions
  Board pen = one_cell<Board>(static_cast<int>(random.below(kSide * kSide))), ink = pen;
  std::array<std::pair<std::size_t, std::size_t>, 2> strokes;
  for (std::size_t i = 0, count = random.below(hand.most_strokes) + 2; i < count; ++i) {
    if (hand.branches && random.below(3) == 0) pen = one_cell<Board>(pick_cell(ink, random));
    auto& [direction, length] = strokes[i % 2];
    if (i < 2 || !hand.repeats)
      direction = spacing * random.below(8 / spacing), length = random.below(hand.longest) + 1;
    // It stops at the edge, and before it would run along other ink.
    for (std::size_t step = 0; step < length; ++step) {
      const Board next = toward(pen, static_cast<int>(direction));
      if (!next || blocks(ink | next)) break;
      if (hand.keeps_clear && (next & ink || around(next) & ink & ~beside(pen))) break;
      ink |= pen = next;
    }
  }
  if (hand.finish == Hand::kAsDrawn) return ink;
  const Board filled = ink | gaps<kRight>(ink) | gaps<kUp>(ink);
  if (hand.finish == Hand::kFilled) return filled;
  return (hand.slants ? beside(filled) : around(filled)) ^ filled;
}

}  // namespace gridmcmc::shapes
