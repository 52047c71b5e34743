// Operators that make constants, or only rearrange.
#include <cmath>
#include <numeric>
#include <utility>

#include "models/core/limits.hpp"
#include "models/core/wording.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

Shape list_shape(std::size_t size, bool is_scalar) {
  return is_scalar ? Shape{} : Shape{static_cast<Count>(size)};
}

Term listed(const NodeContext& context, const std::vector<Count>& numbers, bool is_scalar = false) {
  return context.writer.integers(list_shape(numbers.size(), is_scalar),
                                 is_scalar ? std::vector{numbers.front()} : numbers);
}

Term listed(const NodeContext& context, const std::vector<double>& numbers, bool is_scalar) {
  Term result = context.writer.listed(
      {list_shape(numbers.size(), is_scalar), context.running(ElementType::Float)}, numbers);
  result->model_type = ElementType::Float;
  return result;
}

Terms constant(const NodeContext& context) {
  for (const auto& [name, attribute] : context.node.attributes) {
    if (attribute.tensor) {
      return {context.writer.constant(*attribute.tensor,
                                      context.running(attribute.tensor->type.element))};
    }
    if (name == "value_ints" || (name == "value_int" && !attribute.integers.empty())) {
      return {listed(context, attribute.integers, name == "value_int")};
    }
    if (name == "value_floats" || (name == "value_float" && !attribute.reals.empty())) {
      return {listed(context, attribute.reals, name == "value_float")};
    }
  }
  throw InputError("its value is no tensor or number", "export the model with a plain constant");
}

Shape sizes_in(const NodeContext& context, std::size_t position) {
  Shape shape = context.list(position);
  if (std::ranges::any_of(shape, [](Count size) { return size < 0; })) {
    refuse_as_invalid(fmt::format("{} is no shape", bracketed(shape)));
  }
  return shape;
}

Terms constant_of_shape(const NodeContext& context) {
  const Attribute* value = context.attribute("value");
  const bool is_given = value != nullptr && value->tensor && value->tensor->type.elements() > 0;
  const ElementType type = is_given ? value->tensor->type.element : ElementType::Float;
  Term result = context.writer.filled({sizes_in(context, 0), context.running(type)},
                                      is_given ? value->tensor->values().get(0) : 0);
  result->model_type = type;
  return {result};
}

/// A position along an axis, clamped to `allowed`. A negative one counts from the end.
Count place_within(Count place, Count size, Interval allowed) {
  return std::clamp(place < 0 ? place + size : place, allowed.begin,
                    std::max(allowed.begin, allowed.end));
}

Terms shape_of(const NodeContext& context) {
  const Shape& shape = context.input(0)->shape();
  const Count rank = std::ssize(shape);
  const Count start = place_within(context.integer("start", 0), rank, {0, rank});
  const Count end = place_within(context.integer("end", rank), rank, {start, rank});
  return {listed(context, Shape(shape.begin() + start, shape.begin() + end))};
}

Terms element_total(const NodeContext& context) {
  return {context.writer.integers({}, {context.input(0)->type.elements()})};
}

/// The numbers from `start` up to but not including `limit`, in steps of `step`.
std::vector<double> steps_between(double start, double limit, double step) {
  const double count = std::max(std::ceil((limit - start) / step), 0.0);
  if (step == 0 || !(count <= limits::onnx_list)) {
    refuse_as_invalid(fmt::format("steps of {} from {} to {} are past the limit of {}", step, start,
                                  limit, counted(limits::onnx_list, "value")));
  }
  std::vector<double> values(static_cast<Count>(count));
  std::ranges::generate(values, [&, turn = 0.0]() mutable { return start + step * turn++; });
  return values;
}

Terms range(const NodeContext& context) {
  const auto number = [&](std::size_t position) {
    return context.numbers(position).empty() ? 0 : context.numbers(position).front();
  };
  const std::vector<double> values = steps_between(number(0), number(1), number(2));
  const ElementType type = context.input(0)->type.element;
  if (is_64_bit(type) && !(holds(type, number(0)) && holds(type, number(1)))) {
    throw InputError(fmt::format("its ends are past {:.0f}, up to which {} is simulated exactly",
                                 range_of(type).highest, name_of(type)),
                     "export the model with smaller integers");
  }
  Term result = context.writer.listed({{std::ssize(values)}, type}, values);
  result->model_type = context.input(0)->model_type;
  return {result};
}

Terms triangle(const NodeContext& context) {
  Writer& writer = context.writer;
  Term x = context.input(0);
  const auto places = [&](Count axis, Count from) {
    const auto size = static_cast<double>(x->shape()[NodeContext::axis_within(axis, x->rank())]);
    const std::vector<double> values =
        steps_between(static_cast<double>(from), static_cast<double>(from) + size, 1);
    Shape shape(-axis, 1);
    shape.front() = std::ssize(values);
    return writer.listed({shape, ElementType::Int64}, values);
  };
  const std::vector<Count> offset = context.list("k", 1);
  Term diagonal = places(-2, offset.empty() ? 0 : offset.front());
  Term columns = places(-1, 0);
  Term is_cut = writer.op("less", context.integer("upper", 1) != 0 ? Terms{columns, diagonal}
                                                                   : Terms{diagonal, columns});
  return {writer.op("where", {is_cut, context.scalar(0, x), x})};
}

Terms reshape(const NodeContext& context) {
  Term x = context.input(0);
  Shape shape = context.list(1);
  const bool zero_copies_size = !context.flag("allowzero");
  for (std::size_t axis = 0; axis < std::min(shape.size(), x->shape().size()); ++axis) {
    if (zero_copies_size && shape[axis] == 0) {
      shape[axis] = x->shape()[axis];
    }
  }
  return {context.writer.reshape(x, shape)};
}

Terms flatten(const NodeContext& context) {
  const Shape& shape = context.input(0)->shape();
  const Count rank = std::ssize(shape);
  const Count given = context.integer("axis", 1);
  const auto cut = shape.begin() + (given == rank ? rank : NodeContext::axis_within(given, rank));
  return {context.writer.reshape(
      context.input(0), {element_count({shape.begin(), cut}), element_count({cut, shape.end()})})};
}

std::set<Count> axes_in(const NodeContext& context, Count rank) {
  std::set<Count> axes;
  for (const Count axis : context.list("axes", 1)) {
    axes.insert(NodeContext::axis_within(axis, rank));
  }
  return axes;
}

Terms squeeze(const NodeContext& context) {
  Term x = context.input(0);
  const std::set<Count> axes = axes_in(context, x->rank());
  Shape shape;
  for (Count axis = 0; axis < x->rank(); ++axis) {
    if (axes.empty() ? x->shape()[axis] != 1 : !axes.contains(axis)) {
      shape.push_back(x->shape()[axis]);
    }
  }
  return {context.writer.reshape(x, shape)};
}

Terms unsqueeze(const NodeContext& context) {
  Shape shape = context.input(0)->shape();
  for (const Count axis :
       axes_in(context, std::ssize(shape) + std::ssize(context.list("axes", 1)))) {
    shape.insert(shape.begin() + std::min(axis, std::ssize(shape)), 1);
  }
  return {context.writer.reshape(context.input(0), shape)};
}

Terms transpose(const NodeContext& context) {
  const std::vector<Count> order = context.integers("perm");
  return {
      context.writer.op("transpose", {context.input(0)},
                        order.empty() ? Literal::Entries{} : Literal::Entries{{"perm", order}})};
}

Terms concat(const NodeContext& context) {
  return {concatenated(context.writer, context.all_inputs(), context.integer("axis", 0))};
}

Terms expand(const NodeContext& context) {
  return {expanded(context.writer, context.input(0), context.list(1))};
}

/// A slice along one axis with any step, which ONNX clamps to the axis.
Term stepped(Writer& writer, Term x, Count axis, Interval ends, Count step) {
  const Count size = x->shape()[axis];
  const Count back = step < 0 ? 1 : 0;
  const Count start = place_within(ends.begin, size, {0, size - back});
  const Count stop = place_within(ends.end, size, {-back, size - back});
  if (step == 1) {
    return part_between(writer, x, axis, {start, stop});
  }
  const std::vector<double> indices = steps_between(
      static_cast<double>(start), static_cast<double>(stop), static_cast<double>(step));
  return indices.empty() ? part_between(writer, x, axis, {})
                         : writer.op("gather", {x}, {{"axis", axis}, {"indices", indices}});
}

Terms slice(const NodeContext& context) {
  Term result = context.input(0);
  const std::vector<Count> starts = context.list("starts", 1);
  const std::vector<Count> ends = context.list("ends", 2);
  const std::vector<Count> axes = context.list("axes", 3);
  const std::vector<Count> steps = context.list("steps", 4);
  if (ends.size() != starts.size()) {
    refuse_as_invalid("its starts and ends differ in number");
  }
  for (Count i = 0; i < std::ssize(starts); ++i) {
    const Count axis = NodeContext::axis_within(i < std::ssize(axes) ? axes[i] : i, result->rank());
    result = stepped(context.writer, result, axis, {starts[i], ends[i]},
                     i < std::ssize(steps) ? steps[i] : 1);
  }
  return {result};
}

Terms split(const NodeContext& context) {
  Term x = context.input(0);
  const Count axis = NodeContext::axis_within(context.integer("axis", 0), x->rank());
  const Count size = x->shape()[axis];
  const Count outputs = std::ssize(context.node.outputs);
  const std::vector<Count> sizes = context.list("split", 1);
  if (!sizes.empty() &&
      (std::ssize(sizes) != outputs || std::reduce(sizes.begin(), sizes.end()) != size)) {
    refuse_as_invalid(fmt::format("{} is no split of {} into {}", bracketed(sizes), size,
                                  counted(outputs, "part")));
  }
  Terms parts;
  for (Count i = 0, start = 0; i < outputs; ++i) {
    const Count stop = std::min(start + (sizes.empty() ? ceil_div(size, outputs) : sizes[i]), size);
    parts.push_back(part_between(context.writer, x, axis, {std::exchange(start, stop), stop}));
  }
  return parts;
}

/// Identity, which may also pass on a sequence.
Terms identity(const NodeContext& context) {
  const bool is_given = !context.inputs.empty() && context.inputs.front() != nullptr;
  return {is_given ? context.inputs.front() : context.input(0)};
}

/// A Dropout's ratio, or 0 if that is known only at run time. Inference does not need it.
double dropout_ratio(const NodeContext& context) {
  constexpr double usual_ratio = 0.5;
  const Value* given = context.optional_input(1);
  if (given == nullptr) {
    return context.real("ratio", usual_ratio);
  }
  return given->constant && given->type.elements() == 1 ? context.numbers(1).front() : 0;
}

Terms dropout(const NodeContext& context) {
  const auto is_zero = [&](std::size_t position) {
    return context.list(position) == std::vector<Count>{0};
  };
  if (!context.trains && context.optional_input(2) != nullptr && !is_zero(2)) {
    throw InputError("it is in training mode", "export the model for inference, or set train.loss");
  }
  Term x = context.input(0);
  const double ratio = dropout_ratio(context);
  if (context.trains && context.optional_input(1) != nullptr && !context.input(1)->constant) {
    throw InputError("its ratio is no constant", "export the model with a fixed ratio");
  }
  if (context.trains && ratio > 0) {
    return {context.writer.op_on_tiles("dropout", {x}, {{"rate", ratio}})};  // It keeps no mask.
  }
  return {ratio > 0 ? context.op("dropout", {x}, {{"rate", ratio}}) : x,
          context.writer.filled({x->shape(), ElementType::Bool}, 1)};
}

}  // namespace

Rules shape_rules() {
  return {{"Concat", concat},     {"Constant", constant},  {"ConstantOfShape", constant_of_shape},
          {"Dropout", dropout},   {"Expand", expand},      {"Flatten", flatten},
          {"Identity", identity}, {"Range", range},        {"Reshape", reshape},
          {"Shape", shape_of},    {"Size", element_total}, {"Slice", slice},
          {"Split", split},       {"Squeeze", squeeze},    {"Transpose", transpose},
          {"Trilu", triangle},    {"Unsqueeze", unsqueeze}};
}

}  // namespace tilesim::input::onnx
