#include "models/compiler/ops/normalise.hpp"

#include <cmath>

#include "models/compiler/ops/cross_entropy.hpp"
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

template <compiler::NormKind kind>
compiler::SharedOperation read_norm(const Field& op, const ReadContext& context) {
  constexpr Count channels_axis = 1;
  compiler::NormAttributes attributes{
      .kind = kind,
      .axis = kind == compiler::NormKind::Batch
                  ? channels_axis
                  : read_axis_key(op, context.inputs.front().shape, -1),
      .cost_model = read_cost_model_or_vendor(op, context.defaults)};
  if (const std::optional<Field> epsilon = op.find("epsilon")) {
    attributes.epsilon = epsilon->number(0, HUGE_VAL);
  }
  if (attributes.is_centred()) {
    attributes.is_stable = read_flag(op, "stable", context.defaults.stable_norm);
  }
  return operation_at(op, attributes, context);
}

compiler::SharedOperation read_cross_entropy(const Field& op, const ReadContext& context) {
  return operation_at(
      op, compiler::CrossEntropyAttributes{read_cost_model_or_vendor(op, context.defaults)},
      context);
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
           .read = read_norm<compiler::NormKind::Layer>},
          {.name = "rms_norm",
           .keys = {"axis", "epsilon", "cost_model"},
           .input_count = {1, 2},
           .read = read_norm<compiler::NormKind::Rms>},
          {.name = "batch_norm",
           .keys = {"epsilon", "stable", "cost_model"},
           .input_count = {1, 3},
           .read = read_norm<compiler::NormKind::Batch>},
          {.name = "cross_entropy",
           .keys = {"cost_model"},
           .input_count = {2, 2},
           .read = read_cross_entropy}};
}

}  // namespace tilesim::input
