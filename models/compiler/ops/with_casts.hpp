#pragma once

#include "models/compiler/ops/working_types.hpp"

/// Each op is written for the types that the tiles compute in. Any other input is cast to one of
/// those first, and the result is cast back, in steps that are simulated as part of the op.
namespace tilesim {

/// The same kind of op, taking all the types that its rule allows.
OpKind with_casts(OpKind kind);

/// An op whose kernels work in other types than its tensors have.
class CastOperation final : public Operation {
 public:
  CastOperation(const OpKind& kind, const Field& op, const OpContext& context, WorkingTypes types);

  /// The op as it runs between the casts.
  const Operation& inner() const { return *m_inner; }
  const std::vector<ElementType>& given_types() const { return m_given; }
  const WorkingTypes& types() const { return m_types; }

  std::vector<TensorType> result_types() const override;
  Reference evaluate(Arrays inputs) const override { return evaluate_on(0, inputs); }
  Reference evaluate_on(Count replica, Arrays inputs) const override;
  bool has_integers_in_floats() const override;

  Count flops() const override { return m_inner->flops(); }
  std::optional<Slicing> slicing(std::size_t input, Count axis) const override {
    return m_inner->slicing(input, axis);
  }
  std::optional<Count> new_batch_axis() const override { return m_inner->new_batch_axis(); }
  std::optional<Count> fan_in(std::size_t input) const override { return m_inner->fan_in(input); }
  std::span<const OwnTensor> own_tensors() const override { return m_inner->own_tensors(); }
  bool has_packed_result() const override { return m_inner->has_packed_result(); }
  Array unpacked(const Array& result) const override { return m_inner->unpacked(result); }

 private:
  void require_exact_sums(std::vector<Array> inputs, const Array& sums) const;

  std::vector<ElementType> m_given;
  WorkingTypes m_types;
  std::unique_ptr<Operation> m_inner;
};

/// Plans a unit of which some members are CastOperations.
std::unique_ptr<UnitPlan> plan_with_casts(const OpKind& kind, std::span<const Member> unit,
                                          const Machine& machine, TileSet tiles);

}  // namespace tilesim
