#include "models/compiler/ops/views.hpp"

#include <algorithm>

#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

using ViewResults = std::vector<View::Result>;

View::Result strided_view(const Shape& shape, Count offset, std::vector<Count> strides) {
  return {shape, {{whole_box(shape), offset, std::move(strides)}}};
}

ViewResults results_of_view(const ReshapeAttributes& reshape, const TensorTypes& inputs) {
  ensure(element_count(reshape.shape) == inputs.front().elements(),
         "a reshape changes the number of elements");
  return {strided_view(reshape.shape, 0, row_major_strides(reshape.shape))};
}

ViewResults results_of_view(const TransposeAttributes& transpose, const TensorTypes& inputs) {
  const Shape& input = inputs.front().shape;
  const std::vector<Count> input_strides = row_major_strides(input);
  Shape shape;
  std::vector<Count> strides;
  for (const Count axis : transpose.permutation) {
    shape.push_back(input[axis]);
    strides.push_back(input_strides[axis]);
  }
  return {strided_view(shape, 0, strides)};
}

ViewResults results_of_view(const SliceAttributes& slice, const TensorTypes& inputs) {
  const auto& [axis, range] = slice;
  const Shape& input = inputs.front().shape;
  if (range.empty()) {
    throw InputError(fmt::format("from {} to {} on axis {} of shape {} there is nothing",
                                 range.begin, range.end, axis, bracketed(input)),
                     "make start less than stop");
  }
  Shape shape = input;
  shape[axis] = range.size();
  const std::vector<Count> strides = row_major_strides(input);
  return {strided_view(shape, range.begin * strides[axis], strides)};
}

ViewResults results_of_view(const SplitAttributes& split, const TensorTypes& inputs) {
  const Shape& input = inputs.front().shape;
  if (split.at <= 0 || split.at >= input[split.axis]) {
    throw InputError(fmt::format("a split at {} on axis {} of shape {} leaves one part empty",
                                 split.at, split.axis, bracketed(input)),
                     "split between two of the axis's indices");
  }
  const auto [first, rest] = split.slices_of(input);
  return {results_of_view(first, inputs).front(), results_of_view(rest, inputs).front()};
}

ViewResults results_of_view(const ConcatAttributes& concat, const TensorTypes& inputs) {
  const TensorType& first = inputs.front();
  const Count axis = concat.axis;
  Shape shape = first.shape;
  shape[axis] = 0;
  std::vector<View::Part> parts;
  for (const TensorType& input : inputs) {
    TensorType fitted = input;
    if (fitted.shape.size() == shape.size()) {
      fitted.shape[axis] = first.shape[axis];
    }
    if (fitted != first) {
      throw InputError(
          fmt::format("{} {} and {} {} cannot be joined along axis {}", name_of(first.element),
                      bracketed(first.shape), name_of(input.element), bracketed(input.shape), axis),
          "their sizes on every other axis must be equal, and fp8 joins only fp8");
    }
    parts.push_back({whole_box(input.shape), 0, row_major_strides(input.shape)});
    parts.back().box[axis] = {shape[axis], checked_sum(shape[axis], input.shape[axis])};
    shape[axis] = parts.back().box[axis].end;
  }
  return {{shape, std::move(parts)}};
}

ViewResults results_of_view(const ExpandAttributes& expand, const TensorTypes& inputs) {
  const Shape& input = inputs.front().shape;
  const Shape shape = broadcast_with(input, expand.shape);
  return {strided_view(shape, 0, broadcast_strides(input, shape.size()))};
}

// These functions give the axis of a view's results that corresponds to an axis of its input, if
// there is one.

/// For a reshape, it is the last axis that has as many elements before it as the input's has.
std::optional<Count> axis_in_view(const ReshapeAttributes& reshape, const Shape& input,
                                  Count axis) {
  const Count outer = element_count({input.begin(), input.begin() + axis});
  std::optional<Count> found;
  Count before = 1;
  for (Count candidate = 0; candidate < std::ssize(reshape.shape); ++candidate) {
    found = before == outer ? candidate : found;
    before *= reshape.shape[candidate];
  }
  return found;
}

std::optional<Count> axis_in_view(const TransposeAttributes& transpose, const Shape& /*input*/,
                                  Count axis) {
  return std::ranges::find(transpose.permutation, axis) - transpose.permutation.begin();
}

std::optional<Count> axis_in_view(const ExpandAttributes& expand, const Shape& input, Count axis) {
  const Shape shape = broadcast_with(input, expand.shape);
  const Count shown = axis + std::ssize(shape) - std::ssize(input);
  return shape[shown] == input[axis] ? std::optional(shown) : std::nullopt;
}

/// The other views change one axis, and can be cut along the rest.
std::optional<Count> axis_in_view(const auto& view, const Shape& /*input*/, Count axis) {
  return axis == view.axis ? std::nullopt : std::optional(axis);
}

std::string text_of_view(const ReshapeAttributes& reshape) {
  return AttributeText().add("shape", reshape.shape).text();
}

std::string text_of_view(const TransposeAttributes& transpose) {
  return AttributeText().add("perm", transpose.permutation).text();
}

std::string text_of_view(const SliceAttributes& slice) {
  return AttributeText()
      .add("axis", slice.axis)
      .add("start", slice.range.begin)
      .add("stop", slice.range.end)
      .text();
}

std::string text_of_view(const SplitAttributes& split) {
  return AttributeText().add("axis", split.axis).add("at", split.at).text();
}

std::string text_of_view(const ConcatAttributes& concat) {
  return AttributeText().add("axis", concat.axis).text();
}

std::string text_of_view(const ExpandAttributes& expand) {
  return AttributeText().add("shape", expand.shape).text();
}

Reference view_reference(const View::Result& view, ElementType type, Arrays inputs) {
  Reference result{Array({view.shape, type})};
  const std::vector<Count> strides = row_major_strides(view.shape);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const View::Part& source = view.parts[i];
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

}  // namespace

View::View(ViewAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {
  m_results = std::visit([&](const auto& view) { return results_of_view(view, input_types()); },
                         attributes());
}

std::string_view View::name() const {
  constexpr std::array names{"reshape", "transpose", "slice", "split", "concat", "expand"};
  static_assert(names.size() == std::variant_size_v<ViewAttributes>);
  return names.at(attributes().index());
}

std::string View::attributes_text() const {
  return std::visit([](const auto& view) { return text_of_view(view); }, attributes());
}

TensorTypes View::result_types() const {
  TensorTypes types;
  for (const Result& result : m_results) {
    types.push_back({result.shape, input_types().front().element});
  }
  return types;
}

Count View::flops() const {
  return 0;
}

std::vector<Reference> View::evaluate(Arrays inputs) const {
  std::vector<Reference> references;
  references.reserve(m_results.size());
  for (const Result& result : m_results) {
    references.push_back(view_reference(result, input_types().front().element, inputs));
  }
  return references;
}

std::optional<Slicing> View::slicing(std::size_t /*input*/, Count axis) const {
  const Shape& input = input_types().front().shape;
  const std::optional<Count> shown =
      std::visit([&](const auto& view) { return axis_in_view(view, input, axis); }, attributes());
  if (!shown) {
    return std::nullopt;
  }
  return Slicing{std::vector(input_types().size(), std::optional(axis)),
                 std::vector(m_results.size(), shown)};
}

SharedOperation View::for_slice(TensorTypes inputs, const TensorTypes& results) const {
  ViewAttributes sliced = attributes();
  if (auto* reshape = std::get_if<ReshapeAttributes>(&sliced)) {
    reshape->shape = results.front().shape;
  } else if (auto* expand = std::get_if<ExpandAttributes>(&sliced)) {
    expand->shape = results.front().shape;
  }
  return std::make_shared<View>(std::move(sliced), std::move(inputs));
}

std::vector<Count> inverse_permutation(std::span<const Count> permutation) {
  std::vector<Count> inverse(permutation.size());
  for (Count axis = 0; axis < std::ssize(inverse); ++axis) {
    inverse[permutation[axis]] = axis;
  }
  return inverse;
}

SharedOperation make_operation(const ViewAttributes& attributes, const TensorTypes& inputs) {
  const bool joins = std::holds_alternative<ConcatAttributes>(attributes);
  return make_with_casts<View>(joins ? TypeRule::Joining : TypeRule::AsGiven, attributes, inputs);
}

}  // namespace tilesim::compiler
