#pragma once

#include <span>
#include <vector>

#include "models/core/random.hpp"

namespace tilesim::study {

struct Study;

/// One way in which points differ: a key that an axis sets.
struct Feature {
  std::size_t axis = 0;
  bool is_ordered = false;  ///< Whether its values are numbers, and not categories.
  /// For each choice, the rank of its value, scaled to lie from 0 to 1.
  std::vector<double> places;
};

/// The points of a study as places in space, so that a search can tell which are alike. Points are
/// numbered as in the study.
class SearchSpace {
 public:
  using Place = std::vector<double>;  ///< A coordinate for each feature.

  SearchSpace(std::vector<Count> axis_lengths, std::vector<Feature> features)
      : m_lengths(std::move(axis_lengths)), m_features(std::move(features)) {}

  Count size() const;
  Count feature_count() const { return std::ssize(m_features); }

  Place place_of(Count point) const;

  /// How far apart two places are in one feature, from 0 to 1.
  double gap(std::size_t feature, double a, double b) const {
    if (m_features[feature].is_ordered) {
      return a < b ? b - a : a - b;
    }
    return a == b ? 0 : 1;
  }

  /// A point that differs in at most three axes, and more often by a little than by much.
  Count neighbour_of(Count point, RandomKey random) const;

 private:
  Count stride_of(std::size_t axis) const;
  Count nearby_choice(std::size_t axis, Count choice, RandomKey random) const;

  std::vector<Count> m_lengths;
  std::vector<Feature> m_features;
};

SearchSpace search_space_of(const Study& study);

}  // namespace tilesim::study
