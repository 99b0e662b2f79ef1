// Telling when two programs are one concept: they place the same shapes, the same number of times
// each, with the same probabilities.
//
// Give each shape a variable. A trace is then the polynomial sum(P(shape, copies) * shape^copies),
// a program is the product over its traces, and a concept is that product. Its fingerprint is the
// product's value at a pseudo-random point, modulo the prime 2^61 - 1. The arithmetic is exact, so
// equal concepts always agree, and two different ones collide with a chance near 1e-18.
#pragma once

#include <vector>

#include "program/outcomes.hpp"

namespace gridmcmc {

class Fingerprint {
 public:
  Fingerprint() = default;
  explicit Fingerprint(std::uint64_t value) : value_((value & kPrime) + (value >> 61)) {
    if (value_ >= kPrime) value_ -= kPrime;
  }

  std::uint64_t value() const { return value_; }
  Fingerprint operator+(Fingerprint other) const { return Fingerprint(value_ + other.value_); }
  Fingerprint operator*(Fingerprint other) const {
    const auto [low, high] = multiply_wide(value_, other.value_);
    return Fingerprint((low & kPrime) + (high << 3 | low >> 61));
  }
  Fingerprint power(std::uint64_t exponent) const;
  Fingerprint inverse() const { return power(kPrime - 2); }

 private:
  static constexpr std::uint64_t kPrime = (std::uint64_t{1} << 61) - 1;
  std::uint64_t value_ = 1;
};

// The polynomial of a trace times its number of draws. The outcomes must be exact.
Fingerprint placed_fingerprint(const Outcomes& outcomes);

struct Concept {
  Program simplest;  // the spelling with the highest prior
  double mass;
};

// Gathers spellings by fingerprint.
class ConceptTable {
 public:
  explicit ConceptTable(const Grammar& grammar) : grammar_(grammar) {}
  void add(Fingerprint fingerprint, Program spelling, double mass);
  std::vector<Concept> heaviest(std::size_t count) const;

 private:
  const Grammar& grammar_;
  FlatMap<std::uint64_t, Concept> concepts_;
};

// The fingerprints of whole programs. A trace with too many outcomes to list stands for itself,
// so it is merged with no other spelling.
class Fingerprinter {
 public:
  explicit Fingerprinter(const Grammar& grammar) : grammar_(grammar), executor_(grammar) {}
  Fingerprint operator()(Program program);

 private:
  const Grammar& grammar_;
  Executor executor_;
  FlatMap<Program, Fingerprint> by_trace_;
};

// Whether `a` has the higher prior, with near ties in a fixed order.
bool is_simpler(const Grammar& grammar, Program a, Program b);

}  // namespace gridmcmc
