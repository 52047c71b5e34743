#include "models/compiler/planners/dense/product_plan.hpp"

#include "models/compiler/planners/dense/report.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler::dense {

Product with_types(Product product, const PlanRequest& request, std::optional<ElementType> partials,
                   const Machine& machine) {
  using enum ElementType;
  const TensorTypes& inputs = request.operation->input_types();
  const ElementType given = inputs.front().element;
  // The matrix unit takes fp8 only with half partials.
  const bool in_fp8 = given == Fp8 && partials != Float && product.output == Half &&
                      machine.tile.amp_macs.at(index(MatrixMode::Fp8ToHalf)) > 0;
  product.input = given == Fp8 && !in_fp8 ? Half : given;
  product.partials = in_fp8 || (partials == Half && product.output == Half) ? Half : Float;
  for (std::size_t i = 0; i < std::min(inputs.size(), product.cast_from.size()); ++i) {
    if (request.stored_type(i) != product.input) {
      product.cast_from.at(i) = request.stored_type(i);
    }
  }
  return product;
}

Surroundings surroundings_of(const Neighbours& neighbours, Count m_axis, Count n_axis) {
  const auto is_computed = [&](std::size_t input) {
    return input < neighbours.is_computed.size() && neighbours.is_computed[input];
  };
  const auto percent = [](const std::vector<Count>& list, Count position) {
    return position >= 0 && position < std::ssize(list) ? list[position] : 0;
  };
  return {.is_a_computed = is_computed(0),
          .is_b_computed = is_computed(1),
          .is_read = neighbours.is_read,
          .passes = neighbours.passes,
          .percent_transposed_if_n = percent(neighbours.percent_transposed, n_axis),
          .percent_transposed_if_m = percent(neighbours.percent_transposed, m_axis),
          .ops = neighbours.ops,
          .feeds_softmax = neighbours.feeds_softmax,
          .percent_moved = {percent(neighbours.percent_moved, 0),
                            percent(neighbours.percent_moved, 1)}};
}

ProductPlan::ProductPlan(const Prices& prices, const Choice& choice, ElementType given,
                         const PlanTarget& target)
    : m_plan(plan(prices.product(), choice, target.tiles, target.options.outline)) {
  estimate = prices.estimate(choice);
  cost_model = prices.model();
  compute_sets = m_plan.compute_sets();
  notes = notes_of(m_plan.product, given);
}

Layout ProductPlan::take_layout(Side side) {
  Layout& layout = operand(side).layout;
  return {layout.shape, std::move(layout.buffers), std::move(layout.pieces)};
}

InputRequirement ProductPlan::take_requirement(Side side, const Unfold& unfold) {
  InputRequirement input{.layout = share(unfold(take_layout(side))),
                         .priced = true,
                         .padded = true,
                         .is_cast_by_plan = true};
  const bool is_cast = m_plan.product.cast_from.at(index(side)).has_value();
  if (m_plan.tiling.choice().rounds() == 1 && !is_cast &&
      has_few_users(operand(side).slices_of(0))) {
    input.gathered_layout = [this, side, unfold] {
      const std::scoped_lock lock(m_gathered_mutex);
      SharedLayout& known = m_gathered.at(index(side));
      if (!known) {
        known =
            share(unfold(gathered_layout(operand(side).layout.shape, operand(side).slices_of(0))));
      }
      return known;
    };
  }
  return input;
}

Layout ProductPlan::take_result() {
  const bool swapped = m_plan.tiling.choice().swapped;
  return swapped ? transposed(std::move(m_plan.result), std::array<Count, 3>{0, 2, 1})
                 : std::move(m_plan.result);
}

std::vector<VariableId> ProductPlan::multiply(const std::array<Tensor, 2>& operands,
                                              StorageId result, Builder& builder) const {
  std::array<OperandVariables, 2> sides;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Tensor& tensor = operands.at(i);
    const std::scoped_lock lock(m_gathered_mutex);
    sides.at(i) = {tensor.variables, are_equal(m_gathered.at(i), tensor.layout)};
  }
  const std::size_t streamed = is_streamed(Side::A) ? 0 : 1;
  return dense::lower(m_plan, sides.at(streamed), sides.at(1 - streamed), result, builder);
}

}  // namespace tilesim::compiler::dense
