// A set of actions. Unlike std::bitset, it can list its members without testing every bit.
#pragma once

#include <array>

#include "bitmap/bitboard.hpp"
#include "program/program.hpp"

namespace gridmcmc {

class CodeSet {
 public:
  void insert(Code code) { words_[code / 64] |= std::uint64_t{1} << (code % 64); }

  bool contains(Code code) const { return words_[code / 64] >> (code % 64) & 1; }
  bool empty() const { return !(words_[0] | words_[1] | words_[2] | words_[3]); }

  void operator|=(const CodeSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }
  CodeSet operator&(CodeSet other) const {
    for (std::size_t i = 0; i < words_.size(); ++i) other.words_[i] &= words_[i];
    return other;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for_each_cell(words_[i], [&](int bit) { visit(static_cast<Code>(64 * i + bit)); });
    }
  }

 private:
  using Words = std::array<std::uint64_t, kCodeCount / 64>;
  Words words_{};
};

}  // namespace gridmcmc
