#include "models/compiler/ops/gather.hpp"

namespace tilesim::compiler {

Gather::Gather(GatherAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {}

std::string Gather::attributes_text() const {
  return AttributeText()
      .add("axis", attributes().axis)
      .add("index_count", attributes().indices.size())
      .add_cost_model(attributes().cost_model)
      .text();
}

TensorTypes Gather::result_types() const {
  TensorType type = input_types().front();
  type.shape[attributes().axis] = std::ssize(attributes().indices);
  return {type};
}

Count Gather::flops() const {
  return 0;
}

std::optional<Slicing> Gather::slicing(std::size_t /*input*/, Count axis) const {
  return axis == attributes().axis ? std::nullopt : std::optional(Slicing{{axis}, {axis}});
}

/// The rows that an embedding looks up are its tokens, and so form a batch.
std::optional<Count> Gather::new_batch_axis() const {
  return attributes().axis == 0 ? std::optional<Count>(0) : std::nullopt;
}

std::vector<Reference> Gather::evaluate(Arrays inputs) const {
  const auto& [axis, indices, cost_model] = attributes();
  const TensorType& input = input_types().front();
  Reference reference{Array(result_types().front())};
  const Count inner = row_major_strides(input.shape)[axis];
  const Count picks = std::ssize(indices);
  for (Count i = 0; i < reference.values.size(); ++i) {
    const Count outer = i / inner / picks;
    const Count line = outer * input.shape[axis] + indices[i / inner % picks];
    reference.values.copy_element(i, *inputs[0], line * inner + i % inner);
  }
  return one_result(std::move(reference));
}

SharedOperation make_operation(const GatherAttributes& attributes, const TensorTypes& inputs) {
  return std::make_shared<Gather>(attributes, inputs);
}

}  // namespace tilesim::compiler
