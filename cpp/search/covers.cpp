#include "search/covers.hpp"

#include <cmath>

#include "support/thinning.hpp"

namespace gridmcmc {
namespace {

// Before the last copy a cover says little about its final worth, so more are kept.
constexpr std::size_t kEarlyBeamFactor = 3;
constexpr std::size_t kOutcomesPerCover = 16;
constexpr int kCellsForTwoStrays = 6;

}  // namespace

Penalties::Penalties(double uncovered_odds, double noise, const Grid& grid) {
  const double odds = noise / (1 - noise), expected = noise * grid.cell_count();
  for (std::size_t cells = 0; cells < flipped.size(); ++cells) {
    uncovered[cells] = std::pow(std::max(uncovered_odds, odds), cells);
    flipped[cells] = std::pow(odds, cells);
  }
  most_flips = noise > 0 ? 2 + static_cast<int>(expected + 2 * std::sqrt(expected)) : 0;
}

void Coverer::cover(std::span<const Program> traces, Observed example, const Penalties& penalties,
                    std::size_t beam, Random& random, std::vector<Cover>& covers) {
  const Request request{example, penalties, random};
  executor_.keep_within(example.inkable(), penalties.most_flips ? 2 : 0);
  covers.assign(1, {0, 0, 1, {}});
  for (std::size_t i = 0; i < traces.size() && !covers.empty(); ++i) {
    if (i > 0) {
      forget_last_trace(covers);
      thin(covers, beam / 2, request);
    }
    add_trace(traces[i], request, beam, covers);
  }
  thin(covers, beam, request);
}

void Coverer::add_trace(Program trace, const Request& request, std::size_t beam,
                        std::vector<Cover>& covers) {
  const Outcomes& outcomes =
      executor_.run_with_cursor(trace, kOutcomesPerCover * beam, request.random);
  const std::size_t early_beam = kEarlyBeamFactor * beam;
  int most_copies = 1;
  next_.clear();
  for (const auto& [outcome, ways] : outcomes.list) {
    const Bitboard corners = corners_of(outcome, request);
    most_copies = std::max(most_copies, outcome.copies());
    for (const Cover& cover : covers) {
      add_copy({cover.ink, 0, cover.chance * ways / outcomes.draws, outcome}, corners);
    }
    if (next_.size() > 16 * early_beam) thin(next_, 2 * early_beam, request);
  }
  std::swap(covers, next_);
  for (int placed = 1; placed < most_copies; ++placed) {
    thin(covers, early_beam, request);
    next_.clear();
    for (const Cover& cover : covers) {
      if (cover.placed == cover.last.copies()) {
        next_.push_back(cover);
      } else {
        add_copy(cover, corners_of(cover.last, request));
      }
    }
    std::swap(covers, next_);
  }
}

// Copies are placed in the order of their corners, and weighed by the number of other orders.
void Coverer::add_copy(const Cover& cover, Bitboard corners) {
  const Bitboard highest = std::bit_floor(cover.corners);
  const double chance =
      cover.chance * (cover.placed + 1) / grammar_.grid().placement_count(cover.last.shape());
  for_each_cell(highest ? corners & ~(highest - 1) : corners, [&](int corner) {
    const Bitboard bit = Bitboard{1} << corner;
    const int stacked = bit == highest ? cover.stacked + 1 : 1;
    next_.push_back({cover.ink | cover.last.ink() << corner, cover.corners | bit, chance / stacked,
                     cover.last, cover.placed + 1, stacked});
    ++work_;
  });
  work_ += 4;
}

Bitboard Coverer::corners_of(const Trace& trace, const Request& request) const {
  const int strays =
      request.penalties.most_flips ? 1 + (ink_count(trace.ink()) >= kCellsForTwoStrays) : 0;
  return grammar_.grid().corners_near(trace.shape(), request.example.inkable(), strays);
}

void Coverer::forget_last_trace(std::vector<Cover>& covers) {
  merged_.clear(covers.size());
  for (const Cover& cover : covers) merged_[cover.ink] += cover.chance;
  work_ += 2 * covers.size();
  covers.clear();
  for (const auto& [ink, chance] : merged_) covers.push_back({ink, 0, chance, {}});
}

void Coverer::thin(std::vector<Cover>& covers, std::size_t keep, const Request& request) {
  if (covers.size() <= keep) return;
  work_ += 4 * covers.size();
  priorities_.clear();
  for (const Cover& cover : covers) {
    priorities_.push_back(cover.chance *
                          request.penalties.uncovered[request.example.uncovered(cover.ink)] *
                          request.penalties.flipped[request.example.strays(cover.ink)]);
  }
  const std::vector<double> factors = thinning_factors(priorities_, keep, request.random);
  for (std::size_t i = 0; i < covers.size(); ++i) covers[i].chance *= factors[i];
  std::erase_if(covers, [](const Cover& cover) { return cover.chance == 0; });
}

}  // namespace gridmcmc
