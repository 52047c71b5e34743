#include "models/compiler/ops/top_k.hpp"

#include <cmath>
#include <numeric>

namespace tilesim::compiler {

TopK::TopK(TopKAttributes given, TensorTypes inputs) : OperationOf(given, std::move(inputs)) {
  if (input_types().front().elements() == 0) {
    throw InputError("its input is empty", "give each axis a size of 1 or more");
  }
  if (input_types().front().shape[attributes().axis] > INT32_MAX) {
    throw InputError("its axis is too long for indices of the type int", "split the axis in two");
  }
}

std::string TopK::attributes_text() const {
  return AttributeText().add("k", attributes().k).add("axis", attributes().axis).text();
}

TensorTypes TopK::result_types() const {
  TensorType values = input_types().front();
  values.shape[attributes().axis] = attributes().k;
  return {values, {values.shape, ElementType::Int}};
}

Count TopK::flops() const {
  const TensorType& input = input_types().front();
  return is_floating(input.element) ? input.elements() : 0;
}

std::vector<Reference> TopK::evaluate(Arrays inputs) const {
  const Array& input = *inputs.front();
  const auto [k, axis] = attributes();
  const Count length = input.type().shape[axis];
  const Count inner = row_major_strides(input.type().shape)[axis];
  std::vector<Reference> results;
  for (const TensorType& type : result_types()) {
    results.push_back({Array(type)});
  }
  std::vector<Count> order(length);
  for (Count line = 0; line < input.size() / length; ++line) {
    const Count first = line / inner * length * inner + line % inner;
    const auto rank_of = [&](Count i) {
      const double value = input.get(first + i * inner);
      return std::isnan(value) ? std::pair(1, 0.0) : std::pair(0, value);
    };
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, rank_of);
    for (Count i = 0; i < k; ++i) {
      const Count position = (line / inner * k + i) * inner + line % inner;
      results.front().values.copy_element(position, input, first + order[i] * inner);
      results.back().values.set(position, static_cast<double>(order[i]));
    }
  }
  return results;
}

std::optional<Slicing> TopK::slicing(std::size_t /*input*/, Count axis) const {
  return axis == attributes().axis ? std::nullopt : std::optional(Slicing{{axis}, {axis, axis}});
}

SharedOperation make_operation(const TopKAttributes& attributes, const TensorTypes& inputs) {
  return std::make_shared<TopK>(attributes, inputs);
}

}  // namespace tilesim::compiler
