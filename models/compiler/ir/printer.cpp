#include "models/compiler/ir/printer.hpp"

#include <set>

#include <fmt/format.h>

#include "models/core/wording.hpp"

namespace tilesim::compiler::ir {
namespace {

/// A value's number and name. The name alone is not unique, since slices and copies share it.
std::string value_name(const Graph& graph, ValueId value) {
  return fmt::format("%{}:{}", index(value), graph[value].name);
}

std::string declaration_of(const Graph& graph, ValueId value) {
  const TensorType& type = graph[value].type;
  const Count slots = graph[value].slots;
  return fmt::format("{} {}{}{}", value_name(graph, value), name_of(type.element),
                     bracketed(type.shape), slots > 0 ? fmt::format(" slots={}", slots) : "");
}

template <class Describe>
std::string list_of(const Graph& graph, std::span<const ValueId> values, const Describe& describe) {
  std::string text;
  for (const ValueId value : values) {
    text += (text.empty() ? "" : ", ") + describe(graph, value);
  }
  return text;
}

std::string uses_of(const Graph& graph, std::span<const ValueId> values) {
  return list_of(graph, values, value_name);
}

std::string kind_text(const Graph& graph, const Op& op) {
  if (op.category == OpCategory::Call) {
    return fmt::format("call f{}", op.callee);
  }
  return std::string(op.operation ? op.operation->name()
                                  : task_kind_names.at(index(kind_of(graph, op))));
}

/// An op's attributes, and those of the passes' decisions that differ from the default.
std::string details_of(const Op& op) {
  std::vector<std::string> details;
  if (std::string attributes = op.operation ? op.operation->attributes_text() : "";
      !attributes.empty()) {
    details.push_back(std::move(attributes));
  }
  for (const auto& [key, value] : {std::pair{"chip", op.context.chip},
                                   {"stage", op.context.stage},
                                   {"execution_phase", op.context.execution_phase},
                                   {"lag", op.lag}}) {
    if (value != 0) {
      details.push_back(fmt::format("{}={}", key, value));
    }
  }
  if (op.context.role != OpRole::Forward) {
    constexpr std::array roles{"forward", "recomputation", "backward", "update"};
    details.push_back(fmt::format("role={}", roles.at(index(op.context.role))));
  }
  if (op.slice) {
    details.push_back(fmt::format("slice={}", *op.slice));
  }
  if (!op.group.empty()) {
    details.push_back("group=" + op.group);
  }
  return details.empty() ? "" : fmt::format(" {{{}}}", fmt::join(details, ", "));
}

std::string line_of(const Graph& graph, const Op& op) {
  const std::string results = list_of(graph, op.results, declaration_of);
  return fmt::format("  {}{}{}({}){}\n", results, results.empty() ? "" : " = ",
                     kind_text(graph, op), uses_of(graph, op.inputs), details_of(op));
}

std::string function_text(std::string_view name, const Graph& graph, std::span<const Unit> order) {
  std::vector<OpId> ops = order.empty() ? graph.op_ids() : std::vector<OpId>{};
  for (const Unit& unit : order) {
    ops.insert(ops.end(), unit.begin(), unit.end());
  }
  std::set<ValueId> inputs;
  std::string body;
  for (const OpId id : ops) {
    std::ranges::copy_if(graph[id].inputs, std::inserter(inputs, inputs.end()),
                         [&](ValueId input) { return !graph[input].producer; });
    body += line_of(graph, graph[id]);
  }
  std::string text = fmt::format("function {}\n", name);
  for (const ValueId input : inputs) {
    text += fmt::format("  input {}\n", declaration_of(graph, input));
  }
  text += body;
  for (const Output& output : graph.outputs) {
    text += fmt::format("  output {}{}\n", value_name(graph, output.value),
                        output.state ? " as the next " + value_name(graph, *output.state) : "");
  }
  return text;
}

}  // namespace

std::string to_text(const Graph& graph, std::span<const Unit> order) {
  return function_text("main", graph, order);
}

std::string to_text(const Module& module) {
  std::string text;
  for (std::size_t i = 0; i < module.functions.size(); ++i) {
    const Function& function = module.functions[i];
    text += function_text(fmt::format("f{}", i), function.graph, function.order) + "\n";
  }
  return text + to_text(module.main.graph, module.main.order);
}

}  // namespace tilesim::compiler::ir
