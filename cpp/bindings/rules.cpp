#include "bindings/common.hpp"
#include "bindings/languages.hpp"
#include "rules/solver.hpp"

namespace gridmcmc {
namespace {

using ItemRow = std::tuple<rules::Value, rules::Value, std::vector<rules::Value>, int>;
using Costs = py::array_t<double, py::array::c_style | py::array::forcecast>;
using TargetRow = std::tuple<Costs, Costs, std::vector<int>, double, double, Costs>;

rules::Problem make_problem(const LanguageRows& language, const std::vector<ItemRow>& items,
                            const std::vector<TargetRow>& targets, py::handle call) {
  rules::Problem problem{make_language(language), {}, {}, {}};
  for (const auto& [value, scene, objects, place] : items)
    problem.items.push_back({value, scene, objects, place});
  const auto copy = [](const Costs& costs) {
    return std::vector<double>(costs.data(), costs.data() + costs.size());
  };
  for (const auto& [if_accepted, if_rejected, asked, draws, least_breadth, breadths] : targets) {
    problem.targets.push_back(
        {copy(if_accepted), copy(if_rejected), asked, draws, least_breadth, copy(breadths)});
  }
  problem.call = [call](int function, const std::vector<rules::Value>& arguments,
                        std::size_t item) {
    const py::gil_scoped_acquire held;
    return call(function, py::tuple(py::cast(arguments)), item).cast<rules::Value>();
  };
  return problem;
}

py::dict as_dict(const rules::Solution& solution) {
  std::vector<double> chances, errors, log_evidences, log_evidence_errors, sampled_shares;
  for (const rules::Estimate& estimate : solution.estimates) {
    chances.insert(chances.end(), estimate.chances.begin(), estimate.chances.end());
    errors.insert(errors.end(), estimate.errors.begin(), estimate.errors.end());
    log_evidences.push_back(estimate.log_evidence);
    log_evidence_errors.push_back(estimate.log_evidence_error);
    sampled_shares.push_back(estimate.sampled_share);
  }
  py::list found;
  for (const auto& [derivation, probability] : solution.rules)
    found.append(py::make_tuple(derivation, probability));
  const rules::Diagnostics& diagnostics = solution.diagnostics;
  const rules::Thinned& kept = solution.hypotheses;
  return py::dict("chances"_a = to_array(chances), "errors"_a = to_array(errors),
                  "log_evidences"_a = to_array(log_evidences),
                  "log_evidence_errors"_a = to_array(log_evidence_errors),
                  "sampled_shares"_a = to_array(sampled_shares), "is_exact"_a = solution.is_exact,
                  "unlisted"_a = solution.unlisted, "steps"_a = diagnostics.steps,
                  "rhat"_a = diagnostics.rhat, "ess"_a = diagnostics.ess,
                  "converged"_a = diagnostics.converged, "rules"_a = found,
                  "meanings"_a = to_array(kept.meanings), "masses"_a = to_array(kept.masses),
                  "uses"_a = to_array(kept.uses));
}

}  // namespace

void bind_rules(py::module_& module) {
  // The caller holds the solution, and so can watch its steps, and keep it after Ctrl-C.
  py::class_<rules::Solution>(module, "RuleSolution")
      .def(py::init([] { return rules::Solution{}; }))
      .def("steps", [](const rules::Solution& solution) { return solution.diagnostics.steps; })
      .def("as_dict", &as_dict)
      .def(
          "solve",
          [](rules::Solution& solution, const LanguageRows& language,
             const std::vector<ItemRow>& items, const std::vector<TargetRow>& targets,
             const py::object& call, bool may_be_exact, bool may_sample, double tolerance,
             std::size_t least_steps, std::size_t most_steps, std::uint64_t seed,
             const rules::Derivation& start, int threads, std::size_t rules, std::size_t hypotheses,
             bool counts_uses, const Tick& tick) {
            const rules::Problem problem = make_problem(language, items, targets, call);
            const rules::Request request{
                may_be_exact, may_sample, {tolerance, least_steps, most_steps, seed, start},
                threads,      rules,      hypotheses,
                counts_uses};
            interruptibly(
                [&](const StopFlag& stop) { return solve(problem, request, stop, solution), true; },
                tick);
          },
          "language"_a, "items"_a, "targets"_a, "call"_a, "may_be_exact"_a, "may_sample"_a,
          "tolerance"_a, "least_steps"_a, "most_steps"_a, "seed"_a, "start"_a, "threads"_a,
          "rules"_a, "hypotheses"_a, "counts_uses"_a, "tick"_a);
}

}  // namespace gridmcmc
