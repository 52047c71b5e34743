#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "models/compiler/names.hpp"
#include "models/compiler/operations.hpp"
#include "models/compiler/ops/table.hpp"
#include "models/compiler/outline.hpp"
#include "models/compiler/schedule/order.hpp"
#include "models/core/limits.hpp"

namespace tilesim {
namespace {

constexpr Count largest_priority = 1'000'000;

/// Makes the graph from the names. What the ops do is read afterwards, in an order that they can
/// run in.
class Resolver {
 public:
  explicit Resolver(Declarations declarations) : m_declarations(std::move(declarations)) {}

  Workload run(const Machine& machine) && {
    connect_all();
    const Machine for_ops = compute_part_of(machine);
    OperationReader reader(m_workload, for_ops, m_declarations.read_matrix);
    for (const auto& [name, alias] : m_declarations.aliases) {
      if (m_names.has_value(alias.target)) {
        reader.expect(m_names.value(alias.target), name, alias);
      }
    }
    Catalogue catalogue(for_ops, m_workload.run.replicas);
    for (const OpId op : runnable_ops(m_graph)) {
      const Node& node = m_nodes[index(op)];
      reader.read(op, node.written.field);
      m_graph[op].definition =
          catalogue.add({node.kind, m_workload.operations[index(op)]}, node.written.field);
    }
    add_portions();
    note_fan_ins();
    m_workload.schedule = make_schedule(m_graph, std::move(catalogue), m_workload.run, machine);
    return std::move(m_workload);
  }

  Outline outline(const Machine& machine) && {
    connect_all();
    std::set<ValueId> typed;
    const auto is_typed = [&](ValueId value) { return typed.contains(value); };
    for (Count source = 0; source < std::ssize(m_workload.sources); ++source) {
      typed.insert(id_at<ValueId>(source));
    }
    const Machine for_ops = compute_part_of(machine);
    OperationReader reader(m_workload, for_ops, m_declarations.read_matrix);
    for (const OpId op : runnable_ops(m_graph)) {
      if (!std::ranges::all_of(m_graph[op].inputs, is_typed)) {
        continue;
      }
      try {
        reader.read(op, m_nodes[index(op)].written.field);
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
    std::vector<ValueId> own_tensors{};
  };

  Machine compute_part_of(Machine machine) const {
    machine.tiles = m_workload.run.compute_tiles(machine).size;
    return machine;
  }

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
    for (const Source& source : m_workload.sources) {
      const bool lasts = source.supply.is_weight || m_workload.run.steps > 1;
      const ValueId value = m_graph.add(Value{source.name, source.type, {}, lasts});
      m_names.add(source.name, source.supply.origin, value, {});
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
    for (std::size_t i = 0; i < m_graph.ops.size(); ++i) {
      const std::vector<ValueId>& inputs = m_graph.ops[i].inputs;
      for (std::size_t input = 0; input < inputs.size(); ++input) {
        const std::optional<Count> terms = m_workload.operations[i]->fan_in(input);
        if (terms && index(inputs[input]) < std::ssize(m_workload.sources)) {
          m_workload.sources[index(inputs[input])].fan_in = terms;
        }
      }
    }
  }

  /// Once every type is known.
  void add_portions() {
    for (Count i = 0; i < std::ssize(m_workload.sources); ++i) {
      m_graph.values[i].portion = {i, whole_box(m_graph.values[i].type.shape)};
      m_graph.supplies.push_back(m_workload.sources[i].supply);
    }
    for (Count i = 0; i < std::ssize(m_graph.outputs); ++i) {
      Output& output = m_graph.outputs[i];
      output.portion = {i, whole_box(m_graph[output.value].type.shape)};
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
    for (const std::string_view role : kind.own_tensors) {
      const std::string label = fmt::format("{}{} ({})", declared.scope.prefix, node.name, role);
      m_workload.sources.push_back({label, {.is_weight = true, .origin = field.origin()}});
      node.own_tensors.push_back(m_graph.add(Value{label, {}, {}, true}));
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
    const auto id = id_at<OpId>(std::ssize(m_graph.ops));
    Op op{scope.prefix + node.name, scope.family + node.name, field.origin()};
    op.part = node.part ? node.part->name : "";
    op.is_view = node.kind->is_view;
    op.asked = read_placement(field, scope.placement);
    op.listed = id;
    if (const std::optional<Field> group = field.find("group")) {
      op.group = scope.prefix + group->text();
    }
    std::optional<ValueId> result;
    if (node.kind->result_count > 0) {
      result = m_graph.add(Value{op.full_name(), {}, id});
      op.results = {*result};
    }
    m_names.add(op.full_name(), op.origin, result, id);
    m_graph.ops.push_back(std::move(op));
    m_workload.kinds.push_back(node.kind);
  }

  std::vector<ValueId> listed_inputs(const Node& node) const {
    const auto& [field, scope] = node.written;
    const std::optional<Field> inputs = field.find("inputs");
    std::vector<ValueId> values;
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

  void connect(Op& op, const Node& node) const {
    const auto& [field, scope] = node.written;
    op.inputs = listed_inputs(node);
    if (node.part) {
      const std::vector<ValueId> listed = std::exchange(op.inputs, {});
      for (const Count position : node.part->inputs) {
        op.inputs.push_back(listed.at(position));
      }
    }
    for (const std::string_view key : node.kind->tensor_keys) {
      if (const std::optional<Field> value = field.find(key); value && !value->is_number()) {
        op.inputs.push_back(m_names.value({*value, scope}));
      }
    }
    op.inputs.insert(op.inputs.end(), node.own_tensors.begin(), node.own_tensors.end());
    add_ordering(op, node.written);
  }

  void add_ordering(Op& op, const Scoped& declared) const {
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
  Workload m_workload;
  Graph& m_graph = m_workload.graph;
  std::vector<Node> m_nodes;  ///< By op.
  Names m_names;
};

}  // namespace

Placement read_placement(const Field& op, Placement outer) {
  const auto read = [&](const char* key, Count count, std::optional<Count> otherwise) {
    const std::optional<Field> field = op.find(key);
    return field ? field->integer(0, count - 1) : otherwise;
  };
  return {read("chip", limits::chips, outer.chip),
          read("execution_phase", limits::execution_phases, outer.execution_phase),
          read("stage", limits::pipeline_stages, outer.stage)};
}

Outline outline_of(Declarations declarations, const Machine& machine) {
  return Resolver(std::move(declarations)).outline(machine);
}

Workload resolve(Declarations declarations, const Machine& machine) {
  return Resolver(std::move(declarations)).run(machine);
}

}  // namespace tilesim
