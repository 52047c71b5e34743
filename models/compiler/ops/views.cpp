// Ops that edit a layout, and move nothing.
#include "models/tensor/views.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "models/compiler/ops/keys.hpp"
#include "models/compiler/ops/table.hpp"
#include "models/core/limits.hpp"

namespace tilesim {
namespace {

using Layouts = std::span<const Layout* const>;

/// Where a view's elements go in the reference: input i fills `box` of the result in row-major
/// order, and is read from `offset` at `strides`.
struct ViewSource {
  Box box;
  Count offset = 0;
  std::vector<Count> strides;
};

/// The axis of a view along which a cut of its inputs shows, if there is one.
using AxisMap = std::function<std::optional<Count>(Count)>;

AxisMap any_axis_but(Count edited) {
  return [edited](Count axis) { return axis == edited ? std::nullopt : std::optional(axis); };
}

/// The last axis of `to` that has as many elements before it as the axis of `from` has.
AxisMap same_stride_in(const Shape& from, const Shape& to) {
  return [from, to](Count axis) {
    const Count outer = element_count({from.begin(), from.begin() + axis});
    std::optional<Count> found;
    Count before = 1;
    for (Count candidate = 0; candidate < std::ssize(to); before *= to[candidate++]) {
      found = before == outer ? candidate : found;
    }
    return found;
  };
}

class View final : public Operation {
 public:
  View(const OpContext& context, Shape shape, std::vector<ViewSource> sources,
       std::function<Layout(Layouts)> edit, AxisMap axis_map)
      : m_type{std::move(shape), context.inputs.front().type.element},
        m_sources(std::move(sources)),
        m_edit(std::move(edit)),
        m_axis_map(std::move(axis_map)) {
    for (const OpInput& input : context.inputs) {
      m_inputs.push_back(input.type);
    }
  }

  const std::vector<TensorType>& inputs() const { return m_inputs; }
  Layout layout_from(Layouts inputs) const { return m_edit(inputs); }
  std::vector<TensorType> result_types() const override { return {m_type}; }
  Count flops() const override { return 0; }

  std::optional<Slicing> slicing(std::size_t /*input*/, Count axis) const override {
    const std::optional<Count> shown = m_axis_map(axis);
    return shown ? std::optional(
                       Slicing{std::vector<std::optional<Count>>(m_inputs.size(), axis), shown})
                 : std::nullopt;
  }

  Reference evaluate(Arrays inputs) const override {
    Reference result{Array(m_type)};
    const std::vector<Count> strides = row_major_strides(m_type.shape);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const ViewSource& source = m_sources[i];
      Shape sides;
      Count start = 0;
      for (const Interval side : source.box) {
        start += side.begin * strides[sides.size()];
        sides.push_back(side.size());
      }
      std::vector<Count> places;
      for_each_position(sides, source.strides,
                        [&](Count at) { places.push_back(source.offset + at); });
      auto place = places.begin();
      for_each_position(sides, strides, [&](Count at) {
        result.values.copy_element(start + at, *inputs[i], *place++);
      });
    }
    return result;
  }

 private:
  TensorType m_type;
  std::vector<TensorType> m_inputs;
  std::vector<ViewSource> m_sources;
  std::function<Layout(Layouts)> m_edit;
  AxisMap m_axis_map;
};

std::unique_ptr<Operation> one_input_view(const OpContext& context, const Shape& shape,
                                          Count offset, std::vector<Count> strides,
                                          std::function<Layout(Layouts)> edit, AxisMap axis_map) {
  std::vector<ViewSource> sources{{whole_box(shape), offset, std::move(strides)}};
  return std::make_unique<View>(context, shape, std::move(sources), std::move(edit),
                                std::move(axis_map));
}

std::unique_ptr<Operation> read_reshape(const Field& op, const OpContext& context) {
  const TensorType& input = context.inputs.front().type;
  const Field field = op.require("shape", "give the new shape, as in shape: [64, -1]");
  Shape asked;
  for (const Field& size : field.items()) {
    asked.push_back(size.is_number() && size.number() == -1 ? -1 : size.integer(1));
  }
  Shape shape = context.sliced_result.value_or(asked);
  if (const auto free = std::ranges::find(shape, -1); std::ranges::count(shape, -1) == 1) {
    *free = 1;
    *free = input.elements() / element_count(shape);
  }
  if (std::ranges::count(shape, -1) > 0 || element_count(shape) != input.elements()) {
    field.refuse(fmt::format("an input of shape {} cannot take the shape {}",
                             bracketed(input.shape), bracketed(asked)),
                 fmt::format("make the sizes multiply to {}; one of them may be -1",
                             with_commas(input.elements())));
  }
  return one_input_view(
      context, shape, 0, row_major_strides(shape),
      [shape](Layouts inputs) { return reshaped(*inputs.front(), shape); },
      same_stride_in(input.shape, shape));
}

std::unique_ptr<Operation> read_transpose(const Field& op, const OpContext& context) {
  const Shape& input = context.inputs.front().type.shape;
  std::vector<Count> order(input.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (const std::optional<Field> field = op.find("perm")) {
    std::vector<Count> given;
    for (const Field& axis : field->items()) {
      given.push_back(read_axis(axis, input));
    }
    if (!std::ranges::is_permutation(given, order)) {
      field->refuse(
          fmt::format("{} is no order of the axes of shape {}", bracketed(given), bracketed(input)),
          "list each axis once");
    }
    order = given;
  }
  const std::vector<Count> input_strides = row_major_strides(input);
  Shape shape;
  std::vector<Count> strides;
  for (const Count axis : order) {
    shape.push_back(input[axis]);
    strides.push_back(input_strides[axis]);
  }
  return one_input_view(
      context, shape, 0, strides,
      [order](Layouts inputs) { return transposed(*inputs.front(), order); },
      [order](Count axis) { return std::ranges::find(order, axis) - order.begin(); });
}

std::unique_ptr<Operation> read_slice(const Field& op, const OpContext& context) {
  const Shape& input = context.inputs.front().type.shape;
  const Count axis = read_axis_key(op, input);
  const auto bound = [&](const char* key, Count otherwise) {
    const std::optional<Field> field = op.find(key);
    const Count given = field ? field->integer(-input[axis], input[axis]) : otherwise;
    return given < 0 ? given + input[axis] : given;
  };
  const Interval side{bound("start", 0), bound("stop", input[axis])};
  if (side.empty()) {
    op.refuse(fmt::format("from {} to {} on axis {} of shape {} there is nothing", side.begin,
                          side.end, axis, bracketed(input)),
              "make start less than stop");
  }
  Shape shape = input;
  shape[axis] = side.size();
  const std::vector<Count> strides = row_major_strides(input);
  return one_input_view(
      context, shape, side.begin * strides[axis], strides,
      [=](Layouts inputs) { return sliced(*inputs.front(), axis, side); }, any_axis_but(axis));
}

std::unique_ptr<Operation> read_concat(const Field& op, const OpContext& context) {
  const TensorType& first = context.inputs.front().type;
  const Count axis = read_axis_key(op, first.shape);
  Shape shape = first.shape;
  shape[axis] = 0;
  std::vector<ViewSource> sources;
  for (const OpInput& input : context.inputs) {
    TensorType fitted = input.type;
    if (fitted.shape.size() == shape.size()) {
      fitted.shape[axis] = first.shape[axis];
    }
    if (fitted != first) {
      op.refuse(fmt::format("{} {} and {} {} cannot be joined along axis {}",
                            name_of(first.element), bracketed(first.shape),
                            name_of(input.type.element), bracketed(input.type.shape), axis),
                "their sizes on every other axis must be equal, and fp8 joins only fp8");
    }
    sources.push_back({whole_box(input.type.shape), 0, row_major_strides(input.type.shape)});
    sources.back().box[axis] = {shape[axis], checked_sum(shape[axis], input.type.shape[axis])};
    shape[axis] = sources.back().box[axis].end;
  }
  return std::make_unique<View>(
      context, shape, std::move(sources),
      [axis](Layouts inputs) { return concatenated(inputs, axis); }, any_axis_but(axis));
}

class ViewPlan final : public UnitPlan {
 public:
  ViewPlan(std::span<const Member> unit, const Machine& /*machine*/, TileSet tiles) {
    const Member& member = unit.front();
    const auto& view = dynamic_cast<const View&>(*member.operation);
    MemberPlan& terms = members.emplace_back();
    std::vector<const Layout*> layouts;
    for (std::size_t i = 0; i < member.inputs.size(); ++i) {
      const SharedLayout& placed = member.inputs[i];
      terms.inputs.push_back({or_linear(placed, view.inputs()[i], tiles)});
      layouts.push_back(terms.inputs.back().layout.get());
    }
    terms.results = {share(view.layout_from(layouts))};
  }

  void lower(std::span<MemberTensors> tensors, Builder& /*builder*/) const override {
    MemberTensors& own = tensors.front();
    Tensor result{members.front().results.front(), own.inputs.front().type, {}};
    for (const Tensor& input : own.inputs) {
      result.variables.insert(result.variables.end(), input.variables.begin(),
                              input.variables.end());
    }
    own.results = {std::move(result)};
  }
};

OpKind view_kind(std::string_view name, Words keys, decltype(OpKind::read) read, Count most = 1) {
  return {.name = name,
          .keys = std::move(keys),
          .input_count = {1, most},
          .is_view = true,
          .type_rule = most > 1 ? TypeRule::Joining : TypeRule::AsGiven,
          .read = std::move(read),
          .plan = make_plan<ViewPlan>};
}

}  // namespace

std::vector<OpKind> view_kinds() {
  return {view_kind("reshape", {"shape"}, read_reshape),
          view_kind("transpose", {"perm"}, read_transpose),
          view_kind("slice", {"axis", "start", "stop"}, read_slice),
          view_kind("concat", {"axis"}, read_concat, limits::ops)};
}

}  // namespace tilesim
