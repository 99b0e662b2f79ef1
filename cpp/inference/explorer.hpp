// The search that fills a chain's archive. It contributes no samples, so it need not be reversible:
// a program that it misses costs mixing, never correctness.
#pragma once

#include <vector>

#include "inference/archive.hpp"
#include "inference/moves.hpp"
#include "search/grower.hpp"
#include "search/tracing.hpp"

namespace gridmcmc {

// What the searches of all chains share. Never changes after construction.
struct SearchGuide {
  explicit SearchGuide(const Problem& problem);

  const Problem& problem;
  LocalMoves moves;
  std::vector<Approach> approaches;
  std::vector<Tracer> tracers;  // one for each distinct example
  Discrete templates;           // the prior, flattened so that long templates get their turn
  std::array<std::vector<Program>, kMaxActions + 1> trace_templates;  // by their most actions
  Drafting drafting;
  bool noisy;
  double example_count;
};

class Explorer {
 public:
  Explorer(const SearchGuide& guide, Target& target, Archive& archive, Random& random)
      : guide_(guide), target_(target), archive_(archive), random_(random) {}

  // Starts the growing and the sweeping afresh. `effort`, from 1 up, widens the search.
  void restart(double effort);
  // One short excursion, of little more than `allowance` in cost.
  void explore(std::size_t allowance);

  std::size_t steps() const { return steps_; }
  // Apart from the target's.
  std::size_t cost() const;

 private:
  enum Way { kWalking, kGrowing, kRevising, kRetracing, kTracing, kSweeping, kWayCount };

  Way next_way() const;
  bool is_open(Way way) const;
  void sweep();
  void vouch_for_any(const State& state, int position, Code with_any);
  void archive_spellings(const State& state);
  void note(const State& state);
  void revise();
  void retrace();
  void take(std::span<const Program> suggestions);
  bool start_from(Program program, double slack);
  void trace_an_example();
  void walk(State state, double beta);
  Program generalise(Program program, double chance);

  const SearchGuide& guide_;
  Target& target_;
  Archive& archive_;
  Random& random_;
  std::size_t cost_limit_ = 0;  // of the target, for this excursion
  std::size_t steps_ = 0;
  std::optional<Grower> grower_;
  Frontier unswept_{guide_.problem.grammar};
  FlatMap<std::uint64_t, bool> queued_;         // for a sweep, by surrogate key
  std::size_t earlier_growth_ = 0;              // the work of the growers before this one
  std::array<std::size_t, kWayCount> spent_{};  // since the restart
};

}  // namespace gridmcmc
