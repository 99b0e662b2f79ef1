#include "search/approaches.hpp"

#include <cstdlib>

namespace gridmcmc {
namespace {

constexpr std::size_t kMostDrawsOfTwoMoves = 512;

class ApproachList {
 public:
  explicit ApproachList(const Grammar& grammar) : grammar_(grammar) {}

  void add(Program moves) {
    Approach approach{moves, {}, {}};
    std::uint64_t signature = 0;
    std::size_t draws = 1;
    for (Code code : moves) draws *= grammar_[code].draws.size();
    if (moves.size() == 2 && draws > kMostDrawsOfTwoMoves) return;
    for_each_draw(moves, {}, [&](Offset to) {
      if (std::abs(to.down) >= grammar_.grid().rows ||
          std::abs(to.right) >= grammar_.grid().columns) {
        return;
      }
      const int index = landing_index(to);
      signature += mix(static_cast<std::uint64_t>(index) + kLandingCount * draws);
      if (!approach.reached[index]) approach.landings.push_back({index, 0});
      approach.reached[index] = true;
      chances_[index] += 1 / static_cast<double>(draws);
    });
    for (auto& [index, chance] : approach.landings) chance = std::exchange(chances_[index], 0);
    approach.is_rare = moves.size() == 2 && draws > 1;
    // A move that returns to the cursor may be the only way for one action to follow another.
    if (approach.landings.empty() || std::exchange(seen_[signature + !moves.codes], true)) return;
    list.push_back(std::move(approach));
  }

  std::vector<Approach> list;

 private:
  template <class Visit>
  void for_each_draw(Program moves, Offset from, const Visit& visit) const {
    if (!moves.codes) return visit(from);
    for (Code draw : grammar_[moves[0]].draws) {
      for_each_draw(moves.from(1), from + grammar_[draw].stroke.move, visit);
    }
  }

  const Grammar& grammar_;
  FlatMap<std::uint64_t, bool> seen_;
  std::array<double, kLandingCount> chances_{};
};

}  // namespace

std::vector<Approach> list_approaches(const Grammar& grammar) {
  std::vector<Code> moves;
  for (const Kind& kind : grammar.kinds()) {
    if (kind.only_moves) moves.insert(moves.end(), kind.codes.begin(), kind.codes.end());
  }
  ApproachList approaches(grammar);
  approaches.add({});
  for (Code move : moves) approaches.add({move});
  for (Code first : moves) {
    for (Code second : moves) {
      if (first <= second && grammar.may_follow(grammar[first].kind, grammar[second].kind)) {
        approaches.add(Program{first} + Program{second});
      }
    }
  }
  approaches.list.push_back({{}, {{kNewTrace, 1}}, LandingSet().set(kNewTrace)});
  return std::move(approaches.list);
}

}  // namespace gridmcmc
