#include "exact/solver.hpp"

#include <map>

#include "bitmap/tally.hpp"

namespace gridmcmc {
namespace {

constexpr double kMostPrograms = 1e12;
constexpr std::size_t kMostStatesPerImage = 3'000'000;
constexpr std::size_t kMostNodes = 4'000'000;  // over all images

class ParsedImages {
 public:
  ParsedImages(const Grammar& grammar, const std::vector<std::vector<Bitboard>>& sets, int threads,
               const StopFlag& stop)
      : grammar_(grammar) {
    if (grammar.program_count() > kMostPrograms) {
      throw TooLarge("the grammar has more than a trillion programs");
    }
    std::vector<Bitboard> images;
    for (const std::vector<Bitboard>& set : sets) {
      for (const Tallied& example : tally_examples(grammar.grid(), set)) {
        if (graphs_.try_emplace(example.image).second) images.push_back(example.image);
      }
    }
    std::atomic<std::size_t> nodes{0};
    run_tasks(images.size(), threads, [&](std::size_t i) {
      ParseGraph& graph = graphs_.at(images[i]);
      graph = ParseGraph(grammar, images[i], kMostStatesPerImage, stop);
      if ((nodes += graph.size()) > kMostNodes) throw TooLarge("the images have too many parses");
    });
  }

  ProgramGraph combine(std::span<const Bitboard> set, const StopFlag& stop) const {
    std::vector<ParsedExample> examples;
    for (const auto& [image, repeats] : tally_examples(grammar_.grid(), set)) {
      examples.push_back({&graphs_.at(image), repeats});
    }
    return {grammar_, examples, stop};
  }

 private:
  const Grammar& grammar_;
  std::map<Bitboard, ParseGraph> graphs_;
};

}  // namespace

ProgramGraph solve_exactly(const Grammar& grammar, std::span<const Bitboard> examples, int threads,
                           const StopFlag& stop) {
  return ParsedImages(grammar, {{examples.begin(), examples.end()}}, threads, stop)
      .combine(examples, stop);
}

std::vector<double> exact_log_evidences(const Grammar& grammar,
                                        const std::vector<std::vector<Bitboard>>& sets, int threads,
                                        const StopFlag& stop) {
  const ParsedImages parsed(grammar, sets, threads, stop);
  std::vector<double> evidences(sets.size());
  run_tasks(sets.size(), threads,
            [&](std::size_t i) { evidences[i] = parsed.combine(sets[i], stop).log_evidence(); });
  return evidences;
}

}  // namespace gridmcmc
