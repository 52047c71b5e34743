#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/compile/compile.hpp"
#include "models/hardware/profile.hpp"
#include "models/memory/allocation.hpp"
#include "models/tensor/array.hpp"

namespace tilesim {

struct SimulatedOp {
  Breakdown cycles;
  Bytes temp_bytes;
};

struct MemoryResult {
  bool fits = true;
  TileId fullest_tile{};
  TileUsage fullest;
  std::vector<Tenant> tenants;  ///< Of the fullest tile.
  std::vector<Bytes> per_tile;
  Count tiles_over = 0;
};

struct Simulation {
  Profile profile;
  MemoryResult memory;
  std::vector<SimulatedOp> ops;
};

struct OutputCheck {
  std::string name;
  double error = 0;
  double tolerance = 0;
  bool is_blank = false;  ///< The reference is all zeros or infinities.

  bool passed() const { return error <= tolerance; }
  /// Whether a wrong program might have passed too.
  bool proves_little() const { return is_blank || 2 * tolerance > 1; }
};

struct NamedArray {
  std::string name;
  Array values;
};

struct ScheduledOp {
  std::string name;  ///< With its part's, if it is one.
  Count op = 0;
};

/// All that a report says.
struct Result {
  Machine machine;
  Count seed = 0;
  Count steps = 1;
  std::vector<PlannedOp> ops;
  std::vector<ScheduledOp> schedule;
  std::optional<Simulation> simulation{};            ///< Absent from a plan.
  std::optional<std::vector<OutputCheck>> checks{};  ///< If values were checked.
  std::vector<NamedArray> outputs{};                 ///< If values were computed.

  Cycles estimated_cycles() const;
  Count flops() const;
  bool check_passed() const;
  double largest_error() const;
};

/// Simulated less estimated cycles, by what they were spent on.
struct Gap {
  std::array<Cycles, activity_count> by_activity{};

  Gap(const Breakdown& simulated, const Breakdown& estimated);
  Cycles total() const;

  /// The activity that does most to open the gap, in its direction.
  Activity largest_cause() const;
};

/// What would shrink an op's gap, if it runs slower than estimated and its planner knows.
std::string remedy_of(const PlannedOp& planned, const SimulatedOp& simulated);

}  // namespace tilesim
