// The rules of the ops that take indices. The gradient of a gather is a scatter that adds, and the
// gradient of a scatter is a gather.
#include <numeric>

#include "models/compiler/gradients/formula.hpp"
#include "models/compiler/gradients/rules.hpp"
#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/gather.hpp"
#include "models/compiler/ops/lookup.hpp"
#include "models/compiler/ops/top_k.hpp"

namespace tilesim::compiler {
namespace {

ValueId index_constant(GradientContext& context, const std::vector<Count>& indices) {
  Array values({{std::ssize(indices)}, ElementType::Int});
  for (Count i = 0; i < values.size(); ++i) {
    values.set(i, static_cast<double>(indices[i]));
  }
  return context.constant(values);
}

/// A mask over the rows that a scatter sets. It is true where no later row has the same index, so
/// that the row survives.
ValueId is_last_to_set(GradientContext& context, const Indexing& indexing) {
  const Formula formula(context, "grad_rows");
  const ValueId indices = context.input(indices_input);
  std::vector<Count> numbers(context.type_of(indices).elements());
  std::iota(numbers.begin(), numbers.end(), 0);
  const ValueId own = index_constant(context, numbers);
  const Count size = context.input_type(0).shape[indexing.axis];
  const Indexing flat{0, indexing.expected};
  const ValueId last = formula.add(ScatterAttributes{flat},
                                   {context.filled({{size}, ElementType::Int}, 0), indices, own});
  return formula.apply(kernels::PointwiseFunction::Equal,
                       {formula.add(LookupAttributes{flat}, {last, indices}), own});
}

ValueId scattered_rows_gradient(GradientContext& context, const ScatterAttributes& scatter) {
  const Formula formula(context, "grad_rows");
  const ValueId picked = formula.add(LookupAttributes{scatter.indexing},
                                     {context.gradient(), context.input(indices_input)});
  if (scatter.adds) {
    return picked;
  }
  const Shape rows = context.type_of(picked).shape;
  Shape along_axis(rows.size(), 1);
  along_axis[scatter.indexing.axis] = rows[scatter.indexing.axis];
  return formula.only_where(formula.reshape(is_last_to_set(context, scatter.indexing), along_axis),
                            picked);
}

/// The row-major position in the input of each element that a top_k picked.
ValueId picked_positions(GradientContext& context, Count axis) {
  using enum kernels::PointwiseFunction;
  const Formula formula(context);
  const Shape input = context.input_type(0).shape;
  const Count inner = row_major_strides(input)[axis];
  Shape lines = input;
  lines[axis] = 1;
  std::vector<Count> starts;
  for_each_position(lines, row_major_strides(input), [&](Count at) { starts.push_back(at); });
  ValueId steps = context.result(1);
  if (inner > 1) {
    steps = formula.apply(Mul, {steps, formula.scalar(static_cast<double>(inner), steps)});
  }
  return formula.apply(Add, {steps, formula.reshape(index_constant(context, starts), lines)});
}

}  // namespace

void gather_gradients(GradientContext& context) {
  const GatherAttributes& gather = context.operation_as<Gather>().attributes();
  const ValueId indices = index_constant(context, gather.indices);
  context.give_slices(0, {{gather.axis, gather.indices}, true}, indices, context.gradient());
}

void lookup_gradients(GradientContext& context) {
  const Indexing& indexing = context.operation_as<Lookup>().attributes().indexing;
  const Formula formula(context);
  const Count picks = context.input_type(indices_input).elements();
  Shape rows = context.input_type(0).shape;
  rows[indexing.axis] = picks;
  const ValueId indices = formula.reshape(context.input(indices_input), {picks});
  context.give_slices(0, {indexing, true}, indices, formula.reshape(context.gradient(), rows));
}

void scatter_gradients(GradientContext& context) {
  constexpr std::size_t rows_input = 2;
  const ScatterAttributes& scatter = context.operation_as<Scatter>().attributes();
  give_if_needed(context, rows_input, [&] { return scattered_rows_gradient(context, scatter); });
  give_if_needed(context, 0, [&] {
    const ValueId dy = context.gradient();
    if (scatter.adds) {
      return dy;
    }
    const TensorType rows{context.input_type(rows_input).shape, context.type_of(dy).element};
    return context.add("grad_table", scatter,
                       {dy, context.input(indices_input), context.filled(rows, 0)});
  });
}

/// Each line of a top_k has its own indices, so the gradient is scattered into the flattened input.
void top_k_gradients(GradientContext& context) {
  const TensorType input = context.input_type(0);
  if (input.elements() > INT32_MAX) {
    throw InputError("its input is too large for a gradient, whose indices are of the type int",
                     "apply top_k to slices of it");
  }
  const Formula formula(context);
  const ValueId dy = context.gradient();
  const Shape picks{context.type_of(dy).elements()};
  const ValueId positions =
      picked_positions(context, context.operation_as<TopK>().attributes().axis);
  const ValueId flat = formula.add(ScatterAttributes{},
                                   {context.filled({{input.elements()}, input.element}, 0),
                                    formula.reshape(positions, picks), formula.reshape(dy, picks)});
  context.give(0, formula.reshape(flat, input.shape));
}

}  // namespace tilesim::compiler
