// Branches and loops. Nothing on the tiles branches, so they are unrolled as the model is read.
#include "models/core/limits.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

const Subgraph& subgraph(const NodeContext& context, std::string_view name) {
  const Attribute* given = context.attribute(name);
  require_valid(given != nullptr && given->graph, fmt::format("it has no {}", name));
  return *given->graph;
}

bool is_true(Writer& writer, Term condition) {
  require_valid(condition->kind != sequence_kind && condition->type.elements() == 1,
                "its condition is not one value");
  return writer.static_values(condition).get(0) != 0;
}

Terms branch(const NodeContext& context) {
  return context.run(
      subgraph(context, is_true(context.writer, context.input(0)) ? "then_branch" : "else_branch"),
      {});
}

/// Loop. The body takes the iteration number, the condition and the carried values. It gives the
/// condition, the carried values, and any scan outputs, which are stacked over the iterations.
Terms loop(const NodeContext& context) {
  constexpr std::size_t first_carried = 2;
  Writer& writer = context.writer;
  const Subgraph& body = subgraph(context, "body");
  Terms carried(context.inputs.begin() + std::min<Count>(first_carried, std::ssize(context.inputs)),
                context.inputs.end());
  require_valid(body.outputs.size() > carried.size() && std::ranges::count(carried, nullptr) == 0,
                "its body does not suit its inputs");
  const Count turns = context.optional_input(0) != nullptr ? context.number(0) : INT32_MAX;
  const bool has_condition = context.optional_input(1) != nullptr;
  Term condition = has_condition ? context.input(1) : writer.filled({{}, ElementType::Bool}, 1);
  std::vector<Terms> collected(body.outputs.size() - carried.size() - 1);
  for (Count turn = 0; turn < turns && (!has_condition || is_true(writer, condition)); ++turn) {
    if (turn == limits::ops) {
      throw InputError("it is past the limit of " + counted(limits::ops, "turn"),
                       "export the model with a shorter loop");
    }
    carried.insert(carried.begin(), {writer.integers({}, {turn}), condition});
    const Terms outputs = context.run(body, carried);
    condition = outputs.front();
    const auto first_collected = outputs.end() - std::ssize(collected);
    carried.assign(outputs.begin() + 1, first_collected);
    for (Count i = 0; i < std::ssize(collected); ++i) {
      require_valid(first_collected[i]->kind != sequence_kind, "it collects a sequence");
      collected[i].push_back(first_collected[i]);
    }
  }
  for (const Terms& parts : collected) {
    carried.push_back(stacked(writer, parts, 0));
  }
  return carried;
}

}  // namespace

Rules control_rules() {
  return {{"If", branch}, {"Loop", loop}};
}

}  // namespace tilesim::input::onnx
