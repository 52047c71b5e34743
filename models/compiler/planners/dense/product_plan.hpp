#pragma once

#include <mutex>

#include "models/compiler/planners/dense/plan.hpp"
#include "models/compiler/planners/planner.hpp"

namespace tilesim::compiler::dense {

/// Fills in the types in which this machine's kernels run the product of an op's first two inputs.
Product with_types(Product product, const PlanRequest& request, std::optional<ElementType> partials,
                   const Machine& machine);

/// Converts an op's neighbours to the terms of its product. `m_axis` is the axis of the op's result
/// that is fastest in a swapped plan, and `n_axis` the one that is fastest otherwise.
Surroundings surroundings_of(const Neighbours& neighbours, Count m_axis, Count n_axis);

/// The base of the plans of all ops that run as one dense product. A derived class maps the
/// product's axes to those of its op.
class ProductPlan : public OpPlan {
 protected:
  enum class Side : std::uint8_t { A, B };
  /// Turns a layout of [groups, m or n, k] into one of the op's input.
  using Unfold = std::function<Layout(Layout)>;

  /// `given` is the type of the op's operands, which this machine's kernels may lack.
  ProductPlan(const Prices& prices, const Choice& choice, ElementType given,
              const PlanTarget& target);

  // The three `take` functions move a layout out of the plan, so each layout can be taken only
  // once.

  InputRequirement take_requirement(Side side, const Unfold& unfold);
  Layout take_layout(Side side);
  /// The result's layout, with axes [groups, m, n].
  Layout take_result();

  /// Emits the product, and returns the variables of its result.
  std::vector<VariableId> multiply(const std::array<Tensor, 2>& operands, StorageId result,
                                   Builder& builder) const;

  const Plan& product_plan() const { return m_plan; }

 private:
  bool is_streamed(Side side) const { return (side == Side::B) == m_plan.tiling.choice().swapped; }
  Operand& operand(Side side) { return is_streamed(side) ? m_plan.streamed : m_plan.held; }

  Plan m_plan;
  /// The gathered layout of each side, once the layout pass has asked for it.
  std::array<SharedLayout, 2> m_gathered;
  /// The layout pass may ask for one op while another with the same plan is being lowered.
  mutable std::mutex m_gathered_mutex;
};

}  // namespace tilesim::compiler::dense
