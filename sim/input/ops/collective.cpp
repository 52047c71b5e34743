#include "models/compiler/ops/collective.hpp"

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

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

OpKind collective_kind(std::string_view name, compiler::CollectiveKind kind) {
  const auto read = [kind](const Field& op, const ReadContext& context) {
    compiler::CollectiveAttributes attributes{kind, context.replicas};
    if (const std::optional<Field> group = op.find("replica_group")) {
      attributes.group = read_replica_group(*group, context.replicas);
    }
    if (const std::optional<Field> method = op.find("method")) {
      const auto& names = compiler::collective_method_names;
      attributes.method = static_cast<compiler::CollectiveMethod>(
          method->position_among({names.begin(), names.end()}));
    }
    return operation_at(op, attributes, context);
  };
  return {.name = name, .keys = {"replica_group", "method"}, .input_count = {1, 1}, .read = read};
}

}  // namespace

std::vector<OpKind> collective_kinds() {
  using enum compiler::CollectiveKind;
  return {collective_kind("all_reduce", AllReduce), collective_kind("all_gather", AllGather),
          collective_kind("reduce_scatter", ReduceScatter)};
}

}  // namespace tilesim::input
