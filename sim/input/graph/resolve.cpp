#include "sim/input/graph/resolve.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "models/compiler/schedule/order.hpp"
#include "models/core/limits.hpp"
#include "sim/input/graph/index_sources.hpp"
#include "sim/input/graph/names.hpp"
#include "sim/input/graph/operations.hpp"
#include "sim/input/graph/trained_weights.hpp"
#include "sim/input/graph/updates.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

constexpr Count largest_priority = 1'000'000;

/// Makes the graph from the names. What the ops do is read afterwards, in an order that they can
/// run in.
class Resolver {
 public:
  explicit Resolver(Declarations declarations) : m_declarations(std::move(declarations)) {}

  compiler::Workload run(Count tiles) && {
    connect_all();
    OperationReader reader(m_workload, m_builder, m_declarations, tiles);
    for (const auto& [name, alias] : m_declarations.aliases) {
      if (m_names.has_value(alias.target)) {
        reader.expect(m_names.value(alias.target), name, alias);
      }
    }
    for (const compiler::OpId op : compiler::runnable_ops(m_graph)) {
      const Node& node = m_nodes[index(op)];
      reader.read(op, *node.kind, node.written.field);
    }
    note_fan_ins();
    note_index_ranges(m_workload);
    declare_updates(m_workload, m_declarations.updates, m_names);
    if (const std::optional<Field>& loss = m_declarations.loss) {
      declare_training(m_workload, *loss, loss_named(*loss));
    }
    return std::move(m_workload);
  }

  GraphPreview preview(Count tiles) && {
    connect_all();
    std::set<compiler::ValueId> typed;
    const auto is_typed = [&](compiler::ValueId value) { return typed.contains(value); };
    for (Count source = 0; source < std::ssize(m_workload.sources); ++source) {
      typed.insert(id_at<compiler::ValueId>(source));
    }
    OperationReader reader(m_workload, m_builder, m_declarations, tiles);
    for (const compiler::OpId op : compiler::runnable_ops(m_graph)) {
      if (!std::ranges::all_of(m_graph[op].inputs, is_typed)) {
        continue;
      }
      try {
        reader.read(op, *m_nodes[index(op)].kind, m_nodes[index(op)].written.field);
      } catch (const InputError&) {
        continue;  // If the fault remains once the calls are wired, `resolve` reports it.
      }
      typed.insert(m_graph[op].results.begin(), m_graph[op].results.end());
    }
    return {std::move(m_declarations), std::move(m_names), std::move(m_graph), std::move(typed)};
  }

 private:
  /// An op as it was written, or one of its parts.
  struct Node {
    Scoped written;
    std::string name;
    const OpKind* kind = nullptr;
    std::optional<OpPart> part{};
    std::vector<compiler::ValueId> own_weights{};
  };

  void connect_all() {
    m_workload.run = m_declarations.run;
    declare_all();
    for (std::size_t op = 0; op < m_graph.ops.size(); ++op) {
      connect(m_graph.ops[op], m_nodes[op]);
    }
    add_outputs();
  }

  void declare_all() {
    m_workload.sources = std::move(m_declarations.sources);
    for (const compiler::Source& source : m_workload.sources) {
      const bool lasts =
          source.traits.is_weight || m_workload.run.steps > 1 || m_workload.run.train;
      const compiler::ValueId value =
          m_builder.add_value(compiler::Value{source.name, source.type, {}, lasts});
      m_names.add(source.name, source.traits.origin, value, {});
    }
    for (const Scoped& op : m_declarations.ops) {
      add_nodes(op);
    }
    for (const Node& node : m_nodes) {
      add_op(node);
    }
    for (const auto& [name, alias] : m_declarations.aliases) {
      m_names.add_alias(name, alias);
    }
  }

  void note_fan_ins() {
    for (const compiler::Op& op : m_graph.ops) {
      const std::vector<compiler::ValueId>& inputs = op.inputs;
      for (std::size_t input = 0; input < inputs.size(); ++input) {
        const std::optional<Count> terms = op.operation->fan_in(input);
        if (terms && index(inputs[input]) < std::ssize(m_workload.sources)) {
          m_workload.sources[index(inputs[input])].fan_in = terms;
        }
      }
    }
  }

  void add_nodes(const Scoped& declared) {
    const std::optional<Field> name = declared.field.find("name");
    const Field field =
        name ? Field(declared.field.setting(), "ops." + declared.scope.prefix + name->text())
             : declared.field;
    const OpKind& kind = op_kind(field.require("op", "say what the op is, as in op: matmul"));
    Words keys = graph_keys();
    keys.emplace_back("op");
    keys.insert(keys.end(), kind.keys.begin(), kind.keys.end());
    field.allow_only(keys);

    Node node{{field, declared.scope},
              field.require("name", "name the op's result, as in name: y").text(),
              &kind};
    for (const std::string_view role : kind.own_weights) {
      const std::string label = fmt::format("{}{} ({})", declared.scope.prefix, node.name, role);
      const bool is_frozen = !node.own_weights.empty() || read_flag(field, "frozen");
      m_workload.sources.push_back(
          {label, {.is_weight = true, .origin = field.origin(), .is_frozen = is_frozen}});
      node.own_weights.push_back(m_builder.add_value(compiler::Value{label, {}, {}, true}));
    }
    if (kind.parts == nullptr) {
      m_nodes.push_back(node);
      return;
    }
    for (const OpPart& part : kind.parts(field)) {
      node.part = part;
      m_nodes.push_back(node);
    }
  }

  void add_op(const Node& node) {
    const auto& [field, scope] = node.written;
    const auto id = id_at<compiler::OpId>(std::ssize(m_graph.ops));
    compiler::Op op{scope.prefix + node.name, scope.family + node.name, field.origin()};
    op.part = node.part ? node.part->name : "";
    op.requested = read_placement(field, scope.placement);
    op.call_repeat = scope.call_repeat;
    op.listed = id;
    if (const std::optional<Field> group = field.find("group")) {
      op.group = scope.prefix + group->text();
    }
    const std::string name = op.full_name();
    std::vector<std::string> result_names;
    for (const std::string_view suffix : node.kind->results) {
      result_names.push_back(qualified_name(name, suffix));
    }
    const std::vector<compiler::ValueId>& results =
        m_graph[m_builder.declare_op(std::move(op), result_names)].results;
    for (std::size_t i = 0; i < results.size(); ++i) {
      m_names.add(result_names[i], field.origin(), results[i], id);
    }
    if (results.empty()) {
      m_names.add(name, field.origin(), std::nullopt, id);
    }
  }

  std::vector<compiler::ValueId> listed_inputs(const Node& node) const {
    const auto& [field, scope] = node.written;
    const std::optional<Field> inputs = field.find("inputs");
    std::vector<compiler::ValueId> values;
    for (const Field& input : inputs ? inputs->items() : std::vector<Field>{}) {
      values.push_back(m_names.value({input, scope}));
    }
    const Count given = std::ssize(values);
    const auto [least, most] = node.kind->input_count;
    if (given < least || given > most) {
      inputs.value_or(field).refuse(
          fmt::format("{} cannot take {}", node.kind->name, counted(given, "input")),
          least == most ? fmt::format("list {} under inputs", least)
                        : fmt::format("list {} to {} under inputs", least, with_commas(most)));
    }
    return values;
  }

  void connect(compiler::Op& op, const Node& node) const {
    const auto& [field, scope] = node.written;
    op.inputs = listed_inputs(node);
    if (node.part) {
      const std::vector<compiler::ValueId> listed = std::exchange(op.inputs, {});
      for (const Count position : node.part->inputs) {
        op.inputs.push_back(listed.at(position));
      }
    }
    for (const std::string_view key : node.kind->tensor_keys) {
      if (const std::optional<Field> value = field.find(key); value && !value->is_number()) {
        op.inputs.push_back(m_names.value({*value, scope}));
      }
    }
    op.inputs.insert(op.inputs.end(), node.own_weights.begin(), node.own_weights.end());
    add_ordering(op, node.written);
  }

  void add_ordering(compiler::Op& op, const Scoped& declared) const {
    const auto& [field, scope] = declared;
    if (const std::optional<Field> after = field.find("after")) {
      for (const Field& earlier : after->items()) {
        op.after.push_back(m_names.op({earlier, scope}));
      }
    }
    if (const std::optional<Field> partner = field.find("tied_to")) {
      op.tied_to = m_names.op({*partner, scope});
      op.after.push_back(*op.tied_to);
    }
    if (const std::optional<Field> priority = field.find("priority")) {
      op.priority = priority->integer(-largest_priority, largest_priority);
    }
  }

  /// The loss's value. If the name is unknown, the error lists the outputs, since an imported
  /// model's are hard to guess.
  compiler::ValueId loss_named(const Field& name) const {
    constexpr std::size_t most_listed = 4;
    const std::vector<std::string>& outputs = m_workload.output_names;
    try {
      return m_names.value({name, {}});
    } catch (const InputError&) {
      if (outputs.empty() || outputs.size() > most_listed) {
        throw;
      }
      name.refuse(fmt::format("no op's result is named '{}'", name.text()),
                  fmt::format("name one, such as the output '{}'", fmt::join(outputs, "' or '")));
    }
  }

  void add_outputs() {
    std::set<std::string_view> seen;
    for (const auto& [name, location] : m_declarations.outputs) {
      // An op without a result always runs, so naming it asks for nothing more.
      if (m_names.has_value({name, {}}) && seen.insert(name.text()).second) {
        m_graph.outputs.push_back({m_names.value({name, {}}), location, {}, name.origin()});
        m_workload.output_names.push_back(name.text());
      }
    }
  }

  Declarations m_declarations;
  compiler::Workload m_workload;
  compiler::Graph& m_graph = m_workload.graph;
  compiler::ir::Builder m_builder{m_graph};
  std::vector<Node> m_nodes;  ///< The node of each op of the graph.
  Names m_names;
};

}  // namespace

compiler::Placement read_placement(const Field& op, compiler::Placement outer) {
  const auto read = [&](const char* key, Count count, std::optional<Count> otherwise) {
    const std::optional<Field> field = op.find(key);
    return field ? field->integer(0, count - 1) : otherwise;
  };
  return {read("chip", limits::chips, outer.chip),
          read("execution_phase", limits::execution_phases, outer.execution_phase),
          read("stage", limits::pipeline_stages, outer.stage)};
}

GraphPreview preview_of(Declarations declarations, Count tiles) {
  return Resolver(std::move(declarations)).preview(tiles);
}

compiler::Workload resolve(Declarations declarations, Count tiles) {
  return Resolver(std::move(declarations)).run(tiles);
}

}  // namespace tilesim::input
