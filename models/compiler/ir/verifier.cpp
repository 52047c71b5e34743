#include "models/compiler/ir/verifier.hpp"

#include <utility>

#include <fmt/core.h>

namespace tilesim::compiler::ir {
namespace {

void require(bool holds, const Op& op, std::string_view fault) {
  if (!holds) {
    throw InternalError(fmt::format("in the IR, op '{}' {}", op.full_name(), fault));
  }
}

bool have_types(const Graph& graph, std::span<const ValueId> values,
                std::span<const TensorType> types) {
  return std::ranges::equal(values, types, {},
                            [&](ValueId value) -> const TensorType& { return graph[value].type; });
}

void verify_types(const Graph& graph, const Op& op) {
  if (op.category == OpCategory::Compute) {
    require(op.operation != nullptr, op, "has no operation");
    const TensorTypes& inputs = op.operation->input_types();
    require(op.inputs.size() >= inputs.size() &&
                have_types(graph, std::span(op.inputs).first(inputs.size()), inputs),
            op, "has inputs of other types than its operation takes");
    require(have_types(graph, op.results, op.operation->result_types()), op,
            "has results of other types than its operation gives");
  } else if (op.category == OpCategory::Copy || op.category == OpCategory::Update) {
    const auto is_like_result = [&](ValueId input) {
      return graph[input].type == graph[op.results.front()].type;
    };
    require(op.results.size() == 1 && std::ranges::all_of(op.inputs, is_like_result), op,
            "changes the type of what it copies");
  }
}

/// For each op, the position of its unit in the order.
std::vector<Count> positions_in(const Graph& graph, std::span<const Unit> order) {
  constexpr Count absent = -1;
  std::vector<Count> positions(graph.ops.size(), absent);
  for (Count position = 0; position < std::ssize(order); ++position) {
    for (const OpId id : order[position]) {
      require(std::exchange(positions[index(id)], position) == absent, graph[id], "runs twice");
    }
  }
  for (const OpId id : graph.op_ids()) {
    require(positions[index(id)] != absent, graph[id], "never runs");
  }
  return positions;
}

void verify_overwrites(const Graph& graph, std::span<const Count> positions) {
  const std::vector<std::vector<OpId>> readers = graph.readers();
  for (const OpId writer : graph.op_ids()) {
    for (const ValueId target : graph[writer].modified_inputs()) {
      for (const ValueId value : graph.with_views(target, readers)) {
        for (const OpId reader : readers[index(value)]) {
          require(positions[index(reader)] <= positions[index(writer)], graph[reader],
                  "reads memory that has been overwritten");
        }
      }
    }
  }
}

void verify_call(const Module& module, const Op& call) {
  require(call.callee >= 0 && call.callee < std::ssize(module.functions), call,
          "calls no function");
  const Function& callee = module.functions[call.callee];
  std::vector<ValueId> results;
  std::ranges::transform(callee.graph.outputs, std::back_inserter(results), &Output::value);
  const Graph& caller = module.main.graph;
  require(caller.types_of(call.inputs) == callee.graph.types_of(callee.parameters) &&
              caller.types_of(call.results) == callee.graph.types_of(results),
          call, "does not agree with its function");
}

}  // namespace

void verify(const Graph& graph) {
  const auto is_value = [&](ValueId value) {
    return index(value) >= 0 && index(value) < std::ssize(graph.values);
  };
  for (const OpId id : graph.op_ids()) {
    const Op& op = graph[id];
    require(std::ranges::all_of(op.inputs, is_value) && std::ranges::all_of(op.results, is_value),
            op, "names a value that does not exist");
    for (const ValueId result : op.results) {
      require(graph[result].producer == id, op, "is not the producer of its result");
    }
    verify_types(graph, op);
  }
}

void verify(const Graph& graph, std::span<const Unit> order) {
  verify(graph);
  const std::vector<Count> positions = positions_in(graph, order);
  for (const OpId id : graph.op_ids()) {
    const auto comes_before = [&](OpId other) {
      return positions[index(other)] < positions[index(id)];
    };
    for (const ValueId input : graph[id].inputs) {
      // A carried value is read one turn after it is written.
      const Value& value = graph[input];
      require(!value.producer || value.is_carried || comes_before(*value.producer), graph[id],
              "runs before its input is made");
    }
  }
  verify_overwrites(graph, positions);
}

void verify(const Module& module) {
  verify(module.main.graph, module.main.order);
  for (const Function& function : module.functions) {
    verify(function.graph, function.order);
  }
  for (const Op& op : module.main.graph.ops) {
    if (op.category == OpCategory::Call) {
      verify_call(module, op);
    }
  }
}

}  // namespace tilesim::compiler::ir
