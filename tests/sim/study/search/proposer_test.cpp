#include "sim/study/search/proposer.hpp"

#include <cmath>
#include <numeric>

#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

/// A made-up design space. Time is the sum of some parts, each of which some keys speed up; keys
/// cost area, which is limited; and each point has a little noise of its own.
struct Landscape {
  Counts lengths;
  std::vector<bool> is_ordered;
  std::vector<std::vector<Numbers>> part_factors;  ///< By part, axis and choice.
  Numbers area_weights;
  double noise = 0;
  RandomKey random;

  Landscape(Counts axis_lengths, Count categories, double noise_share, int seed)
      : lengths(std::move(axis_lengths)), part_factors(3), noise(noise_share), random(seed) {
    for (Count axis = 0; axis < std::ssize(lengths); ++axis) {
      is_ordered.push_back(axis >= categories);
      area_weights.push_back(axis >= categories ? 0.5 + random.with(axis).fraction() : 0);
      for (Count part = 0; part < std::ssize(part_factors); ++part) {
        const RandomKey own = random.with("part").with(part).with(axis);
        const double power = 0.3 - 1.3 * own.fraction();
        Numbers& factors = part_factors[part].emplace_back();
        for (Count choice = 0; choice < lengths[axis]; ++choice) {
          factors.push_back(is_ordered.back() ? std::pow(1 + 3 * place(axis, choice), power)
                                              : 1 + own.with(choice).fraction());
        }
      }
    }
  }

  double place(Count axis, Count choice) const {
    return static_cast<double>(choice) / static_cast<double>(lengths[axis] - 1);
  }

  Counts choices_of(Count point) const {
    Counts choices(lengths.size());
    for (Count axis = std::ssize(lengths) - 1; axis >= 0; --axis) {
      choices[axis] = point % lengths[axis];
      point /= lengths[axis];
    }
    return choices;
  }

  double time(Count point) const {
    const Counts choices = choices_of(point);
    double total = 0;
    for (const std::vector<Numbers>& factors : part_factors) {
      double part = 1;
      for (std::size_t axis = 0; axis < choices.size(); ++axis) {
        part *= factors[axis][choices[axis]];
      }
      total += part;
    }
    return total * (1 + noise * random.with("noise").with(point).fraction());
  }

  /// From 0 to 1.
  double area(Count point) const {
    const Counts choices = choices_of(point);
    double total = 0;
    for (Count axis = 0; axis < std::ssize(choices); ++axis) {
      total += area_weights[axis] * place(axis, choices[axis]);
    }
    return total / std::reduce(area_weights.begin(), area_weights.end());
  }

  SearchSpace space() const {
    std::vector<Feature> features;
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
      Feature& feature = features.emplace_back(Feature{axis, is_ordered[axis], {}});
      for (Count choice = 0; choice < lengths[axis]; ++choice) {
        feature.places.push_back(place(static_cast<Count>(axis), choice));
      }
    }
    return {lengths, features};
  }
};

using Observer = std::function<Observation(Count)>;

std::vector<Observation> searched(const SearchSpace& space, const Proposer::Previewer& preview,
                                  const Observer& observe, std::size_t budget, int seed = 0) {
  Proposer proposer(space, preview, seed);
  std::vector<Observation> seen;
  while (seen.size() < budget) {
    const Counts round = proposer.next_round();
    if (round.empty()) {
      return seen;
    }
    for (const Count point : round) {
      proposer.observe(seen.emplace_back(observe(point)));
    }
  }
  seen.resize(budget);
  return seen;
}

double least_cost(const std::vector<Observation>& seen) {
  double least = HUGE_VAL;
  for (const Observation& one : seen) {
    least = one.is_feasible() ? std::min(least, *one.cost) : least;
  }
  return least;
}

/// How much dearer the search's best is than that of all the points.
double regret_of(const SearchSpace& space, const Proposer::Previewer& preview,
                 const Observer& observe, std::size_t budget) {
  std::vector<Observation> all;
  for (Count point = 0; point < space.size(); ++point) {
    if (preview(point).is_allowed()) {
      all.push_back(observe(point));
    }
  }
  return least_cost(searched(space, preview, observe, budget)) / least_cost(all) - 1;
}

Preview no_preview(Count /*point*/) {
  return {};
}

constexpr double area_limit = 0.45;

Proposer::Previewer area_preview(const Landscape& land) {
  return [&](Count point) { return Preview{std::max(land.area(point) - area_limit, 0.0)}; };
}

}  // namespace

TEST_CASE("A search comes within 5% of a sweep's best, under a known limit", "[search]") {
  const auto [lengths, categories, budget] = GENERATE(table<Counts, Count, std::size_t>(
      {{{9, 3, 3}, 0, 20}, {{3, 4, 8, 6}, 2, 36}, {{3, 6, 6, 6, 6, 5}, 1, 48}}));
  const int seed = GENERATE(range(0, 6));
  CAPTURE(lengths, seed);
  const Landscape land(lengths, categories, 0.04, seed);
  const auto observe = [&](Count point) { return Observation{point, land.time(point), true}; };
  CHECK(regret_of(land.space(), area_preview(land), observe, budget) < 0.05);
}

TEST_CASE("A search learns which points fit and meet a simulated limit", "[search]") {
  const int seed = GENERATE(range(0, 6));
  CAPTURE(seed);
  const Landscape land({3, 6, 6, 6}, 1, 0.02, seed);
  const auto observe = [&](Count point) {
    const Counts choices = land.choices_of(point);
    const bool fits = choices[1] <= choices[2] + 1;
    return Observation{point, land.time(point), fits, {land.area(point) - area_limit}};
  };
  CHECK(regret_of(land.space(), no_preview, observe, 60) < 0.05);
}

TEST_CASE("A search finds the least area that is quick enough, and knows when to stop",
          "[search]") {
  const int seed = GENERATE(range(0, 4));
  CAPTURE(seed);
  const Landscape land({6, 5, 5}, 0, 0.02, seed);
  const double limit = land.time(87);
  const auto preview = [&](Count point) { return Preview{0, 1 + land.area(point)}; };
  const auto observe = [&](Count point) {
    return Observation{point, 1 + land.area(point), true, {land.time(point) / limit - 1}};
  };
  CHECK(regret_of(land.space(), preview, observe, 30) < 0.02);
  CHECK(searched(land.space(), preview, observe, 150).size() < 100);
}

TEST_CASE("A search descends a bowl of a trillion points, of which few are allowed", "[search]") {
  const Landscape land(Counts(6, 100), 0, 0, 0);
  const auto preview = [&](Count point) {
    const Counts choices = land.choices_of(point);
    const Count sum = std::reduce(choices.begin(), choices.end());
    return Preview{static_cast<double>(std::max<Count>(sum - 60, 0))};  // 1 point in 11,000.
  };
  const auto observe = [&](Count point) {
    double cost = 1;
    for (const Count choice : land.choices_of(point)) {
      cost += std::pow(static_cast<double>(choice - 20) / 50, 2);
    }
    return Observation{point, cost, true};
  };
  // By symmetry the best has 10 on each axis.
  CHECK(least_cost(searched(land.space(), preview, observe, 50)) < 1.03 * (1 + 6 * 0.2 * 0.2));
}

TEST_CASE("With budget enough, a search runs each allowed point once and no other", "[search]") {
  const Landscape land({2, 5, 6}, 1, 0.5, 1);
  const auto observe = [&](Count point) { return Observation{point, land.time(point) - 3, true}; };
  const auto order_with = [&](int seed) {
    Counts points;
    for (const Observation& seen : searched(land.space(), area_preview(land), observe, 99, seed)) {
      points.push_back(seen.point);
    }
    return points;
  };
  Counts allowed(60);
  std::iota(allowed.begin(), allowed.end(), 0);
  std::erase_if(allowed, [&](Count point) { return land.area(point) > area_limit; });
  CHECK_THAT(order_with(0), Catch::UnorderedEquals(allowed));
  CHECK(order_with(0) == order_with(0));
  CHECK(order_with(0) != order_with(1));
}

}  // namespace tilesim
