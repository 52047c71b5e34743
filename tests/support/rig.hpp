#pragma once

#include <deque>

#include "models/compiler/builder/builder.hpp"
#include "models/hardware/barrel.hpp"
#include "models/program/memory/allocation.hpp"
#include "sim/run/simulate.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {

/// Times the program of one chip.
inline Profile simulate(const Program& program, const Machine& machine) {
  return simulate(Deployment{{&program, 1}}, machine);
}

/// The cycles of one tile's launches.
inline Cycles compute_set_cycles(std::span<const Launch> launches, const TileParameters& tile) {
  Counters counters;
  return compute_set_cycles(launches, tile, counters);
}

/// A vertex that presents given work and touches given regions, and computes nothing.
class Probe final : public Vertex {
 public:
  using Operands = std::vector<std::pair<Region, Access>>;

  /// Each iteration of a varying loop adds `growth` bundles to a worker vertex.
  explicit Probe(Work work, Operands operands = {}, Count growth = 0)
      : m_work(std::move(work)), m_operands(std::move(operands)), m_growth(growth) {}

  Codelet codelet() const override { return {"probe"}; }
  Bytes state_bytes() const override { return Bytes(4); }
  void for_each_operand(const OperandVisitor& visit) const override;
  Work work(const WorkContext& context) const override;
  bool work_varies() const override { return m_growth != 0; }
  void run(TileMemory& /*memory*/, const WorkContext& /*context*/) const override {}

 private:
  Work m_work;
  Operands m_operands;
  Count m_growth;
};

/// Builds a program by hand, and runs it with values.
class Rig {
 public:
  explicit Rig(Machine given) : machine(std::move(given)), builder(machine) {}

  /// A preloaded tensor.
  Tensor input(Layout layout, Array values);
  Tensor tensor(Layout layout, ElementType type);
  /// Adds a variable of floats on one tile.
  VariableId variable(Count tile_number, Count elements, const std::string& name = "v");

  /// A compute set of one vertex.
  void launch(Count tile_number, std::unique_ptr<const Vertex> vertex);
  /// A compute set that takes no worker's time, and touches all of some variables.
  void touch(const std::vector<VariableId>& reads, const std::vector<VariableId>& writes);

  /// Verifies the program, and returns each output's values.
  std::vector<Numbers> run(const std::vector<Tensor>& outputs);
  Program finish() { return std::move(builder).finish(); }

  Machine machine;
  Builder builder;
  Program program;  ///< Set by `run`.
  Profile profile;  ///< Set by `run`.

 private:
  std::deque<std::pair<Tensor, Array>> m_inputs;
};

}  // namespace tilesim
