#pragma once

#include "models/compiler/planners/reduction/plan.hpp"

namespace tilesim::compiler::reduction {

/// Collects a plan's variables while it is being made, and knows the machine and tiles that it is
/// for.
class PlanBuilder {
 public:
  PlanBuilder(const Machine& machine, TileSet tiles) : m_machine(machine), m_tiles(tiles) {}

  const Machine& machine() const { return m_machine; }
  TileSet tiles() const { return m_tiles; }
  const PlanVariable& operator[](VariableId id) const { return m_variables[index(id)]; }

  VariableId add(PlanVariable variable);
  PlanTensor add_tensor(SharedLayout layout, ElementType type);

  std::vector<PlanVariable> take_variables() && { return std::move(m_variables); }

 private:
  const Machine& m_machine;
  TileSet m_tiles;
  std::vector<PlanVariable> m_variables;
};

/// Throws an InputError if a reduction would fall into more parts than the limit.
void check_parts(Count parts);

}  // namespace tilesim::compiler::reduction
