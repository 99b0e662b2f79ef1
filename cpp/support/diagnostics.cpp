#include "support/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

namespace gridmcmc {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

class HalfChains {
 public:
  explicit HalfChains(const Series& chains) {
    if (chains.empty() || chains[0].size() < 4 ||
        std::ranges::any_of(chains, [&](const auto& c) { return c.size() != chains[0].size(); })) {
      throw std::invalid_argument("diagnostics need chains of one length, at least 4");
    }
    const auto half = static_cast<std::ptrdiff_t>(chains[0].size() / 2);
    for (const std::vector<double>& chain : chains) {
      centred_.emplace_back(chain.begin(), chain.begin() + half);
      centred_.emplace_back(chain.end() - half, chain.end());
    }
    std::vector<double> means;
    for (std::vector<double>& draws : centred_) {
      means.push_back(std::accumulate(draws.begin(), draws.end(), 0.0) / length());
      for (double& draw : draws) draw -= means.back();
    }
    const double mean = std::accumulate(means.begin(), means.end(), 0.0) / count();
    pooled = autocovariance(0);
    within = pooled * length() / (length() - 1);
    for (double value : means) pooled += (value - mean) * (value - mean) / (count() - 1);
  }

  double count() const { return static_cast<double>(centred_.size()); }
  double length() const { return static_cast<double>(centred_[0].size()); }
  bool constant() const { return pooled < 1e-18; }

  double autocovariance(std::ptrdiff_t lag) const {
    double sum = 0;
    for (const std::vector<double>& draws : centred_) {
      sum += std::transform_reduce(draws.begin() + lag, draws.end(), draws.begin(), 0.0);
    }
    return sum / (count() * length());
  }

  double within;  // the mean variance of a half chain
  double pooled;  // the variance of all draws

 private:
  Series centred_;
};

}  // namespace

double split_rhat(const Series& chains) {
  const HalfChains halves(chains);
  return halves.constant() ? kUndefined : std::sqrt(halves.pooled / halves.within);
}

double effective_sample_size(const Series& chains) {
  const HalfChains halves(chains);
  if (halves.constant()) return kUndefined;
  const auto correlation = [&](std::ptrdiff_t lag) {
    return lag == 0 ? 1 : 1 - (halves.within - halves.autocovariance(lag)) / halves.pooled;
  };
  double time = -1, smallest_pair = std::numeric_limits<double>::infinity();
  for (std::ptrdiff_t lag = 0;; lag += 2) {
    const double even = correlation(lag), pair = even + correlation(lag + 1);
    if (pair <= 0 || static_cast<double>(lag) + 4 >= halves.length()) {
      time += std::max(even, 0.0);
      break;
    }
    smallest_pair = std::min(smallest_pair, pair);
    time += 2 * smallest_pair;
  }
  const double draws = halves.count() * halves.length();
  return draws / std::max(time, 1 / std::log10(draws));
}

}  // namespace gridmcmc
