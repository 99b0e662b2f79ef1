// A Fleet model whose grammar, labels and chains come from peer.py, on standard input.
//
// With BY_ROW, Fleet runs a proposal on each row in turn, as its own examples do, and gives up once
// the proposal cannot be accepted. A value is then a bit, or below a quantifier one for each
// object. Without it, a value has those bits for all the rows, so that a proposal runs only once.

#include <array>
#include <bitset>
#include <chrono>
#include <deque>
#include <iostream>
#include <numeric>
#include <unordered_set>
#include <variant>

#include "DeterministicLOTHypothesis.h"
#include "Fleet.h"
#include "Grammar.h"
#include "MCMCChain.h"

using Bits = std::bitset<BITS>;
using Value = std::bitset<BY_ROW ? 64 : BITS>;
using Clock = std::chrono::steady_clock;

// Fleet tells nonterminals apart by their types.
template <int>
struct Kind {
  Value bits;
};
using AnyKind = std::variant<Kind<0>, Kind<1>, Kind<2>>;
using Language = Grammar<int, Kind<0>, Kind<0>, Kind<1>, Kind<2>>;

Language language;
size_t rows, slots, row_in_turn;
double log_odds;  // of a wrong label
Bits labels;

template <typename T>
T next() {
  T value{};
  std::cin >> value;
  return value;
}

AnyKind next_kind() {
  return std::array<AnyKind, 3>{Kind<0>{}, Kind<1>{}, Kind<2>{}}.at(next<int>());
}

// Gives the part of these bits that a proposal is being run on.
auto as_value(const Bits& bits) {
  std::vector<Value> values(BY_ROW ? rows : 1);
  for (size_t i = 0; i < rows * slots; ++i) {
    (BY_ROW ? values[i % rows][i / rows] : values[0][i]) = bits[i];
  }
  return [values] { return values[row_in_turn]; };
}

// The rows on which some object passes, or exactly one.
Value passing(Value passes, bool exactly_one) {
  Value once, twice;
  for (size_t slot = 0; slot < slots; ++slot, passes >>= BY_ROW ? 1 : rows) {
    twice |= once & passes;
    once |= passes;
  }
  return exactly_one ? once & ~twice : once;
}

// The bits are the meaning of a test, or the objects over which a quantifier ranges.
void read_production(const std::string& name) {
  const auto function = next<std::string>();
  const auto share = next<double>();
  const auto bits = as_value(next<Bits>());
  const AnyKind kinds[] = {next_kind(), next_kind(), next_kind()};
  const auto add = [&]<typename T, typename A, typename B>(T, A, B) {
    const auto unary = [&](const char* word, auto f) {
      const std::function<T(A)> call = [f](A a) { return T{f(a.bits)}; };
      if (function == word) language.add(name + "(%s)", call, share);
    };
    const auto binary = [&](const char* word, auto f) {
      const std::function<T(A, B)> call = [f](A a, B b) { return T{f(a.bits, b.bits)}; };
      if (function == word) language.add(name + "(%s,%s)", call, share);
    };
    if (function == "test")
      language.add(name, std::function<T()>([bits] { return T{bits()}; }), share);
    binary("and", std::bit_and<Value>());
    binary("or", std::bit_or<Value>());
    binary("iff", [](const Value& a, const Value& b) { return ~(a ^ b); });
    unary("not", std::bit_not<Value>());
    unary("some", [bits](const Value& a) { return passing(a & bits(), false); });
    unary("every", [bits](const Value& a) { return ~passing(~a & bits(), false); });
    unary("exactly_one", [bits](const Value& a) { return passing(a & bits(), true); });
  };
  std::visit(add, kinds[0], kinds[1], kinds[2]);
}

// Up to a constant.
double log_likelihood(const Bits& meaning, const Bits& seen) {
  return ((meaning ^ labels) & seen).count() * log_odds;
}

// A datum is a row, or else there is one, which says which rows have been seen.
using Datum = std::conditional_t<BY_ROW, size_t, Bits>;

struct Hypothesis final
    : DeterministicLOTHypothesis<Hypothesis, int, Kind<0>, Language, &language, Datum> {
  using DeterministicLOTHypothesis::DeterministicLOTHypothesis;
  Bits meaning;
  bool has_meaning = false;

#if BY_ROW
  double compute_likelihood(const data_t data, const double least) override {
    has_meaning = false;  // a proposal begins as a copy
    return DeterministicLOTHypothesis::compute_likelihood(data, least);
  }
  double compute_single_likelihood(const Datum& row) override {
    row_in_turn = row;
    return call(0).bits[0] == labels[row] ? 0 : log_odds;
  }
#else
  double compute_single_likelihood(const Datum& seen) override {
    meaning = call(0).bits, has_meaning = true;
    return log_likelihood(meaning, seen);
  }
#endif

  // For the tallies and the swaps, which get it free.
  void find_meaning() {
    for (size_t row = 0; row < rows && !has_meaning; ++row) {
      row_in_turn = row;
      meaning[row] = call(0).bits[0];
    }
    has_meaning = true;
  }
};

std::vector<Datum> data_of(const Bits& seen) {
#if BY_ROW
  std::vector<Datum> first_rows(seen.count());
  std::iota(first_rows.begin(), first_rows.end(), 0);
  return first_rows;
#else
  return {seen};
#endif
}

struct Rung {
  Bits seen;
  size_t first, end;  // the rows that it predicts; none if it is heated
  std::vector<Datum> data = data_of(seen);
  MCMCChain<Hypothesis> chain{Hypothesis::sample(), data};

  double score(const Hypothesis& h) const {
    return log_likelihood(h.meaning, seen) / chain.temperature;
  }
};

// For each row, the weight of the hypotheses that reject it and of those that accept it.
struct Tally {
  std::vector<std::array<double, 2>> sums{rows};

  void add(const Rung& rung, const Bits& meaning, double weight) {
    for (size_t row = rung.first; row < rung.end; ++row) sums[row][meaning[row]] += weight;
  }
};

// Fleet's ParallelTempering needs more threads, and swaps by the clock a few times a second.
// This stays on one, swaps far more often, and also serves chains with different data.
void offer_swap(Rung& a, Rung& b) {
  Hypothesis &x = a.chain.getCurrent(), &y = b.chain.getCurrent();
  if (std::log(uniform()) >= a.score(y) + b.score(x) - a.score(x) - b.score(y)) return;
  std::swap(x, y);
  for (Rung* rung : {&a, &b}) {
    Hypothesis& h = rung->chain.getCurrent();
    h.likelihood = log_likelihood(h.meaning, rung->seen);
    h.posterior = h.prior + h.likelihood;
  }
}

int main() {
  FleetArgs::MAX_NODES = 256;  // the default of 64 would cut off some of the prior
  DefaultRNG.seed(next<unsigned long>());
  const auto steps_between_swaps = next<unsigned long>();
  const auto swaps = next<bool>();
  std::cin >> rows >> slots;
  const auto noise = next<double>();
  log_odds = std::log(noise / (1 - noise));
  std::cin >> labels;
  for (int left = next<int>(); left > 0; --left) read_production("p" + std::to_string(left));
  std::deque<Rung> ladder;
  for (int left = next<int>(); left > 0; --left) {
    const auto seen = next<Bits>();
    const auto first = next<size_t>(), end = next<size_t>();
    ladder.emplace_back(seen, first, end).chain.temperature = next<double>();
  }

  Tally sampled, renormalised;
  std::unordered_set<size_t> found;
  const auto record = [&](const Rung& rung, Hypothesis& h) {
    h.find_meaning();
    sampled.add(rung, h.meaning, 1);
    if (!found.insert(h.hash() ^ std::hash<Bits>()(h.meaning)).second) return;
    for (const Rung& any : ladder) {
      renormalised.add(any, h.meaning, std::exp(h.prior + any.score(h)));
    }
  };

  // Each further number is a time at which to report. The clock stops for the tallies.
  std::chrono::duration<double> spent{};
  size_t round = 0;
  std::cout.precision(12);
  for (double until; std::cin >> until;) {
    for (; spent.count() < until; ++round) {
      auto resumed = Clock::now();
      for (Rung& rung : ladder) {
        for (Hypothesis& h : rung.chain.run(Control(steps_between_swaps, 0, 1, 0))) {
          spent += Clock::now() - resumed;
          record(rung, h);
          resumed = Clock::now();
        }
      }
      // Even and odd pairs in turn carry a hypothesis along the ladder fastest.
      for (size_t i = 1 + round % 2; swaps && i < ladder.size(); i += 2)
        offer_swap(ladder[i - 1], ladder[i]);
      spent += Clock::now() - resumed;
    }
    std::cout << spent.count() << ' ' << round * ladder.size() * steps_between_swaps;
    for (const Tally* tally : {&sampled, &renormalised}) {
      for (const auto& [no, yes] : tally->sums) std::cout << ' ' << no << ' ' << yes;
    }
    std::cout << std::endl;
  }
}
