#pragma once

#include "models/compiler/ops/reference.hpp"
#include "models/compiler/ops/working_types.hpp"

namespace tilesim::compiler {

/// An op whose kernels work in other types than its tensors have. Each op is written only for the
/// types that the tiles compute in. Any other input is cast to one of those first, and the result
/// is cast back, in steps that are simulated as part of the op.
class CastOperation final : public Operation {
 public:
  CastOperation(SharedOperation inner, TensorTypes inputs, WorkingTypes types);

  /// The operation that runs between the casts.
  const Operation& inner() const { return *m_inner; }
  const WorkingTypes& types() const { return m_types; }

  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override { return evaluate_on(0, inputs); }
  std::vector<Reference> evaluate_on(Count replica, Arrays inputs) const override;
  SharedOperation for_slice(TensorTypes inputs, const TensorTypes& results) const override;
  bool has_integers_in_floats() const override;

  std::string_view name() const override { return m_inner->name(); }
  bool is_view() const override { return m_inner->is_view(); }
  AcrossReplicas across_replicas() const override { return m_inner->across_replicas(); }
  bool has_large_code() const override { return m_inner->has_large_code(); }
  Count plan_rank() const override { return m_inner->plan_rank(); }
  Count flops() const override { return m_inner->flops(); }
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override {
    return m_inner->slicing(input, axis);
  }
  std::optional<Count> new_batch_axis() const override { return m_inner->new_batch_axis(); }
  std::optional<Count> fan_in(std::size_t input) const override { return m_inner->fan_in(input); }
  std::span<const OwnWeight> own_weights() const override { return m_inner->own_weights(); }
  bool has_packed_result() const override { return m_inner->has_packed_result(); }
  Array unpacked(const Array& result) const override { return m_inner->unpacked(result); }

 private:
  bool has_attributes_of(const Operation& other) const override;
  void require_exact_sums(std::vector<Array> inputs, const Array& sums) const;

  SharedOperation m_inner;
  WorkingTypes m_types;
};

/// The operation between the casts, or the given one if it has none.
const Operation& without_casts(const Operation& operation);

/// The operation between any casts, if it is of the class `Kind`. Otherwise null.
template <class Kind>
const Kind* operation_as(const SharedOperation& operation) {
  return operation ? dynamic_cast<const Kind*>(&without_casts(*operation)) : nullptr;
}

/// Wraps `inner`, which takes the working types, in the casts that these inputs need, if any.
SharedOperation with_casts(SharedOperation inner, TensorTypes inputs, WorkingTypes types);

/// Wraps `inner` in the casts that `model` has, if any.
SharedOperation with_casts_of(const Operation& model, SharedOperation inner);

/// Makes an operation of the class `Kind` that runs in the working types, with the casts it needs.
template <class Kind, class Attributes>
SharedOperation make_with_casts(const WorkingTypes& types, const Attributes& attributes,
                                const TensorTypes& inputs) {
  return with_casts(std::make_shared<Kind>(attributes, after_casts(inputs, types)), inputs, types);
}

/// Makes an operation of the class `Kind`, with the casts that a type rule asks for.
template <class Kind, class Attributes>
SharedOperation make_with_casts(TypeRule rule, const Attributes& attributes,
                                const TensorTypes& inputs) {
  if (rule == TypeRule::AsGiven) {
    return std::make_shared<Kind>(attributes, inputs);
  }
  return make_with_casts<Kind>(working_types(rule, inputs), attributes, inputs);
}

}  // namespace tilesim::compiler
