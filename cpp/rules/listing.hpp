// The likeliest meanings of each kind, built bottom up.
//
// An *edge* is a production with a listed meaning for each child. A derivation is *listed* if each
// of its steps is an edge, and a meaning's mass is the prior of all its listed derivations. There
// are infinitely many where edges form a circle, as NOT does, so the masses are a fixed point.
// Once every possible edge is there, the listing is *closed*, and the masses are the whole prior.
#pragma once

#include "rules/evaluator.hpp"
#include "rules/target.hpp"
#include "support/stopping.hpp"

namespace gridmcmc::rules {

// A place by its share of the last of these running sums.
inline std::size_t pick_by_sums(std::span<const double> sums, Random& random) {
  const auto last = sums.end() - 1;
  return static_cast<std::size_t>(std::lower_bound(sums.begin(), last, *last * random.uniform()) -
                                  sums.begin());
}

class Listing {
 public:
  // Lists the `roots` and the kinds below them, with about `budget` units of work. If it
  // `tries_to_close`, it takes more where that may do so.
  Listing(const Language& language, Evaluator& evaluator, const std::vector<int>& roots,
          std::size_t budget, bool tries_to_close, const StopFlag& stop);

  // Lists these derivations of the start kind, which follow each other, and so all that are made of
  // their parts. The numbers of the meanings stay. Past a limit on the work, it leaves the rest
  // out.
  void add(const Derivation& derivations, Evaluator& evaluator, const StopFlag& stop);

  const Rows& meanings(int kind) const { return lists_[kind].meanings; }
  const std::vector<double>& masses(int kind) const { return lists_[kind].masses; }
  Hypotheses rules() const {
    return {meanings(kStart)[0], meanings(kStart).width(), masses(kStart)};
  }
  // The meanings by falling mass, and the place of each in that order.
  const std::vector<int>& order(int kind) const { return lists_[kind].order; }
  std::size_t rank(int kind, int meaning) const { return lists_[kind].ranks[meaning]; }
  // The prior mass of the derivations that are not listed.
  double unlisted(int kind) const;

  // The meaning at which this edge ends, or kAbsent.
  int follow(int production, const ByChild<Word>& children) const {
    const int edge = edges_[production].children.find(children.data());
    return edge == kAbsent ? kAbsent : edges_[production].ends[edge];
  }

  // These append one of a meaning's listed derivations: by its prior, or the likeliest.
  void draw(int kind, int meaning, Random& random, Derivation& derivation) const;
  void append_best(int kind, int meaning, Derivation& derivation) const;
  double best_prior(int kind, int meaning) const { return lists_[kind].best[meaning].prior; }

 private:
  struct Edge {
    int production, number;
  };
  struct Best {
    double prior;
    Edge edge;
  };
  struct List {
    Rows meanings;
    double reach = 0;  // the most that the shares on a way from a root multiply to
    std::vector<double> masses{}, sorted{};
    std::vector<int> order{}, ranks{};
    std::vector<Best> best{};
    // The edges by their end, with the running sum of their masses within each end.
    std::vector<Edge> arrivals{};
    std::vector<double> sums{};
    std::vector<std::size_t> starts{};
  };
  struct Edges {
    Rows children;
    std::vector<int> ends{};
  };

  double work_above(double least, double enough, const Evaluator& evaluator) const;
  void add_edges(int production, double least, Evaluator& evaluator, const StopFlag& stop);
  int add_edge(int production, const ByChild<Word>& children, Evaluator& evaluator);
  double sweep(int kind);
  void settle(double tolerance, const StopFlag& stop);
  static void sort_meanings(List& list);
  void index_edges();
  template <class Append>
  void append_edge(Edge edge, Derivation& derivation, const Append& append) const;
  template <class Factor>
  double product(Edge edge, const Factor& factor) const;
  template <class Visit>
  void for_each_run(int production, double least, const Visit& visit) const;

  const Language& language_;
  std::vector<List> lists_;   // by kind
  std::vector<Edges> edges_;  // by production
  std::vector<int> upward_;   // the kinds that are listed, children first where there is no circle
  bool is_closed_ = false;
  std::size_t work_ = 0;  // of all the edges
  Words scratch_;
};

}  // namespace gridmcmc::rules
