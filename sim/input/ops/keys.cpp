#include "sim/input/ops/keys.hpp"

#include <fmt/core.h>

#include "models/core/limits.hpp"

namespace tilesim::input {

Count read_axis(const Field& field, const Shape& shape) {
  const Count rank = std::ssize(shape);
  const Count axis = field.integer(INT64_MIN);
  if (axis < -rank || axis >= rank) {
    field.refuse(fmt::format("the input of shape {} has no axis {}", bracketed(shape), axis),
                 rank == 0 ? "a scalar has none" : fmt::format("use 0 to {}", rank - 1));
  }
  return axis < 0 ? axis + rank : axis;
}

Count read_axis_key(const Field& op, const Shape& shape, Count usual) {
  if (shape.empty()) {
    op.refuse("its input is a scalar, which has no axis", "reshape it to [1] first");
  }
  if (const std::optional<Field> axis = op.find("axis")) {
    return read_axis(*axis, shape);
  }
  return usual < 0 ? usual + std::ssize(shape) : usual;
}

Shape read_sizes(const Field& field, Count largest) {
  Shape shape;
  for (const Field& size : field.items()) {
    shape.push_back(size.integer(1, largest));
  }
  blaming(field.origin(), field.path(), [&] { check_limits(shape); });
  return shape;
}

std::optional<std::array<Count, 3>> read_partition(const Field& op, std::string_view axes) {
  const std::optional<Field> field = op.find("partition");
  if (!field) {
    return std::nullopt;
  }
  const std::vector<Field> splits = field->items();
  std::array<Count, 3> partition{};
  if (splits.size() != partition.size()) {
    field->refuse(fmt::format("it has {}", counted(std::ssize(splits), "number")),
                  fmt::format("give the splits of {}, as in [4, 2, 8]", axes));
  }
  std::ranges::transform(splits, partition.begin(),
                         [](const Field& split) { return split.integer(1, limits::tiles); });
  return partition;
}

Count read_plan_rank(const Field& op) {
  const std::optional<Field> field = op.find("plan_rank");
  return field ? field->integer(0, limits::plan_rank) : 0;
}

std::optional<compiler::CostModel> read_cost_model(const Field& keys,
                                                   std::optional<compiler::CostModel> inherited) {
  using enum compiler::CostModel;
  const std::optional<Field> field = keys.find("cost_model");
  return field ? field->choice<compiler::CostModel>({{"vendor", Vendor}, {"corrected", Corrected}})
               : inherited;
}

compiler::CostModel read_cost_model_or_vendor(const Field& op,
                                              const compiler::OpDefaults& defaults) {
  return read_cost_model(op, defaults.cost_model).value_or(compiler::CostModel::Vendor);
}

compiler::OpDefaults read_op_options(const Field& keys, compiler::OpDefaults inherited) {
  compiler::OpDefaults options = inherited;
  if (const std::optional<Field> field = keys.find("partials")) {
    options.partials = field->element_type();
    if (!is_float_or_half(*options.partials)) {
      field->refuse("partials cannot have this type", "use float or half");
    }
  }
  if (const std::optional<Field> field = keys.find("memory_proportion")) {
    options.memory_proportion = field->number(0, 1);
  }
  options.cost_model = read_cost_model(keys, inherited.cost_model);
  const compiler::KernelOptions& usual = inherited.kernels;
  options.kernels = {read_flag(keys, "wide_weight_loads", usual.wide_weight_loads),
                     read_flag(keys, "fast_reduce", usual.fast_reduce),
                     read_flag(keys, "staged_reduce", usual.staged_reduce)};
  return options;
}

compiler::SearchOptions search_options(const Field& op, const compiler::OpDefaults& options) {
  return {.memory_proportion = options.memory_proportion,
          .rank = read_plan_rank(op),
          .cost_model = options.cost_model.value_or(compiler::CostModel::Corrected),
          .kernels = options.kernels};
}

std::optional<ElementType> read_type(const Field& op, std::string_view key) {
  const std::optional<Field> field = op.find(key);
  return field ? std::optional(field->element_type()) : std::nullopt;
}

bool read_flag(const Field& op, std::string_view key, bool usual) {
  const std::optional<Field> field = op.find(key);
  return field ? field->boolean() : usual;
}

ReplicaGroup read_replica_group(const Field& field, Count replicas) {
  field.allow_only({"stride", "size"});
  const std::optional<Field> stride = field.find("stride");
  const std::optional<Field> size = field.find("size");
  ReplicaGroup group{.stride = stride ? stride->integer(1, limits::chips) : 1};
  group.size = size ? size->integer(1, limits::chips) : std::max<Count>(replicas / group.stride, 1);
  if (replicas % (group.stride * group.size) != 0) {
    field.refuse(fmt::format("groups of {} with a stride of {} do not divide {}", group.size,
                             group.stride, counted(replicas, "replica")),
                 "make run.replicas a multiple of the stride times the size");
  }
  return group;
}

}  // namespace tilesim::input
