// A Fleet model whose grammar, labels and chains come from peer.py, on standard input.
//
// A value is a bit for each row, or below a quantifier for each pair of an object and a row. So
// Fleet runs a proposal once, and not once for each row.

#include <array>
#include <bitset>
#include <chrono>
#include <deque>
#include <iostream>
#include <unordered_set>
#include <variant>

#include "DeterministicLOTHypothesis.h"
#include "Fleet.h"
#include "Grammar.h"
#include "MCMCChain.h"

using Bits = std::bitset<BITS>;
using Clock = std::chrono::steady_clock;

// Fleet tells nonterminals apart by their types.
template <int>
struct Kind {
  Bits bits;
};
using AnyKind = std::variant<Kind<0>, Kind<1>, Kind<2>>;
using Language = Grammar<int, Kind<0>, Kind<0>, Kind<1>, Kind<2>>;

Language language;
size_t rows, slots;
double noise;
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

// The rows on which some object passes, or exactly one.
Bits passing(Bits passes, bool exactly_one) {
  Bits once, twice;
  for (size_t slot = 0; slot < slots; ++slot, passes >>= rows) {
    twice |= once & passes;
    once |= passes;
  }
  return exactly_one ? once & ~twice : once;
}

// The bits are the meaning of a test, or the objects over which a quantifier ranges.
void read_production(const std::string& name) {
  const auto function = next<std::string>();
  const auto share = next<double>();
  const auto bits = next<Bits>();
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
    if (function == "test") language.add_terminal(name, T{bits}, share);
    binary("and", std::bit_and<Bits>());
    binary("or", std::bit_or<Bits>());
    binary("iff", [](const Bits& a, const Bits& b) { return ~(a ^ b); });
    unary("not", std::bit_not<Bits>());
    unary("some", [bits](const Bits& a) { return passing(a & bits, false); });
    unary("every", [bits](const Bits& a) { return ~passing(~a & bits, false); });
    unary("exactly_one", [bits](const Bits& a) { return passing(a & bits, true); });
  };
  std::visit(add, kinds[0], kinds[1], kinds[2]);
}

// Up to a constant.
double log_likelihood(const Bits& meaning, const Bits& seen) {
  static const double log_odds = std::log(noise / (1 - noise));
  return ((meaning ^ labels) & seen).count() * log_odds;
}

// Its one datum says which rows have been seen.
struct Hypothesis final
    : DeterministicLOTHypothesis<Hypothesis, int, Kind<0>, Language, &language, Bits> {
  using DeterministicLOTHypothesis::DeterministicLOTHypothesis;
  Bits meaning;

  double compute_single_likelihood(const Bits& seen) override {
    meaning = call(0).bits;
    return log_likelihood(meaning, seen);
  }
};

struct Rung {
  Bits seen;
  size_t first, end;  // the rows that it predicts; none if it is heated
  MCMCChain<Hypothesis> chain{Hypothesis::sample(), {&seen, 1}};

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
  a.chain.compute_posterior();
  b.chain.compute_posterior();
}

int main() {
  FleetArgs::MAX_NODES = 256;  // the default of 64 would cut off some of the prior
  DefaultRNG.seed(next<unsigned long>());
  const auto steps_between_swaps = next<unsigned long>();
  std::cin >> rows >> slots >> noise >> labels;
  for (int left = next<int>(); left > 0; --left) read_production("p" + std::to_string(left));
  std::deque<Rung> ladder;
  for (int left = next<int>(); left > 0; --left) {
    const auto seen = next<Bits>();
    const auto first = next<size_t>(), end = next<size_t>();
    ladder.emplace_back(seen, first, end).chain.temperature = next<double>();
  }

  Tally sampled, renormalised;
  std::unordered_set<size_t> found;
  const auto record = [&](const Rung& rung, const Hypothesis& h) {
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
        for (const Hypothesis& h : rung.chain.run(Control(steps_between_swaps, 0, 1, 0))) {
          spent += Clock::now() - resumed;
          record(rung, h);
          resumed = Clock::now();
        }
      }
      // Even and odd pairs in turn carry a hypothesis along the ladder fastest.
      for (size_t i = 1 + round % 2; i < ladder.size(); i += 2)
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
