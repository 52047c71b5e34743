#include <fmt/core.h>

#include "models/compiler/ops/sparse_pass.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/sparse_keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

using compiler::sparse::Pass;

std::vector<OpPart> passes_of(const Field& op) {
  const std::array<OpPart, 3> parts{{{"", {0}}, {"grad_input", {1}}, {"grad_weights", {0, 1}}}};
  refuse_dynamic_keys_if_static(op);
  const compiler::sparse::Passes passes = read_passes(op, "passes");
  const std::optional<Field> inputs = op.find("inputs");
  const bool has_dy = inputs && inputs->items().size() > 1;
  if (!has_dy && (passes.has(Pass::GradInput) || passes.has(Pass::GradWeights))) {
    inputs.value_or(op).refuse("a gradient pass needs dy", "write inputs: [x, dy]");
  }
  if (has_dy && !op.find("passes")) {
    inputs->refuse("dy is given, but no pass reads it",
                   "list passes, as in [forward, grad_input], or leave dy out");
  }
  std::vector<OpPart> listed;
  for (const Pass pass : compiler::sparse::all_passes) {
    if (passes.has(pass)) {
      listed.push_back(parts.at(index(pass)));
    }
  }
  return listed;
}

/// Refuses x and dy that differ in batch or type. The other two passes each read only one of them,
/// and so cannot notice.
void require_one_batch(const Field& op, const TensorType& x, const TensorType& dy) {
  const compiler::sparse::Passes passes = read_passes(op, "passes");
  if (passes.has(Pass::Forward) && passes.has(Pass::GradInput) &&
      (x.shape.front() != dy.shape.front() || x.element != dy.element)) {
    op.refuse("its inputs differ in batch or dtype", "give them one batch, and cast the narrower");
  }
}

/// The inputs' types, widened to the one type that all the passes run in, since they share their
/// weights.
compiler::TensorTypes widened_inputs(const ReadContext& context) {
  compiler::TensorTypes inputs = context.inputs;
  for (TensorType& input : inputs) {
    input.element = context.common_type.value();
  }
  return inputs;
}

compiler::SharedOperation read_sparse_pass(const Field& op, const ReadContext& context) {
  const Pass gradient = context.inputs.size() > 1 ? Pass::GradWeights : Pass::GradInput;
  const Pass pass = context.part.empty() ? Pass::Forward : gradient;
  const compiler::WorkingTypes types =
      compiler::working_types(compiler::TypeRule::Floating, widened_inputs(context));
  const compiler::TensorTypes inputs = compiler::after_casts(context.inputs, types);
  const TensorType& first = inputs.front();
  compiler::require_float_or_half(first.element);
  if (first.shape.size() != 2 || first.elements() == 0) {
    op.refuse(fmt::format("an input has shape {}", bracketed(first.shape)),
              "reshape it to [batch, channels]");
  }
  if (pass == Pass::GradWeights) {
    require_one_batch(op, first, inputs.back());
  }
  const compiler::OpDefaults keys = read_op_options(op, context.defaults);
  const compiler::sparse::Options options = read_sparse_options(op, keys);
  const auto weights = context.sparse_weights->read(op, first.element, context.seed);
  const compiler::SparseLayerAttributes common{weights,
                                               layer_of(op, *weights, first, options, keys),
                                               options,
                                               read_passes(op, "passes"),
                                               read_use_dense(op),
                                               op.find("plan_passes").has_value()};
  return compiler::with_casts(
      compiler::make_operation(compiler::SparsePassAttributes{common, pass}, inputs),
      context.inputs, types);
}

}  // namespace

OpKind sparse_fc_kind() {
  return {
      .name = "sparse_fc",
      .keys = {"weights", "groups", "block", "static", "passes", "plan_passes", "partials",
               "memory_proportion", "bucket_oversize", "shared_buckets", "use_dense", "partition",
               "grad_weights_exchange_buckets", "plan_rank", "cost_model", "frozen"},
      .input_count = {1, 2},
      .own_weights = {"values", "meta-info", "gradient meta-info"},
      .parts = passes_of,
      .read = read_sparse_pass};
}

}  // namespace tilesim::input
