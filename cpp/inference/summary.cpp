#include "inference/summary.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace gridmcmc {
namespace {

constexpr std::size_t kMonitoredTemplates = 3;

// A chain is lost if its own evidence is below this share of the best chain's.
constexpr double kLostBelow = 0.5;

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double standard_error(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = mean_of(values);
  double squares = 0;
  for (double value : values) squares += (value - mean) * (value - mean);
  return count > 1 ? std::sqrt(squares / (count - 1) / count) : 0;
}

// Three measures of one error, of which the largest counts.
struct Errors {
  double by_batch = 0;  // the most precise
  double by_chain = 0;  // sees a chain that has missed a mode
  double gap = 0;       // of the chains' mean from the pooled value: sees each missing another mode

  void add(const Errors& other) {
    *this = {by_batch + other.by_batch, by_chain + other.by_chain, gap + other.gap};
  }
  double largest() const { return std::max({by_batch, by_chain, gap}); }
};

template <class Measure>
Errors errors_of(double pooled, const std::vector<ChainRound>& rounds, const Measure& measure) {
  std::vector<double> by_batch, by_chain;
  for (std::size_t chain = 0; chain < rounds.size(); ++chain) {
    double sum = 0;
    for (const Batch& batch : rounds[chain].batches) {
      sum += by_batch.emplace_back(measure(chain, batch));
    }
    by_chain.push_back(sum / static_cast<double>(rounds[chain].batches.size()));
  }
  return {standard_error(by_batch), standard_error(by_chain), std::abs(mean_of(by_chain) - pooled)};
}

double value_or_zero(const FlatMap<Program, double>& map, Program key) {
  const double* value = map.find(key);
  return value ? *value : 0;
}

// Half a step stands in for none, which would make the evidence infinite.
double share_in_archive(const Batch& batch) {
  return std::max(batch.steps_in_archive, 0.5) / batch.steps;
}

}  // namespace

// Masses are in units of exp(log_unit_).
struct Summary::OwnEstimate {
  FlatMap<Program, double> archived_by_template;
  double archived = 0;
  double evidence = 0;  // the archive's mass, divided by the share of steps spent in it
  double steps = 0;
  double borrowed = 0;

  double unaided() const { return evidence * (1 - borrowed / archived); }
};

Summary::Summary(const Problem& problem, std::vector<ChainRound> rounds, std::size_t chains)
    : problem_(problem), grammar_(problem.grammar), rounds_(std::move(rounds)), chains_(chains) {
  gather_families();
  std::vector<OwnEstimate> own;
  for (const ChainRound& round : rounds_) own.push_back(own_estimate(round));
  const double best = std::ranges::max_element(own, {}, &OwnEstimate::unaided)->unaided();
  for (auto chain = std::ssize(own) - 1; chain >= 0; --chain) {
    if (own[chain].unaided() >= kLostBelow * best) continue;
    own.erase(own.begin() + chain);
    rounds_.erase(rounds_.begin() + chain);
  }
  pool(own);
  estimate_errors(own);
  align_draws();
}

void Summary::gather_families() {
  for (const ChainRound& round : rounds_) {
    for (const auto& family : round.archived) log_unit_ = std::max(log_unit_, family.log_mass);
  }
  for (const ChainRound& round : rounds_) {
    for (const ArchivedFamily& found : round.archived) {
      Family& family = families_[found.head];
      family.log_score += (found.log_score - family.log_score) / (family.holders + 1);
      family.mass += std::exp(found.log_mass - log_unit_);
      ++family.holders;
      family.finders += found.is_own;
      family.early_finders += found.is_early;
    }
  }
}

Summary::OwnEstimate Summary::own_estimate(const ChainRound& round) const {
  OwnEstimate own;
  for (const ArchivedFamily& family : round.archived) {
    const double mass = std::exp(family.log_mass - log_unit_);
    own.archived_by_template[grammar_.template_of(family.head)] += mass;
    own.archived += mass;
    if (!family.is_own) own.borrowed += mass;
  }
  double share = 0;
  for (const Batch& batch : round.batches) {
    share += share_in_archive(batch) / static_cast<double>(round.batches.size());
    own.steps += batch.steps;
  }
  own.evidence = own.archived / share;
  return own;
}

void Summary::pool(const std::vector<OwnEstimate>& own) {
  FlatMap<Program, double> masses;
  for (const auto& [head, family] : families_) {
    masses[grammar_.template_of(head)] += family.mass / family.holders;
  }
  for (std::size_t chain = 0; chain < own.size(); ++chain) {
    const double per_step =
        own[chain].evidence / own[chain].steps / static_cast<double>(own.size());
    for (const auto& [shape_of_program, steps] : rounds_[chain].steps_outside_all) {
      masses[shape_of_program] += steps * per_step;
    }
  }
  double total = 0;
  for (const auto& entry : masses) total += entry.value;
  log_evidence_.value = log_unit_ + std::log(total);
  for (const auto& [shape_of_program, mass] : masses) {
    if (mass > 0) templates_.push_back({shape_of_program, std::log(mass / total)});
  }
  std::ranges::sort(templates_, heavier);
  for (const auto& [head, family] : families_) {
    const double mass = family.mass / family.holders / total;
    if (mass < kNotableMass) continue;
    if (family.finders == 1) lone_mass_ += mass;
    late_mass_ += mass * (1 - family.early_finders / static_cast<double>(chains_));
  }
}

void Summary::estimate_errors(const std::vector<OwnEstimate>& own) {
  // 1 / evidence is linear in the counts of steps, so its error is the one that is estimated.
  const double evidence = std::exp(log_evidence_.value - log_unit_);
  const Errors of_evidence = errors_of(1, rounds_, [&](std::size_t chain, const Batch& batch) {
    return share_in_archive(batch) * evidence / own[chain].archived;
  });
  Errors of_templates;
  for (const WeightedProgram& entry : templates_) {
    const auto share = [&](std::size_t chain, const Batch& batch) {
      const double archived =
          value_or_zero(own[chain].archived_by_template, entry.program) / own[chain].archived;
      return (archived * batch.steps_in_archive +
              value_or_zero(batch.steps_outside_archive, entry.program)) /
             batch.steps;
    };
    const Errors errors = errors_of(std::exp(entry.log_weight), rounds_, share);
    of_templates.add(errors);
    largest_template_error_ = std::max(largest_template_error_, errors.largest());
  }
  const double lost_share = static_cast<double>(lost_chains()) / static_cast<double>(chains_);
  log_evidence_.standard_error = of_evidence.largest() + lost_share;
  template_error_ = std::min(of_templates.largest() / 2 + lost_share, 1.0);
}

void Summary::align_draws() {
  std::size_t length = rounds_[0].draws.size();
  for (const ChainRound& round : rounds_) length = std::min(length, round.draws.size());
  for (const ChainRound& round : rounds_) {
    auto& draws = draws_.emplace_back();
    for (std::size_t i = 0; i < length; ++i) {
      WeightedProgram& draw = draws.emplace_back(round.draws[i * round.draws.size() / length]);
      // Chains have their own estimates of a score, which would tell them apart.
      const Program head = family_head(grammar_, draw.program);
      if (const Family* family = families_.find(head))
        draw.log_weight = family->log_score + log_prior_ratio(grammar_, draw.program, head);
    }
  }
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

std::vector<WeightedProgram> Summary::weighted_programs() const {
  std::vector<WeightedProgram> programs;
  for (const auto& [head, family] : families_) {
    programs.push_back(
        {head, std::log(family.mass / family.holders) + log_unit_ - log_evidence_.value});
  }
  const double log_share = -std::log(static_cast<double>(draws_.size() * draws_[0].size()));
  for (const auto& chain : draws_) {
    for (const WeightedProgram& draw : chain) {
      if (!families_.find(family_head(grammar_, draw.program)))
        programs.push_back({draw.program, log_share});
    }
  }
  return programs;
}

// Each member of a family is reached once from its head, by making the idle moves less likely one
// after another, from the first to the last.
std::vector<WeightedProgram> Summary::best_programs(std::size_t count) const {
  struct Member {
    WeightedProgram scored;
    int first_free;  // the idle moves before this position are settled
    bool operator<(const Member& other) const { return heavier(other.scored, scored); }
  };
  std::priority_queue<Member> open;
  for (const auto& [head, family] : families_) open.push({{head, family.log_score}, 0});
  std::vector<WeightedProgram> best;
  while (best.size() < count && !open.empty()) {
    const Member member = open.top();
    open.pop();
    const Program program = member.scored.program;
    const double log_score = member.scored.log_weight;
    best.push_back({program, std::min(log_score - log_evidence_.value, 0.0)});
    for_each_idle_move(grammar_, program, [&](int i) {
      const Code next = grammar_[program[i]].next_likeliest;
      if (i < member.first_free || !next) return;
      const Program changed = program.replaced(i, 1, {next});
      open.push({{changed, log_score + log_prior_ratio(grammar_, changed, program)}, i});
    });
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
