#include "sim/study/search/acquisition.hpp"

#include <cmath>
#include <functional>

namespace tilesim::study {
namespace {

using FigureOf = std::function<std::optional<double>(const Observation&)>;

/// The samples of one figure. Fitting takes cubic time, so of very many it keeps the best, and an
/// even spread of the rest.
std::vector<Surrogate::Sample> samples_of(const SearchSpace& space,
                                          std::span<const Observation> observations,
                                          const FigureOf& figure_of) {
  constexpr Count most_of_each = 64;
  const Count stride = std::max<Count>(1, ceil_div(std::ssize(observations), most_of_each) - 1);
  std::vector<Surrogate::Sample> samples;
  for (Count i = 0; i < std::ssize(observations); i += i < most_of_each ? 1 : stride) {
    if (const std::optional<double> figure = figure_of(observations[i])) {
      samples.push_back({space.place_of(observations[i].point), *figure});
    }
  }
  return samples;
}

}  // namespace

Acquisition::Acquisition(const SearchSpace& space, std::span<const Observation> observations)
    : m_space(space) {
  const auto all_costs_have_sign = [&](double sign) {
    return std::ranges::all_of(
        observations, [&](const Observation& seen) { return !seen.cost || sign * *seen.cost > 0; });
  };
  m_is_logarithmic = all_costs_have_sign(1) || all_costs_have_sign(-1);
  if (observations.front().is_feasible()) {
    m_best_cost = *observations.front().cost;
    m_best = warped(m_best_cost);
    m_cost.emplace(space, samples_of(space, observations, [&](const Observation& seen) {
                     return seen.cost ? std::optional(warped(*seen.cost)) : std::nullopt;
                   }));
  }
  const auto add_excess = [&](const FigureOf& excess_of) {
    std::vector<Surrogate::Sample> samples = samples_of(space, observations, excess_of);
    if (std::ranges::any_of(samples, [](const auto& sample) { return sample.value > 0; })) {
      m_excesses.emplace_back(space, std::move(samples));
    }
  };
  add_excess([](const Observation& seen) { return seen.fits && seen.cost ? -1.0 : 1.0; });
  for (std::size_t i = 0; i < observations.front().excesses.size(); ++i) {
    add_excess([i](const Observation& seen) { return seen.excesses[i]; });
  }
}

/// A cost on the scale that is forecast. Keys mostly multiply a cost, so that is its logarithm if
/// all the costs have one sign.
double Acquisition::warped(double cost) const {
  if (!m_is_logarithmic) {
    return cost;
  }
  return cost > 0 ? std::log(cost) : -std::log(-cost);
}

double Acquisition::score_of(Count point, std::optional<double> known_cost) const {
  const SearchSpace::Place place = m_space.place_of(point);
  double score = 1;
  if (m_best && known_cost) {
    if (*known_cost >= m_best_cost) {
      return -1;
    }
    score = m_best_cost - *known_cost;
  } else if (m_best) {
    score = m_cost->forecast(place).expected_improvement(*m_best);
  }
  for (const Surrogate& excess : m_excesses) {
    score *= excess.forecast(place).chance_below(0);
  }
  return score;
}

void Acquisition::expect(Count point) {
  const SearchSpace::Place place = m_space.place_of(point);
  bool is_likely_feasible = true;
  for (Surrogate& excess : m_excesses) {
    is_likely_feasible = is_likely_feasible && excess.forecast(place).mean <= 0;
    excess.assume_forecast(place);
  }
  if (m_cost) {
    if (is_likely_feasible) {
      m_best = std::min(*m_best, m_cost->forecast(place).mean);
    }
    m_cost->assume_forecast(place);
  }
}

}  // namespace tilesim::study
