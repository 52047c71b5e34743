#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <vector>

#include "models/hardware/counters.hpp"

namespace tilesim::hardware {

/// Every cycle of every tile is in exactly one of these.
enum class TileState : std::uint8_t { Compute, Exchange, Host, Link, Sync, Idle };

inline constexpr auto tile_state_names =
    std::to_array<std::string_view>({"compute", "exchange", "host", "link", "sync", "idle"});

struct StateCycles {
  std::array<Cycles, tile_state_names.size()> cycles{};

  Cycles& operator[](TileState state) { return cycles.at(index(state)); }
  Cycles operator[](TileState state) const { return cycles.at(index(state)); }
  Cycles total() const { return std::accumulate(cycles.begin(), cycles.end(), Cycles(0)); }
  void add(const StateCycles& other, Count times = 1) {
    for (std::size_t state = 0; state < cycles.size(); ++state) {
      cycles.at(state) += other.cycles.at(state) * times;
    }
  }
  bool operator==(const StateCycles&) const = default;
};

/// How far a statement advanced the latest finish time of its tile set, over all its executions.
struct StatementCycles {
  Cycles total;
  Cycles in_sync;   ///< The part of `total` between the last tile's arrival and the release.
  Cycles waited{};  ///< Time spent waiting for other chips, before `total` begins.
  Count runs = 0;   ///< How often it ran. A function's markers are not counted.

  void add(const StatementCycles& other, Count times) {
    total += other.total * times;
    in_sync += other.in_sync * times;
    waited += other.waited * times;
    runs = checked_sum(runs, checked_product(other.runs, times));
  }
  bool operator==(const StatementCycles&) const = default;
};

/// What the hardware measured in one run.
struct Profile {
  Cycles cycles;
  Cycles step_cycles;  ///< One iteration of the step loop, once it is steady, or else the longest.
  Cycles first_step_cycles;  ///< Until the first step has left the last stage of any pipeline.
  StateCycles all_tiles;     ///< Summed over every chip.
  Counters counters;

  // These divide `counters`, and so are summed over the replicas.
  std::vector<Counters> chip_counters;   ///< By chip of a replica.
  std::vector<Counters> owner_counters;  ///< By the op that owns the statements.

  // These cover one replica. All have the same.
  std::vector<StateCycles> tiles;           ///< By tile, chip after chip.
  std::vector<StatementCycles> statements;  ///< By statement, through each chip's program in turn.
  std::vector<Cycles> chip_cycles;          ///< When each chip ended.
  /// For each statement whose work varies, in their order. Any other counts the same in every run.
  std::vector<Counters> varying_counters;

  bool operator==(const Profile&) const = default;
};

}  // namespace tilesim::hardware
