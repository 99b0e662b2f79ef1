#include "scene/posterior.hpp"

#include <cmath>
#include <numeric>

#include "rules/listing.hpp"
#include "scene/wording.hpp"
#include "support/log_math.hpp"

namespace gridmcmc::SCENE {
namespace {

// How many meanings each group's sum keeps. With a whole bank, that is the only source of error.
constexpr std::size_t kKept = 24, kKeptOfWhole = 256, kKeptOfWholeBriefly = 12;
constexpr std::size_t kStepsOfDraw = 24, kReadingsOfAll = 16384, kFewestReadings = 512;
constexpr double kMissedOfVague = 0.7;  // nats an example, about as on wholly hidden ones
constexpr double kOwnShare = 0.7;  // of the error of sizes on a wide grid, by which rules differ
constexpr std::size_t kFewestWorded = 10;
constexpr double kLeastListed = 1e-4, kMostOfTail = 4, kEnoughMass = 0.05;

template <class Visit>
void for_each_accepted(const Words& meaning, std::size_t first, std::size_t count,
                       const Visit& visit) {
  for (std::size_t word = first / 64; 64 * word < first + count; ++word) {
    for_each_cell(meaning[word], [&](int bit) {
      if (const std::size_t i = 64 * word + bit - first; i < count) visit(i);
    });
  }
}

Estimate accepted_weight(const Words& meaning, std::size_t first,
                         std::span<const Estimate> weights) {
  Estimate total = Estimate::exact(0);
  for_each_accepted(meaning, first, weights.size(), [&](std::size_t i) { total += weights[i]; });
  return total;
}

// Zero, with this standard error. Rules share it as far as they share their facts.
Estimate own_error(const Rule& rule, double size) {
  Estimate sum = Estimate::exact(0);
  for (const Fact& fact : rule) {
    Estimate part = Estimate::error(size / std::sqrt(static_cast<double>(rule.size())));
    const std::uint64_t signs = mix(mix(fact.node) + fact.value);
    for (std::size_t group = 0; group < kGroups; ++group)
      part[group] *= signs >> group & 1 ? 1 : -1;
    sum += part;
  }
  return sum;
}

}  // namespace

ScenePosterior::ScenePosterior(const SceneModel& model, Lesson lesson, bool is_brief, Staff& staff)
    : study_{&model, std::move(lesson), {}, model.whole_bank()},
      log_evidences_(model.kinds().size(), Estimate::exact(kLogZero)) {
  read(study_.lesson.examples, staff);
  if (std::ranges::any_of(study_.shown,
                          [](const Shown& one) { return one.readings.total()[kAll] == 0; }))
    return;
  if (!is_brief || !is_background()) {
    Random random = study_.lesson.stream(0);
    if (study_.bank) {
      search(is_brief ? kKeptOfWholeBriefly : kKeptOfWhole, random, staff);
    } else {
      std::vector<Term> terms = gather(study_, random, staff);
      conclude(std::move(terms), Sums(study_), staff);
    }
  }
  if (is_background())
    std::ranges::fill(log_evidences_, study_.shown[0].readings.total().mapped([&](double total) {
      return std::log(total) + log_unit();
    }));
}

ScenePosterior ScenePosterior::with(const Observed& example, Staff& staff) const {
  ScenePosterior more = *this;
  more.study_.lesson.examples.push_back(example);
  more.read({&example, 1}, staff);
  auto& [readings, first] = more.study_.shown.back();
  Random random = more.study_.lesson.stream(0);
  if (terms_.empty() || readings.total()[kAll] == 0) {
    std::ranges::fill(more.log_evidences_, Estimate::exact(kLogZero));
    return more;
  }
  if (!model().whole_bank()) {
    if (readings.images.size() > 1)
      readings.shorten(kFewestReadings, readings.closest(draw(1024, random, staff), 64),
                       model().background(), random);
    const auto bank = std::make_shared<Bank>(*study_.bank);
    first = bank->add_listed(readings.images, staff);
    bank->weigh(true, staff);
    more.study_.bank = bank;
  }
  if (model().whole_bank() && readings.images.size() == 1) {
    // Where enough of these very terms accept the image, they say how often it is drawn.
    std::vector<Term> accepting;
    double mass = 0;
    for (const Weighed& term : terms_) {
      if (rules::bit_at(term.meaning.data(), first))
        accepting.push_back(term), mass += term.mass[kAll];
    }
    if (mass >= kEnoughMass)
      return more.conclude(std::move(accepting), Sums(more.study_), staff), more;
  }
  more.search(model().whole_bank() ? kKeptOfWhole / 2 : kKept, random, staff);
  return more;
}

void ScenePosterior::read(std::span<const Observed> examples, Staff& staff) {
  const Lesson& lesson = study_.lesson;
  const std::size_t before = study_.shown.size();
  study_.shown.resize(before + examples.size());
  staff.crew.run(examples.size(), [&](std::size_t i, std::size_t) {
    Random random = lesson.stream(1 + before + i);
    auto& [readings, first] = study_.shown[before + i];
    readings = {examples[i], lesson.noise, model().background(), lesson.effort, random, staff.stop};
    const Bank* whole = model().whole_bank().get();
    if (!whole)
      return readings.shorten(std::max(kReadingsOfAll / lesson.examples.size(), kFewestReadings),
                              {}, model().background(), random);
    if (readings.images.size() == 1)
      return void(first = whole->place_of_listed(readings.images[0]));
    std::vector<Estimate> weights(whole->images().size(), Estimate::exact(0));
    for (std::size_t j = 0; j < readings.images.size(); ++j)
      weights[whole->place_of_listed(readings.images[j])] = readings.weights[j];
    readings.images = whole->images(), readings.weights = std::move(weights);
  });
}

double ScenePosterior::log_unit() const {
  auto kept = static_cast<double>(study_.lesson.non_members.size());
  for (const Observed& example : study_.lesson.examples)
    kept += model().background().grid().cell_count() - ink_count(example.hidden);
  return kept * std::log1p(-study_.lesson.noise) - std::log(kWhole);
}

Estimate ScenePosterior::log_likelihood(const Words& meaning, const rules::Drawn& drawn) const {
  if (model().whole_bank()) return Estimate::exact(drawn.log_likelihood(meaning.data()));
  Estimate size = accepted_weight(meaning, 0, study_.bank->weights()), score = Estimate::exact(0);
  size += Estimate::exact(drawn.unseen_size(meaning.data()));
  for (const Shown& one : study_.shown) {
    if (one.is_certain()) continue;
    const Estimate accepted = accepted_weight(meaning, one.first, one.readings.weights);
    score += accepted.logarithm();
    for (std::size_t i = 0; i <= kGroups; ++i) size[i] = std::max(size[i], accepted[i]);
  }
  score += size.logarithm() * Estimate::exact(-drawn.power);
  for (std::size_t item : drawn.non_members)
    score += Estimate::exact(rules::bit_at(meaning.data(), item) ? drawn.log_slip : 0);
  return score;
}

void ScenePosterior::search(std::size_t keep, Random& random, Staff& staff) {
  const Sums sums(study_);
  conclude(sums.run(study_.lesson.effort * keep, random, staff), sums, staff);
}

void ScenePosterior::conclude(std::vector<Term> terms, const Sums& sums, Staff& staff) {
  Estimate log_shared = Estimate::exact(log_unit());
  for (const Shown& one : study_.shown) {
    if (one.is_certain()) log_shared += one.readings.weights[0].logarithm();
  }
  // Groups share their start, so their spread misses how far all of them still have to go.
  // They also all miss the narrow rules that no draw of a vague example's readings follows.
  double vague = 0;
  for (const Shown& one : study_.shown) vague += one.readings.drawn_share();
  vague *= kMissedOfVague / static_cast<double>(study_.shown.size());
  log_shared += Estimate::error(sums.drawn().power * std::hypot(study_.drift, vague));
  terms_.clear();
  for (Term& term : terms) terms_.push_back({std::move(term)});
  staff.crew.run(kGroups, [&](std::size_t group, std::size_t) {
    for (Weighed& term : terms_) {
      if (term.group != group) continue;
      term.meaning = sums.meaning(term.drawn);
      term.mass = log_likelihood(term.meaning, sums.drawn());
      (term.mass += Estimate::of_group(term.group, term.odds).logarithm()) += log_shared;
      term.rule = study_.bank->rule(sums.facts_of(term.drawn));
      if (kIsWide) term.mass += own_error(term.rule, kOwnShare * sums.drawn().power * study_.drift);
      for (int clause : term.drawn) term.leniencies.push_back(sums.leniency(term.kind, clause));
    }
  });
  std::erase_if(terms_, [](const Weighed& term) { return term.mass[kAll] == kLogZero; });
  for (std::size_t i = 0; i <= kGroups; ++i) {
    std::vector<LogSum> by_kind(log_evidences_.size());
    LogSum total;
    for (Weighed& term : terms_) {
      by_kind[term.kind].add(term.mass[i]);
      total.add(term.mass[i] += std::log(study_.lesson.kind_weights[term.kind]));
    }
    const double log_total = total.value();
    for (Weighed& term : terms_)
      term.mass[i] = term.mass[i] > kLogZero ? std::exp(term.mass[i] - log_total) : 0;
    for (std::size_t k = 0; k < by_kind.size(); ++k) log_evidences_[k][i] = by_kind[k].value();
  }
  std::erase_if(terms_, [](const Weighed& term) { return std::ranges::max(term.mass) == 0; });
}

std::vector<Estimate> ScenePosterior::memberships(std::span<const Board> images,
                                                  Staff& staff) const {
  std::vector<Rule> facts;
  for (const Weighed& term : terms_) {
    for (const Fact& fact : term.rule) facts.push_back({fact});
  }
  std::vector<Estimate> found(images.size(), Estimate::exact(0));
  staff.crew.run((images.size() + 63) / 64, [&](std::size_t task, std::size_t worker) {
    staff.stop.check();
    const std::span some =
        images.subspan(64 * task, std::min<std::size_t>(64, images.size() - 64 * task));
    Panel panel(model().questions(), facts);
    const Word* holds = panel.judge(some, staff.answers(worker)).data();
    for (const Weighed& term : terms_) {
      std::array<double, 64> chances;
      chances.fill(1);
      for (double leniency : term.leniencies)
        for_each_cell(~*holds++, [&](int i) { chances[i] *= leniency; });
      for (std::size_t i = 0; i < some.size(); ++i)
        found[64 * task + i] += term.mass * Estimate::exact(chances[i]);
    }
  });
  return found;
}

Readings ScenePosterior::readings(std::size_t example) const {
  const Shown& one = study_.shown.at(example);
  const std::vector<Estimate>& before = one.readings.weights;
  const auto inverse = [](double total) { return total > 0 ? 1 / total : 0; };
  Readings after = one.readings;
  if (is_background() || one.is_certain()) {
    const Estimate unit = after.total().mapped(inverse);
    for (Estimate& weight : after.weights) weight = weight * unit;
    return after;
  }
  std::ranges::fill(after.weights, Estimate::exact(0));
  for (const Weighed& term : terms_) {
    const Estimate unit =
        term.mass * accepted_weight(term.meaning, one.first, before).mapped(inverse);
    for_each_accepted(term.meaning, one.first, before.size(),
                      [&](std::size_t i) { after.weights[i] += before[i] * unit; });
  }
  return after;
}

std::vector<ScenePosterior::Gathered> ScenePosterior::gathered(std::size_t count,
                                                               const Sums& sums) const {
  const Bank& bank = *study_.bank;
  std::map<std::pair<std::size_t, Words>, Gathered> by_meaning;
  std::vector<std::size_t> order(terms_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t t) { return -terms_[t].mass[kAll]; });
  std::vector<char> has_kind(log_evidences_.size());
  for (std::size_t t : order) {
    const Weighed& term = terms_[t];
    const bool is_first = !std::exchange(has_kind[term.kind], true);
    if (term.mass[kAll] < kLeastListed && by_meaning.size() >= count && !is_first) continue;
    // The likeliest rule of the term may since have turned out to accept more.
    rules::Conjunction clauses = term.best;
    if (sums.drawn().log_likelihood(sums.meaning(clauses).data()) <
        sums.drawn().log_likelihood(term.meaning.data()) - kMostOfTail)
      clauses = term.drawn;
    std::ranges::stable_sort(clauses, {},
                             [&](int clause) { return -sums.odds(term.kind, clause); });
    double score = sums.drawn().log_likelihood(sums.meaning(clauses).data());
    clauses = sums.pruned(clauses, [&](int clause, const Word* without) {
      if (bank.facts()[clause / 2].node == model().kinds()[term.kind].head) return false;
      const double shorter = sums.drawn().log_likelihood(without);
      const bool is_needless =
          shorter >= score + std::log(std::min(sums.odds(term.kind, clause), 0.2));
      return is_needless && (score = shorter, true);
    });
    Gathered& found = by_meaning[{term.kind, bank.meaning(sums.facts_of(clauses))}];
    if (found.terms.empty()) found.clauses = clauses;
    found.terms.push_back(t), found.mass += term.mass[kAll];
  }
  std::vector<Gathered> best;
  for (auto& [meaning, found] : by_meaning) best.push_back(std::move(found));
  std::ranges::stable_sort(best, std::greater(), &Gathered::mass);
  std::ranges::fill(has_kind, false);
  std::vector<Gathered> kept;
  for (Gathered& found : best) {
    if (!std::exchange(has_kind[terms_[found.terms[0]].kind], true) || kept.size() < count)
      kept.push_back(std::move(found));
  }
  return kept;
}

std::vector<ScenePosterior::Listed> ScenePosterior::best_rules(std::size_t count,
                                                               Crew& crew) const {
  if (terms_.empty()) return {};
  const Sums sums(study_);
  const Bank& bank = *study_.bank;
  // A short list is the start of a longer one.
  std::vector<Gathered> groups = gathered(std::max(count, kFewestWorded), sums);
  crew.run(groups.size(), [&](std::size_t i, std::size_t) {
    std::vector<double> drawn(bank.images().size());
    for (std::size_t t : groups[i].terms) {
      const Weighed& term = terms_[t];
      const double unit = term.mass[kAll] / sums.drawn().size(term.meaning.data());
      for_each_accepted(term.meaning, 0, drawn.size(),
                        [&](std::size_t j) { drawn[j] += unit * bank.weights()[j][kAll]; });
    }
    groups[i].clauses =
        worded(groups[i].clauses, terms_[groups[i].terms[0]].kind, drawn, study_, sums);
  });
  std::vector<Listed> best;
  for (const auto& [clauses, terms, mass] : groups) {
    const Rule rule = bank.rule(sums.facts_of(clauses));
    auto same = std::ranges::find_if(best, [&](const Listed& one) {
      return std::ranges::is_permutation(one.instance.rule, rule);
    });
    if (same != best.end()) {
      same->mass += mass;
      continue;
    }
    // The first example, as the rule reads it.
    std::size_t place = study_.shown[0].first;
    for (const Words meaning = sums.meaning(clauses); !rules::bit_at(meaning.data(), place);)
      ++place;
    best.push_back({{terms_[terms[0]].kind, rule, bank.images()[place]}, mass, terms[0]});
  }
  std::ranges::stable_sort(best, std::greater(), &Listed::mass);
  return best;
}

std::vector<Board> ScenePosterior::draw(std::size_t count, Random& random, Staff& staff) const {
  if (!count) return {};
  if (terms_.empty()) throw std::invalid_argument("no concept draws the examples");
  std::vector<double> masses;
  for (const Weighed& term : terms_) masses.push_back(term.mass[kAll]);
  const Discrete picks(masses);
  std::vector<std::size_t> picked(count);
  for (std::size_t& term : picked) term = picks.draw(random);
  return draw_from(picked, random, staff);
}

std::vector<Board> ScenePosterior::draw_from(std::span<const std::size_t> terms, Random& random,
                                             Staff& staff) const {
  // Chains with one rule step together.
  std::vector<std::size_t> order(terms.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return terms[i]; });
  std::vector<Instance> starts;
  std::vector<double> sums;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Weighed& term = terms_[terms[order[i]]];
    if (!i || terms[order[i]] != terms[order[i - 1]]) {
      staff.stop.check();
      sums = study_.bank->weights_within(term.meaning.data());
      std::partial_sum(sums.begin(), sums.end(), sums.begin());
    }
    starts.push_back(
        {term.kind, term.rule, study_.bank->images()[rules::pick_by_sums(sums, random)]});
  }
  const std::vector<Board> ends =
      model().wander(starts, model().whole_bank() ? 0 : kStepsOfDraw, random, staff);
  std::vector<Board> images(terms.size());
  for (std::size_t i = 0; i < order.size(); ++i) images[order[i]] = ends[i];
  return images;
}

}  // namespace gridmcmc::SCENE
