#pragma once

#include <map>
#include <set>

#include "models/compiler/gradients/context.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

/// Runs an op and its gradient rule on the ops' references, evaluating each step as it is added.
class EagerGradients final : public GradientContext {
 public:
  /// A tensor's values on each replica.
  using Replicated = std::vector<Array>;

  struct Step {
    std::string part;
    SharedOperation operation;
  };

  /// `inputs` end with the op's own weights. `seeds` are the gradients of its first results, and
  /// the rest get zeros. Floating inputs need a gradient, unless they are `frozen`.
  EagerGradients(SharedOperation operation, const std::vector<Replicated>& inputs,
                 const std::vector<Replicated>& seeds, std::set<std::size_t> frozen = {});

  /// The sum of all that the rule gave an input.
  const Numbers& gradient_of(std::size_t input, Count replica = 0) const {
    return m_sums.at(input).at(replica);
  }
  /// The forward values that the rule asked for, such as "input 0" and "result 1".
  Strings kept() const { return {m_kept.begin(), m_kept.end()}; }
  const std::vector<Step>& steps() const { return m_steps; }

  const Operation& operation() const override;
  std::size_t input_count() const override { return m_inputs.size(); }
  TensorType input_type(std::size_t input) const override { return type_of(m_inputs.at(input)); }
  TensorType type_of(ValueId value) const override { return values_of(value).front().type(); }
  ValueId input(std::size_t input) override;
  ValueId result(std::size_t result) override;
  ValueId gradient(std::size_t result) override { return m_seeds.at(result); }
  bool needs(std::size_t input) const override;
  void give(std::size_t input, ValueId gradient) override;
  void give_range(std::size_t input, Count axis, Interval range, ValueId gradient) override;
  void give_slices(std::size_t input, const ScatterAttributes& scatter, ValueId indices,
                   ValueId slices) override;
  ValueId filled(const TensorType& type, double value) override;
  ValueId constant(const Array& values) override;
  std::vector<ValueId> add_operation(std::string_view part, const SharedOperation& operation,
                                     const std::vector<ValueId>& inputs) override;

 private:
  const Replicated& values_of(ValueId value) const { return m_values.at(index(value)); }
  ValueId store(Replicated values);
  std::vector<ValueId> evaluate(const Operation& operation, const std::vector<ValueId>& inputs);

  SharedOperation m_operation;
  std::set<std::size_t> m_frozen;
  std::size_t m_replicas;
  std::vector<Replicated> m_values;
  std::vector<ValueId> m_inputs;
  std::vector<ValueId> m_results;
  std::vector<ValueId> m_seeds;
  std::vector<std::vector<Numbers>> m_sums;  ///< By input and replica.
  std::set<std::string> m_kept;
  std::vector<Step> m_steps;
};

/// Runs the rule of an op on one replica, where the gradient of its first result is all ones.
EagerGradients gradients_of_sum(const SharedOperation& operation, const std::vector<Array>& inputs,
                                std::set<std::size_t> frozen = {});
/// The same for inputs of zeros, to see what steps a rule takes and what it keeps.
EagerGradients gradients_at_zero(const SharedOperation& operation,
                                 std::set<std::size_t> frozen = {});

struct GradientCheck {
  /// Floating inputs are drawn from here. All their values differ, and none is the range's middle.
  std::pair<double, double> range{-1, 1};
  /// By input: values to use instead. Otherwise indices are random, and other integers are 0 or 1.
  std::map<std::size_t, Array> given{};
  std::set<std::size_t> frozen{};  ///< Floating inputs that need no gradient.
  std::size_t results = 0;         ///< How many of the first results the loss depends on. 0 is all.
};

/// Checks an op's gradient rule against central differences of its reference, for a loss that
/// weighs each element of the floating results at random. The inputs should be floats, and have a
/// few hundred elements at most.
void check_gradients(const SharedOperation& operation, int seed, const GradientCheck& check = {});

}  // namespace tilesim
