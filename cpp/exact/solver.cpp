#include "exact/solver.hpp"

#include <map>

#include "bitmap/tally.hpp"
#include "exact/budget.hpp"

namespace gridmcmc {
namespace {

constexpr double kMostPrograms = 1e12;
constexpr std::size_t kMostStatesPerImage = 3'000'000;
constexpr std::size_t kMostNodes = 4'000'000;  // over all images
constexpr std::size_t kImagesAtOnce = 32;

// Placements are uniform, so without noise an image is as likely in one place as in another.
std::vector<Tallied> tally_shapes(const Grid& grid, std::span<const Bitboard> examples) {
  std::vector<Bitboard> shapes;
  for (Bitboard image : examples) {
    grid.check(image);
    shapes.push_back(pushed_into_corner(image));
  }
  return tally_examples(grid, shapes);
}

class ParsedImages {
 public:
  ParsedImages(const Grammar& grammar, const std::vector<std::vector<Bitboard>>& sets,
               double limits_share, Crew& crew, const StopFlag& stop)
      : grammar_(grammar), limits_share_(limits_share) {
    if (grammar.program_count() > kMostPrograms) {
      throw TooLarge("the grammar has more than a trillion programs");
    }
    std::vector<Bitboard> images;
    for (const std::vector<Bitboard>& set : sets) {
      for (const Tallied& example : tally_shapes(grammar.grid(), set)) {
        if (graphs_.try_emplace(example.image).second) images.push_back(example.image);
      }
    }
    std::atomic<std::size_t> nodes{0};
    for (std::size_t done = 0; done < images.size(); done += kImagesAtOnce) {
      const auto batch =
          std::span(images).subspan(done, std::min(kImagesAtOnce, images.size() - done));
      crew.run(batch.size(), [&](std::size_t i, std::size_t) {
        ParseGraph& graph = graphs_.at(batch[i]);
        graph = ParseGraph(grammar, batch[i], share_of(kMostStatesPerImage, limits_share), stop);
        if ((nodes += graph.size()) > share_of(kMostNodes, limits_share)) {
          throw TooLarge("the images have too many parses");
        }
      });
      // One image that nothing draws settles its set; the graphs that are left stay empty.
      const auto is_undrawable = [&](Bitboard image) {
        return graphs_.at(image).size() <= kEnd + 1;
      };
      if (sets.size() == 1 && std::ranges::any_of(batch, is_undrawable)) break;
    }
  }

  ProgramGraph combine(std::span<const Bitboard> set, Crew& crew, const StopFlag& stop) const {
    std::vector<ParsedExample> examples;
    for (const auto& [image, repeats] : tally_shapes(grammar_.grid(), set)) {
      examples.push_back({&graphs_.at(image), repeats});
    }
    return {grammar_, examples, limits_share_, crew, stop};
  }

 private:
  const Grammar& grammar_;
  double limits_share_;
  std::map<Bitboard, ParseGraph> graphs_;
};

}  // namespace

ProgramGraph solve_exactly(const Grammar& grammar, std::span<const Bitboard> examples, int threads,
                           double limits_share, const StopFlag& stop) {
  if (!(limits_share > 0 && limits_share <= 1)) {
    throw std::invalid_argument("the share of the limits must be above 0, and 1 at most");
  }
  Crew crew(threads, stop);
  return ParsedImages(grammar, {{examples.begin(), examples.end()}}, limits_share, crew, stop)
      .combine(examples, crew, stop);
}

std::vector<double> exact_log_evidences(const Grammar& grammar,
                                        const std::vector<std::vector<Bitboard>>& sets, int threads,
                                        const StopFlag& stop) {
  Crew crew(threads, stop);
  const ParsedImages parsed(grammar, sets, 1, crew, stop);
  if (sets.size() == 1) return {parsed.combine(sets[0], crew, stop).log_evidence()};
  std::vector<double> evidences(sets.size());
  crew.run(sets.size(), [&](std::size_t i, std::size_t) {
    Crew alone(1, stop);
    evidences[i] = parsed.combine(sets[i], alone, stop).log_evidence();
  });
  return evidences;
}

}  // namespace gridmcmc
