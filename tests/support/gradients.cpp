#include "tests/support/gradients.hpp"

#include <cmath>

#include "models/compiler/gradients/rules.hpp"
#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/collective.hpp"
#include "models/compiler/ops/with_casts.hpp"

namespace tilesim {
namespace {

using Replicated = EagerGradients::Replicated;

/// By result.
std::vector<Replicated> results_on_replicas(const Operation& operation,
                                            const std::vector<Replicated>& inputs) {
  std::vector<Replicated> results(operation.result_types().size());
  for (Count replica = 0; replica < std::ssize(inputs.front()); ++replica) {
    std::vector<const Array*> arrays;
    if (operation.across_replicas() == AcrossReplicas::No) {
      std::ranges::transform(inputs, std::back_inserter(arrays),
                             [&](const Replicated& input) { return &input[replica]; });
    } else {
      std::ranges::transform(inputs.front(), std::back_inserter(arrays),
                             [](const Array& of_replica) { return &of_replica; });
    }
    std::vector<Reference> references = operation.evaluate_on(replica, arrays);
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i].push_back(std::move(references[i].values));
    }
  }
  return results;
}

/// The floats of all inputs lie on one grid, so that no nudge crosses a tie or a kink at 0.
std::vector<Replicated> inputs_for_check(const SharedOperation& operation, Count replicas,
                                         const GradientCheck& check, Dice& dice) {
  const TensorTypes& types = operation->input_types();
  Count points = 0;
  for (const TensorType& type : types) {
    points += round_up(type.elements() * replicas, 2);
  }
  Counts order = dice.permutation(points);
  const auto draw = [&](ElementType type) {
    if (!is_floating(type)) {
      return static_cast<double>(dice.between(0, indexed_size(operation).value_or(2) - 1));
    }
    const double place = (static_cast<double>(order.back()) + 0.5) / static_cast<double>(points);
    order.pop_back();
    return std::lerp(check.range.first, check.range.second, place);
  };
  std::vector<Replicated> inputs;
  for (const TensorType& type : types) {
    for (Array& values : inputs.emplace_back(replicas, Array(type))) {
      for (Count i = 0; i < values.size(); ++i) {
        values.set(i, draw(type.element));
      }
    }
  }
  for (const OwnWeight& weight : operation->own_weights()) {
    inputs.emplace_back(replicas, weight.values ? weight.values() : Array(weight.type));
  }
  for (const auto& [input, values] : check.given) {
    inputs.at(input).assign(replicas, values);
  }
  return inputs;
}

std::vector<Replicated> seeds_for_check(const Operation& operation, Count replicas,
                                        std::size_t results, RandomKey key) {
  std::vector<Replicated> seeds;
  for (const TensorType& type : operation.result_types()) {
    const bool counts = is_floating(type.element) && (results == 0 || seeds.size() < results);
    Replicated& seed = seeds.emplace_back();
    for (Count replica = 0; replica < replicas; ++replica) {
      key = key.with(replica);
      seed.push_back(counts ? Array::random(type, key) : Array(type));
    }
  }
  return seeds;
}

double weighted_loss(const std::vector<Replicated>& results, const std::vector<Replicated>& seeds) {
  double loss = 0;
  for (std::size_t result = 0; result < results.size(); ++result) {
    for (std::size_t replica = 0; replica < results[result].size(); ++replica) {
      const Array& values = results[result][replica];
      for (Count i = 0; i < values.size(); ++i) {
        loss += values.get(i) * seeds[result][replica].get(i);
      }
    }
  }
  return loss;
}

/// The slope of `loss` by each element of `values`, which it must read.
Numbers central_differences(Array& values, const std::function<double()>& loss) {
  constexpr double nudge = 0x1p-10;
  Numbers slopes;
  for (Count i = 0; i < values.size(); ++i) {
    const double middle = values.get(i);
    const auto sample = [&](double at) {
      values.set(i, at);
      return std::pair(values.get(i), loss());
    };
    const auto [right, above] = sample(middle + nudge);
    const auto [left, below] = sample(middle - nudge);
    values.set(i, middle);
    slopes.push_back((above - below) / (right - left));
  }
  return slopes;
}

}  // namespace

EagerGradients::EagerGradients(SharedOperation operation, const std::vector<Replicated>& inputs,
                               const std::vector<Replicated>& seeds, std::set<std::size_t> frozen)
    : m_operation(std::move(operation)),
      m_frozen(std::move(frozen)),
      m_replicas(inputs.front().size()) {
  for (const Replicated& values : inputs) {
    m_inputs.push_back(store(values));
    m_sums.emplace_back(m_replicas, Numbers(values.front().size()));
  }
  m_results = evaluate(*m_operation, m_inputs);
  for (std::size_t i = 0; i < m_results.size(); ++i) {
    m_seeds.push_back(i < seeds.size() ? store(seeds[i]) : filled(type_of(m_results[i]), 0));
  }
  add_gradients(*this);
}

const Operation& EagerGradients::operation() const {
  return without_casts(*m_operation);
}

ValueId EagerGradients::input(std::size_t input) {
  m_kept.insert("input " + std::to_string(input));
  return m_inputs.at(input);
}

ValueId EagerGradients::result(std::size_t result) {
  m_kept.insert("result " + std::to_string(result));
  return m_results.at(result);
}

bool EagerGradients::needs(std::size_t input) const {
  return is_floating(input_type(input).element) && !m_frozen.contains(input);
}

void EagerGradients::give(std::size_t input, ValueId gradient) {
  const Shape own = input_type(input).shape;
  const Shape given = type_of(gradient).shape;
  REQUIRE(needs(input));
  REQUIRE(broadcast_with(own, given) == given);
  for (std::size_t replica = 0; replica < m_replicas; ++replica) {
    Count next = 0;
    for_each_position(given, broadcast_strides(own, given.size()), [&](Count position) {
      m_sums[input][replica][position] += values_of(gradient)[replica].get(next++);
    });
  }
}

void EagerGradients::give_range(std::size_t input, Count axis, Interval range, ValueId gradient) {
  Box box = whole_box(input_type(input).shape);
  box[axis] = range;
  Shape part = input_type(input).shape;
  part[axis] = range.size();
  REQUIRE(type_of(gradient).shape == part);
  Replicated padded(m_replicas, Array({input_type(input).shape, type_of(gradient).element}));
  for (std::size_t replica = 0; replica < m_replicas; ++replica) {
    paste(values_of(gradient)[replica], box, padded[replica]);
  }
  give(input, store(std::move(padded)));
}

void EagerGradients::give_slices(std::size_t input, const ScatterAttributes& scatter,
                                 ValueId indices, ValueId slices) {
  give(input, add("grad", scatter, {filled(input_type(input), 0), indices, slices}));
}

ValueId EagerGradients::filled(const TensorType& type, double value) {
  return constant(Array::filled(type, value));
}

ValueId EagerGradients::constant(const Array& values) {
  return store(Replicated(m_replicas, values));
}

std::vector<ValueId> EagerGradients::add_operation(std::string_view part,
                                                   const SharedOperation& operation,
                                                   const std::vector<ValueId>& inputs) {
  m_steps.push_back({std::string(part), operation});
  return evaluate(*operation, inputs);
}

ValueId EagerGradients::store(Replicated values) {
  m_values.push_back(std::move(values));
  return id_at<ValueId>(std::ssize(m_values) - 1);
}

std::vector<ValueId> EagerGradients::evaluate(const Operation& operation,
                                              const std::vector<ValueId>& inputs) {
  std::vector<Replicated> arrays;
  arrays.reserve(inputs.size());
  for (const ValueId value : inputs) {
    arrays.push_back(values_of(value));
  }
  std::vector<ValueId> results;
  for (Replicated& values : results_on_replicas(operation, arrays)) {
    results.push_back(store(std::move(values)));
  }
  return results;
}

EagerGradients gradients_of_sum(const SharedOperation& operation, const std::vector<Array>& inputs,
                                std::set<std::size_t> frozen) {
  std::vector<Replicated> replicated;
  replicated.reserve(inputs.size());
  for (const Array& values : inputs) {
    replicated.push_back({values});
  }
  const Replicated ones{Array::filled(operation->result_types().front(), 1)};
  return {operation, replicated, {ones}, std::move(frozen)};
}

EagerGradients gradients_at_zero(const SharedOperation& operation, std::set<std::size_t> frozen) {
  const TensorTypes& types = operation->input_types();
  return gradients_of_sum(operation, std::vector<Array>(types.begin(), types.end()),
                          std::move(frozen));
}

void check_gradients(const SharedOperation& operation, int seed, const GradientCheck& check) {
  // The references round to floats, and the differences magnify that a thousand times.
  constexpr double tolerance = 2e-3;
  const CollectiveAttributes* collective = collective_attributes(operation);
  const Count replicas = collective != nullptr ? collective->replicas : 1;
  Dice dice(seed);
  std::vector<Replicated> inputs = inputs_for_check(operation, replicas, check, dice);
  const std::vector<Replicated> seeds =
      seeds_for_check(*operation, replicas, check.results, RandomKey(seed));
  const EagerGradients rule(operation, inputs, seeds, check.frozen);
  const auto loss = [&] { return weighted_loss(results_on_replicas(*operation, inputs), seeds); };
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    for (Count replica = 0; replica < replicas && rule.needs(input); ++replica) {
      CAPTURE(operation->name(), operation->attributes_text(), input, replica);
      CHECK_THAT(rule.gradient_of(input, replica),
                 Catch::Matchers::Approx(central_differences(inputs[input][replica], loss))
                     .epsilon(tolerance)
                     .margin(tolerance));
    }
  }
}

}  // namespace tilesim
