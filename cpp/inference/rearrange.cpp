#include "inference/rearrange.hpp"

namespace gridmcmc {
namespace {

// Trace i is the actions from begin(i) up to, and without, the placing action at end(i).
class TraceBounds {
 public:
  TraceBounds(const Grammar& grammar, Program program) {
    for (int i = 0; i < program.size(); ++i) {
      if (grammar[program[i]].stroke.places) ends_[count_++] = i;
    }
    ends_[count_++] = program.size();
  }
  std::size_t count() const { return count_; }
  int begin(std::size_t trace) const { return trace ? ends_[trace - 1] + 1 : 0; }
  int end(std::size_t trace) const { return ends_[trace]; }

 private:
  std::array<int, kMaxActions + 1> ends_{};
  std::size_t count_ = 0;
};

}  // namespace

Proposal change_parameter(const Grammar& grammar, const Plausibility& plausibility, Program program,
                          Random& random) {
  const int position = static_cast<int>(random.below(program.size()));
  const Action& old = grammar[program[position]];
  const bool resize = old.direction == kAbsent || (random.bits() & 1);
  const std::vector<Code>& options = resize ? old.other_sizes : old.other_directions;
  std::array<double, kCodeCount> weights;
  double total = 0;
  for (std::size_t i = 0; i < options.size(); ++i) total += weights[i] = plausibility[options[i]];
  const Code code = options[random.weighted({weights.data(), options.size()}, total)];
  return {program.replaced(position, 1, {code}),
          std::log(plausibility[program[position]] / plausibility[code])};
}

Proposal reverse_trace(const Grammar& grammar, Program program, Random& random) {
  const TraceBounds bounds(grammar, program);
  const std::size_t trace = random.below(bounds.count());
  int begin = bounds.begin(trace), end = bounds.end(trace);
  while (begin < end && !grammar[program[begin]].stroke.inks()) ++begin;
  while (begin < end && !grammar[program[end - 1]].stroke.inks()) --end;
  Program reversed;
  for (Code code : program.slice(begin, end - begin)) {
    reversed = Program{grammar.reversed(code)} + reversed;
  }
  return {program.replaced(begin, end - begin, reversed)};
}

Proposal swap_traces(const Grammar& grammar, Program program, Random& random) {
  const TraceBounds bounds(grammar, program);
  if (bounds.count() < 2) return {};
  const std::size_t left = random.below(bounds.count() - 1);
  const int begin = bounds.begin(left), start = bounds.end(left), end = bounds.end(left + 1);
  const Program swapped = program.slice(start + 1, end - start - 1) + program.slice(start, 1) +
                          program.slice(begin, start - begin);
  return {program.replaced(begin, end - begin, swapped)};
}

Proposal swap_actions(Program program, Random& random) {
  if (program.size() < 2) return {};
  const int left = static_cast<int>(random.below(program.size() - 1));
  return {program.replaced(left, 2, program.slice(left + 1, 1) + program.slice(left, 1))};
}

}  // namespace gridmcmc
