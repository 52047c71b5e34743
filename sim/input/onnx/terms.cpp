#include "sim/input/onnx/terms.hpp"

#include <numeric>

#include "models/compiler/ops/broadcast.hpp"
#include "models/core/limits.hpp"
#include "sim/input/onnx/node_context.hpp"

namespace tilesim::input::onnx {

std::vector<Count> counting(Interval interval) {
  if (interval.size() > limits::onnx_list) {
    throw InputError("it needs a list past the limit of " + counted(limits::onnx_list, "value"),
                     "split the model");
  }
  std::vector<Count> numbers(std::max<Count>(interval.size(), 0));
  std::iota(numbers.begin(), numbers.end(), interval.begin);
  return numbers;
}

Shape sizes_between(const Value* term, Interval axes) {
  require_valid(axes.begin >= 0 && axes.begin <= axes.end && axes.end <= term->rank(),
                fmt::format("'{}' has too few axes, with the shape {}", term->name,
                            bracketed(term->shape())));
  return {term->shape().begin() + axes.begin, term->shape().begin() + axes.end};
}

Shape followed_by(Shape front, const Shape& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Term as_type(Writer& writer, Term term, ElementType type) {
  return term->type.element == type ? term : writer.cast(term, type);
}

Term permuted(Writer& writer, Term term, const std::vector<Count>& order) {
  return order == counting({0, term->rank()}) ? term
                                              : writer.op("transpose", {term}, {{"perm", order}});
}

Term last_two_swapped(Writer& writer, Term term) {
  std::vector<Count> order = counting({0, term->rank()});
  std::reverse(order.end() - std::min<Count>(term->rank(), 2), order.end());
  return permuted(writer, term, order);
}

Term with_axes(Writer& writer, Term term, Interval axes, const Shape& sizes) {
  const Shape front = followed_by(sizes_between(term, {0, axes.begin}), sizes);
  return writer.reshape(term, followed_by(front, sizes_between(term, {axes.end, term->rank()})));
}

Term joined_from(Writer& writer, Term term, Count axis) {
  const Interval axes{axis, term->rank()};
  return with_axes(writer, term, axes, {element_count(sizes_between(term, axes))});
}

Term along(Writer& writer, Term term, Count axis, Count rank) {
  Shape shape(std::max<Count>(rank - axis, 1), 1);
  shape.front() = term->type.elements();
  return writer.reshape(term, shape);
}

Term expanded(Writer& writer, Term term, const Shape& shape) {
  if (!shape.empty() && std::ranges::min(shape) == 0) {
    return writer.listed({compiler::broadcast_with(term->shape(), shape), term->type.element}, {});
  }
  Term wide = writer.op("expand", {term}, {{"shape", shape}});
  return wide->type.elements() == term->type.elements() ? writer.reshape(term, wide->shape())
                                                        : wide;
}

Term repeated(Writer& writer, Term term, Count axis, Count times) {
  if (times == 1) {
    return term;
  }
  Term apart = with_axes(writer, term, {axis + 1, axis + 1}, {1});
  Shape shape = apart->shape();
  shape[axis + 1] = times;
  return with_axes(writer, expanded(writer, apart, shape), {axis, axis + 2},
                   {checked_product(shape[axis], times)});
}

Term part_between(Writer& writer, Term term, Count axis, Interval side) {
  const Count size = sizes_between(term, {axis, axis + 1}).front();
  if (side.empty()) {
    TensorType type = term->type;
    type.shape[axis] = 0;
    return writer.listed(type, {});
  }
  require_valid(side.end <= size, fmt::format("'{}' is too small, with the shape {}", term->name,
                                              bracketed(term->shape())));
  return side == Interval{0, size}
             ? term
             : writer.op("slice", {term},
                         {{"axis", axis}, {"start", side.begin}, {"stop", side.end}});
}

Term slice_at(Writer& writer, Term term, Count axis, Count position) {
  return with_axes(writer, part_between(writer, term, axis, {position, position + 1}),
                   {axis, axis + 1}, {});
}

Term picked(Writer& writer, Term term, Count axis, const std::vector<Count>& indices) {
  const Count first = indices.empty() ? 0 : indices.front();
  const Interval run{first, first + std::ssize(indices)};
  return first >= 0 && run.end <= term->shape()[axis] && indices == counting(run)
             ? part_between(writer, term, axis, run)
             : writer.op("gather", {term}, {{"axis", axis}, {"indices", indices}});
}

Term reversed(Writer& writer, Term term, Count axis) {
  std::vector<Count> indices = counting({0, term->shape()[axis]});
  std::ranges::reverse(indices);
  return picked(writer, term, axis, indices);
}

Term concatenated(Writer& writer, Terms parts, Count axis) {
  require_valid(!parts.empty(), "it has nothing to join");
  Term first = parts.front();
  std::erase_if(parts, [](Term part) { return part->type.elements() == 0; });
  if (parts.size() <= 1) {
    return parts.empty() ? first : parts.front();
  }
  return writer.op("concat", parts, {{"axis", axis}});
}

Term stacked(Writer& writer, Terms parts, Count axis) {
  for (Term& part : parts) {
    part = with_axes(writer, part, {axis, axis}, {1});
  }
  return concatenated(writer, std::move(parts), axis);
}

Term padded(Writer& writer, Term term, Count axis, Margins margins, Term fill) {
  const auto margin = [&](Count size) {
    TensorType type = term->type;
    type.shape[axis] = size;
    if (fill == nullptr || size == 0) {
      return writer.filled(type, 0);
    }
    return fill->constant && fill->constant->fill
               ? writer.filled(type, *fill->constant->fill)
               : expanded(writer, writer.reshape(fill, {}), type.shape);
  };
  return concatenated(writer, {margin(margins.before), term, margin(margins.after)}, axis);
}

Term progression(Writer& writer, Count count, Count first, Count step) {
  const Count reach = checked_sum(std::abs(first), checked_product(count, std::abs(step)));
  const TensorType type{{count}, reach <= INT32_MAX ? ElementType::Int : ElementType::Int64};
  return writer.constant(type, {[=] {
                           Array line(type);
                           for (Count i = 0; i < count; ++i) {
                             line.set(i, static_cast<double>(first + i * step));
                           }
                           return line;
                         }});
}

Term reduced(Writer& writer, Term term, std::string_view function, const std::vector<Count>& axes,
             bool keeps) {
  const bool is_mean = function == "mean";
  Literal::Entries keys{{"fn", is_mean ? "add" : function}, {"dims", axes}, {"keep_dims", keeps}};
  double count = 1;
  for (const Count axis : axes) {
    count *= static_cast<double>(term->shape()[NodeContext::axis_within(axis, term->rank())]);
  }
  const ElementType type = term->type.element;
  if (is_mean && is_integer(type)) {
    // The sum must not wrap, and a rounded reciprocal would truncate to one too few.
    keys.emplace_back("dtype", name_of(ElementType::Int64));
    Term sum = writer.op("reduce", {term}, keys);
    return as_type(writer, writer.op("div", {sum, writer.filled({{}, ElementType::Int64}, count)}),
                   type);
  }
  if (is_mean) {
    keys.emplace_back("scale", 1 / count);
  }
  return as_type(writer, writer.op("reduce", {term}, keys), type);
}

Term variance_about(Writer& writer, Term x, Term mean, const std::vector<Count>& axes, bool keeps) {
  Term centred = writer.op("sub", {x, mean});
  return reduced(writer, writer.op("mul", {centred, centred}), "mean", axes, keeps);
}

}  // namespace tilesim::input::onnx
