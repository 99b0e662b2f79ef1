#include "scene/outlines.hpp"

#include <array>

#include "bitmap/pieces.hpp"

namespace gridmcmc::SCENE {
namespace {

// The directions of the straight stretches on a walk around an object, without their lengths.
std::uint64_t outline(Board object, bool is_upright) {
  const int first = first_cell(object);
  std::array<int, 4 * kSide * kSide> ways;
  std::size_t count = 0;
  const bool has_several = object != one_cell(first);
  std::array<Board, 8> open;
  for (int way = 0; way < 8; ++way) open[way] = toward(object, way);
  for (int cell = first, way = kRight; has_several;) {
    // The search begins just past the last cell that is known to be blank.
    for (way = (way + 7 - way % 2) % 8; !has_cell(open[way], cell);) way = (way + 1) % 8;
    if (count && cell == first && way == ways[0]) break;
    if (!count || ways[count - 1] != way) ways[count++] = way;
    cell += cell_index(kCompass[way][0], kCompass[way][1]);
  }
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto turn = [&](std::size_t ahead) {
      return (ways[(i + ahead + 1) % count] - ways[(i + ahead) % count]) & 7;
    };
    const int forward = turn(0) * 64 + turn(1) * 8 + turn(2),
              back = turn(2) * 64 + turn(1) * 8 + turn(0);
    sum += mix(is_upright
                   ? forward * 8 + ways[i]
                   : std::min(forward, back) * 2 + ways[(i + 1) % count] % 2 * (turn(1) % 2 == 0));
  }
  return sum;
}

}  // namespace

std::uint64_t outlines(const Board& ink, bool is_upright) {
  const Board holes = holes_of(ink);
  std::uint64_t sum = 0;
  for_each_piece(ink, [&](const Board& object) {
    const int above = first_cell(object) - kSide;
    const bool is_inside = above >= 0 && has_cell(holes, above);
    sum += mix(outline(object, is_upright) + is_inside);
  });
  return sum + piece_count<kBySides>(holes);
}

}  // namespace gridmcmc::SCENE
