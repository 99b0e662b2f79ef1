// Numbering the distinct rows of words: meanings, and the arguments that gave them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/random.hpp"

namespace gridmcmc::rules {

using Word = std::uint64_t;
using Words = std::vector<Word>;

inline constexpr int kAbsent = -1;

inline std::size_t words_for(std::size_t bits) {
  return std::max<std::size_t>((bits + 63) / 64, 1);
}
inline bool bit_at(const Word* words, std::size_t place) {
  return words[place / 64] >> place % 64 & 1;
}
inline void set_bit(Word* words, std::size_t place) { words[place / 64] |= Word{1} << place % 64; }

// Rows of one width, numbered in the order of their arrival.
class Rows {
 public:
  explicit Rows(std::size_t width = 1) : width_(width) {}

  std::size_t width() const { return width_; }
  std::size_t size() const { return size_; }
  // Valid until the next insertion.
  const Word* operator[](std::size_t row) const { return words_.data() + row * width_; }

  int find(const Word* row) const { return slots_[locate(row, hash(row))].row; }

  // The row's number, which is the former size() if it is new.
  int insert(const Word* row) {
    const std::uint32_t tag = hash(row);
    Slot& slot = slots_[locate(row, tag)];
    if (slot.row != kAbsent) return slot.row;
    slot = {tag, static_cast<int>(size_)};
    words_.insert(words_.end(), row, row + width_);
    if (2 * ++size_ > slots_.size()) grow();
    return static_cast<int>(size_ - 1);
  }

 private:
  struct Slot {
    std::uint32_t tag = 0;
    int row = kAbsent;
  };

  std::uint32_t hash(const Word* row) const {
    Word sum = 0;
    for (std::size_t i = 0; i < width_; ++i) {
      const WideProduct product =
          multiply_wide(sum ^ row[i] ^ 0x2545f4914f6cdd1d, 0x9e3779b97f4a7c15);
      sum = product.low ^ product.high;
    }
    return static_cast<std::uint32_t>(sum ^ sum >> 32);
  }

  std::size_t locate(const Word* row, std::uint32_t tag) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t i = tag & mask;; i = (i + 1) & mask) {
      const Slot& slot = slots_[i];
      if (slot.row == kAbsent) return i;
      // Most rows are a word or two, for which a call of memcmp is slow.
      if (slot.tag == tag && std::equal(row, row + width_, (*this)[slot.row], std::equal_to()))
        return i;
    }
  }

  void grow() {
    std::vector<Slot> larger(4 * slots_.size());
    for (const Slot& slot : slots_) {
      if (slot.row == kAbsent) continue;
      std::size_t i = slot.tag & (larger.size() - 1);
      while (larger[i].row != kAbsent) i = (i + 1) & (larger.size() - 1);
      larger[i] = slot;
    }
    slots_.swap(larger);
  }

  std::size_t width_, size_ = 0;
  Words words_;
  std::vector<Slot> slots_ = std::vector<Slot>(4);
};

}  // namespace gridmcmc::rules
