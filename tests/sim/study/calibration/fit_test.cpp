#include "sim/study/calibration/fit.hpp"

#include <cmath>

#include "models/core/random.hpp"
#include "sim/study/calibration/identifiability.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

using TimeModel = std::function<Count(const KeyValues&, Count bytes)>;

/// The problem of finding `hidden` from its times, each of which is off by up to `noise`.
FitProblem problem_of(const TimeModel& time, const KeyValues& start, const KeyValues& hidden,
                      double noise = 0) {
  const auto residuals_of = [=](std::span<const KeyValues> trials) {
    std::vector<Residuals> all;
    for (const KeyValues& values : trials) {
      Residuals& residuals = all.emplace_back();
      for (Count bytes = 8; bytes < 1'000'000; bytes *= 3) {
        const double error = noise * (2 * RandomKey(bytes).fraction() - 1);
        residuals.push_back(error + std::log(static_cast<double>(time(values, bytes)) /
                                             static_cast<double>(time(hidden, bytes))));
      }
    }
    return all;
  };
  std::vector<Bounds> bounds;
  for (const Count value : start) {
    bounds.push_back({std::min<Count>(value, 1), Count{1} << 50});
  }
  return {start, bounds, residuals_of};
}

Count latency_and_width(const KeyValues& keys, Count bytes) {
  return 50 + keys[0] + ceil_div(bytes, keys[1]);
}

std::vector<Finding> findings_of(const FitProblem& problem) {
  std::vector<Finding> findings;
  for (const Identifiability& key : identifiability_at(problem, fit_keys(problem))) {
    findings.push_back(key.finding);
  }
  return findings;
}

}  // namespace

TEST_CASE("A fit finds a hidden latency and width exactly, from afar", "[calibration]") {
  FOR_SEEDS(dice, 40);
  const KeyValues hidden{dice.between(1, 3000), dice.between(1, 64)};
  const FitProblem problem =
      problem_of(latency_and_width, {dice.among<Count>({0, 30, 9000}), 4}, hidden);
  CHECK(fit_keys(problem) == hidden);
}

TEST_CASE("A fit leaves a plateau, and finds quantities to four figures", "[calibration]") {
  const auto time = [](const KeyValues& keys, Count bytes) {
    constexpr Count other_limit = 20'000'000'000;
    return 1000 + keys[0] + bytes * 1'000'000'000'000 / std::min(keys[1], other_limit);
  };
  const KeyValues hidden{2'500'000, 7'125'000'000};
  const KeyValues fitted = fit_keys(problem_of(time, {0, 100'000'000'000}, hidden));
  CHECK(static_cast<double>(fitted[0]) == Approx(2.5e6).epsilon(1e-3));
  CHECK(static_cast<double>(fitted[1]) == Approx(7.125e9).epsilon(1e-3));
}

TEST_CASE("Noise moves a fit by about its standard error", "[calibration]") {
  const FitProblem problem = problem_of(latency_and_width, {30, 4}, {300, 8}, 0.05);
  const KeyValues fitted = fit_keys(problem);
  const Identifiability latency = identifiability_at(problem, fitted).front();
  CHECK(fitted[1] == 8);
  CHECK(latency.finding == Finding::Settled);
  CHECK(latency.uncertainty.value() < 0.05);
  CHECK(std::abs(static_cast<double>(fitted[0]) / 300 - 1) < 3 * latency.uncertainty.value());
}

TEST_CASE("A key that the data cannot settle is told apart, with the reason", "[calibration]") {
  using enum Finding;
  const auto with_third = [](const std::function<Count(Count)>& effect, double noise = 0) {
    const auto time = [=](const KeyValues& keys, Count bytes) {
      return latency_and_width(keys, bytes) + effect(keys[2]);
    };
    return problem_of(time, {30, 4, 100}, {300, 8, 200}, noise);
  };
  const FitProblem idle = with_third([](Count) { return 0; });
  CHECK(fit_keys(idle) == KeyValues{300, 8, 100});
  CHECK(findings_of(idle) == std::vector{Settled, Settled, NoEffect});

  const FitProblem twins = with_third([](Count value) { return 2 * value; });
  CHECK(findings_of(twins) == std::vector{TradesOff, Settled, TradesOff});
  CHECK(identifiability_at(twins, fit_keys(twins))[0].partners == std::vector<std::size_t>{2});

  const auto capped = [](const KeyValues& keys, Count bytes) {
    return 100 + bytes / std::min<Count>(keys[0], 64);
  };
  CHECK(findings_of(problem_of(capped, {4}, {500})) == std::vector{Plateau});

  const auto faint = [](const KeyValues& keys, Count bytes) { return 100'000 + keys[0] + bytes; };
  CHECK(identifiability_at(problem_of(faint, {100}, {100}, 0.05), {100})[0].finding == Weak);
}

TEST_CASE("A fit from 0 finds a key whose first unit costs a whole cycle", "[calibration]") {
  const auto time = [](const KeyValues& keys, Count bytes) {
    constexpr Count picoseconds_per_cycle = 750;
    return 400 + ceil_div(keys[0], picoseconds_per_cycle) + bytes / 1000;
  };
  const KeyValues fitted = fit_keys(problem_of(time, {0}, {1'650'000}));
  CHECK(static_cast<double>(fitted[0]) == Approx(1.65e6).epsilon(1e-2));
}

}  // namespace tilesim
