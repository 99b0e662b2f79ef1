#include "rules/solver.hpp"

#include "rules/tables.hpp"

namespace gridmcmc::rules {
namespace {

// In the units of Evaluator::work.
constexpr std::size_t kQuickWork = 4000, kMostWork = 1'000'000;
// The work times the tolerance, for the listing that a sampler starts from.
constexpr double kWorkForTolerance = 500;
constexpr double kUsualTables = 1 << 23;

// Applies each production once, children first, so that a fault in a function shows whatever its
// weight.
void try_productions(const Language& language, Evaluator& evaluator) {
  std::vector<Words> examples(language.kinds.size());
  std::vector<bool> is_tried(language.productions.size());
  for (bool has_tried = true; std::exchange(has_tried, false);) {
    for (const Production& production : language.productions) {
      ByChild<const Word*> children{};
      bool is_ready = !is_tried[production.function];
      for (std::size_t i = 0; int kind : production.children)
        is_ready &= !examples[kind].empty(), children[i++] = examples[kind].data();
      if (!is_ready) continue;
      Words meaning(evaluator.width(language.kinds[production.kind]));
      evaluator.apply(production.function, children, meaning.data());
      if (examples[production.kind].empty()) examples[production.kind] = meaning;
      is_tried[production.function] = has_tried = true;
    }
  }
}

// None if the rules that are not listed could matter.
std::optional<std::vector<Estimate>> sum_listed(const Listing& listing,
                                                std::span<const Target> targets,
                                                const StopFlag& stop) {
  const double unlisted = listing.unlisted(kStart);
  if (unlisted > kExact) return std::nullopt;
  std::vector<Estimate> estimates;
  for (const Target& target : targets) {
    stop.check();
    Estimate& found = estimates.emplace_back(Estimate{sum_over(listing.rules(), target)});
    found.log_evidence_error =
        1e-11 + (unlisted > 0 ? unlisted * std::exp(target.log_ceiling() - found.log_evidence) : 0);
    found.errors.assign(found.chances.size(), found.log_evidence_error);
    if (found.log_evidence_error > kExact) return std::nullopt;
  }
  return estimates;
}

}  // namespace

void solve(const Problem& problem, const Request& request, const StopFlag& stop,
           Solution& solution) {
  const Language& language = problem.language;
  const std::vector<Target>& targets = problem.targets;
  Evaluator evaluator(language, problem.items, problem.call);
  try_productions(language, evaluator);
  Crew crew(request.threads, stop);
  const std::size_t budget =
      request.may_sample
          ? static_cast<std::size_t>(kWorkForTolerance /
                                     std::clamp(request.effort.tolerance, 0.002, 0.05))
          : kMostWork;
  const auto digest = [&](const Pool& pool, const Listing& listing) {
    Forest forest(language, listing, evaluator);
    Random random(request.effort.seed);
    if (request.rules)
      solution.rules = best_rules(pool, targets.back(), request.rules, listing, forest, random);
    const std::size_t productions = request.counts_uses ? language.productions.size() : 0;
    if (request.hypotheses)
      solution.hypotheses = thin(pool, targets, request.hypotheses, productions, random);
  };
  const bool wants_digest = request.rules || request.hypotheses;
  const auto settle = [&](std::optional<std::vector<Estimate>> estimates) {
    if (estimates) solution.estimates = std::move(*estimates);
    return solution.is_exact = solution.diagnostics.converged = estimates.has_value();
  };

  // Truth tables do not know how often each production is used. Their tests get little work, since
  // endless ones would spend it all in vain.
  if (request.may_be_exact && !request.counts_uses) {
    TruthTables tables(language, evaluator, request.may_sample ? kQuickWork : kMostWork, stop);
    if (settle(tables.solve(targets, request.may_sample ? kUsualTables : HUGE_VAL, wants_digest,
                            crew))) {
      if (!wants_digest) return;
      const Listing listing(language, evaluator, {kStart}, std::max(kQuickWork, tables.size() / 2),
                            false, stop);
      return digest(tables.pool(listing), listing);
    }
  }

  Listing listing(language, evaluator, {kStart}, budget, request.may_be_exact, stop);
  solution.unlisted = listing.unlisted(kStart);
  if (request.may_be_exact && settle(sum_listed(listing, targets, stop))) {
    if (wants_digest) digest(pool_of(listing), listing);
    return;
  }
  if (!request.may_sample) throw TooLarge("the language has too many meanings on these items");

  Sampler sampler(language, listing, evaluator, targets, request.effort);
  std::exception_ptr failure;
  try {
    sampler.run(crew, stop, solution.diagnostics);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  if (wants_digest && !sampler.estimates().empty()) digest(sampler.pool(), listing);
  solution.estimates = sampler.estimates();
  solution.unlisted = listing.unlisted(kStart);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gridmcmc::rules
