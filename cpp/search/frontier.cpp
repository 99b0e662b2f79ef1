#include "search/frontier.hpp"

#include <algorithm>
#include <cmath>

#include "support/log_math.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kMostDrafts = std::size_t{1} << 18;
// A queue that has had e times the turns of another needs a score this many units higher.
constexpr double kTurnPenalty = 2;

bool lighter(const WeightedProgram& a, const WeightedProgram& b) { return heavier(b, a); }

}  // namespace

Frontier::Queue& Frontier::queue_of(Program draft) {
  // A stroke with `any` pays for its freedom at once and gains by it later.
  bool has_any = false;
  for (Code code : draft) {
    const Stroke& stroke = grammar_[code].stroke;
    has_any |= (stroke.inks() || stroke.only_moves()) && !grammar_[code].concrete();
  }
  std::vector<Queue>& queues = by_length_[draft.size()];
  std::size_t& place = place_[{grammar_.template_of(draft), has_any}];
  if (!place) {
    queues.emplace_back();
    place = queues.size();
  }
  return queues[place - 1];
}

void Frontier::push(WeightedProgram draft) {
  std::vector<WeightedProgram>& heap = queue_of(draft.program).heap;
  heap.push_back(draft);
  std::ranges::push_heap(heap, lighter);
  if (++size_ < kMostDrafts) return;
  size_ = 0;
  for (std::vector<Queue>& queues : by_length_) {
    for (Queue& queue : queues) {
      std::ranges::sort(queue.heap, heavier);  // a sorted list is a heap too
      queue.heap.resize((queue.heap.size() + 1) / 2);
      queue.heap.shrink_to_fit();
      size_ += queue.heap.size();
    }
  }
}

bool Frontier::has(int length) const {
  return std::ranges::any_of(by_length_[length], [](auto& queue) { return !queue.heap.empty(); });
}

WeightedProgram Frontier::pop(double unit, std::optional<int> length, Random& random) {
  Queue* chosen = nullptr;
  double best = kLogZero;
  for (int size = length.value_or(0); size <= length.value_or(kMaxActions); ++size) {
    for (Queue& queue : by_length_[size]) {
      if (queue.heap.empty()) continue;
      const double priority =
          queue.heap.front().log_weight / unit - kTurnPenalty * queue.log_turns + random.uniform();
      if (!chosen || priority > best) best = priority, chosen = &queue;
    }
  }
  chosen->log_turns = std::log(1 + ++chosen->turns);
  std::ranges::pop_heap(chosen->heap, lighter);
  const WeightedProgram draft = chosen->heap.back();
  chosen->heap.pop_back();
  --size_;
  return draft;
}

double Frontier::best_rival(Program draft) {
  const std::vector<WeightedProgram>& heap = queue_of(draft).heap;
  return heap.empty() ? kLogZero : heap.front().log_weight;
}

}  // namespace gridmcmc
