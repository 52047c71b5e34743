#include <fmt/core.h>

#include "models/compiler/ops/keys.hpp"
#include "models/compiler/ops/sparse_keys.hpp"
#include "models/compiler/ops/sparse_pass.hpp"
#include "models/compiler/ops/table.hpp"

namespace tilesim {
namespace {

using sparse::Pass;

std::vector<OpPart> passes_of(const Field& op) {
  const std::array<OpPart, 3> parts{{{"", {0}}, {"grad_input", {1}}, {"grad_weights", {0, 1}}}};
  const sparse::Passes passes = read_passes(op, "passes");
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
  for (const Pass pass : sparse::all_passes) {
    if (passes.has(pass)) {
      listed.push_back(parts.at(index(pass)));
    }
  }
  return listed;
}

std::unique_ptr<Operation> read_sparse_pass(const Field& op, const OpContext& context) {
  const Pass gradient = context.inputs.size() > 1 ? Pass::GradWeights : Pass::GradInput;
  const Pass pass = context.part.empty() ? Pass::Forward : gradient;
  const TensorType& first = context.inputs.front().type;
  require_float_or_half(first.element);
  if (first.shape.size() != 2 || first.elements() == 0) {
    op.refuse(fmt::format("an input has shape {}", bracketed(first.shape)),
              "reshape it to [batch, channels]");
  }
  std::shared_ptr<const SparseLayer> sparse = read_sparse_layer(op, first, context);
  const auto [x, y, z] = sparse->layer().size;
  const auto require = [&, x = x, y = y](const char* name, const TensorType& given,
                                         const Shape& shape) {
    if (given != TensorType{shape, first.element}) {
      op.refuse(fmt::format("{} is {} {}, but weights of shape [{}, {}] need {} {}", name,
                            name_of(given.element), bracketed(given.shape), x, y,
                            name_of(first.element), bracketed(shape)),
                "the weights are [out, in], x is [batch, in] and dy is [batch, out]");
    }
  };
  if (pass != Pass::GradInput) {
    require("x", first, {z, y});
  }
  if (pass != Pass::Forward) {
    require("dy", context.inputs.back().type, {z, x});
  }
  return std::make_unique<SparsePass>(std::move(sparse), pass);
}

}  // namespace

OpKind sparse_fc_kind() {
  return {.name = "sparse_fc",
          .keys = {"weights", "block", "passes", "plan_passes", "partials", "memory_proportion",
                   "bucket_oversize", "shared_buckets", "use_dense", "partition",
                   "grad_weights_exchange_buckets", "plan_rank", "cost_model"},
          .input_count = {1, 2},
          .chooses_layouts = true,
          .type_rule = TypeRule::Floating,
          .own_tensors = {"values", "meta-info", "gradient meta-info"},
          .parts = passes_of,
          .read = read_sparse_pass,
          .plan = plan_sparse_pass};
}

}  // namespace tilesim
