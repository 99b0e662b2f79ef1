#include "bindings/common.hpp"
#include "models/patch.hpp"
#include "models/pixel.hpp"
#include "program/render.hpp"

namespace gridmcmc {
namespace {

template <class DrawTrial>
py::array draw_trials(std::size_t count, std::uint64_t seed, const DrawTrial& draw_trial) {
  check_count(count);
  py::array_t<Bitboard> trials({count, std::tuple_size_v<Trial>});
  Bitboard* next = trials.mutable_data();
  interruptibly([&](const StopFlag& stop) {
    Random random(seed);
    for (std::size_t i = 0; i < count; ++i) {
      stop.check_turn(i);
      next = std::ranges::copy(draw_trial(random), next).out;
    }
    return next;
  });
  return trials;
}

// Concepts from the prior, each with its own images.
template <class DrawConcept, class DrawImage>
auto draw_concepts(std::size_t count, std::size_t images_each, std::uint64_t seed,
                   const DrawConcept& draw_concept, const DrawImage& draw_image) {
  check_count(std::max({count, images_each, count * images_each}));
  return interruptibly([&](const StopFlag& stop) {
    Random random(seed);
    std::vector<std::pair<decltype(draw_concept(random)), Images>> drawn;
    while (drawn.size() < count) {
      stop.check();
      Images images(images_each);
      auto chosen = draw_concept_with_images(
          images, [&] { return draw_concept(random); },
          [&](const auto& given) { return std::optional(draw_image(given, random)); });
      drawn.emplace_back(std::move(chosen), std::move(images));
    }
    return drawn;
  });
}

void bind_pixel(py::module_& module) {
  py::class_<PixelModel>(module, "PixelModel")
      .def(py::init<int, int, int, double, double>(), "rows"_a, "columns"_a, "stride"_a, "alpha"_a,
           "beta"_a)
      .def(
          "log_evidences",
          [](const PixelModel& model, const std::string& examples,
             const std::vector<std::uint32_t>& sizes, double noise) {
            return interruptibly([&](const StopFlag& stop) {
              std::vector<double> found;
              std::string_view rest = examples;
              for (std::size_t size : sizes) {
                stop.check_turn(found.size());
                const std::string_view set = rest.substr(0, size * model.example_bytes());
                found.push_back(model.log_evidence(set, noise, stop));
                rest.remove_prefix(set.size());
              }
              return found;
            });
          },
          "examples"_a, "sizes"_a, "noise"_a)
      .def(
          "posterior_mean",
          [](const PixelModel& model, const std::string& examples, double noise) {
            return interruptibly(
                [&](const StopFlag& stop) { return model.posterior_mean(examples, noise, stop); });
          },
          "examples"_a, "noise"_a)
      .def(
          "draw_trials",
          [](const PixelModel& model, std::size_t count, std::uint64_t seed) {
            return draw_trials(count, seed, model.trial_source());
          },
          "count"_a, "seed"_a)
      .def(
          "draw_concepts",
          [](const PixelModel& model, std::size_t count, std::size_t images_each,
             std::uint64_t seed) {
            check_count(std::max({count, images_each, count * images_each}));
            std::string boards;
            const auto concepts = interruptibly([&](const StopFlag& stop) {
              Random random(seed);
              std::vector<PixelModel::Concept> drawn;
              while (drawn.size() < count) {
                drawn.push_back(model.draw_concept(random));
                model.draw_images(drawn.back(), images_each, random, boards, stop);
              }
              return drawn;
            });
            return std::pair(concepts, py::bytes(boards));
          },
          "count"_a, "images_each"_a, "seed"_a)
      .def(
          "draw_images",
          [](const PixelModel& model, const PixelModel::Concept& cells, std::size_t count,
             std::uint64_t seed) {
            check_count(count);
            return py::bytes(interruptibly([&](const StopFlag& stop) {
              Random random(seed);
              std::string boards;
              model.draw_images(cells, count, random, boards, stop);
              return boards;
            }));
          },
          "cells"_a, "count"_a, "seed"_a);
}

void bind_patch(py::module_& module) {
  py::class_<PatchModel>(module, "PatchModel")
      .def(py::init([](int rows, int columns, const std::vector<int>& sides,
                       const std::vector<double>& length_weights, double ink_chance) {
             return PatchModel({rows, columns}, sides, length_weights, ink_chance);
           }),
           "rows"_a, "columns"_a, "sides"_a, "length_weights"_a, "ink_chance"_a)
      .def(
          "draw_trials",
          [](const PatchModel& model, std::size_t count, std::uint64_t seed) {
            return draw_trials(count, seed, std::bind_front(&PatchModel::draw_trial, &model));
          },
          "count"_a, "seed"_a)
      .def(
          "draw_concepts",
          [](const PatchModel& model, std::size_t count, std::size_t images_each,
             std::uint64_t seed) {
            return draw_concepts(count, images_each, seed,
                                 std::bind_front(&PatchModel::draw_concept, &model),
                                 std::bind_front(&PatchModel::draw_image, &model));
          },
          "count"_a, "images_each"_a, "seed"_a)
      .def(
          "draw_images",
          [](const PatchModel& model, const std::vector<std::size_t>& concepts,
             std::size_t images_each, std::uint64_t seed) {
            check_count(std::max(images_each, images_each * concepts.size()));
            Random random(seed);
            Images images;
            for (std::size_t given : concepts) {
              for (std::size_t i = 0; i < images_each; ++i) {
                images.push_back(model.draw_image(given, random));
              }
            }
            return to_array(images);
          },
          "concepts"_a, "images_each"_a, "seed"_a)
      .def("concepts",
           [](const PatchModel& model) {
             std::vector<std::pair<std::vector<int>, double>> concepts;
             for (const auto& [sides, log_prior] : model.concepts()) {
               concepts.emplace_back(sides, log_prior);
             }
             return concepts;
           })
      .def(
          "likelihoods",
          [](const PatchModel& model, const Examples& images, double noise, int threads,
             const Tick& tick) {
            return interruptibly(
                [&](const StopFlag& stop) {
                  std::vector<std::vector<double>> table(images.size());
                  Crew(threads, stop).run(images.size(), [&](std::size_t i, std::size_t) {
                    table[i] = model.likelihoods(images[i], noise, stop);
                  });
                  return table;
                },
                tick);
          },
          "images"_a, "noise"_a, "threads"_a, "tick"_a = py::none());
}

}  // namespace

void bind_models(py::module_& module) {
  bind_pixel(module);
  bind_patch(module);
  module.def(
      "draw_program_trials",
      [](const Grammar& grammar, std::size_t count, std::uint64_t seed) {
        return draw_trials(count, seed, std::bind_front(draw_program_trial, std::cref(grammar)));
      },
      "grammar"_a, "count"_a, "seed"_a);
  module.def(
      "draw_program_concepts",
      [](const Grammar& grammar, std::size_t count, std::size_t images_each, std::uint64_t seed) {
        return draw_concepts(count, images_each, seed,
                             std::bind_front(&Grammar::draw_program, &grammar),
                             std::bind_front(render, std::cref(grammar)));
      },
      "grammar"_a, "count"_a, "images_each"_a, "seed"_a);
}

}  // namespace gridmcmc
