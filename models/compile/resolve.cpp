#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "models/compile/names.hpp"
#include "models/compile/workload.hpp"
#include "models/ops/table.hpp"
#include "models/schedule/order.hpp"

namespace tilesim {
namespace {

constexpr Count largest_priority = 1'000'000;

/// The keys of any op. They say where it stands in the graph, and not what it does.
const Words& graph_keys() {
  static const Words keys{"name", "inputs", "after", "tied_to", "priority"};
  return keys;
}

void append_setting(std::string& text, const Setting& setting) {
  text += fmt::format("({}:{}{}:{}", setting.key.size(), setting.key, setting.text.size(),
                      setting.text);
  for (const Setting& child : setting.children) {
    append_setting(text, child);
  }
  text += ')';
}

/// Equal for two ops that do the same.
std::string signature_of(const Field& op, const OpContext& context) {
  std::string text;
  for (const Setting& entry : op.setting().children) {
    if (std::ranges::find(graph_keys(), entry.key) == graph_keys().end()) {
      append_setting(text, entry);
    }
  }
  for (const OpInput& input : context.inputs) {
    text += bracketed(input.type.shape) += name_of(input.type.element);
  }
  return text;
}

class Resolver {
 public:
  Resolver(Declarations declarations, const Machine& machine)
      : m_declarations(std::move(declarations)), m_machine(machine) {}

  Workload run() && {
    m_workload.seed = m_declarations.seed;
    m_workload.steps = m_declarations.steps;
    declare_all();
    for (std::size_t op = 0; op < m_graph.ops.size(); ++op) {
      connect(m_graph.ops[op], m_declarations.ops[op], *m_workload.kinds[op]);
    }
    add_outputs();
    infer_types();
    m_workload.order = best_order(m_graph);
    m_workload.graph = std::move(m_graph);
    return std::move(m_workload);
  }

 private:
  void declare_all() {
    m_workload.sources = std::move(m_declarations.sources);
    for (const Source& source : m_workload.sources) {
      const bool lasts = source.weight || m_workload.steps > 1;
      m_names.add(source.name, source.origin, add_value({source.name, source.type, {}, lasts}), {});
    }
    for (Scoped& op : m_declarations.ops) {
      add_op(op);
    }
    for (const auto& [name, alias] : m_declarations.aliases) {
      m_names.add_alias(name, alias);
    }
  }

  ValueId add_value(Value value) {
    m_graph.values.push_back(std::move(value));
    return id_at<ValueId>(std::ssize(m_graph.values) - 1);
  }

  void add_op(Scoped& declared) {
    Field& field = declared.field;
    const Scope& scope = declared.scope;
    if (const std::optional<Field> name = field.find("name")) {
      field = Field(field.setting(), "ops." + scope.prefix + name->text());
    }
    const OpKind& kind = op_kind(field.require("op", "say what the op is, as in op: matmul"));
    Words keys = graph_keys();
    keys.emplace_back("op");
    keys.insert(keys.end(), kind.keys.begin(), kind.keys.end());
    field.allow_only(keys);

    const std::string& name = field.require("name", "name the op's result, as in name: y").text();
    const auto id = id_at<OpId>(std::ssize(m_graph.ops));
    Op op{scope.prefix + name, scope.family + name, field.origin()};
    op.is_view = kind.is_view;
    if (const std::optional<Field> group = field.find("group")) {
      op.group = scope.prefix + group->text();
    }
    if (kind.result_count > 0) {
      op.results = {add_value({op.name, {}, id})};
    }
    m_names.add(op.name, op.origin,
                op.results.empty() ? std::nullopt : std::optional(op.results.front()), id);
    m_graph.ops.push_back(std::move(op));
    m_workload.kinds.push_back(&kind);
  }

  void connect(Op& op, const Scoped& declared, const OpKind& kind) const {
    const auto& [field, scope] = declared;
    const std::optional<Field> inputs = field.find("inputs");
    for (const Field& input : inputs ? inputs->items() : std::vector<Field>{}) {
      op.inputs.push_back(m_names.value({input, scope}));
    }
    const Count given = std::ssize(op.inputs);
    const auto [least, most] = kind.input_count;
    if (given < least || given > most) {
      inputs.value_or(field).refuse(
          fmt::format("{} cannot take {}", kind.name, counted(given, "input")),
          least == most ? fmt::format("list {} under inputs", least)
                        : fmt::format("list {} to {} under inputs", least, with_commas(most)));
    }
    for (const std::string_view key : kind.tensor_keys) {
      if (const std::optional<Field> value = field.find(key); value && !value->is_number()) {
        op.inputs.push_back(m_names.value({*value, scope}));
      }
    }
    add_ordering(op, declared);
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

  void infer_types() {
    for (const auto& entry : m_declarations.aliases) {
      if (m_names.has_value(entry.second.target)) {
        m_aliases_of.emplace(m_names.value(entry.second.target), &entry);
      }
    }
    for (Count i = 0; i < std::ssize(m_workload.sources); ++i) {
      check_aliases(id_at<ValueId>(i));
    }
    m_workload.operations.resize(m_graph.ops.size());
    for (const Unit& unit : runnable_order(m_graph)) {
      std::ranges::for_each(unit, [&](OpId op) { read_operation(op); });
    }
  }

  void check_aliases(ValueId id) const {
    const Value& value = m_graph[id];
    for (auto [entry, end] = m_aliases_of.equal_range(id); entry != end; ++entry) {
      const auto& [name, alias] = *entry->second;
      const TensorType declared{alias.shape.value_or(value.type.shape),
                                alias.type.value_or(value.type.element)};
      if (declared != value.type) {
        throw InputError(
            alias.origin,
            fmt::format("'{}' is declared as {} {}, but is given '{}', which is {} {}", name,
                        name_of(declared.element), bracketed(declared.shape), value.name,
                        name_of(value.type.element), bracketed(value.type.shape)),
            "make them agree through the call's params, or leave the shape and dtype out here");
      }
    }
  }

  void read_operation(OpId id) {
    const Op& op = m_graph[id];
    const Field& field = m_declarations.ops[index(id)].field;
    OpContext context{{}, m_machine, m_workload.seed};
    for (const ValueId input : op.inputs) {
      context.inputs.push_back({m_graph[input].type, index(input)});
    }
    std::shared_ptr<const Operation>& operation = m_workload.operations[index(id)];
    blaming(op.origin, field.path(), [&] {
      // The ops of a group tell their inputs apart, and so share nothing.
      auto& known = op.group.empty() ? m_operations[signature_of(field, context)] : operation;
      if (!known) {
        known = m_workload.kinds[index(id)]->read(field, context);
      }
      operation = known;
      const std::vector<TensorType> types = operation->result_types();
      for (std::size_t i = 0; i < types.size(); ++i) {
        check_limits(types[i].shape);
        m_graph.values[index(op.results[i])].type = types[i];
        check_aliases(op.results[i]);
      }
    });
  }

  Declarations m_declarations;
  const Machine& m_machine;
  Workload m_workload;
  Graph m_graph;
  Names m_names;
  std::multimap<ValueId, const std::pair<std::string, Alias>*> m_aliases_of;
  std::map<std::string, std::shared_ptr<const Operation>> m_operations;  ///< By signature.
};

}  // namespace

Workload resolve(Declarations declarations, const Machine& machine) {
  return Resolver(std::move(declarations), machine).run();
}

}  // namespace tilesim
