// The Builder's methods for making fragments and appending them to a program.
#include <algorithm>

#include "models/compiler/builder/builder.hpp"

namespace tilesim::compiler {
namespace {

/// How far a fragment's statements and functions are renumbered when it is appended.
struct Offsets {
  Count statements = 0;
  Count functions = 0;
};

Sequence renumbered(Sequence sequence, Offsets offsets) {
  for (Node& node : sequence) {
    if (auto* statement = std::get_if<StatementId>(&node.content)) {
      *statement = id_at<StatementId>(index(*statement) + offsets.statements);
    } else if (auto* call = std::get_if<Call>(&node.content)) {
      call->function = id_at<FunctionId>(index(call->function) + offsets.functions);
    } else {
      auto& loop = std::get<Repeat>(node.content);
      loop.body = renumbered(std::move(loop.body), offsets);
    }
  }
  return sequence;
}

/// The binding that applies `inner` and then `outer`, for a statement of a nested fragment.
std::shared_ptr<const Binding> composed(const Binding& inner, const Binding& outer) {
  Binding both;
  for (const VariableList& variables : inner.by_storage) {
    both.by_storage.push_back(outer(variables));
  }
  return std::make_shared<const Binding>(std::move(both));
}

}  // namespace

Builder Builder::for_fragment() const {
  Builder builder(m_machine);
  builder.run_on(tiles());
  return builder;
}

VariableTable Builder::table_of(const VariableList& variables) const {
  VariableTable table;
  for (const VariableId variable : variables.expanded()) {
    table.push_back(m_program[variable]);
  }
  return table;
}

std::vector<VariableId> Builder::add_parameter(VariableTable variables) {
  ensure(m_parameters++ == std::ssize(m_program.storages), "a parameter follows other storage");
  const auto table = std::make_shared<const VariableTable>(std::move(variables));
  return add_storage({.name = "argument", .variables = table}).expanded();
}

Tensor Builder::add_parameter(SharedLayout layout, ElementType type) {
  std::vector<VariableId> variables = add_parameter(variables_for(*layout, type));
  return {std::move(layout), type, std::move(variables)};
}

Fragment Builder::finish_fragment(std::vector<VariableList> results) && {
  const Count parameters = m_parameters;
  return {std::move(*this).finish(), parameters, std::move(results)};
}

void Builder::check_argument(const VariableList& argument, const VariableTable& parameter) const {
  ensure(argument.size() == std::ssize(parameter), "an argument is not of its parameter's size");
  for (const VariableList::Run& run : argument.runs()) {
    const std::span<const Variable> table = *m_program[storage_of(run.first)].variables;
    ensure(std::ranges::equal(table.subspan(position_in_storage(run.first), run.count),
                              std::span(parameter).subspan(run.start, run.count)),
           "an argument does not lie as its parameter does");
  }
}

std::shared_ptr<const Binding> Builder::bind(const Fragment& fragment,
                                             std::span<const VariableList> arguments) {
  ensure(std::ssize(arguments) == fragment.parameters, "a fragment has other parameters");
  const std::span<const Storage> storages = fragment.program.storages;
  Binding binding;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    check_argument(arguments[i], *storages[i].variables);
    binding.by_storage.push_back(arguments[i]);
  }
  for (Storage storage : storages.subspan(arguments.size())) {
    storage.owner = m_owner;
    if (storage.name.empty()) {
      storage.name = m_owner_name;
    }
    binding.by_storage.push_back(storage.variables->empty() ? VariableList()
                                                            : add_storage(std::move(storage)));
  }
  return std::make_shared<const Binding>(std::move(binding));
}

void Builder::append_statements(const Program& fragment,
                                const std::shared_ptr<const Binding>& binding) {
  std::map<const Binding*, std::shared_ptr<const Binding>> bindings{{nullptr, binding}};
  for (Statement statement : fragment.statements) {
    std::shared_ptr<const Binding>& own = bindings[statement.binding.get()];
    if (!own) {
      own = composed(*statement.binding, *binding);
    }
    statement.tiles = id_of(fragment[statement.tiles]);
    statement.owner = m_owner;
    statement.action = id_of(fragment.actions[index(statement.action)]);
    statement.binding = own;
    m_program.statements.push_back(std::move(statement));
  }
}

std::vector<VariableList> Builder::append(const Fragment& fragment,
                                          std::span<const VariableList> arguments) {
  const std::shared_ptr<const Binding> binding = bind(fragment, arguments);
  const Offsets offsets{std::ssize(m_program.statements), std::ssize(m_program.functions)};
  append_statements(fragment.program, binding);
  for (const Sequence& function : fragment.program.functions) {
    m_program.functions.push_back(renumbered(function, offsets));
  }
  std::ranges::move(renumbered(fragment.program.main, offsets), std::back_inserter(m_program.main));
  std::vector<VariableList> results;
  for (const VariableList& result : fragment.results) {
    results.push_back((*binding)(result));
  }
  return results;
}

}  // namespace tilesim::compiler
