// Several chains, run in rounds. In a round each chain searches, freezes what it has
// found, and then samples. Estimates come from the latest round alone, so nothing that was sampled
// before a mode was found can bias them.
#pragma once

#include <deque>
#include <optional>

#include "inference/summary.hpp"

namespace gridmcmc {

// Products of more terms than this are estimated; see Likelihood.
inline constexpr std::size_t kDefaultTermLimit = std::size_t{1} << 13;

class Sampler {
 public:
  Sampler(Problem problem, int chains, std::uint64_t seed,
          std::size_t term_limit = kDefaultTermLimit);
  Sampler(const Sampler&) = delete;

  // Spends about `steps` over all chains. Nothing if no program with any likelihood is known yet.
  // The summary refers to this sampler's grammar.
  std::optional<Summary> run_round(std::size_t steps, int threads, const StopFlag& stop);

  // Gives every chain a place to start.
  void offer(Program program);

  std::size_t steps() const;
  // May be read from any thread while a round runs.
  std::size_t cost() const;

 private:
  GuidedProblem own_;
  std::optional<GuidedProblem> clean_;
  std::deque<Chain> chains_;
  std::vector<Program> pool_;  // what the chains take over from one another in the next round
  bool settled_ = false;
};

}  // namespace gridmcmc
