#include "figure/catalogue.hpp"

#include <cmath>
#include <numeric>
#include <tuple>

#include "support/flat_map.hpp"

namespace gridmcmc::figure {
namespace {

constexpr std::size_t kMostShapesOfFamily = 4096;
constexpr std::size_t kMostShapes = 8192;

struct Member {
  std::array<std::int16_t, kMostParameters + 1> values;
  std::uint32_t shape;
};

// Lists the parts of one family.
class Binder {
 public:
  Binder(Catalogue& catalogue, std::uint32_t family, std::vector<ParameterKind> kinds,
         std::vector<Member> members)
      : catalogue_(catalogue),
        family_(family),
        kinds_(std::move(kinds)),
        members_(std::move(members)),
        first_part_(catalogue.parts.size()),
        weights_(catalogue.shapes.size()) {}

  void bind_all(BindingWeights weights) {
    const auto count = static_cast<int>(kinds_.size());
    for (any_ = 0; any_ < 1u << count; ++any_) {
      double prior = 1;
      for (int p = 0; p < count; ++p) {
        const bool is_detail = kinds_[p] == ParameterKind::kDetail;
        prior *= is_detail ? is_any(p) : is_any(p) ? weights.any : weights.fixed;
      }
      if (prior > 0) bind(prior, weights.range);
    }
    const std::span parts = std::span(catalogue_.parts).subspan(first_part_);
    double total = 0;
    for (const Part& part : parts) total += part.prior;
    for (Part& part : parts) part.prior /= total;
  }

 private:
  bool is_any(int parameter) const { return any_ >> parameter & 1; }

  void bind(double prior, double range_weight) {
    order_.resize(kinds_.size());
    std::iota(order_.begin(), order_.end(), 0);
    fixed_count_ =
        std::stable_partition(order_.begin(), order_.end(), [&](int p) { return !is_any(p); }) -
        order_.begin();
    std::ranges::stable_sort(members_, [&](const Member& a, const Member& b) {
      for (int p : order_) {
        if (a.values[p] != b.values[p]) return a.values[p] < b.values[p];
      }
      return false;
    });
    add_parts(members_, prior, 0, 0);

    std::vector<std::int16_t> sizes;
    for (const Member& member : members_) {
      for_each_free_size(member, [&](std::int16_t size) { sizes.push_back(size); });
    }
    std::ranges::sort(sizes);
    sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
    if (sizes.size() < 3 || sizes.size() > 2 * kMaxSide || range_weight == 0) return;
    const auto ranges = static_cast<double>(sizes.size() * (sizes.size() - 1) / 2 - 1);
    std::vector<Member> within;
    for (std::int16_t least : sizes) {
      for (std::int16_t most : sizes) {
        if (most <= least || (least == sizes.front() && most == sizes.back())) continue;
        within.clear();
        for (const Member& member : members_) {
          bool fits = true;
          for_each_free_size(member, [&](int size) { fits &= least <= size && size <= most; });
          if (fits) within.push_back(member);
        }
        add_parts(within, prior * range_weight / ranges, least, most);
      }
    }
  }

  template <class Visit>
  void for_each_free_size(const Member& member, const Visit& visit) const {
    for (std::size_t p = 0; p < kinds_.size(); ++p) {
      if (is_any(p) && kinds_[p] == ParameterKind::kSize) visit(member.values[p]);
    }
  }

  // The runs of sorted members that agree on the first `depth` parameters of the order.
  template <class Visit>
  void for_each_run(std::span<const Member> members, std::size_t depth, const Visit& visit) const {
    while (!members.empty()) {
      const auto agrees = [&](const Member& member) {
        for (int p : std::span(order_).first(depth)) {
          if (member.values[p] != members[0].values[p]) return false;
        }
        return true;
      };
      const std::size_t length = std::ranges::find_if_not(members, agrees) - members.begin();
      visit(members.first(length));
      members = members.subspan(length);
    }
  }

  double count_runs(std::span<const Member> members, std::size_t depth) const {
    double count = 0;
    for_each_run(members, depth, [&](auto) { ++count; });
    return count;
  }

  void add_parts(std::span<const Member> members, double prior, std::int16_t least,
                 std::int16_t most) {
    const double each = prior / count_runs(members, fixed_count_);
    for_each_run(members, fixed_count_, [&](std::span<const Member> run) {
      Part part{family_, any_, run[0].values, least, most, each, 0, {}};
      constexpr std::array kTurning{0, 1, 2, 5, 6, 3, 4, 7};  // by orientation
      const int last = static_cast<int>(kinds_.size()) - 1;
      part.turning = is_any(last) ? kOrientations : kTurning[part.values[last]];
      spread(run, fixed_count_, 1, part);
      for (auto& [shape, weight] : part.shapes) {
        weight = std::exchange(weights_[shape], 0);
        part.key += key_term(catalogue_.shapes[shape].ink, weight);
      }
      add(std::move(part));
    });
  }

  // Each `any` in turn is uniform over the values that the earlier ones leave.
  void spread(std::span<const Member> run, std::size_t depth, double weight, Part& part) {
    if (depth == order_.size()) {
      if (weights_[run[0].shape] == 0) part.shapes.push_back({run[0].shape, 0});
      weights_[run[0].shape] += weight;
      return;
    }
    const double each = weight / count_runs(run, depth + 1);
    for_each_run(run, depth + 1, [&](auto inner) { spread(inner, depth + 1, each, part); });
  }

  // Equal parts are one. It keeps the plainest binding: no range, and then the fewest `any`.
  void add(Part part) {
    std::size_t& place = places_[part.key];
    if (!place) {
      catalogue_.parts.push_back(std::move(part));
      place = catalogue_.parts.size();
      return;
    }
    Part& earlier = catalogue_.parts[place - 1];
    part.prior = earlier.prior += part.prior;
    const auto rank = [](const Part& of) {
      return std::tuple(of.has_range(), std::popcount(of.any), of.turning);
    };
    if (rank(part) < rank(earlier)) earlier = std::move(part);
  }

  Catalogue& catalogue_;
  std::uint32_t family_;
  std::vector<ParameterKind> kinds_;
  std::vector<Member> members_;
  std::size_t first_part_;
  std::vector<double> weights_;  // by shape; all zero between parts
  std::uint32_t any_ = 0;
  std::vector<int> order_;  // the fixed parameters, and then the others
  std::size_t fixed_count_ = 0;
  FlatMap<std::uint64_t, std::size_t> places_;  // by key, counted from 1
};

}  // namespace

std::uint64_t key_term(std::uint64_t item, double weight) {
  return mix(mix(item) + static_cast<std::uint64_t>(weight * 1e10 + 0.37));
}

Catalogue::Catalogue(const Grid& grid, const std::vector<FamilyTable>& families,
                     BindingWeights weights)
    : grid(grid) {
  FlatMap<std::uint64_t, std::uint32_t> numbers;  // counted from 1
  for (std::uint32_t family = 0; family < families.size(); ++family) {
    const FamilyTable& table = families[family];
    const std::size_t count = table.parameters.size();
    if (count > kMostParameters || table.values.size() != count * table.shapes.size() ||
        table.shapes.size() > kMostShapesOfFamily) {
      throw std::invalid_argument("a family has at most 4 parameters and 4,096 shapes");
    }
    std::vector<Member> members;
    for (std::size_t row = 0; row < table.shapes.size(); ++row) {
      Member member{};
      std::copy_n(table.values.begin() + row * count, count, member.values.begin());
      for (std::int16_t orientation = 0; orientation < kOrientations; ++orientation) {
        const Shape shape = oriented(table.shapes[row], orientation);
        if (!shape.ink || !grid.holds(shape)) continue;
        std::uint32_t& number = numbers[shape.ink];
        if (!number) {
          shapes.push_back(shape);
          placed.push_back(placements(grid, shape));
          number = static_cast<std::uint32_t>(shapes.size());
        }
        member.values[count] = orientation;
        member.shape = number - 1;
        members.push_back(member);
      }
    }
    if (shapes.size() > kMostShapes) {
      throw std::invalid_argument("the families have over 8,192 shapes on this grid; give fewer");
    }
    is_simple.push_back(table.is_simple);
    std::vector<ParameterKind> kinds = table.parameters;
    kinds.push_back(ParameterKind::kChoice);
    Binder(*this, family, std::move(kinds), std::move(members)).bind_all(weights);
  }
}

}  // namespace gridmcmc::figure
