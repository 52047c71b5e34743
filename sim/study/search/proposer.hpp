#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include "sim/study/search/observation.hpp"
#include "sim/study/search/space.hpp"

namespace tilesim::study {

class Acquisition;

/// Chooses the points of a search, round by round, by Bayesian optimisation. Its choices follow
/// from the seed and the observations alone. So they are the same on any number of cores, and a
/// search with a larger budget starts with the points of a smaller one.
class Proposer {
 public:
  using Previewer = std::function<Preview(Count point)>;

  Proposer(SearchSpace space, Previewer previewer, Count seed)
      : m_space(std::move(space)), m_previewer(std::move(previewer)), m_random(seed) {}

  /// The next points to run, all allowed by their previews. Empty if it finds none that could be
  /// the best.
  std::vector<Count> next_round();

  void observe(Observation observation);

 private:
  struct Rated {
    double score = 0;
    Count point = 0;
  };

  const Preview& preview_of(Count point);
  bool is_open(Count point) { return !m_taken.contains(point) && preview_of(point).is_allowed(); }

  std::vector<Count> first_round();
  Count repaired(Count point, RandomKey random);

  std::vector<Count> shortlist(const Acquisition& acquisition, Count length);
  std::vector<Rated> evolved(const Acquisition& acquisition, Count length);
  std::vector<Rated> best_open(const Acquisition& acquisition, const std::set<Count>& points,
                               Count length);
  double score_of(const Acquisition& acquisition, Count point);
  std::set<Count> all_points() const;

  SearchSpace m_space;
  Previewer m_previewer;
  RandomKey m_random;
  std::unordered_map<Count, Preview> m_previews;
  bool m_previews_have_costs = false;
  std::set<Count> m_taken;
  std::vector<Observation> m_observations;  ///< Sorted with the feasible first, and then by cost.
};

}  // namespace tilesim::study
