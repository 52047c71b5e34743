#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "models/compile/names.hpp"
#include "models/compile/operations.hpp"
#include "models/ops/table.hpp"
#include "models/schedule/order.hpp"

namespace tilesim {
namespace {

constexpr Count largest_priority = 1'000'000;

/// Makes the graph from the names. What the ops do is read afterwards, in an order that they can
/// run in.
class Resolver {
 public:
  explicit Resolver(Declarations declarations) : m_declarations(std::move(declarations)) {}

  Workload run(const Machine& machine) && {
    m_workload.seed = m_declarations.seed;
    m_workload.steps = m_declarations.steps;
    declare_all();
    for (std::size_t op = 0; op < m_graph.ops.size(); ++op) {
      connect(m_graph.ops[op], m_nodes[op]);
    }
    add_outputs();
    OperationReader reader(m_workload, machine, m_declarations.read_matrix);
    for (const auto& [name, alias] : m_declarations.aliases) {
      if (m_names.has_value(alias.target)) {
        reader.expect(m_names.value(alias.target), name, alias);
      }
    }
    for (const Unit& unit : runnable_order(m_graph)) {
      for (const OpId op : unit) {
        reader.read(op, m_nodes[index(op)].written.field);
      }
    }
    m_workload.order = best_order(m_graph);
    return std::move(m_workload);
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

  void declare_all() {
    m_workload.sources = std::move(m_declarations.sources);
    for (const Source& source : m_workload.sources) {
      const bool lasts = source.weight || m_workload.steps > 1;
      m_names.add(source.name, source.origin, add_value({source.name, source.type, {}, lasts}), {});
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

  ValueId add_value(Value value) {
    m_graph.values.push_back(std::move(value));
    return id_at<ValueId>(std::ssize(m_graph.values) - 1);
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
      m_workload.sources.push_back({.name = label, .origin = field.origin(), .weight = true});
      node.own_tensors.push_back(add_value({label, {}, {}, true}));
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
    if (const std::optional<Field> group = field.find("group")) {
      op.group = scope.prefix + group->text();
    }
    std::optional<ValueId> result;
    if (node.kind->result_count > 0) {
      result = add_value({op.full_name(), {}, id});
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
    for (const Field& name : m_declarations.outputs) {
      // An op without a result always runs, so naming it asks for nothing more.
      if (m_names.has_value({name, {}}) && seen.insert(name.text()).second) {
        m_graph.outputs.push_back(m_names.value({name, {}}));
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

Workload resolve(Declarations declarations, const Machine& machine) {
  return Resolver(std::move(declarations)).run(machine);
}

}  // namespace tilesim
