// All random work is done in independent groups. An estimate is made from all of them, and again
// without each one, and the spread of those gives its standard error (the jackknife).
#pragma once

#include <array>
#include <cmath>

namespace gridmcmc::SCENE {

inline constexpr std::size_t kGroups = 8;
inline constexpr std::size_t kAll = kGroups;  // the place of the estimate that leaves none out

struct Estimate : std::array<double, kGroups + 1> {
  static Estimate exact(double value) {
    Estimate same;
    same.fill(value);
    return same;
  }
  // One group's part of a mean over the groups.
  static Estimate of_group(std::size_t group, double value) {
    Estimate part = exact(value / (kGroups - 1));
    part[group] = 0, part[kAll] = value / kGroups;
    return part;
  }

  // Zero, with this standard error.
  static Estimate error(double size) {
    Estimate spread = exact(0);
    for (std::size_t group = 0; group < kGroups; ++group)
      spread[group] = (group % 2 ? size : -size) / std::sqrt(kGroups - 1.0);
    return spread;
  }

  template <class Map>
  Estimate mapped(const Map& map) const {
    Estimate result = *this;
    for (double& value : result) value = map(value);
    return result;
  }
  Estimate logarithm() const {
    return mapped([](double value) { return std::log(value); });
  }

  Estimate& operator+=(const Estimate& other) {
    for (std::size_t i = 0; i < size(); ++i) (*this)[i] += other[i];
    return *this;
  }
  Estimate operator*(Estimate other) const {
    for (std::size_t i = 0; i < size(); ++i) other[i] *= (*this)[i];
    return other;
  }
};

}  // namespace gridmcmc::SCENE
