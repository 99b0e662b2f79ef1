#include "inference/summary.hpp"

#include <algorithm>
#include <numeric>

namespace gridmcmc {
namespace {

constexpr std::size_t kMonitoredTemplates = 3;

struct Mean {
  double value;
  double error;
};

Mean plain_mean(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (count - 1) / count)};
}

// The error is the larger of those from batches and from whole chains: the first is the more
// precise, and only the second sees a chain that has missed a mode.
template <class Measure>
Mean batch_mean(const std::vector<ChainRound>& rounds, const Measure& measure) {
  std::vector<double> by_batch, by_chain;
  for (const ChainRound& round : rounds) {
    double sum = 0;
    for (const Batch& batch : round.batches) sum += by_batch.emplace_back(measure(round, batch));
    by_chain.push_back(sum / static_cast<double>(round.batches.size()));
  }
  const Mean mean = plain_mean(by_batch);
  return {mean.value, std::max(mean.error, plain_mean(by_chain).error)};
}

}  // namespace

Summary::Summary(const Grammar& grammar, std::vector<ChainRound> rounds)
    : grammar_(grammar), rounds_(std::move(rounds)) {
  std::size_t length = rounds_[0].draws.size();
  for (const ChainRound& round : rounds_) length = std::min(length, round.draws.size());
  for (const ChainRound& round : rounds_) {
    auto& draws = draws_.emplace_back();
    for (std::size_t i = 0; i < length; ++i) {
      draws.push_back(round.draws[i * round.draws.size() / length]);
    }
  }
  estimate_templates();
  estimate_evidence();
}

void Summary::estimate_templates() {
  FlatMap<Program, bool> visited;
  for (const ChainRound& round : rounds_) {
    for (const Batch& batch : round.batches) {
      for (const auto& [shape_of_program, steps] : batch.steps_by_template) {
        if (steps > 0) visited[shape_of_program] = true;
      }
    }
  }
  for (const auto& entry : visited) {
    const Mean mass = batch_mean(rounds_, [&](const ChainRound&, const Batch& batch) {
      const double* steps = batch.steps_by_template.find(entry.key);
      return steps ? *steps / batch.steps : 0.0;
    });
    templates_.push_back({entry.key, std::log(mass.value)});
    template_error_ += mass.error / 2;
  }
  std::ranges::sort(templates_, heavier);
}

// Estimates 1 / evidence, which is linear in the visit counts, in units of 1 / exp(scale).
void Summary::estimate_evidence() {
  const double scale =
      std::ranges::max_element(rounds_, {}, &ChainRound::log_archived_mass)->log_archived_mass;
  const Mean inverse = batch_mean(rounds_, [&](const ChainRound& round, const Batch& batch) {
    const double in_archive = std::max(batch.steps_in_archive, 0.5) / batch.steps;
    return in_archive * std::exp(std::min(scale - round.log_archived_mass, 100.0));
  });
  log_evidence_ = {scale - std::log(inverse.value), inverse.error / inverse.value};
}

std::vector<Series> Summary::monitored() const {
  const std::size_t indicators = std::min(kMonitoredTemplates, templates_.size());
  std::vector<Series> quantities(1 + indicators, Series(draws_.size()));
  for (std::size_t chain = 0; chain < draws_.size(); ++chain) {
    for (const auto& [program, log_score] : draws_[chain]) {
      quantities[0][chain].push_back(log_score);
      const Program shape_of_program = grammar_.template_of(program);
      for (std::size_t i = 0; i < indicators; ++i) {
        quantities[1 + i][chain].push_back(shape_of_program == templates_[i].program);
      }
    }
  }
  return quantities;
}

// fmax and fmin pass over NaN, so the result is NaN only if nothing varies.
double Summary::rhat() const {
  double worst = std::nan("");
  for (const Series& series : monitored()) worst = std::fmax(worst, split_rhat(series));
  return worst;
}

double Summary::effective_sample_size() const {
  double worst = std::nan("");
  for (const Series& series : monitored()) {
    worst = std::fmin(worst, gridmcmc::effective_sample_size(series));
  }
  return worst;
}

std::vector<WeightedProgram> Summary::best_programs(std::size_t count) const {
  FlatMap<Program, double> scores;
  for (const ChainRound& round : rounds_) {
    for (const auto& [program, log_score] : round.archived) scores[program] = log_score;
  }
  std::vector<WeightedProgram> heads, best;
  for (const auto& [program, log_score] : scores) heads.push_back({program, log_score});
  const auto end = heads.begin() + static_cast<std::ptrdiff_t>(std::min(count, heads.size()));
  std::partial_sort(heads.begin(), end, heads.end(), heavier);
  for (const auto& [head, log_score] : std::span(heads.begin(), end)) {
    for (std::size_t i = 0; i < family_size(grammar_, head) && best.size() < count; ++i) {
      best.push_back(
          {family_member(grammar_, head, i), std::min(log_score - log_evidence_.value, 0.0)});
    }
  }
  return best;
}

std::vector<Concept> Summary::best_concepts(std::size_t count, const StopFlag& stop) const {
  FlatMap<Program, double> shares;
  const double share = 1.0 / static_cast<double>(draws_.size() * draws_[0].size());
  for (const auto& chain : draws_) {
    for (const WeightedProgram& draw : chain) shares[draw.program] += share;
  }
  Fingerprinter fingerprint(grammar_);
  ConceptTable table(grammar_);
  for (const auto& [program, mass] : shares) {
    stop.check();
    table.add(fingerprint(program), program, mass);
  }
  return table.heaviest(count);
}

}  // namespace gridmcmc
