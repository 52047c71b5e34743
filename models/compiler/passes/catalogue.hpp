#pragma once

#include <deque>
#include <map>

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/ops/operation.hpp"

namespace tilesim {

/// What a planned op computes.
struct Definition {
  const OpKind* kind = nullptr;
  std::shared_ptr<const Operation> operation;
};

/// The definitions of a graph's ops, and new ones for the ops that passes add. Equal requests get
/// one definition, and so share a plan.
class Catalogue {
 public:
  /// Each key has one word, or a list of numbers.
  using Keys = std::vector<std::pair<std::string, std::variant<std::string, std::vector<Count>>>>;

  Catalogue(const Machine& machine, Count replicas) : m_machine(machine), m_replicas(replicas) {}

  /// `field` is what it was read from, and must outlive the catalogue.
  DefinitionId add(Definition definition, std::optional<Field> field = std::nullopt);

  /// The same op, read again for other inputs.
  DefinitionId reread(DefinitionId original, std::vector<OpInput> inputs,
                      std::optional<Shape> sliced_result = std::nullopt);

  /// An op as a user would write it.
  DefinitionId written(std::string_view kind, const Keys& keys, std::vector<OpInput> inputs);

  const Definition& operator[](DefinitionId id) const { return m_definitions[index(id)]; }
  std::vector<Definition> definitions() && { return std::move(m_definitions); }

 private:
  DefinitionId read(const OpKind& kind, const Field& field, std::vector<OpInput> inputs,
                    std::optional<Shape> sliced_result);

  const Machine& m_machine;
  Count m_replicas;
  Memo m_memo;
  std::vector<Definition> m_definitions;
  std::vector<std::optional<Field>> m_fields;  ///< By definition.
  std::map<const Operation*, DefinitionId> m_added;
  std::map<std::string, DefinitionId> m_known;
  std::deque<Setting> m_settings;
};

/// The inputs of an op, as reading it needs them.
std::vector<OpInput> inputs_of(const Graph& graph, std::span<const ValueId> values);

/// An op that a pass adds.
struct Helper {
  std::string part;
  std::string_view kind;
  Catalogue::Keys keys;
  std::vector<ValueId> inputs;
  std::optional<ValueId> result{};
};

/// Adds an op that is written so, beside `model`: it takes that one's name, context and slice, and
/// is charged as that is. Its result is `result`, or else a new value. Returns the result.
ValueId add_helper(Graph& graph, Catalogue& catalogue, const Op& model, const Helper& helper);

}  // namespace tilesim
