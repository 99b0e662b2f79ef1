#include "bindings/common.hpp"
#include "program/likelihood.hpp"
#include "program/render.hpp"
#include "program/score.hpp"

namespace gridmcmc {
namespace {

std::vector<std::string> action_names() {
  std::vector<std::string> names;
  for (const ActionKind& kind : action_kinds()) names.emplace_back(kind.name);
  return names;
}

std::vector<std::string> action_texts(const Grammar& grammar) {
  std::vector<std::string> texts;
  for (int code = 0; code < grammar.code_count(); ++code) {
    texts.push_back(grammar[static_cast<Code>(code)].text);
  }
  return texts;
}

void bind_grammar(py::module_& module) {
  py::class_<Grammar>(module, "Grammar")
      .def(py::init([](int rows, int columns, decltype(GrammarSpec::successors) successors,
                       decltype(GrammarSpec::last) last, decltype(GrammarSpec::sizes) sizes,
                       std::vector<std::string> directions, std::vector<double> length_weights,
                       decltype(GrammarSpec::stamps) stamps,
                       decltype(GrammarSpec::direction_weights) direction_weights,
                       decltype(GrammarSpec::size_weights) size_weights) {
             return Grammar({rows, columns}, {successors, last, sizes, directions, length_weights,
                                              stamps, direction_weights, size_weights});
           }),
           "rows"_a, "columns"_a, "successors"_a, "last"_a, "sizes"_a, "directions"_a,
           "length_weights"_a, "stamps"_a = py::dict(), "direction_weights"_a = py::dict(),
           "size_weights"_a = py::dict())
      .def("action_texts", &action_texts)
      .def("program_count", &Grammar::program_count)
      .def("templates", &Grammar::templates)
      .def(
          "log_prior",
          [](const Grammar& grammar, Program program) {
            grammar.check(program);
            return grammar.log_prior(program);
          },
          "program"_a)
      .def(
          "draw_programs",
          [](const Grammar& grammar, std::size_t count, std::uint64_t seed) {
            check_count(count);
            Random random(seed);
            std::vector<Program> programs(count);
            for (Program& program : programs) program = grammar.draw_program(random);
            return to_array(programs);
          },
          "count"_a, "seed"_a);
}

// One likelihood for each program, as the sampler computes it: with its work bounded by the limit.
py::array_t<double> bounded_likelihoods(const Grammar& grammar,
                                        const std::vector<Program>& programs, Observed example,
                                        double noise, std::size_t term_limit, std::uint64_t seed) {
  return to_array(interruptibly([&](const StopFlag& stop) {
    Workspace workspace(grammar);
    Likelihood likelihood(workspace, example, noise);
    const std::size_t limit = std::min<std::size_t>(term_limit, 1 << 22);
    Random random(seed);
    std::vector<double> values;
    for (Program program : programs) {
      stop.check();
      grammar.check(program);
      values.push_back(likelihood(essential_traces(grammar, program).view(), limit, random).value);
    }
    return values;
  }));
}

}  // namespace

void bind_programs(py::module_& module) {
  module.def("action_names", &action_names);
  bind_grammar(module);
  module.def(
      "log_likelihood",
      [](const Grammar& grammar, Program program, const Examples& examples, double noise,
         std::uint64_t seed, const Tick& tick) {
        return interruptibly(
            [&](const StopFlag& stop) {
              return log_likelihood(grammar, program, examples, noise, seed, stop);
            },
            tick);
      },
      "grammar"_a, "program"_a, "examples"_a, "noise"_a, "seed"_a, "tick"_a = py::none());
  module.def("bounded_likelihoods", &bounded_likelihoods, "grammar"_a, "programs"_a, "example"_a,
             "noise"_a, "term_limit"_a, "seed"_a);
  module.def(
      "likeliest_clean_images",
      [](const Grammar& grammar, Program program, const Examples& examples, double noise) {
        return interruptibly([&](const StopFlag& stop) {
          return likeliest_clean_images(grammar, program, examples, noise, stop);
        });
      },
      "grammar"_a, "program"_a, "examples"_a, "noise"_a);
  module.def(
      "draw_images",
      [](const Grammar& grammar, const std::vector<Program>& programs, std::size_t count,
         double noise, std::uint64_t seed) {
        check_count(count);
        return to_array(interruptibly([&](const StopFlag& stop) {
          Random random(seed);
          return draw_images(grammar, programs, count, noise, random, stop);
        }));
      },
      "grammar"_a, "programs"_a, "count"_a, "noise"_a, "seed"_a);

  // The share of runs without overflow, of these programs or, if there are none, of the prior's.
  module.def(
      "success_rate",
      [](const Grammar& grammar, const std::vector<Program>& programs, std::size_t images_each,
         std::uint64_t seed) {
        for (Program program : programs) grammar.check(program);
        return interruptibly([&](const StopFlag& stop) {
          constexpr std::size_t kRuns = 100'000;
          Random random(seed);
          double successes = 0;
          for (std::size_t run = 0; run < kRuns; ++run) {
            stop.check_turn(run);
            const Program program =
                programs.empty() ? grammar.draw_program(random) : random.pick(programs);
            std::size_t drawn = 0;
            while (drawn < images_each && render(grammar, program, random)) ++drawn;
            successes += drawn == images_each;
          }
          return successes / kRuns;
        });
      },
      "grammar"_a, "programs"_a, "images_each"_a, "seed"_a);
}

}  // namespace gridmcmc
