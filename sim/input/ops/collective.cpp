#include "models/compiler/ops/collective.hpp"

#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

OpKind collective_kind(std::string_view name, compiler::CollectiveKind kind) {
  const auto read = [kind](const Field& op, const ReadContext& context) {
    return operation_at(op, compiler::CollectiveAttributes{kind, context.replicas}, context);
  };
  return {.name = name, .input_count = {1, 1}, .read = read};
}

}  // namespace

std::vector<OpKind> collective_kinds() {
  using enum compiler::CollectiveKind;
  return {collective_kind("all_reduce", AllReduce), collective_kind("all_gather", AllGather),
          collective_kind("reduce_scatter", ReduceScatter)};
}

}  // namespace tilesim::input
