#include "models/compiler/ops/collective.hpp"

#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

OpKind collective_kind(std::string_view name, compiler::CollectiveKind kind) {
  const auto read = [kind](const Field& op, const ReadContext& context) {
    compiler::CollectiveAttributes attributes{kind, context.replicas};
    if (const std::optional<Field> group = op.find("replica_group")) {
      attributes.group = read_replica_group(*group, context.replicas);
    }
    if (const std::optional<Field> method = op.find("method")) {
      attributes.method =
          method->enumerator<compiler::CollectiveMethod>(compiler::collective_method_names);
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
