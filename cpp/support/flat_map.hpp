// An insert-only hash map in two flat arrays. The core looks up a few keys on every MCMC step,
// where std::unordered_map's allocation per entry would be most of the cost. Entries keep their
// insertion order, so iterating over them is reproducible.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "support/random.hpp"

namespace gridmcmc {

inline std::uint64_t hash_of(std::uint64_t key) { return mix(key); }

template <class First, class Second>
std::uint64_t hash_of(const std::pair<First, Second>& key) {
  return mix(hash_of(key.first) + 0x9e3779b97f4a7c15 * hash_of(key.second));
}

template <class Key, class Value>
class FlatMap {
 public:
  struct Entry {
    Key key;
    Value value;
  };

  // Pointers and references into the map last until the next insertion.
  const Value* find(const Key& key) const {
    const Slot& slot = slots_[locate(key, hash_of(key))];
    return slot.position ? &entries_[slot.position - 1].value : nullptr;
  }

  Value& operator[](const Key& key) {
    const std::uint64_t hash = hash_of(key);
    Slot& slot = slots_[locate(key, hash)];
    if (slot.position) return entries_[slot.position - 1].value;
    entries_.push_back({key, Value{}});
    slot = {static_cast<std::uint32_t>(hash), static_cast<std::uint32_t>(entries_.size())};
    if (2 * entries_.size() > slots_.size()) grow();
    return entries_.back().value;
  }

  // Empties the map and sizes it for `expected` entries, keeping its memory.
  void clear(std::size_t expected = 0) {
    std::size_t slots = kFewestSlots;
    while (slots < 2 * expected) slots *= 2;
    slots_.assign(slots, Slot{});
    entries_.clear();
  }

  std::size_t size() const { return entries_.size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t position = 0;  // one more than the entry's index; 0 is a free slot
  };
  static constexpr std::size_t kFewestSlots = 16;

  std::size_t locate(const Key& key, std::uint64_t hash) const {
    const auto tag = static_cast<std::uint32_t>(hash);
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t i = tag & mask;; i = (i + 1) & mask) {
      const Slot& slot = slots_[i];
      if (!slot.position || (slot.hash == tag && entries_[slot.position - 1].key == key)) return i;
    }
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    const std::size_t mask = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (!slot.position) continue;
      std::size_t i = slot.hash & mask;
      while (slots_[i].position) i = (i + 1) & mask;
      slots_[i] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(kFewestSlots);
  std::vector<Entry> entries_;
};

}  // namespace gridmcmc
