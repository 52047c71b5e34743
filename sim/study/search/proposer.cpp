#include "sim/study/search/proposer.hpp"

#include <cmath>

#include "sim/study/search/acquisition.hpp"

namespace tilesim::study {
namespace {

/// Up to this size, every point is rated in every round.
constexpr Count always_listed = 4'096;
/// Up to this size, every point is looked at before a search says that none is left.
constexpr Count ever_listed = 100'000;

/// The number of points in the next round. Small rounds learn the most from each point, and large
/// ones use more cores.
Count round_size(Count points_run) {
  constexpr Count growth_divisor = 8;
  constexpr Count largest = 64;
  return std::clamp<Count>(points_run / growth_divisor, 2, largest);
}

double distance_between(const SearchSpace& space, const SearchSpace::Place& a,
                        const SearchSpace::Place& b) {
  double distance = 0;
  for (std::size_t feature = 0; feature < a.size(); ++feature) {
    distance += space.gap(feature, a[feature], b[feature]);
  }
  return distance;
}

/// Farthest-point sampling: takes each point in turn as far as possible from those taken before.
std::vector<Count> spread_among(const SearchSpace& space, std::vector<Count> pool, Count count) {
  std::vector<Count> taken;
  std::vector<double> clearances(pool.size(), HUGE_VAL);
  while (std::ssize(taken) < std::min(count, std::ssize(pool))) {
    const auto furthest = std::ranges::max_element(clearances) - clearances.begin();
    const SearchSpace::Place place = space.place_of(taken.emplace_back(pool[furthest]));
    for (std::size_t i = 0; i < pool.size(); ++i) {
      clearances[i] =
          std::min(clearances[i], distance_between(space, place, space.place_of(pool[i])));
    }
    clearances[furthest] = -1;
  }
  return taken;
}

}  // namespace

const Preview& Proposer::preview_of(Count point) {
  const auto [entry, is_new] = m_previews.try_emplace(point);
  if (is_new) {
    entry->second = m_previewer(point);
    m_previews_have_costs = m_previews_have_costs || entry->second.cost;
  }
  return entry->second;
}

void Proposer::observe(Observation observation) {
  const auto sort_key = [](const Observation& seen) {
    return std::pair(!seen.is_feasible(), seen.cost.value_or(HUGE_VAL));
  };
  const auto later = std::ranges::upper_bound(m_observations, sort_key(observation), {}, sort_key);
  m_observations.insert(later, std::move(observation));
}

std::set<Count> Proposer::all_points() const {
  std::set<Count> points;
  for (Count point = 0; point < m_space.size(); ++point) {
    points.insert(points.end(), point);
  }
  return points;
}

/// A random walk from a point towards those that meet the constraints, which may be too rare to
/// draw by chance.
Count Proposer::repaired(Count point, RandomKey random) {
  constexpr Count most_steps = 300;
  for (Count step = 0; step < most_steps && !preview_of(point).is_allowed(); ++step) {
    const Count next = m_space.neighbour_of(point, random.with(step));
    point = preview_of(next).excess <= preview_of(point).excess ? next : point;
  }
  return point;
}

std::vector<Count> Proposer::first_round() {
  constexpr Count draws = 48;
  constexpr Count fewest = 4;
  constexpr Count most = 16;
  std::vector<Count> pool;
  for (Count draw = 0; draw < draws; ++draw) {
    const RandomKey random = m_random.with("first").with(draw);
    const Count point = repaired(random.below(m_space.size()), random);
    if (is_open(point) && std::ranges::count(pool, point) == 0) {
      pool.push_back(point);
    }
  }
  for (Count point = 0; pool.empty() && point < std::min(m_space.size(), ever_listed); ++point) {
    if (is_open(point)) {
      pool.push_back(point);
    }
  }
  return spread_among(m_space, pool, std::clamp(m_space.feature_count() + 1, fewest, most));
}

double Proposer::score_of(const Acquisition& acquisition, Count point) {
  return acquisition.score_of(point, m_previews_have_costs ? preview_of(point).cost : std::nullopt);
}

/// The best-scoring points that have not run and that their previews allow. A preview costs more
/// than a score, so only the best are previewed.
std::vector<Proposer::Rated> Proposer::best_open(const Acquisition& acquisition,
                                                 const std::set<Count>& points, Count length) {
  std::vector<Rated> rated;
  for (const Count point : points) {
    if (!m_taken.contains(point)) {
      rated.push_back({score_of(acquisition, point), point});
    }
  }
  std::ranges::stable_sort(rated, std::greater<>(), &Rated::score);
  std::vector<Rated> best;
  for (auto next = rated.begin(); next != rated.end() && std::ssize(best) < length; ++next) {
    if (next->score >= 0 && is_open(next->point)) {
      best.push_back(*next);
    }
  }
  return best;
}

/// Finds high-scoring points by an evolutionary search, without listing them all. Each generation
/// has neighbours of the best of the last one, neighbours of the best points that have run, and
/// some random points.
std::vector<Proposer::Rated> Proposer::evolved(const Acquisition& acquisition, Count length) {
  constexpr Count generations = 6;
  // From the points that ran, and as many from the last generation.
  constexpr Count most_parents = 4;
  constexpr Count children = 24;
  constexpr Count random_points = 32;
  std::vector<Rated> best;
  for (Count generation = 0; generation < generations; ++generation) {
    const RandomKey random = m_random.with(std::ssize(m_taken)).with(generation);
    std::set<Count> points;
    const auto add_children = [&](Count parent) {
      for (Count child = 0; child < children; ++child) {
        points.insert(m_space.neighbour_of(parent, random.with(parent).with(child)));
      }
    };
    for (Count i = 0; i < std::min(most_parents, std::ssize(m_observations)); ++i) {
      add_children(m_observations[i].point);
    }
    for (Count i = 0; i < std::ssize(best); ++i) {
      points.insert(best[i].point);
      if (i < most_parents) {
        add_children(best[i].point);
      }
    }
    for (Count draw = 0; draw < random_points; ++draw) {
      points.insert(random.with("stranger").with(draw).below(m_space.size()));
    }
    best = best_open(acquisition, points, length);
  }
  return best;
}

std::vector<Count> Proposer::shortlist(const Acquisition& acquisition, Count length) {
  std::vector<Rated> best;
  if (m_space.size() > always_listed) {
    best = evolved(acquisition, length);
  }
  if (best.empty() && m_space.size() <= ever_listed) {
    best = best_open(acquisition, all_points(), length);
  }
  std::vector<Count> points;
  std::ranges::transform(best, std::back_inserter(points), &Rated::point);
  return points;
}

std::vector<Count> Proposer::next_round() {
  constexpr Count listed_per_place = 16;
  std::vector<Count> round;
  if (m_observations.empty()) {
    round = first_round();
  } else {
    const Count size = round_size(std::ssize(m_observations));
    Acquisition acquisition(m_space, m_observations);
    std::vector<Count> listed = shortlist(acquisition, listed_per_place * size);
    while (std::ssize(round) < size && !listed.empty()) {
      std::vector<double> scores;
      for (const Count point : listed) {
        scores.push_back(score_of(acquisition, point));
      }
      const auto best = listed.begin() + (std::ranges::max_element(scores) - scores.begin());
      acquisition.expect(round.emplace_back(*best));
      listed.erase(best);
    }
  }
  m_taken.insert(round.begin(), round.end());
  return round;
}

}  // namespace tilesim::study
