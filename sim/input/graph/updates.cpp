#include "sim/input/graph/updates.hpp"

#include <map>

#include <fmt/core.h>

namespace tilesim::input {
namespace {

void check_update(const compiler::Workload& workload, const DeclaredUpdate& update,
                  compiler::ValueId state_id, compiler::ValueId value_id) {
  const compiler::Graph& graph = workload.graph;
  const compiler::Value& state = graph[state_id];
  const compiler::Value& value = graph[value_id];
  const Field& field = update.value.field;
  if (state.producer) {
    field.refuse(
        fmt::format("'{}' is an op's result, and only a tensor can be updated", state.name),
        "write it as TENSOR: RESULT");
  }
  const compiler::SourceTraits& traits = workload.sources[index(state_id)].traits;
  if (compiler::is_streamed(traits.location) || traits.is_sharded) {
    field.refuse(fmt::format("'{}' is {}, and so cannot be state", state.name,
                             traits.is_sharded ? "sharded" : "streamed from the host"),
                 "put it on the chip, or whole in remote memory");
  }
  if (value.producer && graph[*value.producer].has_packed(value_id)) {
    field.refuse(fmt::format("'{}' lies in sparse buckets, and cannot be state", value.name),
                 "give its layer use_dense: true");
  }
  if (state.type != value.type) {
    field.refuse(fmt::format("'{}' is {} {}, but its new value '{}' is {} {}", state.name,
                             name_of(state.type.element), bracketed(state.type.shape), value.name,
                             name_of(value.type.element), bracketed(value.type.shape)),
                 "give both one shape and dtype, with a cast or a reshape if need be");
  }
}

/// The output that holds a state tensor's last value. If the workload already lists the tensor as
/// an output, that entry is reused, since both would be dumped to one file.
compiler::Output& output_for(compiler::Workload& workload, compiler::ValueId state,
                             const DeclaredUpdate& update) {
  std::vector<compiler::Output>& outputs = workload.graph.outputs;
  const std::string& name = workload.graph[state].name;
  const auto listed = std::ranges::find(workload.output_names, name);
  if (listed == workload.output_names.end()) {
    workload.output_names.push_back(name);
    return outputs.emplace_back();
  }
  compiler::Output& output = outputs[listed - workload.output_names.begin()];
  if (output.location != compiler::Location::Chip) {
    update.value.field.refuse(
        fmt::format("'{}' is both updated and sent off the chip", name),
        fmt::format("send '{}' instead, which is its new value", update.value.field.text()));
  }
  return output;
}

}  // namespace

void declare_updates(compiler::Workload& workload, std::span<const DeclaredUpdate> updates,
                     const Names& names) {
  // In the order of their names, since the order of a map's keys means nothing.
  std::map<std::string, const DeclaredUpdate*> by_name;
  for (const DeclaredUpdate& update : updates) {
    const compiler::ValueId state = names.value(update.state);
    check_update(workload, update, state, names.value(update.value));
    if (!by_name.emplace(workload.graph[state].name, &update).second) {
      update.value.field.refuse(
          fmt::format("'{}' is updated twice in one step", workload.graph[state].name),
          "keep one update, or give each call a tensor of its own");
    }
  }
  for (const auto& [name, update] : by_name) {
    const compiler::ValueId state = names.value(update->state);
    compiler::SourceTraits& traits = workload.sources[index(state)].traits;
    traits.is_state = true;
    output_for(workload, state, *update) = {.value = names.value(update->value),
                                            .location = traits.location,
                                            .origin = update->value.field.origin(),
                                            .state = state};
  }
  for (const compiler::Source& source : workload.sources) {
    if (source.traits.is_per_request && !source.traits.is_state) {
      throw InputError(
          source.traits.origin,
          fmt::format("tensors.{}: it is per_request, but no step updates it", source.name),
          "list it under updates, or leave per_request out");
    }
  }
}

}  // namespace tilesim::input
