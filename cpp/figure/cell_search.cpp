#include "figure/cell_search.hpp"

#include <utility>

namespace gridmcmc::figure {
namespace {

// With noise, each norm is raised by this share of its example's, so that none underflows.
constexpr float kLeastNorm = 1e-20f;
// More than an example's total can lose to rounding at one cell.
constexpr double kRounding = 1e-5;
constexpr std::size_t kWidth = 8;
constexpr std::size_t kWorkOfVector = 2, kWorkOfTotal = 6, kWorkOfBranch = 40, kWorkOfShare = 4;

// Returns the sum of the products. In this form the compiler uses vector instructions.
float multiply_norms(const float* __restrict from, const float* __restrict shares, float scale,
                     float least, float* __restrict to, std::size_t count) {
  std::array<float, kWidth> sums{};
  for (std::size_t start = 0; start < count; start += kWidth) {
    for (std::size_t i = 0; i < kWidth; ++i) {
      sums[i] += to[start + i] = from[start + i] * scale * shares[start + i] + least;
    }
  }
  return ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

}  // namespace

CellSearch::CellSearch(const ShapeBox& box, std::span<const std::vector<View>> views,
                       const Norm& norm, const Flips& flips, const StopFlag& stop)
    : box_(box), stop_(stop), least_norm_(flips.odds > 0 ? kLeastNorm : 0) {
  // The sides come first, since the bound does not know that each needs ink.
  Bitboard left = box.frame.ink;
  const int first = box.frame.columns <= box.frame.rows ? 0 : 2;
  for (Bitboard cells : {box.sides[first], box.sides[first + 1], box.sides[2 - first],
                         box.sides[3 - first], box.frame.ink}) {
    for_each_cell(cells & left, [&](int cell) { order_.push_back(cell); });
    left &= ~cells;
  }
  std::size_t size = 0;
  for (const std::vector<View>& some : views) {
    ends_.push_back(size += (some.size() + kWidth - 1) / kWidth * kWidth);
  }
  root_ = {std::vector<float>(size), std::vector<float>(views.size(), 1), 0};
  branches_.assign(order_.size(), {root_, root_});
  shares_.assign(order_.size(), {root_.norms, root_.norms});

  // What fixing a cell leaves of a view's norm: if it hides the cell, agrees, or disagrees.
  const double seen = std::exp(-norm.log_cell(1));
  const std::array<double, 3> shares{std::exp(-norm.log_cell(0)), seen, seen * flips.odds};
  for (std::size_t e = 0; e < views.size(); ++e) {
    double total = 0;
    for (const View& view : views[e]) total += norm.of(view, box);
    root_.log_bound += std::log(total);
    std::size_t at = e ? ends_[e - 1] : 0;
    for (const View& view : views[e]) {
      root_.norms[at] = std::max(static_cast<float>(norm.of(view, box) / total), least_norm_);
      for (std::size_t depth = 0; depth < order_.size(); ++depth) {
        const std::array shown{view.blank >> order_[depth] & 1, view.ink >> order_[depth] & 1};
        for (int value : {0, 1}) {
          shares_[depth][value][at] = static_cast<float>(shares[shown[value] + 2 * shown[!value]]);
        }
      }
      ++at;
    }
  }
}

double CellSearch::run(double log_floor, std::size_t& work, std::size_t most_work,
                       const Visit& visit) {
  log_floor_ = log_floor, work_ = &work, most_work_ = most_work, visit_ = &visit;
  work += kWorkOfShare * ends_.back() * order_.size();
  left_out_ = {};
  descend(root_, 0, 0, box_.frame.ink);
  return left_out_.value() + kRounding * static_cast<double>(order_.size() * ends_.size());
}

// Each example's norms are divided by their last total, which the bound already has.
void CellSearch::fix(const Branch& from, const std::vector<float>& shares, Branch& to) {
  to.log_bound = from.log_bound;
  double product = 1;
  std::size_t at = 0;
  for (std::size_t e = 0; e < ends_.size() && product > 0; ++e) {
    to.totals[e] = multiply_norms(&from.norms[at], &shares[at], 1 / from.totals[e], least_norm_,
                                  &to.norms[at], ends_[e] - at);
    at = ends_[e];
    product *= to.totals[e];
    if (product < 1e-200 && product > 0) to.log_bound += std::log(std::exchange(product, 1));
    *work_ += kWorkOfTotal;
  }
  to.log_bound += std::log(product);
  *work_ += kWorkOfVector * at / kWidth + kWorkOfBranch;
}

void CellSearch::descend(const Branch& branch, std::size_t depth, Bitboard ink, Bitboard free) {
  if (branch.log_bound <= log_floor_ || *work_ > most_work_) return left_out_.add(branch.log_bound);
  if (!free) return (*visit_)(ink);
  stop_.check_turn(++turns_);
  const int cell = order_[depth];
  free &= ~(Bitboard{1} << cell);
  auto& [blank, inked] = branches_[depth];
  fix(branch, shares_[depth][1], inked);
  blank.log_bound = kLogZero;
  if (box_.is_tight(ink | free)) fix(branch, shares_[depth][0], blank);
  const bool ink_leads = inked.log_bound > blank.log_bound;
  for (bool is_ink : {ink_leads, !ink_leads}) {
    descend(is_ink ? inked : blank, depth + 1, ink | Bitboard{is_ink} << cell, free);
  }
}

}  // namespace gridmcmc::figure
