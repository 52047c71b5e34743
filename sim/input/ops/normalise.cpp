#include "models/compiler/ops/normalise.hpp"

#include <cmath>

#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

compiler::SharedOperation read_softmax(const Field& op, const ReadContext& context) {
  const compiler::SoftmaxAttributes attributes{
      read_axis_key(op, context.inputs.front().shape, -1),
      read_flag(op, "stable", context.defaults.stable_softmax),
      read_cost_model_or_vendor(op, context.defaults)};
  return operation_at(op, attributes, context);
}

compiler::LayerNormAttributes read_norm_keys(const Field& op, const ReadContext& context) {
  compiler::LayerNormAttributes attributes{
      .axis = read_axis_key(op, context.inputs.front().shape, -1),
      .cost_model = read_cost_model_or_vendor(op, context.defaults)};
  if (const std::optional<Field> epsilon = op.find("epsilon")) {
    attributes.epsilon = epsilon->number(0, HUGE_VAL);
  }
  return attributes;
}

compiler::SharedOperation read_layer_norm(const Field& op, const ReadContext& context) {
  compiler::LayerNormAttributes attributes = read_norm_keys(op, context);
  attributes.is_stable = read_flag(op, "stable", context.defaults.stable_norm);
  return operation_at(op, attributes, context);
}

compiler::SharedOperation read_rms_norm(const Field& op, const ReadContext& context) {
  compiler::LayerNormAttributes attributes = read_norm_keys(op, context);
  attributes.is_centred = false;
  return operation_at(op, attributes, context);
}

}  // namespace

std::vector<OpKind> normalising_kinds() {
  return {{.name = "softmax",
           .keys = {"axis", "stable", "cost_model"},
           .input_count = {1, 1},
           .read = read_softmax},
          {.name = "layer_norm",
           .keys = {"axis", "epsilon", "stable", "cost_model"},
           .input_count = {1, 3},
           .read = read_layer_norm},
          {.name = "rms_norm",
           .keys = {"axis", "epsilon", "cost_model"},
           .input_count = {1, 2},
           .read = read_rms_norm}};
}

}  // namespace tilesim::input
