#include "rules/sampler.hpp"

#include "support/diagnostics.hpp"

namespace gridmcmc::rules {
namespace {

constexpr std::size_t kChains = 4;
constexpr std::size_t kFirstRungs = 8, kMostRungs = 64;
constexpr std::size_t kTuningSweeps = 32, kMostTunings = 12;
constexpr std::size_t kGrowthOfListings = 4;                 // of the steps, from one to the next
constexpr std::size_t kFewestSteps = 3, kStepsToShare = 10;  // for each rung in a sweep
constexpr double kFirstSteps = 400;                          // of a round, if the tolerance were 1
constexpr double kGrowthOfRounds = 1.5, kLeastSwapRate = 0.35, kMostRhat = 1.1;
// A run tends to stop when its errors are small by luck. And a rule that no chain has met can move
// any chance, by about as much as those that were met move the least certain one. Both figures were
// set against the exact method.
constexpr double kCaution = 1.25, kUnseenShare = 0.1;
constexpr double kEvidenceSlack = 10;  // times the tolerance, for the error of the log evidence

}  // namespace

Sampler::Sampler(const Language& language, Listing& listing, Evaluator& evaluator,
                 std::span<const Target> targets, Effort effort)
    : language_(language),
      listing_(listing),
      evaluator_(evaluator),
      targets_(targets),
      effort_(std::move(effort)),
      first_calls_(evaluator.calls()),
      columns_(language, listing),
      listed_(targets.size()) {
  const std::size_t gaps = std::min(kFirstRungs, targets.size());
  for (std::size_t i = 0; i <= gaps; ++i)
    rungs_.emplace_back(targets, static_cast<double>(i * targets.size() / gaps), columns_);
  for (std::size_t chain = 0; chain < kChains; ++chain) {
    ladders_.emplace_back(language, listing, columns_, evaluator, Random(effort_.seed, chain + 1));
  }
}

void Sampler::run(Crew& crew, const StopFlag& stop, Diagnostics& diagnostics) {
  for (std::size_t tuning = 0; tuning < kMostTunings; ++tuning) {
    if (!add_rungs(run_round(kTuningSweeps, false, crew, stop, diagnostics))) break;
  }
  const double first_steps = kFirstSteps / std::max(effort_.tolerance, 0.005);
  double sweeps =
      std::max<double>(kTuningSweeps, first_steps / static_cast<double>(steps_in_sweep()));
  add_rungs(run_round(static_cast<std::size_t>(sweeps), false, crew, stop, diagnostics));
  list_visited(crew, stop);
  std::size_t listed_at = diagnostics.steps;
  // Errors take two rounds.
  while (!diagnostics.converged &&
         (parts_.size() <= kChains || spent(diagnostics) < effort_.most_steps)) {
    if (parts_.size() > kChains && diagnostics.steps >= kGrowthOfListings * listed_at &&
        2 * spent(diagnostics) < effort_.most_steps) {
      list_visited(crew, stop);
      listed_at = diagnostics.steps;
    }
    std::vector<Part> round =
        run_round(2 * static_cast<std::size_t>(sweeps / 2), true, crew, stop, diagnostics);
    if (!parts_.empty()) sweeps *= kGrowthOfRounds;
    add_rungs(round);
    Series energies;
    for (Part& part : round)
      energies.push_back(part.stretch.energies), parts_.push_back(std::move(part));
    estimate();
    share_out_steps();
    diagnostics.rhat = split_rhat(energies);
    diagnostics.ess = effective_sample_size(energies);
    const auto is_close = [&](const Estimate& found) {
      return worst_error(found) <= effort_.tolerance;
    };
    diagnostics.converged = parts_.size() > kChains && spent(diagnostics) >= effort_.least_steps &&
                            std::ranges::all_of(estimates_, is_close) &&
                            !(diagnostics.rhat > kMostRhat);
  }
}

std::vector<Sampler::Part> Sampler::run_round(std::size_t sweeps, bool counts, Crew& crew,
                                              const StopFlag& stop, Diagnostics& diagnostics) {
  std::vector<Part> round(kChains);
  crew.run(kChains, [&](std::size_t chain, std::size_t) {
    ladders_[chain].set_rungs(rungs_, effort_.start);
    Part& part =
        round[chain] = {ladders_[chain].run(sweeps, stop), {}, static_cast<double>(sweeps)};
    for (const Target& target : targets_.first(counts ? targets_.size() : 0)) {
      stop.check();
      part.sums.push_back(sum_over(part.stretch.hypotheses(), target));
    }
  });
  for (Part& part : round) {
    const Derivation visited = std::move(part.stretch.visited);
    visited_.insert(visited_.end(), visited.begin(), visited.end());
  }
  diagnostics.steps += sweeps * steps_in_sweep();
  return round;
}

std::size_t Sampler::steps_in_sweep() const {
  std::size_t steps = 0;
  for (const Rung& rung : std::span(rungs_).subspan(1)) steps += kChains * rung.steps;
  return steps;
}

// The limits count the calls of functions too, since a language of values spends its time and
// memory on those.
std::size_t Sampler::spent(const Diagnostics& diagnostics) {
  std::size_t steps = diagnostics.steps;
  for (Ladder& ladder : ladders_) steps += kWorkOfCall * (ladder.calls() - first_calls_);
  return steps;
}

void Sampler::list_visited(Crew& crew, const StopFlag& stop) {
  // If this fails midway, the listing is of no use, and no estimate may send anyone to it.
  std::vector<Estimate> estimates = std::exchange(estimates_, {});
  parts_.clear();
  listing_.add(std::exchange(visited_, {}), evaluator_, StopFlag());
  estimates_ = std::move(estimates);
  columns_ = Columns(language_, listing_);
  crew.run(rungs_.size(), [&](std::size_t r, std::size_t) { rungs_[r].weigh_listed(columns_); });
  for (Ladder& ladder : ladders_) ladder.replant();
  crew.run(targets_.size(), [&](std::size_t t, std::size_t) {
    stop.check();
    listed_[t] = sum_over(listing_.rules(), targets_[t]);
  });
}

// Halves each gap over which rules seldom swap.
bool Sampler::add_rungs(std::span<const Part> round) {
  const std::size_t before = rungs_.size();
  for (std::size_t lower = before - 1; lower-- > 0 && rungs_.size() < kMostRungs;) {
    double rate = 0;
    for (const Part& part : round) rate += part.stretch.swap_rates[lower] / kChains;
    if (rate >= kLeastSwapRate) continue;
    const double middle = (rungs_[lower].position() + rungs_[lower + 1].position()) / 2;
    rungs_.emplace(rungs_.begin() + static_cast<std::ptrdiff_t>(lower) + 1, targets_, middle,
                   columns_);
  }
  return rungs_.size() > before;
}

// The errors are those of a jackknife that leaves out one stretch at a time.
void Sampler::estimate() {
  double all = 0, near_limit = 0;
  for (const Part& part : parts_) all += part.weight;
  for (const Part& part : parts_) near_limit += part.stretch.share_near_limit * part.weight / all;
  estimates_.clear();
  for (std::size_t t = 0; t < targets_.size(); ++t) {
    const auto without = [&](const Part* left_out) {
      Sums sums = listed_[t];
      for (const Part& part : parts_) {
        if (&part != left_out)
          sums.add(part.sums[t], std::log(part.weight / (all - (left_out ? left_out->weight : 0))));
      }
      return sums;
    };
    Estimate found{without(nullptr)};
    found.sampled_share = std::max(0.0, -std::expm1(listed_[t].log_evidence - found.log_evidence));
    // A heavy tail has about as much mass beyond the limit on nodes as in the quarters before it.
    // And a part of the posterior that has less than one draw's share may not have been seen.
    const double most =
        listing_.unlisted(kStart) * std::exp(targets_[t].log_ceiling() - found.log_evidence);
    found.log_evidence_error = std::pow(near_limit + std::fmin(most, 1 / all) + kExact, 2);
    found.errors.assign(found.chances.size(), found.log_evidence_error / 4);
    for (const Part& part : parts_) {
      const Sums rest = without(&part);
      const double factor = (all - part.weight) / part.weight / static_cast<double>(parts_.size());
      found.log_evidence_error += factor * std::pow(rest.log_evidence - found.log_evidence, 2);
      for (std::size_t i = 0; i < found.chances.size(); ++i)
        found.errors[i] += factor * std::pow(rest.chances[i] - found.chances[i], 2);
    }
    double worst = found.log_evidence_error / 4;
    for (double error : found.errors) worst = std::max(worst, error);
    found.log_evidence_error = kCaution * std::sqrt(found.log_evidence_error);
    for (double& error : found.errors) error = kCaution * std::sqrt(error + kUnseenShare * worst);
    estimates_.push_back(found);
  }
}

double Sampler::worst_error(const Estimate& found) const {
  double worst = found.log_evidence_error / kEvidenceSlack;
  for (double error : found.errors) worst = std::max(worst, error);
  return worst;
}

// Most of the error is in a few trials, where long rules vie with short ones. Those get rungs of
// their own, and most of the steps.
void Sampler::share_out_steps() {
  std::vector<double> errors;
  for (const Estimate& found : estimates_) errors.push_back(worst_error(found));
  const double worst = std::ranges::max(errors);
  if (!(worst > 0 && std::isfinite(worst))) return;
  for (std::size_t t = 0; t < errors.size() && rungs_.size() < kMostRungs; ++t) {
    const auto position = static_cast<double>(t + 1);
    const auto above = std::ranges::lower_bound(rungs_, position, {}, &Rung::position);
    if (above->position() != position && errors[t] > worst / 2)
      rungs_.emplace(above, targets_, position, columns_);
  }
  std::vector<double> needs(rungs_.size());
  double total = 0;
  for (std::size_t r = 1; r < rungs_.size(); ++r) {
    const double below = rungs_[r - 1].position(),
                 above = rungs_[std::min(r + 1, rungs_.size() - 1)].position();
    const auto last =
        static_cast<std::size_t>(std::ceil(std::max(above - 1, rungs_[r].position())));
    const double error =
        *std::max_element(errors.data() + static_cast<std::size_t>(below), errors.data() + last);
    total += needs[r] = error * std::sqrt(static_cast<double>(rungs_[r].steps));
  }
  for (std::size_t r = 1; r < rungs_.size(); ++r)
    rungs_[r].steps =
        kFewestSteps + static_cast<std::size_t>(kStepsToShare * static_cast<double>(rungs_.size()) *
                                                needs[r] / total);
}

Pool pool_of(const Listing& listing) {
  const Rows& rows = listing.meanings(kStart);
  const auto derive = [&listing](std::size_t meaning, bool is_short, Random& random) {
    Derivation derivation;
    if (is_short) {
      listing.append_best(kStart, static_cast<int>(meaning), derivation);
    } else {
      listing.draw(kStart, static_cast<int>(meaning), random, derivation);
    }
    return derivation;
  };
  return {rows.width(), {rows[0], rows[rows.size()]}, listing.masses(kStart), derive};
}

Pool Sampler::pool() const {
  Pool pool = pool_of(listing_);
  Rows rows = listing_.meanings(kStart);
  double all = 0;
  for (const Part& part : parts_) all += part.weight;
  for (const Part& part : parts_) {
    for (std::size_t row = 0; double mass : part.stretch.masses) {
      const int merged = rows.insert(part.stretch.meanings[row++]);
      pool.masses.resize(rows.size());
      pool.masses[merged] += mass * part.weight / all;
    }
  }
  pool.meanings.assign(rows[0], rows[rows.size()]);
  pool.derive = [this, all, rows = std::move(rows), listed = pool.derive](
                    std::size_t meaning, bool is_short, Random& random) {
    const std::vector<double>& masses = listing_.masses(kStart);
    double total = meaning < masses.size() ? masses[meaning] : 0;
    if (is_short && total > 0) return listed(meaning, true, random);
    const Derivation* chosen = nullptr;
    for (const Part& part : parts_) {
      const Stretch& stretch = part.stretch;
      const int row = stretch.meanings.find(rows[meaning]);
      if (row == kAbsent) continue;
      const Derivation& own =
          is_short && !stretch.bests[row].empty() ? stretch.bests[row] : stretch.firsts[row];
      const double mass = stretch.masses[row] * part.weight / all;
      if (is_short ? !chosen || own.size() < chosen->size()
                   : random.uniform() * (total += mass) <= mass)
        chosen = &own;
    }
    return chosen ? *chosen : listed(meaning, false, random);
  };
  return pool;
}

}  // namespace gridmcmc::rules
