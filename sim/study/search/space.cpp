#include "sim/study/search/space.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "sim/study/machine_figures.hpp"
#include "sim/study/study.hpp"

namespace tilesim::study {
namespace {

/// The number that a choice gives a key, if it gives one. A machine's key may have a unit.
std::optional<double> number_set(const Choice& choice, const std::string& key) {
  const auto change = std::ranges::find(choice, key, &input::Override::path);
  if (change == choice.end() || change->value.kind != input::Setting::Kind::Scalar) {
    return std::nullopt;
  }
  const input::Field field(change->value, key);
  if (field.is_number()) {
    return std::isnan(field.number()) ? std::nullopt : std::optional(field.number());
  }
  const input::MachineKey* known = machine_key_named(key);
  if (known == nullptr || known->dimension == input::Dimension::Plain) {
    return std::nullopt;
  }
  return static_cast<double>(input::read_quantity(field, known->dimension, known->bounds));
}

/// Each value's rank among the distinct ones, from 0 to 1. Empty if all are equal.
template <class Value>
std::vector<double> scaled_ranks(const std::vector<Value>& values) {
  std::vector<Value> distinct = values;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  std::vector<double> ranks;
  if (distinct.size() > 1) {
    for (const Value& value : values) {
      const auto rank = std::ranges::lower_bound(distinct, value) - distinct.begin();
      ranks.push_back(static_cast<double>(rank) / static_cast<double>(distinct.size() - 1));
    }
  }
  return ranks;
}

Feature feature_of(const Study& study, std::size_t axis, const std::string& key) {
  std::vector<double> numbers;
  std::vector<std::string> texts;
  for (const Choice& choice : study.axes[axis].choices) {
    Point point;
    point.add(choice);
    texts.push_back(point.text_of(key));
    if (const std::optional<double> number = number_set(choice, key)) {
      numbers.push_back(*number);
    }
  }
  const bool is_ordered = numbers.size() == texts.size();
  return {axis, is_ordered, is_ordered ? scaled_ranks(numbers) : scaled_ranks(texts)};
}

}  // namespace

Count SearchSpace::size() const {
  return std::reduce(m_lengths.begin(), m_lengths.end(), Count{1}, std::multiplies<>());
}

Count SearchSpace::stride_of(std::size_t axis) const {
  const std::span later = std::span(m_lengths).subspan(axis + 1);
  return std::reduce(later.begin(), later.end(), Count{1}, std::multiplies<>());
}

SearchSpace::Place SearchSpace::place_of(Count point) const {
  Place place;
  for (const Feature& feature : m_features) {
    place.push_back(feature.places[point / stride_of(feature.axis) % m_lengths[feature.axis]]);
  }
  return place;
}

/// Another choice on an axis: the nearest of a few random ones. Their number is a random power of
/// two, which makes steps of every scale equally likely.
Count SearchSpace::nearby_choice(std::size_t axis, Count choice, RandomKey random) const {
  constexpr Count most_doublings = 10;
  const Count length = m_lengths[axis];
  const auto doublings = static_cast<Count>(std::bit_width(static_cast<std::uint64_t>(length)));
  const Count draws = Count{1} << random.below(std::min(doublings, most_doublings) + 1);
  std::pair<double, Count> nearest{HUGE_VAL, choice};
  for (Count draw = 0; draw < draws; ++draw) {
    const Count other = (choice + 1 + random.with(draw).below(length - 1)) % length;
    double distance = 0;
    for (std::size_t i = 0; i < m_features.size(); ++i) {
      const Feature& feature = m_features[i];
      distance += feature.axis == axis ? gap(i, feature.places[choice], feature.places[other]) : 0;
    }
    nearest = distance < nearest.first ? std::pair(distance, other) : nearest;
  }
  return nearest.second;
}

Count SearchSpace::neighbour_of(Count point, RandomKey random) const {
  constexpr Count most_moves = 3;
  const Count moves = m_features.empty() ? 0 : 1 + random.below(most_moves);
  for (Count move = 0; move < moves; ++move) {
    const std::size_t axis = m_features[random.with(move).below(feature_count())].axis;
    const Count stride = stride_of(axis);
    const Count choice = point / stride % m_lengths[axis];
    point += (nearby_choice(axis, choice, random.with(move).with("choice")) - choice) * stride;
  }
  return point;
}

SearchSpace search_space_of(const Study& study) {
  std::vector<Count> lengths;
  std::vector<Feature> features;
  for (std::size_t axis = 0; axis < study.axes.size(); ++axis) {
    lengths.push_back(std::ssize(study.axes[axis].choices));
    for (const std::string& key : study.axes[axis].keys()) {
      if (key == label_key || key.starts_with(measured_prefix)) {
        continue;
      }
      if (Feature feature = feature_of(study, axis, key); !feature.places.empty()) {
        features.push_back(std::move(feature));
      }
    }
  }
  return {std::move(lengths), std::move(features)};
}

}  // namespace tilesim::study
