#include <map>
#include <set>

#include <fmt/core.h>

#include "models/compile/workload.hpp"
#include "models/ops/table.hpp"
#include "models/schedule/order.hpp"

namespace tilesim {
namespace {

class Resolver {
 public:
  Resolver(Declarations declarations, const Machine& machine)
      : m_declarations(std::move(declarations)), m_machine(machine) {}

  Workload run() && {
    m_workload.seed = m_declarations.seed;
    m_workload.sources = std::move(m_declarations.sources);
    for (const Source& source : m_workload.sources) {
      declare(source.name, source.origin);
      m_values[source.name] = add_value({source.name, source.type});
    }
    for (const Field& op : m_declarations.ops) {
      add_op(op);
    }
    for (std::size_t op = 0; op < m_fields.size(); ++op) {
      connect(m_graph.ops[op], m_fields[op], *m_workload.kinds[op]);
    }
    m_graph.outputs = m_declarations.outputs ? named(*m_declarations.outputs) : unread_results();
    m_workload.order = order_ops(m_graph);
    m_workload.operations.resize(m_fields.size());
    for (const Unit& unit : m_workload.order) {
      std::ranges::for_each(unit, [&](OpId op) { read_operation(op); });
    }
    m_workload.graph = std::move(m_graph);
    return std::move(m_workload);
  }

 private:
  void declare(const std::string& name, const Origin& origin) {
    if (name.empty()) {
      throw InputError(origin, "a name is empty", "give each tensor and op a name");
    }
    if (const auto [first, is_new] = m_declared.try_emplace(name, origin); !is_new) {
      throw InputError(
          origin, fmt::format("the name '{}' is already used at {}", name, first->second.text()),
          "give each tensor and op its own");
    }
  }

  ValueId add_value(Value value) {
    m_graph.values.push_back(std::move(value));
    return id_at<ValueId>(std::ssize(m_graph.values) - 1);
  }

  void add_op(const Field& listed) {
    const std::optional<Field> name = listed.find("name");
    const Field field = name ? Field(listed.setting(), "ops." + name->text()) : listed;
    const OpKind& kind = op_kind(field.require("op", "say what the op is, as in op: reduce"));
    Words keys{"name", "op"};
    keys.insert(keys.end(), kind.keys.begin(), kind.keys.end());
    field.allow_only(keys);

    Op op{field.require("name", "name the op's result, as in name: y").text(), field.origin()};
    declare(op.name, op.origin);
    if (const std::optional<Field> group = field.find("group")) {
      op.group = group->text();
    }
    if (kind.result_count > 0) {
      op.results = {add_value({op.name, {}, id_at<OpId>(std::ssize(m_graph.ops))})};
      m_values[op.name] = op.results.front();
    }
    m_graph.ops.push_back(std::move(op));
    m_workload.kinds.push_back(&kind);
    m_fields.push_back(field);
  }

  ValueId value_named(const Field& field) const {
    const auto found = m_values.find(field.text());
    if (found != m_values.end()) {
      return found->second;
    }
    if (m_declared.contains(field.text())) {
      field.refuse(fmt::format("op '{}' has no result", field.text()), "leave it out here");
    }
    Words names;
    for (const auto& [name, value] : m_values) {
      names.push_back(name);
    }
    field.refuse(fmt::format("no tensor or op is named '{}'", field.text()),
                 suggestion(field.text(), names));
  }

  void connect(Op& op, const Field& field, const OpKind& kind) const {
    const std::optional<Field> inputs = field.find("inputs");
    for (const Field& input : inputs ? inputs->items() : std::vector<Field>{}) {
      op.inputs.push_back(value_named(input));
    }
    const Count given = std::ssize(op.inputs);
    const auto [least, most] = kind.input_count;
    if (given < least || given > most) {
      inputs.value_or(field).refuse(
          fmt::format("{} cannot take {}", kind.name, counted(given, "input")),
          least == most ? fmt::format("list {} under inputs", least)
                        : fmt::format("list {} to {} under inputs", least, most));
    }
    for (const std::string_view key : kind.tensor_keys) {
      if (const std::optional<Field> value = field.find(key); value && !value->is_number()) {
        op.inputs.push_back(value_named(*value));
      }
    }
  }

  std::vector<ValueId> named(std::span<const Field> names) const {
    std::vector<ValueId> values;
    std::set<ValueId> seen;
    for (const Field& name : names) {
      // An op without a result always runs, so naming it asks for nothing more.
      const bool is_bare_op = m_declared.contains(name.text()) && !m_values.contains(name.text());
      if (!is_bare_op && seen.insert(value_named(name)).second) {
        values.push_back(value_named(name));
      }
    }
    return values;
  }

  std::vector<ValueId> unread_results() const {
    const std::vector<Count> uses = m_graph.use_counts();
    std::vector<ValueId> values;
    for (const Op& op : m_graph.ops) {
      std::ranges::copy_if(op.results, std::back_inserter(values),
                           [&](ValueId result) { return uses[index(result)] == 0; });
    }
    return values;
  }

  void read_operation(OpId id) {
    const Op& op = m_graph[id];
    const Field& field = m_fields[index(id)];
    OpContext context{{}, m_machine, m_workload.seed};
    for (const ValueId input : op.inputs) {
      context.inputs.push_back({m_graph[input].type, index(input)});
    }
    std::unique_ptr<Operation>& operation = m_workload.operations[index(id)];
    blaming(op.origin, field.path(), [&] {
      operation = m_workload.kinds[index(id)]->read(field, context);
      const std::vector<TensorType> types = operation->result_types();
      for (std::size_t i = 0; i < types.size(); ++i) {
        check_limits(types[i].shape);
        m_graph.values[index(op.results[i])].type = types[i];
      }
    });
  }

  Declarations m_declarations;
  const Machine& m_machine;
  Workload m_workload;
  Graph m_graph;
  std::vector<Field> m_fields;
  std::map<std::string, Origin> m_declared;
  std::map<std::string, ValueId> m_values;
};

}  // namespace

Workload resolve(Declarations declarations, const Machine& machine) {
  return Resolver(std::move(declarations), machine).run();
}

}  // namespace tilesim
