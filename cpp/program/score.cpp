#include "program/score.hpp"

#include "program/likelihood.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kExactLimit = std::size_t{1} << 22;
constexpr std::size_t kEstimateLimit = std::size_t{1} << 17;
constexpr int kEstimates = 24;

LogEstimate average_estimates(Likelihood& likelihood, std::span<const Program> traces,
                              Random& random, const StopFlag& stop) {
  std::vector<double> values;
  double mean = 0;
  for (int i = 0; i < kEstimates; ++i) {
    stop.check();
    values.push_back(likelihood(traces, kEstimateLimit, random).value);
    mean += values.back() / kEstimates;
  }
  if (mean == 0) {
    throw TooLarge("this likelihood has too many terms to sum, and is too small to estimate");
  }
  double squares = 0;
  for (double value : values) squares += std::pow(value / mean - 1, 2);
  return {std::log(mean), std::sqrt(squares / (kEstimates - 1) / kEstimates)};
}

}  // namespace

LogEstimate log_likelihood(const Grammar& grammar, Program program,
                           std::span<const Observed> examples, double noise, std::uint64_t seed,
                           const StopFlag& stop) {
  grammar.check(program);
  TraceList traces = essential_traces(grammar, program);
  Workspace workspace(grammar);
  Random random(seed);
  LogEstimate total{0, 0};
  for (Observed example : examples) {
    stop.check();
    Likelihood likelihood(workspace, example, noise);
    const Probability sum = likelihood(traces.view(), kExactLimit, random);
    if (sum.exact && sum.value == 0) return {};
    const LogEstimate part = sum.exact ? LogEstimate{std::log(sum.value), 0}
                                       : average_estimates(likelihood, traces.view(), random, stop);
    total = {total.value + part.value, std::hypot(total.standard_error, part.standard_error)};
  }
  return total;
}

std::vector<Bitboard> likeliest_clean_images(const Grammar& grammar, Program program,
                                             std::span<const Observed> examples, double noise,
                                             const StopFlag& stop) {
  grammar.check(program);
  TraceList traces = essential_traces(grammar, program);
  Workspace workspace(grammar);
  Random random(0);
  std::vector<Bitboard> images;
  for (Observed example : examples) {
    stop.check();
    images.push_back(Likelihood(workspace, example, noise)
                         .likeliest_clean_image(traces.view(), kEstimateLimit, random));
  }
  return images;
}

}  // namespace gridmcmc
