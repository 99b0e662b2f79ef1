// Picking each of many entries independently, in a time that grows only with the number picked.
#pragma once

#include <cmath>

#include "support/random.hpp"

namespace gridmcmc {

// Each entry takes a stretch of a line, and is picked if a Poisson event falls there.
class Lottery {
 public:
  void add(double odds) { ends_.push_back(log_total() + std::log1p(odds)); }
  // Of the product of (1 + odds), which is 1 over the chance that none is picked.
  double log_total() const { return ends_.empty() ? 0 : ends_.back(); }

  template <class Visit>
  void draw(Random& random, bool at_least_one, const Visit& visit) const {
    const double chance = at_least_one ? -std::expm1(-log_total()) : 1;
    double at = -std::log1p(-chance * random.uniform());
    for (at = at_least_one ? std::min(at, log_total()) : at; at <= log_total();) {
      const auto end = std::ranges::lower_bound(ends_, at);
      visit(static_cast<std::size_t>(end - ends_.begin()));
      at = std::nextafter(*end - std::log(random.uniform()), HUGE_VAL);
    }
  }

 private:
  std::vector<double> ends_;
};

}  // namespace gridmcmc
