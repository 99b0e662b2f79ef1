#include "rules/convolution.hpp"

#include <bit>
#include <cmath>

#include "rules/fixed.hpp"

namespace gridmcmc::rules {
namespace {

constexpr double kRelativeChange = 1e-13;
constexpr int kMostTurns = 1000;

// Joins each two tables that differ in one item. It goes depth first, to stay in the cache.
template <class Number, class Join>
void transform(Number* values, std::size_t size, const Join& join) {
  if (size == 8) {
    for (std::size_t low : {0, 2, 4, 6}) join(values[low], values[low + 1]);
    for (std::size_t low : {0, 1, 4, 5}) join(values[low], values[low + 2]);
  } else if (size > 2) {
    transform(values, size / 2, join);
    transform(values + size / 2, size / 2, join);
  }
  for (std::size_t low = 0; low < size / 2; ++low) join(values[low], values[low + size / 2]);
}

template <class Number>
class Solver {
 public:
  using Numbers = std::vector<Number>;

  Solver(std::size_t kinds, std::size_t items)
      : size_(Table{1} << items), all_(size_ - 1), masses_(kinds) {}

  // Returns the largest change that is more than a tiny share of its mass.
  double update(int kind, const Equation& equation) {
    next_.assign(size_, Number{});
    for (const auto& [table, mass] : equation.given) next_[table] = next_[table] + Number(mass);
    for (const Connective& connective : equation.connectives) add(connective);
    // The total is known to be 1, and the iteration would near that only slowly.
    Number total{};
    for (const Number& mass : next_) total = total + mass;
    if (total.value() <= 0) return 1;
    double factor = 1 / total.value(), change = 0;
    for (; factor > 1.5; factor /= 2) {
      for (Number& mass : next_) mass = mass + mass;
    }
    Numbers& masses = masses_[kind];
    masses.resize(size_);
    for (const Number scale(factor); Number& mass : masses) {
      const Number next = next_[static_cast<Table>(&mass - masses.data())] * scale;
      change = std::max(change,
                        std::abs((next - mass).value()) - kRelativeChange * std::abs(next.value()));
      mass = next;
    }
    return change;
  }

  std::vector<std::vector<double>> masses_above(double least) const {
    std::vector<std::vector<double>> found(masses_.size());
    for (std::size_t kind = 0; kind < masses_.size(); ++kind) {
      for (const Number& mass : masses_[kind])
        found[kind].push_back(mass.value() > least ? mass.value() : 0);
    }
    return found;
  }

 private:
  void add(const Connective& connective) {
    const unsigned answers = connective.answers;
    const int first = connective.first,
              second = connective.second == kAbsent ? first : connective.second;
    if (masses_[first].empty() || masses_[second].empty()) return;
    const Number share(connective.share);
    const auto every = [&](unsigned bit) { return bit & 1 ? all_ : 0; };
    const bool ignores_first = (answers & 0b0101) == (answers >> 1 & 0b0101);
    if (ignores_first || (answers & 0b11) == answers >> 2) {
      const Table if_false = every(answers), if_true = every(answers >> 3);
      const Numbers& masses = masses_[ignores_first ? second : first];
      for (Table table = 0; table < size_; ++table) {
        Number& sum = next_[(table & if_true) | (~table & if_false)];
        sum = sum + masses[table] * share;
      }
    } else if (std::popcount(answers) == 2) {
      const auto walsh = [](Number& low, Number& high) {
        const Number sum = low + high;
        high = low - high, low = sum;
      };
      const Number scale(connective.share / static_cast<double>(size_));
      convolve(first, 0, second, 0, every(answers), scale, walsh, walsh);
    } else {
      // One row differs from the other three. Negations make that the row of AND's only True.
      const unsigned is_mostly_true = std::popcount(answers) == 3;
      const auto row = static_cast<unsigned>(std::countr_zero(is_mostly_true ? ~answers : answers));
      convolve(
          first, every(~row), second, every(~row >> 1), every(is_mostly_true), share,
          [](Number& low, const Number& high) { low = low + high; },
          [](Number& low, const Number& high) { low = low - high; });
    }
  }

  // Each `flip` is the items on which a table is negated.
  template <class Forward, class Back>
  void convolve(int first, Table first_flip, int second, Table second_flip, Table flip,
                const Number& scale, const Forward& forward, const Back& back) {
    const auto load = [&](Numbers& into, int kind, Table negated) {
      into.resize(size_);
      for (Table table = 0; table < size_; ++table) into[table] = masses_[kind][table ^ negated];
      transform(into.data(), size_, forward);
    };
    const bool is_square = first == second && first_flip == second_flip;
    load(left_, first, first_flip);
    if (!is_square) load(right_, second, second_flip);
    const Numbers& right = is_square ? left_ : right_;
    for (Table table = 0; table < size_; ++table)
      left_[table] = left_[table] * right[table] * scale;
    transform(left_.data(), size_, back);
    for (Table table = 0; table < size_; ++table) next_[table] = next_[table] + left_[table ^ flip];
  }

  const Table size_, all_;
  std::vector<Numbers> masses_;  // by kind; empty until it has any
  Numbers next_, left_, right_;
};

template <std::size_t kWords>
TableMasses solve_with(const std::vector<Equation>& equations, const std::vector<int>& order,
                       std::size_t items, const StopFlag& stop) {
  Solver<Fixed<kWords>> solver(equations.size(), items);
  const double rounding = rounding_error(items, kWords);
  double change = 1, least_change = 1;
  int turn = 0;
  for (int stalled = 0; change > rounding / 4 && stalled < 20 && turn < kMostTurns; ++turn) {
    stop.check();
    change = 0;
    for (int kind : order) change = std::max(change, solver.update(kind, equations[kind]));
    stalled = change < least_change ? 0 : stalled + 1;
    least_change = std::min(least_change, change);
  }
  // If it ended before it had settled, as many turns again may change as much each.
  const double error = change > rounding / 4 ? rounding + turn * change : rounding;
  return {solver.masses_above(rounding), error};
}

}  // namespace

// A mass is a sum, with signs, of up to 2^items products that were each rounded.
double rounding_error(std::size_t items, std::size_t words) {
  return 32 * std::exp2(static_cast<double>(items) / 2 - 64 * static_cast<double>(words) + 2);
}

TableMasses solve_masses(const std::vector<Equation>& equations, const std::vector<int>& order,
                         std::size_t items, std::size_t words, const StopFlag& stop) {
  return (words == 1   ? solve_with<1>
          : words == 2 ? solve_with<2>
                       : solve_with<4>)(equations, order, items, stop);
}

}  // namespace gridmcmc::rules
