#include "bindings/common.hpp"
#include "exact/concepts.hpp"
#include "exact/queries.hpp"
#include "exact/solver.hpp"

namespace gridmcmc {

void bind_exact(py::module_& module) {
  py::class_<ProgramGraph>(module, "ProgramGraph")
      .def(py::init([](const Grammar& grammar, const Images& examples, int threads,
                       const Tick& tick, double limits_share) {
             return interruptibly(
                 [&](const StopFlag& stop) {
                   return solve_exactly(grammar, examples, threads, limits_share, stop);
                 },
                 tick);
           }),
           "grammar"_a, "examples"_a, "threads"_a, "tick"_a = py::none(), "limits_share"_a = 1.0,
           py::keep_alive<1, 2>())
      .def("log_evidence", &ProgramGraph::log_evidence)
      .def("count_programs", &count_programs)
      .def("templates",
           [](const ProgramGraph& graph) {
             return interruptibly(
                 [&](const StopFlag& stop) { return template_masses(graph, stop); });
           })
      .def(
          "best_programs",
          [](const ProgramGraph& graph, std::size_t count) {
            check_count(100 * std::min<std::size_t>(count, 1 << 30));
            return interruptibly(
                [&](const StopFlag& stop) { return best_programs(graph, count, stop); });
          },
          "count"_a)
      .def(
          "best_concepts",
          [](const ProgramGraph& graph, std::size_t count, const Tick& tick) {
            return interruptibly(
                [&](const StopFlag& stop) { return best_concepts(graph, count, stop); }, tick);
          },
          "count"_a, "tick"_a = py::none())
      .def(
          "draw_programs",
          [](const ProgramGraph& graph, std::size_t count, std::uint64_t seed) {
            check_count(count);
            return to_array(interruptibly([&](const StopFlag& stop) {
              Random random(seed);
              return draw_programs(graph, count, random, stop);
            }));
          },
          "count"_a, "seed"_a);

  module.def(
      "exact_log_evidences",
      [](const Grammar& grammar, const std::vector<Images>& sets, int threads, const Tick& tick) {
        return interruptibly(
            [&](const StopFlag& stop) { return exact_log_evidences(grammar, sets, threads, stop); },
            tick);
      },
      "grammar"_a, "sets"_a, "threads"_a, "tick"_a = py::none());
}

}  // namespace gridmcmc
