#include "bindings/common.hpp"
#include "bindings/languages.hpp"
#include "scene/posterior.hpp"

namespace gridmcmc::SCENE {
namespace {

using Images = std::vector<Board>;
using Examples = std::vector<Observed>;
using FamilyRow = std::pair<double, Images>;
using PrimitiveRow = std::tuple<int, std::string, std::string, Value, py::object>;
using VocabularyRow = std::tuple<int, LanguageRows, std::vector<PrimitiveRow>>;
using NodeRow = std::tuple<int, int, std::vector<int>>;
using KindRow = std::pair<int, std::vector<double>>;

// The caller keeps the Python functions alive.
template <class Result, class Argument>
std::function<Result(Argument)> calling(py::handle function) {
  if (function.is_none()) return {};
  return [function](Argument argument) {
    const py::gil_scoped_acquire held;
    return function(argument).template cast<Result>();
  };
}

std::unique_ptr<SceneModel> make_scene_model(int rows, int columns,
                                             const std::vector<VocabularyRow>& vocabulary_rows,
                                             const std::vector<NodeRow>& node_rows,
                                             const std::vector<KindRow>& kind_rows,
                                             const std::vector<FamilyRow>& family_rows,
                                             py::handle weight, int threads, const Tick& tick) {
  std::vector<Vocabulary> vocabularies;
  for (const auto& [view, language, primitives] : vocabulary_rows) {
    vocabularies.push_back({static_cast<View>(view), make_language(language), {}});
    for (const auto& [use, name, other, number, own] : primitives) {
      vocabularies.back().primitives.push_back({static_cast<Use>(use), name, other, number,
                                                calling<std::vector<Value>, const Images&>(own)});
    }
  }
  std::vector<Node> nodes;
  for (const auto& [vocabulary, production, children] : node_rows)
    nodes.push_back({vocabulary, production, children});
  std::vector<Kind> kinds;
  for (const auto& [head, odds] : kind_rows) kinds.push_back({head, odds});
  std::vector<Family> families;
  for (const auto& [share, shapes] : family_rows) families.push_back({share, shapes});
  const Background::Weight weigh = calling<double, Board>(weight);
  return interruptibly(
      [&](const StopFlag& stop) {
        Crew crew(threads, stop);
        return std::make_unique<SceneModel>(
            Questions(Grid(rows, columns), std::move(vocabularies), std::move(nodes)),
            std::move(kinds), families, weigh, crew, stop);
      },
      tick);
}

template <class Work>
auto with_staff(const SceneModel& model, int threads, const Tick& tick, const Work& work) {
  return interruptibly(
      [&](const StopFlag& stop) {
        Staff staff(model.questions(), threads, stop);
        return work(staff);
      },
      tick);
}

// The groups go along the last axis.
py::array_t<double> as_table(const std::vector<Estimate>& estimates) {
  py::array_t<double> table({estimates.size(), kGroups + 1});
  for (std::size_t i = 0; i < estimates.size(); ++i)
    std::ranges::copy(estimates[i], table.mutable_data(i));
  return table;
}

// Solves each of `count` problems on one thread, unless there is only one.
template <class Solve>
py::array_t<double> evidences_of(const SceneModel& model, std::size_t count, int threads,
                                 const Tick& tick, const Solve& solve) {
  return as_table(with_staff(model, threads, tick, [&](Staff& staff) {
    const std::size_t kinds = model.kinds().size();
    std::vector<Estimate> found(count * kinds);
    const auto run = [&](std::size_t i, Staff& own) {
      std::ranges::copy(solve(i, own).log_evidences(), &found[i * kinds]);
    };
    if (count == 1) return run(0, staff), found;
    std::vector<std::optional<Staff>> alone(staff.crew.size());
    staff.crew.run(count, [&](std::size_t i, std::size_t worker) {
      staff.stop.check();
      run(i,
          alone[worker] ? *alone[worker] : alone[worker].emplace(model.questions(), 1, staff.stop));
    });
    return found;
  }));
}

// What Python needs to name a rule: its kind, and for each fact the question, its answer and any
// values behind that.
using Description =
    std::pair<std::size_t,
              std::vector<std::tuple<int, Value, std::vector<std::pair<Value, Board>>>>>;

Description describe(const SceneModel& model, const Instance& instance, Answers& answers) {
  Description found{instance.kind, {}};
  for (const auto& [node, value] : instance.rule) {
    answers.ask({&instance.image, 1}, model.questions().plan({&node, 1}));
    found.second.emplace_back(node, value, answers.values(node, 0));
  }
  return found;
}

Lesson make_lesson(const SceneModel& model, Examples examples, const Images& non_members,
                   double noise, const std::vector<double>& kind_weights, std::size_t effort,
                   std::uint64_t seed) {
  if (examples.empty() || !effort || kind_weights.size() != model.kinds().size() ||
      !(noise >= 0 && noise <= 0.5))
    throw std::invalid_argument("give examples, a weight for each kind, and a noise from 0 to 0.5");
  for (const Observed& example : examples) model.background().grid().check(example);
  for (Board image : non_members) model.background().grid().check(image);
  return {std::move(examples), non_members, noise, kind_weights, effort, seed};
}

void bind_model(py::module_& module) {
  py::class_<SceneModel>(module, "SceneModel")
      .def(py::init(&make_scene_model), "rows"_a, "columns"_a, "vocabularies"_a, "nodes"_a,
           "kinds"_a, "families"_a, "weight"_a, "threads"_a, "tick"_a)
      .def_static(
          "objects_of",
          [](const Board& image) {
            Images objects;
            for_each_piece(image, [&](const Board& object) { objects.push_back(object); });
            return objects;
          },
          "image"_a)
      .def_property_readonly("background_error",
                             [](const SceneModel& model) { return model.background().error(); })
      .def(
          "log_evidences",
          [](const SceneModel& model, const std::vector<Examples>& sets, const Images& non_members,
             double noise, const std::vector<double>& kind_weights, std::size_t effort,
             std::uint64_t seed, int threads, const Tick& tick) {
            return evidences_of(
                model, sets.size(), threads, tick, [&](std::size_t i, Staff& staff) {
                  return ScenePosterior(
                      model,
                      make_lesson(model, sets[i], non_members, noise, kind_weights, effort, seed),
                      true, staff);
                });
          },
          "sets"_a, "non_members"_a, "noise"_a, "kind_weights"_a, "effort"_a, "seed"_a, "threads"_a,
          "tick"_a)
      .def(
          "learn",
          [](const SceneModel& model, const Examples& examples, const Images& non_members,
             double noise, const std::vector<double>& kind_weights, std::size_t effort,
             std::uint64_t seed, bool is_brief, int threads, const Tick& tick) {
            return with_staff(model, threads, tick, [&](Staff& staff) {
              return ScenePosterior(
                  model,
                  make_lesson(model, examples, non_members, noise, kind_weights, effort, seed),
                  is_brief, staff);
            });
          },
          py::keep_alive<0, 1>(), "examples"_a, "non_members"_a, "noise"_a, "kind_weights"_a,
          "effort"_a, "seed"_a, "is_brief"_a, "threads"_a, "tick"_a)
      .def(
          "draw_concepts",
          [](const SceneModel& model, const std::vector<double>& kind_weights, std::size_t count,
             std::size_t images_each, std::uint64_t seed, int threads) {
            constexpr std::size_t kSteps = 400;
            check_count(std::max(images_each, count * images_each));
            return with_staff(model, threads, py::none(), [&](Staff& staff) {
              Random random(seed);
              std::vector<Instance> drawn = model.draw_rules(kind_weights, count, random, staff);
              std::vector<Description> described;
              for (const Instance& instance : drawn)
                described.push_back(describe(model, instance, staff.answers()));
              Images images(count * images_each);
              for (std::size_t turn = 0; turn < images_each; ++turn) {
                const Images reached = model.wander(drawn, turn ? kSteps : 0, random, staff);
                for (std::size_t i = 0; i < count; ++i)
                  images[i * images_each + turn] = drawn[i].image = reached[i];
              }
              return std::pair(described, images);
            });
          },
          "kind_weights"_a, "count"_a, "images_each"_a, "seed"_a, "threads"_a);
}

void bind_posterior(py::module_& module) {
  using Posterior = const ScenePosterior&;
  py::class_<ScenePosterior>(module, "ScenePosterior")
      .def("log_evidences", [](Posterior posterior) { return as_table(posterior.log_evidences()); })
      .def(
          "log_evidences_with",
          [](Posterior posterior, const Examples& queries, int threads, const Tick& tick) {
            for (const Observed& query : queries)
              posterior.model().background().grid().check(query);
            return evidences_of(
                posterior.model(), queries.size(), threads, tick,
                [&](std::size_t i, Staff& staff) { return posterior.with(queries[i], staff); });
          },
          "queries"_a, "threads"_a, "tick"_a)
      .def(
          "memberships",
          [](Posterior posterior, const Images& images, int threads, const Tick& tick) {
            for (Board image : images) posterior.model().background().grid().check(image);
            return as_table(with_staff(posterior.model(), threads, tick, [&](Staff& staff) {
              return posterior.memberships(images, staff);
            }));
          },
          "images"_a, "threads"_a, "tick"_a)
      .def(
          "readings",
          [](Posterior posterior, std::size_t example) {
            const Readings found = posterior.readings(example);
            return py::make_tuple(found.images, as_table(found.weights));
          },
          "example"_a)
      .def(
          "best_rules",
          [](Posterior posterior, std::size_t count, std::size_t pictures, std::uint64_t seed,
             int threads, const Tick& tick) {
            return with_staff(posterior.model(), threads, tick, [&](Staff& staff) {
              std::vector<std::pair<Description, double>> listed;
              std::vector<std::size_t> terms;
              for (const auto& [instance, mass, term] : posterior.best_rules(count, staff.crew)) {
                listed.emplace_back(describe(posterior.model(), instance, staff.answers()), mass);
                terms.insert(terms.end(), pictures, term);
              }
              Random random(seed);
              return std::pair(listed, posterior.draw_from(terms, random, staff));
            });
          },
          "count"_a, "pictures"_a, "seed"_a, "threads"_a, "tick"_a)
      .def(
          "draw",
          [](Posterior posterior, std::size_t count, std::uint64_t seed, int threads,
             const Tick& tick) {
            check_count(count);
            Random random(seed);
            return with_staff(posterior.model(), threads, tick,
                              [&](Staff& staff) { return posterior.draw(count, random, staff); });
          },
          "count"_a, "seed"_a, "threads"_a, "tick"_a);
}

}  // namespace
}  // namespace gridmcmc::SCENE

// The classes for wide boards have the same names and methods, each in a module of their own.
template <>
void gridmcmc::bind_scene<SCENE_SIDE>(py::module_& module) {
  py::module_ home =
      SCENE::kIsWide ? module.def_submodule(("side" + std::to_string(SCENE_SIDE)).c_str()) : module;
  SCENE::bind_model(home);
  SCENE::bind_posterior(home);
  module.attr("scene_models")[py::int_(SCENE_SIDE)] = home.attr("SceneModel");
}
