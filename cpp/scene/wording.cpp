#include "scene/wording.hpp"

#include <cmath>
#include <numeric>

#include "support/log_math.hpp"

namespace gridmcmc::SCENE {
namespace {
// The least share of a rule's images that have each fact that is said, and that have them all.
constexpr double kShareOfEach = 0.87, kShareOfAll = 0.8;
constexpr double kLeastOddsSaid = 1e-3;
// In nats: what any fact and a denial cost beyond their odds, and what a refusal is worth.
constexpr double kOfFact = 1, kOfDenial = 2, kOfRefusal = 10;
// A value must be spelt out, which costs a multiple of its surprise beyond that of a small number.
constexpr double kOfValue = 1.4, kOfSmallNumber = 3;
constexpr double kMostSurprise = kIsWide ? 15 : 100;  // or a large shape would never be shown
constexpr double kCommonOdds = 0.5;                   // of a question whose values all come easily
constexpr double kLeastReturn = 0.2;                  // on its cost, for a fact to be tried

}  // namespace

rules::Conjunction worded(const rules::Conjunction& own, std::size_t kind,
                          std::span<const double> drawn, const Study& study, const Sums& sums) {
  const std::vector<Fact>& facts = study.bank->facts();
  const auto is_head = [&](int clause) {
    return facts[clause / 2].node == study.model->kinds()[kind].head;
  };
  const auto is_denial = [&](int clause) { return facts[clause / 2].value == 0; };
  const auto cost = [&](int clause) {
    const double surprise =
        study.model->questions().is_yes_or_no(facts[clause / 2].node) ||
                sums.odds(kind, clause) > kCommonOdds
            ? 0
            : std::log(kWhole / sums.drawn().size(study.bank->meaning(clause / 2)));
    return kOfFact + kOfDenial * is_denial(clause) +
           kOfValue * std::clamp(surprise - kOfSmallNumber, 0.0, kMostSurprise) -
           std::log(std::min(sums.odds(kind, clause), 1.0));
  };
  const auto worth = [&](const Word* meaning) {
    double nats = -sums.drawn().power * std::log(sums.drawn().size(meaning));
    for (std::size_t item : sums.drawn().non_members)
      nats -= kOfRefusal * rules::bit_at(meaning, item);
    return nats;
  };

  rules::Conjunction said, unsaid;
  for (int clause : own) (is_head(clause) ? said : unsaid).push_back(clause);
  const rules::Scale share(0, drawn);
  const double all = std::accumulate(drawn.begin(), drawn.end(), 0.0);
  for (int clause = 0; clause < 2 * std::ssize(facts); clause += 2) {
    if (sums.odds(kind, clause) >= kLeastOddsSaid && !is_head(clause) && !is_denial(clause) &&
        share(study.bank->meaning(clause / 2)) >= kShareOfEach * all)
      unsaid.push_back(clause);
  }

  // The best return comes first. A fact may pay only through the next one, so one loss is borne.
  std::size_t length = said.size();
  double profit = 0, most = said.empty() ? kLogZero : 0;
  while (said.size() < length + 2) {
    const Words before = sums.meaning(said);
    const double had = worth(before.data());
    std::pair<double, int> best{kLeastReturn, rules::kAbsent};
    Words after(before.size());
    std::erase_if(unsaid, [&](int clause) {
      if (!rules::intersect(before, sums.meaning(clause), after)) return true;
      const std::pair tried{(worth(after.data()) - had) / cost(clause), clause};
      if (tried > best && share(after.data()) >= kShareOfAll * all) best = tried;
      return tried.first < kLeastReturn / 4;
    });
    if (best.second == rules::kAbsent) break;
    said.push_back(best.second);
    if ((profit += (best.first - 1) * cost(best.second)) > most)
      most = profit, length = said.size();
  }
  said.resize(length);
  const double whole = worth(sums.meaning(said).data());
  return sums.pruned(said, [&](int clause, const Word* without) {
    return !is_head(clause) && whole - worth(without) < kLeastReturn / 2 * cost(clause);
  });
}

}  // namespace gridmcmc::SCENE
