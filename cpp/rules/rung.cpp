#include "rules/rung.hpp"

#include <map>

namespace gridmcmc::rules {
namespace {

constexpr double kMostCost = 60, kLargestUnit = 0.25;
constexpr double kFewestLevels = 7;

}  // namespace

Rung::Rung(std::span<const Target> targets, double position, const Columns& columns)
    : position_(position) {
  const auto after = static_cast<std::size_t>(std::max(std::ceil(position), 1.0));
  const Target& next = targets[after - 1];
  const Target* last = after > 1 ? &targets[after - 2] : nullptr;
  const double way = position - static_cast<double>(after - 1);
  const auto between = [&](const auto& of) {
    return way * of(next) + (last ? (1 - way) * of(*last) : 0);
  };

  std::vector<double> leans;  // toward accepting
  double most = 0;
  for (std::size_t item = 0; item < next.if_accepted.size(); ++item) {
    leans.push_back(between([&](const Target& target) {
      return std::clamp(target.if_rejected[item] - target.if_accepted[item], -kMostCost, kMostCost);
    }));
    most = std::max(most, std::abs(leans.back()));
  }
  unit_ = most > 0 ? most / std::max(kFewestLevels, std::ceil(most / kLargestUnit)) : 1;
  draws_ = between([](const Target& target) { return target.draws; });
  least_breadth_ = next.least_breadth;
  double all_units = 0;
  for (std::size_t word = 0; word < words_for(leans.size()); ++word) {
    std::array<Word, 8> planes{};
    Word wanted = 0, counted = 0;
    for (std::size_t item = 64 * word; item < std::min(64 * word + 64, leans.size()); ++item) {
      const auto units = static_cast<Word>(std::round(std::abs(leans[item]) / unit_));
      for (std::size_t plane = 0; plane < planes.size(); ++plane)
        planes[plane] |= (units >> plane & 1) << item % 64;
      if (leans[item] > 0) set_bit(&wanted, item % 64);
      if (draws_ > 0 && next.breadths[item] > 0)
        set_bit(&counted, item % 64), breadth_of_item_ = next.breadths[item];
      all_units += static_cast<double>(units);
    }
    std::map<Word, int> weights;
    for (std::size_t plane = 0; plane < planes.size(); ++plane) {
      if (planes[plane]) weights[planes[plane]] += 1 << plane;
    }
    for (const auto& [mask, weight] : weights)
      errors_.push_back({word, mask, wanted, static_cast<std::uint16_t>(weight)});
    if (counted) breadth_.push_back({word, counted, 0, 1});
  }
  for (double units = 0; units <= all_units && units * unit_ < 100; ++units)
    factors_.push_back(std::exp(-units * unit_));
  factors_.push_back(0);
  weigh_listed(columns);
}

void Rung::weigh_listed(const Columns& columns) {
  const Columns::OfKind& rules = columns.by_kind[kStart];
  if (rules.masses.empty()) return;
  const Words all(rules.words.size() / rules.masses.size(), ~Word{0}), none(all.size());
  Scanner scanner;
  log_listed_ = scanner.scan(*this, rules, rules.masses.size(), all.data(), none.data());
  listed_sums_ = std::move(scanner.sums_);
}

double Rung::energy_of_breadth(std::uint32_t accepted) const {
  return draws_ *
         std::log(std::max(least_breadth_ + breadth_of_item_ * accepted, breadth_of_item_));
}

double Rung::energy(const Word* meaning) const {
  const auto total = [&](const std::vector<Band>& bands) {
    std::uint32_t sum = 0;
    for (const Band& band : bands)
      sum += band.weight * ink_count((meaning[band.word] ^ band.wanted) & band.mask);
    return sum;
  };
  return unit_ * total(errors_) + (breadth_.empty() ? 0 : energy_of_breadth(total(breadth_)));
}

Columns::Columns(const Language& language, const Listing& listing)
    : by_kind(language.kinds.size()) {
  for (int kind = 0; kind < static_cast<int>(by_kind.size()); ++kind) {
    if (!language.kinds[kind].is_test_of_item()) continue;
    const Rows& meanings = listing.meanings(kind);
    for (int row : listing.order(kind)) by_kind[kind].masses.push_back(listing.masses(kind)[row]);
    for (std::size_t word = 0; word < meanings.width(); ++word) {
      for (int row : listing.order(kind)) by_kind[kind].words.push_back(meanings[row][word]);
    }
  }
}

double Scanner::scan(const Rung& rung, const Columns::OfKind& columns, std::size_t count,
                     const Word* if_true, const Word* if_false) {
  count_ = count;
  if (sums_.size() < count)
    of_band_.resize(count), errors_.resize(count), accepted_.resize(count), sums_.resize(count);
  const auto add_up = [&](const std::vector<Rung::Band>& bands, std::uint32_t* totals) {
    std::fill_n(totals, count, 0);
    std::uint32_t shared = 0;
    for (const auto& [word, mask, wanted, weight] : bands) {
      const Word open = (if_true[word] ^ if_false[word]) & mask, wrong = if_false[word] ^ wanted;
      shared += weight * ink_count(wrong & mask & ~open);
      if (!open) continue;
      const std::uint8_t* const distances = of_band_.data();
      distances_({&columns.words[word * columns.masses.size()], count}, ~open, wrong | ~open,
                 of_band_.data());
      for (std::size_t i = 0, end = count, by = weight; i < end; ++i)
        totals[i] += static_cast<std::uint16_t>(distances[i] * by);
    }
    return shared;
  };
  const std::uint32_t* const errors = errors_.data();
  const std::uint32_t shared = add_up(rung.errors_, errors_.data());
  double sum = 0, least = 0;
  if (rung.breadth_.empty()) {
    std::uint32_t fewest = errors[0];
    for (std::size_t i = 0; i < count; ++i) fewest = std::min(fewest, errors[i]);
    const auto last = static_cast<std::uint32_t>(rung.factors_.size() - 1);
    for (std::size_t i = 0; i < count; ++i)
      sums_[i] = sum += columns.masses[i] * rung.factors_[std::min(errors[i] - fewest, last)];
    least = rung.unit_ * fewest;
  } else {
    const std::uint32_t always = add_up(rung.breadth_, accepted_.data());
    for (std::size_t i = 0; i < count; ++i)
      sums_[i] = rung.unit_ * errors[i] + rung.energy_of_breadth(always + accepted_[i]);
    least = *std::min_element(sums_.data(), sums_.data() + count);
    for (std::size_t i = 0; i < count; ++i)
      sums_[i] = sum += columns.masses[i] * std::exp(least - sums_[i]);
  }
  return std::log(sum) - least - rung.unit_ * shared;
}

}  // namespace gridmcmc::rules
