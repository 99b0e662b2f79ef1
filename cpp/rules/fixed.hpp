// Numbers between -2 and 2 with a fixed point, in N words. Sums are exact, which the transforms
// need: they recover tiny masses as differences of large ones.
#pragma once

#include <array>
#include <utility>

#include "rules/rows.hpp"

namespace gridmcmc::rules {

template <std::size_t N>
class Fixed {
 public:
  Fixed() = default;
  // The value must not be negative.
  explicit Fixed(double value) {
    value *= 0x1p-2;
    for (std::size_t i = N; i-- > 0;) {
      words_[i] = static_cast<Word>(value *= 0x1p64);
      value -= static_cast<double>(words_[i]);
    }
  }

  double value() const {
    if constexpr (N == 1)
      return static_cast<double>(static_cast<std::int64_t>(words_[0])) * 0x1p-62;
    double sum = 0;
    for (Word word : magnitude().words_) sum = (sum + static_cast<double>(word)) * 0x1p-64;
    return is_negative() ? -4 * sum : 4 * sum;
  }

  friend Fixed operator+(Fixed a, const Fixed& b) {
    for (Word i = 0, carry = 0; i < N; ++i)
      carry = add(a.words_[i], b.words_[i]) + add(a.words_[i], carry);
    return a;
  }
  friend Fixed operator-(Fixed a, const Fixed& b) {
    for (Word i = 0, borrow = 0; i < N; ++i)
      borrow = take(a.words_[i], b.words_[i]) + take(a.words_[i], borrow);
    return a;
  }
  friend bool operator==(const Fixed&, const Fixed&) = default;
  // Rounds toward zero.
  friend Fixed operator*(const Fixed& a, const Fixed& b) {
    const Fixed x = a.magnitude(), y = b.magnitude();
    std::array<Word, 2 * N> whole{};
    for (std::size_t i = 0; i < N; ++i) {
      for (std::size_t j = 0; j < N; ++j) {
        const WideProduct part = multiply_wide(x.words_[i], y.words_[j]);
        const Word carry = std::exchange(whole[i + N], 0);
        whole[i + N] = part.high + add(whole[i + j], part.low) + add(whole[i + j], carry);
      }
    }
    Fixed product;
    for (std::size_t i = 0; i < N; ++i)
      product.words_[i] = whole[N + i] << 2 | whole[N + i - 1] >> 62;
    return a.is_negative() == b.is_negative() ? product : Fixed{} - product;
  }

 private:
  static Word add(Word& word, Word term) { return (word += term) < term; }
  static Word take(Word& word, Word term) { return std::exchange(word, word - term) < term; }
  bool is_negative() const { return words_[N - 1] >> 63; }
  Fixed magnitude() const { return is_negative() ? Fixed{} - *this : *this; }

  std::array<Word, N> words_{};  // the lowest first, in two's complement
};

}  // namespace gridmcmc::rules
