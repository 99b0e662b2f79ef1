// A language of rules, as it comes from Python.
#pragma once

#include <tuple>

#include "rules/language.hpp"

namespace gridmcmc {

using LanguageRows = std::pair<std::vector<std::pair<int, bool>>,
                               std::vector<std::tuple<int, int, std::vector<int>, double, bool>>>;

inline rules::Language make_language(const LanguageRows& rows) {
  std::vector<rules::Kind> kinds;
  for (const auto& [depth, is_truth] : rows.first) kinds.push_back({depth, is_truth});
  std::vector<rules::Production> productions;
  for (const auto& [kind, operation, arguments, share, among_others] : rows.second)
    productions.push_back(
        {kind, static_cast<rules::Operation>(operation), arguments, share, among_others});
  return {kinds, productions};
}

}  // namespace gridmcmc
