#include "inference/sampler.hpp"

#include "bindings/common.hpp"
#include "inference/prediction.hpp"

namespace gridmcmc {
namespace {

// The tests of moves compare with brute force, so nothing may be thinned.
constexpr std::size_t kLimitOfWholeSums = 1 << 13;

// Single moves, open to the tests that check each one's Hastings ratio.
class MoveBench {
 public:
  MoveBench(Problem problem, const std::vector<Program>& archived)
      : problem_(std::move(problem)),
        target_(problem_, kLimitOfWholeSums),
        local_(problem_),
        leaps_(problem_.grammar, weigh(archived)),
        moves_(local_.all()) {
    moves_.push_back({"leap", 0, std::bind_front(&MoveBench::leap, this)});
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (const Move& move : moves_) names.push_back(move.name);
    return names;
  }

  py::tuple propose(const std::string& name, const std::vector<Program>& programs,
                    std::uint64_t seed) {
    const auto move = std::ranges::find(moves_, name, &Move::name);
    if (move == moves_.end()) throw std::invalid_argument("there is no such move");
    Random random(seed);
    std::vector<Program> proposed;
    std::vector<double> log_ratios;
    for (Program program : programs) {
      const Proposal proposal = move->propose(supported_state(program).program, random);
      proposed.push_back(proposal.program);
      log_ratios.push_back(proposal.log_ratio);
    }
    return py::make_tuple(to_array(proposed), to_array(log_ratios));
  }

  py::array_t<std::uint64_t> accept(std::vector<Program> programs,
                                    const std::vector<Program>& proposed,
                                    const std::vector<double>& log_ratios, std::uint64_t seed) {
    Random random(seed, 1);
    for (std::size_t i = 0; i < programs.size(); ++i) {
      if (proposed.at(i).codes) problem_.grammar.check(proposed[i]);
      State state = supported_state(programs[i]);
      exact_step(target_, state, {proposed[i], log_ratios.at(i)}, random);
      programs[i] = state.program;
    }
    return to_array(programs);
  }

 private:
  State supported_state(Program program) {
    problem_.grammar.check(program);
    const State state = make_state(target_, program);
    if (state.log_score() == kLogZero) throw std::invalid_argument("a state needs a posterior");
    return state;
  }

  std::vector<WeightedProgram> weigh(const std::vector<Program>& programs) {
    Archive archive(problem_.grammar);
    for (Program program : programs) archive.offer(supported_state(program));
    std::vector<WeightedProgram> families;
    for (const Archive::Find& find : archive.finds()) {
      families.push_back({find.head, find.log_mass(problem_.grammar)});
    }
    return families;
  }

  // With the ratio under which every leap is accepted, as it is in a chain.
  Proposal leap(Program program, Random& random) {
    if (!leaps_.contains(program)) return {};
    const Program drawn = leaps_.draw(random);
    return {drawn, supported_state(program).log_score() - supported_state(drawn).log_score()};
  }

  Problem problem_;
  Target target_;
  LocalMoves local_;
  Leaps leaps_;
  std::vector<Move> moves_;
};

py::tuple draws_as_arrays(const Summary& summary) {
  std::vector<Program> programs;
  std::vector<double> log_scores;
  for (const auto& chain : summary.draws()) {
    for (const auto& [program, log_score] : chain) {
      programs.push_back(program);
      log_scores.push_back(log_score);
    }
  }
  const std::array shape{summary.draws().size(), summary.draws()[0].size()};
  return py::make_tuple(to_array(programs).reshape(shape), to_array(log_scores).reshape(shape));
}

void bind_summary(py::module_& module) {
  const auto without_gil = py::call_guard<WithoutGil>();
  py::class_<Summary>(module, "Summary")
      .def("templates", &Summary::templates)
      .def("template_error", &Summary::template_error)
      .def("largest_template_error", &Summary::largest_template_error)
      .def("log_evidence", &Summary::log_evidence)
      .def("lost_chains", &Summary::lost_chains)
      .def("lone_mass", &Summary::lone_mass)
      .def("late_mass", &Summary::late_mass)
      .def("rhat", &Summary::rhat, without_gil)
      .def("effective_sample_size", &Summary::effective_sample_size, without_gil)
      .def("draws", &draws_as_arrays)
      .def(
          "log_predictives",
          [](const Summary& summary, const Examples& images, const Examples& given,
             std::uint64_t seed, int threads, const Tick& tick) {
            const auto divisor = given.empty() ? std::nullopt : std::optional(given.front());
            return interruptibly(
                [&](const StopFlag& stop) {
                  return log_predictives(summary, images, divisor, seed, threads, stop);
                },
                tick);
          },
          "images"_a, "given"_a, "seed"_a, "threads"_a, "tick"_a = py::none())
      .def("best_programs", &Summary::best_programs, "count"_a, without_gil)
      .def(
          "best_concepts",
          [](const Summary& summary, std::size_t count, const Tick& tick) {
            return interruptibly(
                [&](const StopFlag& stop) { return summary.best_concepts(count, stop); }, tick);
          },
          "count"_a, "tick"_a = py::none());
  module.def("split_rhat", &split_rhat, "chains"_a);
  module.def("effective_sample_size", &effective_sample_size, "chains"_a);
}

}  // namespace

void bind_sampler(py::module_& module) {
  bind_summary(module);
  py::class_<Sampler>(module, "Sampler")
      .def(py::init([](const Grammar& grammar, const Examples& examples, double noise, int chains,
                       std::uint64_t seed, std::size_t term_limit, const Examples& non_members) {
             const WithoutGil released;
             return std::make_unique<Sampler>(Problem{grammar, examples, noise, non_members},
                                              chains, seed,
                                              std::min<std::size_t>(term_limit, 1 << 12));
           }),
           "grammar"_a, "examples"_a, "noise"_a, "chains"_a, "seed"_a,
           "term_limit"_a = kDefaultTermLimit, "non_members"_a = py::tuple())
      .def(
          "run_round",
          [](Sampler& sampler, std::size_t steps, int threads, const Tick& tick,
             const std::vector<Program>& starts, double search_share, const ProgramGraph* exact) {
            return interruptibly(
                [&](const StopFlag& stop) {
                  return sampler.run_round(steps, threads, starts, search_share, {stop, exact});
                },
                tick);
          },
          "steps"_a, "threads"_a, "tick"_a = py::none(), "starts"_a = std::vector<Program>(),
          "search_share"_a = kDefaultSearchShare, "exact"_a = nullptr, py::keep_alive<0, 1>())
      .def("steps", &Sampler::steps)
      .def("cost", &Sampler::cost);

  py::class_<MoveBench>(module, "MoveBench")
      .def(py::init([](const Grammar& grammar, const Examples& examples, double noise,
                       const std::vector<Program>& archived) {
             return std::make_unique<MoveBench>(Problem{grammar, examples, noise}, archived);
           }),
           "grammar"_a, "examples"_a, "noise"_a, "archived"_a)
      .def("names", &MoveBench::names)
      .def("propose", &MoveBench::propose, "name"_a, "programs"_a, "seed"_a)
      .def("accept", &MoveBench::accept, "programs"_a, "proposed"_a, "log_ratios"_a, "seed"_a);
}

}  // namespace gridmcmc
