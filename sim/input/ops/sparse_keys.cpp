#include "sim/input/ops/sparse_keys.hpp"

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/ops/keys.hpp"

namespace tilesim::input {
namespace {

std::optional<compiler::sparse::Xyz> read_sparse_partition(const Field& op) {
  const std::optional<Field> field = op.find("partition");
  if (!field) {
    return std::nullopt;
  }
  if (!read_flag(op, "static")) {
    const auto [x, y, z] = read_partition(op, "the outputs, the inputs and the batch").value();
    return compiler::sparse::Xyz{x, y, z};
  }
  const std::vector<Field> splits = field->items();
  if (splits.size() != 2) {
    field->refuse(fmt::format("it has {}, and a static layer has two splits",
                              counted(std::ssize(splits), "number")),
                  "give the parts of the batch and the bands of the inputs, as in [4, 8]");
  }
  return compiler::sparse::Xyz{.y = splits[1].integer(1, limits::tiles),
                               .z = splits[0].integer(1, limits::tiles)};
}

/// A static layer's partials, which always have its data's type. It ignores the run's `partials`.
ElementType static_partials(const Field& op, ElementType data) {
  if (const std::optional<Field> field = op.find("partials");
      field && field->element_type() != data) {
    field->refuse(
        fmt::format("a static layer's partials have its data's type, which is {}", name_of(data)),
        "leave it out, or cast the input");
  }
  return data;
}

}  // namespace

compiler::sparse::Passes read_passes(const Field& op, std::string_view key) {
  const std::optional<Field> field = op.find(key);
  if (!field) {
    return {};
  }
  compiler::sparse::Passes passes{{}};
  for (const Field& name : field->items()) {
    const auto pass = name.enumerator<compiler::sparse::Pass>(compiler::sparse::pass_names);
    passes.listed.at(index(pass)) = true;
  }
  if (field->items().empty()) {
    field->refuse("it lists no pass", "list one or more of forward, grad_input and grad_weights");
  }
  return passes;
}

void refuse_dynamic_keys_if_static(const Field& op) {
  if (!read_flag(op, "static")) {
    return;
  }
  const auto refuse = [&](const char* key, const char* problem) {
    if (const std::optional<Field> field = op.find(key)) {
      field->refuse(problem, fmt::format("leave out {} or static", key));
    }
  };
  for (const char* key : {"bucket_oversize", "shared_buckets", "grad_weights_exchange_buckets"}) {
    refuse(key, "a static layer has no buckets");
  }
  for (const char* key : {"passes", "plan_passes"}) {
    if (read_passes(op, key) != compiler::sparse::Passes{}) {
      refuse(key, "a static layer has only the forward pass");
    }
  }
  if (read_use_dense(op) != compiler::UseDense::Never) {
    refuse("use_dense", "a static layer never runs dense");
  }
  if (read_cost_model(op, std::nullopt) == compiler::CostModel::Corrected) {
    refuse("cost_model", "a static layer has only the vendor's cost model");
  }
}

compiler::sparse::Options read_sparse_options(const Field& op, const compiler::OpDefaults& common) {
  compiler::sparse::Options options{
      read_passes(op, op.find("plan_passes") ? "plan_passes" : "passes")};
  options.planned.listed.at(index(compiler::sparse::Pass::Forward)) = true;
  if (const std::optional<Field> field = op.find("memory_proportion");
      field && field->number() == 0) {
    field->refuse("no plan works in no memory", "use more than 0");
  }
  options.memory_proportion =
      std::max(common.memory_proportion, compiler::sparse::least_memory_proportion);
  options.partition = read_sparse_partition(op);
  if (const std::optional<Field> field = op.find("grad_weights_exchange_buckets")) {
    options.buckets_move = field->boolean();
  }
  options.dense_kernels = common.kernels;
  options.rank = read_plan_rank(op);
  options.model = common.cost_model.value_or(compiler::CostModel::Vendor);
  return options;
}

compiler::sparse::Layer layer_of(const Field& op, const compiler::SparseWeights& weights,
                                 const TensorType& dense, const compiler::sparse::Options& options,
                                 const compiler::OpDefaults& common) {
  const compiler::sparse::Pattern& pattern = weights.pattern;
  // An empty matrix is planned as if it held one block.
  const double one_block = 1 / static_cast<double>(pattern.rows_per_group() * pattern.columns);
  compiler::sparse::Layer layer{{pattern.rows_per_group() * pattern.edge,
                                 pattern.columns * pattern.edge, dense.shape.front()},
                                pattern.entries() == 0 ? one_block : weights.density,
                                pattern.edge,
                                dense.element,
                                common.partials.value_or(ElementType::Float),
                                read_passes(op, "passes")};
  layer.groups = pattern.groups;
  layer.is_static = read_flag(op, "static");
  if (layer.is_static) {
    layer.partials = static_partials(op, layer.data);
  }
  layer.passes.add(options.planned);
  if (const std::optional<Field> field = op.find("bucket_oversize")) {
    layer.oversize = field->number(0, compiler::sparse::most_bucket_oversize);
  }
  if (const std::optional<Field> field = op.find("shared_buckets")) {
    layer.shared_buckets = field->boolean();
  }
  return layer;
}

compiler::UseDense read_use_dense(const Field& op) {
  const std::optional<Field> field = op.find("use_dense");
  if (!field) {
    return compiler::UseDense::Never;
  }
  if (field->text() == "auto") {
    return compiler::UseDense::IfFaster;
  }
  return field->boolean() ? compiler::UseDense::Always : compiler::UseDense::Never;
}

}  // namespace tilesim::input
