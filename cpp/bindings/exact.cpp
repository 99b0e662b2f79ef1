#include "bindings/common.hpp"
#include "exact/concepts.hpp"
#include "exact/image_prior.hpp"
#include "exact/queries.hpp"
#include "exact/solver.hpp"

namespace gridmcmc {

void bind_exact(py::module_& module) {
  py::class_<ProgramGraph>(module, "ProgramGraph")
      .def(py::init([](const Grammar& grammar, const Examples& examples, int threads,
                       const Tick& tick, double limits_share, const Examples& non_members) {
             return interruptibly(
                 [&](const StopFlag& stop) {
                   return solve_exactly(grammar, examples, threads, limits_share, stop,
                                        non_members);
                 },
                 tick);
           }),
           "grammar"_a, "examples"_a, "threads"_a, "tick"_a = py::none(), "limits_share"_a = 1.0,
           "non_members"_a = py::tuple(), py::keep_alive<1, 2>())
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
      [](const Grammar& grammar, const std::vector<Examples>& sets, int threads, const Tick& tick) {
        return interruptibly(
            [&](const StopFlag& stop) { return exact_log_evidences(grammar, sets, threads, stop); },
            tick);
      },
      "grammar"_a, "sets"_a, "threads"_a, "tick"_a = py::none());
  module.def(
      "exact_ink_chances",
      [](const Grammar& grammar, const Examples& examples, const Examples& images, int threads,
         const Tick& tick) {
        return interruptibly(
            [&](const StopFlag& stop) {
              return exact_ink_chances(grammar, examples, images, threads, stop);
            },
            tick);
      },
      "grammar"_a, "examples"_a, "images"_a, "threads"_a, "tick"_a = py::none());

  py::class_<ImagePrior>(module, "ImagePrior")
      .def(py::init([](const Grammar& grammar) {
             return interruptibly([&](const StopFlag& stop) { return ImagePrior(grammar, stop); });
           }),
           "grammar"_a)
      .def(
          "chances",
          [](const ImagePrior& prior, const Examples& images, double noise, int threads,
             const Tick& tick) {
            return interruptibly(
                [&](const StopFlag& stop) {
                  std::vector<double> chances(images.size());
                  Crew(threads, stop).run(images.size(), [&](std::size_t i, std::size_t) {
                    chances[i] = prior.chance(images[i], noise, stop);
                  });
                  return chances;
                },
                tick);
          },
          "images"_a, "noise"_a, "threads"_a, "tick"_a = py::none());
}

}  // namespace gridmcmc
