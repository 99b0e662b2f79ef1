#include "inference/prediction.hpp"

#include "support/thinning.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kProgramsPerImage = 800;
constexpr std::size_t kPredictionTermLimit = 2048;
// Programs below this share of the heaviest one's mass are the posterior's tail.
constexpr double kTailBelow = 1e-4;

struct Predictor {
  Program program;
  double mass = 0;
  double factor = 1;  // makes up for the programs that were left out
  bool in_tail = false;
};

// One program for each list of traces. They are kept by the square root of their mass, since a
// light program may predict an image far better than the heavy ones do.
std::vector<Predictor> choose_predictors(const Summary& summary, Random& random) {
  FlatMap<std::uint64_t, Predictor> by_traces;
  for (const auto& [program, log_mass] : summary.weighted_programs()) {
    Predictor& same = by_traces[key_of(essential_traces(summary.problem().grammar, program))];
    same = {program, same.mass + std::exp(log_mass)};
  }
  std::vector<Predictor> predictors;
  std::vector<double> priorities;
  double heaviest = 0;
  for (const auto& entry : by_traces) {
    if (entry.value.mass == 0) continue;
    predictors.push_back(entry.value);
    priorities.push_back(std::sqrt(entry.value.mass));
    heaviest = std::max(heaviest, entry.value.mass);
  }
  const std::vector<double> factors = thinning_factors(priorities, kProgramsPerImage, random);
  for (std::size_t i = 0; i < predictors.size(); ++i) {
    predictors[i].factor = factors[i];
    predictors[i].in_tail = predictors[i].mass < kTailBelow * heaviest;
  }
  std::erase_if(predictors, [](const Predictor& predictor) { return predictor.factor == 0; });
  return predictors;
}

std::vector<Probability> likelihoods(const Problem& problem, std::span<const Predictor> predictors,
                                     Observed image, std::size_t limit, Random random,
                                     const StopFlag& stop) {
  Workspace workspace(problem.grammar);
  Likelihood likelihood(workspace, image, problem.noise);
  std::vector<Probability> values;
  for (const Predictor& predictor : predictors) {
    stop.check_turn(values.size());
    values.push_back(
        likelihood(essential_traces(problem.grammar, predictor.program).view(), limit, random));
  }
  return values;
}

}  // namespace

std::vector<LogEstimate> log_predictives(const Summary& summary, std::span<const Observed> images,
                                         std::optional<Observed> given, std::uint64_t seed,
                                         int threads, const StopFlag& stop) {
  const Problem& problem = summary.problem();
  Random random(seed);
  const std::vector<Predictor> predictors = choose_predictors(summary, random);
  // A ratio of two estimates is biased, so those get more terms.
  const std::size_t limit = given ? 16 * kPredictionTermLimit : kPredictionTermLimit;
  const std::vector<Probability> divisors =
      given ? likelihoods(problem, predictors, *given, limit, random, stop)
            : std::vector<Probability>(predictors.size(), {1, true});
  std::vector<LogEstimate> estimates(images.size());
  Crew(threads, stop).run(images.size(), [&](std::size_t index, std::size_t) {
    const std::vector<Probability> values =
        likelihoods(problem, predictors, images[index], limit, random, stop);
    double mass = 0, sum = 0, of_tail = 0;
    std::vector<double> ratios(predictors.size());
    for (std::size_t i = 0; i < predictors.size(); ++i) {
      if (divisors[i].value == 0) continue;
      const double weight = predictors[i].mass * predictors[i].factor;
      ratios[i] = values[i].value / divisors[i].value;
      mass += weight;
      sum += weight * ratios[i];
      of_tail += predictors[i].in_tail ? weight * ratios[i] : 0;
    }
    if (sum == 0) return;
    double variance = 0;  // relative to the estimate's square
    for (std::size_t i = 0; i < predictors.size(); ++i) {
      const double weight = predictors[i].mass * predictors[i].factor;
      const double share = weight * ratios[i] / sum;
      variance += (1 - 1 / predictors[i].factor) * std::pow(share - weight / mass, 2);
      variance += values[i].exact ? 0 : std::pow(share / 4, 2);
    }
    estimates[index] = {std::log(sum / mass), std::sqrt(variance) + of_tail / sum};
  });
  return estimates;
}

}  // namespace gridmcmc
