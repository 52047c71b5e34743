#include "sim/run/outputs.hpp"

#include <cmath>

#include <fmt/core.h>

#include "models/compiler/ops/reference.hpp"
#include "models/compiler/ops/sparse_pass.hpp"
#include "models/core/limits.hpp"
#include "models/core/wording.hpp"

namespace tilesim::run {
namespace {

bool is_all_nan(const Array& values) {
  for (Count i = 0; i < values.size(); ++i) {
    if (!std::isnan(values.get(i))) {
      return false;
    }
  }
  return values.size() > 0;
}

void keep_worst(std::optional<OutputCheck>& worst, const Array& values,
                const compiler::Reference& reference) {
  const bool shows_nothing = is_all_nan(values);
  const OutputCheck check{{},
                          shows_nothing ? HUGE_VAL : compiler::largest_error(values, reference),
                          reference.tolerance,
                          compiler::root_mean_square(reference.values) == 0,
                          shows_nothing};
  const auto badness = [](const OutputCheck& one) { return std::pair(!one.passed(), one.error); };
  const bool is_blank = check.is_blank && (!worst || worst->is_blank);
  if (!worst || badness(check) > badness(*worst)) {
    worst = check;
  }
  worst->is_blank = is_blank;
}

Array stacked(std::span<const Array> arrays, const compiler::RunSettings& run) {
  TensorType type = arrays.front().type();
  type.shape.insert(type.shape.begin(), {run.micro_batches(), run.replicas});
  Array stack(type);
  auto next = stack.bytes().begin();
  for (const Array& array : arrays) {
    next = std::ranges::copy(array.bytes(), next).out;
  }
  return stack;
}

/// The operation that can unpack a value, if that is a packed result or a sparse layer's weights.
const compiler::Operation* packer_of(const compiler::Graph& graph, compiler::ValueId value) {
  if (const std::optional<compiler::OpId> producer = graph[value].producer) {
    return graph[*producer].has_packed(value) ? graph[*producer].operation.get() : nullptr;
  }
  for (const compiler::Op& op : graph.ops) {
    const compiler::SparsePass* pass = compiler::as_sparse_pass(*op.operation);
    if (pass != nullptr && op.inputs[pass->values_input()] == value) {
      return pass;
    }
  }
  return nullptr;
}

}  // namespace

std::vector<OutputCheck> check_outputs(const compiler::Workload& workload,
                                       const input::SourceValues& sources,
                                       std::span<const std::vector<Array>> computed) {
  const compiler::RunSettings& run = workload.run;
  const std::vector<compiler::Output>& outputs = workload.graph.outputs;
  const bool sees_every_step =
      compiler::has_state(workload) ||
      std::ranges::count(outputs, compiler::Location::Host, &compiler::Output::location) > 0;
  std::vector<std::optional<OutputCheck>> worst(outputs.size());
  std::vector<compiler::PerReplica<compiler::Reference>> references;
  compiler::ReferenceState state;
  for (Count step = sees_every_step ? 0 : run.micro_batches() - 1; step < run.micro_batches();
       ++step) {
    if (references.empty() || compiler::has_state(workload) || sources.change_with_steps()) {
      references = compiler::evaluate(workload, sources.in_step(step), state);
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].location == compiler::Location::Host) {
        for (Count replica = 0; replica < run.replicas; ++replica) {
          keep_worst(worst[i], computed[i][step * run.replicas + replica], *references[i][replica]);
        }
      } else if (step == run.micro_batches() - 1) {
        keep_worst(worst[i], computed[i].front(), *references[i].front());
      }
    }
  }
  std::vector<OutputCheck> checks;
  for (const std::string& name : workload.output_names) {
    checks.emplace_back(*worst[checks.size()]).name = name;
  }
  return checks;
}

void check_sizes_to_dump(const compiler::Workload& workload) {
  for (std::size_t i = 0; i < workload.graph.outputs.size(); ++i) {
    const compiler::Operation* packer = packer_of(workload.graph, workload.graph.outputs[i].value);
    const compiler::SparsePass* pass =
        packer != nullptr ? compiler::as_sparse_pass(*packer) : nullptr;
    if (pass == nullptr) {
      continue;
    }
    const auto& layer = pass->attributes().common.layer;
    if (TensorType{layer.weights_shape(), layer.data}.bytes() > Bytes(limits::value_bytes)) {
      throw InputError(fmt::format("the dense form of '{}' is past the limit of {}",
                                   workload.output_names[i], counted(limits::value_bytes, "byte")),
                       "leave it out of the outputs, or run without --dump");
    }
  }
}

std::vector<NamedArray> outputs_to_dump(const compiler::Workload& workload,
                                        std::vector<std::vector<Array>> computed) {
  std::vector<NamedArray> dumps;
  for (std::size_t i = 0; i < computed.size(); ++i) {
    const compiler::Output& output = workload.graph.outputs[i];
    if (const compiler::Operation* packer = packer_of(workload.graph, output.value)) {
      for (Array& values : computed[i]) {
        values = packer->unpacked(values);
      }
    }
    dumps.push_back({workload.output_names[i], output.location == compiler::Location::Host
                                                   ? stacked(computed[i], workload.run)
                                                   : std::move(computed[i].front())});
  }
  return dumps;
}

}  // namespace tilesim::run
