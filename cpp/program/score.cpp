#include "program/score.hpp"

#include "program/likelihood.hpp"

namespace gridmcmc {
namespace {

constexpr std::size_t kExactLimit = std::size_t{1} << 19;
// Two traces without `any` have few covers, and their pairs take no memory.
constexpr std::size_t kExactLimitOfPairs = std::size_t{1} << 22;
constexpr std::size_t kMostExactWork = 400'000'000;
constexpr std::size_t kEstimateLimit = std::size_t{1} << 17;
constexpr std::size_t kCleanImageLimit = std::size_t{1} << 14;
constexpr int kEstimates = 24;

// A likelihood is the mean over the values of an `any`, so a sum that is too long to hold is taken
// in parts. Nothing if the coverer's work passes `most_work` first.
std::optional<double> exact_sum(Likelihood& likelihood, const Coverer& coverer, TraceList traces,
                                std::size_t most_work, const StopFlag& stop) {
  stop.check();
  if (coverer.work() > most_work) return std::nullopt;
  const Grammar& grammar = coverer.grammar();
  const auto first_any = [&](Program trace) {
    int i = 0;
    while (i < trace.size() && grammar[trace[i]].concrete()) ++i;
    return i;
  };
  const std::span<Program> all = traces.view();
  const auto loose =
      std::ranges::find_if(all, [&](Program trace) { return first_any(trace) < trace.size(); });
  const bool is_concrete = loose == all.end();
  Random unused(0);
  const auto [whole, exact] = likelihood(
      traces.view(), is_concrete && traces.count == 2 ? kExactLimitOfPairs : kExactLimit, unused);
  if (exact) return whole;
  if (is_concrete) return std::nullopt;
  const int position = first_any(*loose);
  const std::vector<Code>& draws = grammar[(*loose)[position]].draws;
  double sum = 0;
  for (Code draw : draws) {
    *loose = loose->replaced(position, 1, {draw});
    const std::optional<double> part = exact_sum(likelihood, coverer, traces, most_work, stop);
    if (!part) return std::nullopt;
    sum += *part;
  }
  return sum / static_cast<double>(draws.size());
}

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
    const std::optional<double> sum = exact_sum(likelihood, workspace.coverer, traces,
                                                workspace.coverer.work() + kMostExactWork, stop);
    if (sum == 0) return {};
    const LogEstimate part = sum ? LogEstimate{std::log(*sum), 0}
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
                         .likeliest_clean_image(traces.view(), kCleanImageLimit, random));
  }
  return images;
}

}  // namespace gridmcmc
