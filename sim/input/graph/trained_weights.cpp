#include "sim/input/graph/trained_weights.hpp"

#include <map>

#include <fmt/core.h>

#include "models/compiler/ops/sparse_pass.hpp"
#include "models/compiler/passes/training/training.hpp"

namespace tilesim::input {
namespace {

/// Makes the loss an output, unless it is one already, and returns its position.
Count declare_loss(compiler::Workload& workload, const Field& name, compiler::ValueId loss) {
  const compiler::Value& value = workload.graph[loss];
  if (!value.producer || !is_floating(value.type.element) || value.type.elements() == 0) {
    name.refuse(fmt::format("'{}' is no floating result of an op", name.text()),
                "name a result such as that of cross_entropy");
  }
  std::vector<compiler::Output>& outputs = workload.graph.outputs;
  const auto listed = std::ranges::find_if(outputs, [&](const compiler::Output& output) {
    return output.value == loss && !output.state;
  });
  if (listed == outputs.end()) {
    outputs.push_back({.value = loss, .origin = name.origin()});
    workload.output_names.push_back(name.text());
    return std::ssize(outputs) - 1;
  }
  if (listed->location == compiler::Location::Remote) {
    name.refuse("the loss is an output to remote memory",
                "send it to the host, or keep it on the chip");
  }
  return listed - outputs.begin();
}

/// The floating weights that are not frozen, and that no entry of `updates` changes.
std::vector<compiler::ValueId> trainable_weights(const compiler::Workload& workload) {
  std::vector<compiler::ValueId> weights;
  for (Count i = 0; i < std::ssize(workload.sources); ++i) {
    const compiler::Source& source = workload.sources[i];
    if (source.traits.is_per_request) {
      throw InputError(
          source.traits.origin,
          fmt::format("tensors.{}: it is per_request, but training has no requests", source.name),
          "leave out per_request or train");
    }
    if (source.traits.is_weight && !source.traits.is_frozen && !source.traits.is_state &&
        is_floating(source.type.element)) {
      weights.push_back(id_at<compiler::ValueId>(i));
    }
  }
  return weights;
}

/// The output name of each sparse layer's weights, by the value that holds them.
std::map<compiler::ValueId, std::string> sparse_weight_names(const compiler::Graph& graph) {
  std::map<compiler::ValueId, std::string> names;
  for (const compiler::Op& op : graph.ops) {
    if (const compiler::SparsePass* pass = compiler::as_sparse_pass(*op.operation)) {
      names.emplace(op.inputs[pass->values_input()], op.name + ".weights");
    }
  }
  return names;
}

/// Makes a weight trained state and an output called `name`, and returns that output's position.
Count declare_weight(compiler::Workload& workload, compiler::ValueId weight,
                     const std::string& name) {
  compiler::Source& source = workload.sources[index(weight)];
  compiler::SourceTraits& traits = source.traits;
  const auto refuse = [&](const char* problem, const char* remedy) {
    throw InputError(traits.origin, fmt::format("tensors.{}: {}", source.name, problem), remedy);
  };
  if (compiler::is_streamed(traits.location)) {
    refuse("it is streamed from the host, and so cannot be trained",
           "add frozen: true, or put it on the chip or in remote memory");
  }
  traits.is_state = true;
  traits.role = compiler::SourceRole::TrainedWeight;

  std::vector<std::string>& names = workload.output_names;
  const Count number = std::ranges::find(names, name) - names.begin();
  if (number == std::ssize(names)) {
    names.push_back(name);
    workload.graph.outputs.emplace_back();
  } else if (workload.graph.outputs[number].value != weight) {
    throw InputError(traits.origin,
                     fmt::format("two outputs would be called '{}', one a trained weight", name),
                     "rename one of them");
  } else if (workload.graph.outputs[number].location != compiler::Location::Chip) {
    refuse("it is both trained and sent off the chip",
           "leave it out of outputs; --dump writes every trained weight");
  }
  workload.graph.outputs[number] = {
      .value = weight, .location = traits.location, .origin = traits.origin, .state = weight};
  return number;
}

}  // namespace

void declare_training(compiler::Workload& workload, const Field& name, compiler::ValueId loss) {
  compiler::Training training{.loss_output = declare_loss(workload, name, loss)};
  const std::vector<compiler::ValueId> candidates = trainable_weights(workload);
  const std::vector<bool> active = compiler::active_values(workload.graph, candidates, loss);
  const auto sparse_names = sparse_weight_names(workload.graph);
  for (const compiler::ValueId weight : candidates) {
    if (active[index(weight)]) {
      const std::string& shown = sparse_names.contains(weight)
                                     ? sparse_names.at(weight)
                                     : workload.sources[index(weight)].name;
      training.weights.push_back({weight, declare_weight(workload, weight, shown)});
    }
  }
  if (training.weights.empty()) {
    name.refuse(fmt::format("'{}' depends on no weight that can be trained", name.text()),
                "give a floating tensor before it weight: true, without frozen");
  }
  workload.graph.training = std::make_shared<const compiler::Training>(std::move(training));
}

}  // namespace tilesim::input
