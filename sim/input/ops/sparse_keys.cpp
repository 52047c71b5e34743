#include "sim/input/ops/sparse_keys.hpp"

#include "sim/input/ops/keys.hpp"

namespace tilesim::input {

compiler::sparse::Passes read_passes(const Field& op, std::string_view key) {
  const std::optional<Field> field = op.find(key);
  if (!field) {
    return {};
  }
  compiler::sparse::Passes passes{{}};
  for (const Field& name : field->items()) {
    passes.listed.at(name.position_among(
        {compiler::sparse::pass_names.begin(), compiler::sparse::pass_names.end()})) = true;
  }
  if (field->items().empty()) {
    field->refuse("it lists no pass", "list one or more of forward, grad_input and grad_weights");
  }
  return passes;
}

compiler::sparse::Options read_sparse_options(const Field& op, const compiler::OpDefaults& common) {
  compiler::sparse::Options options{
      read_passes(op, op.find("plan_passes") ? "plan_passes" : "passes")};
  options.planned.listed.at(index(compiler::sparse::Pass::Forward)) = true;
  if (const std::optional<Field> field = op.find("memory_proportion");
      field && field->number() == 0) {
    field->refuse("no plan works in no memory", "use more than 0");
  }
  // A run's 0 asks for the least memory. The search raises any bound until a plan meets it.
  constexpr double least_proportion = 1e-6;
  options.memory_proportion = std::max(common.memory_proportion, least_proportion);
  if (const auto partition = read_partition(op, "the outputs, the inputs and the batch")) {
    options.partition = {(*partition)[0], (*partition)[1], (*partition)[2]};
  }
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
  std::ranges::transform(layer.passes.listed, options.planned.listed, layer.passes.listed.begin(),
                         std::logical_or{});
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
