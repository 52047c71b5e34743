#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "models/core/units.hpp"

namespace tilesim {

/// Instructions that hold the floating-point pipeline for several worker cycles.
enum class SlowOp : std::uint8_t { Exp, Log, Divide, Sqrt, Tanh };
inline constexpr Count slow_op_count = 5;

/// Worker cycles of one slow instruction, which takes one float or two halves.
struct SlowOpCycles {
  Count on_float = 0;
  Count on_half = 0;
};

/// The matrix unit's input type and partials type.
enum class MatrixMode : std::uint8_t { HalfToHalf, HalfToFloat, FloatToFloat, Fp8ToHalf };
inline constexpr Count matrix_mode_count = 4;

/// The costs that differ between releases of the vendor's library.
struct LibraryParameters {
  Count copy_entry = 0;  ///< Worker cycles.
  Count reduction_slowdown = 1;
  Cycles reduction_cycles;
};

struct TileParameters {
  Bytes memory;
  Count workers = 0;
  Count pipeline_depth = 0;
  Bytes load_bytes;
  Bytes store_bytes;
  Bytes vector_bytes;
  std::array<SlowOpCycles, slow_op_count> slow_ops{};
  Count amp_units = 0;
  /// Multiply-adds per matrix unit and worker cycle, by MatrixMode. 0 if the tile lacks the mode.
  std::array<Count, matrix_mode_count> amp_macs{};
  Cycles launch_cycles;
  Cycles vertex_launch_cycles;
  Cycles local_sync_cycles;
  LibraryParameters library;

  /// The clocks of one worker cycle. Workers take turns, and a worker's next bundle cannot start
  /// before its previous one has left the pipeline.
  Cycles worker_period() const { return Cycles(std::max(workers, pipeline_depth)); }
};

struct ExchangeParameters {
  Count bytes_per_cycle = 0;
  Count tiles_per_bus = 0;
  Bytes shortest_run;
  Count columns = 0;
  Count tiles_per_group = 0;
  Cycles base_latency;
  Cycles group_latency;
  Cycles column_latency;
};

struct SyncParameters {
  Cycles cycles;
  Cycles global_cycles;
  Picoseconds card_latency;
};

/// The tile memory that a program needs in addition to its data.
struct OverheadParameters {
  Bytes stack;
  Bytes vertex_code;
  Bytes control_code;
  Bytes exchange_code;
};

struct HostParameters {
  BytesPerSecond bandwidth;
  BytesPerSecond gateway_bandwidth;
  Picoseconds latency;
  Picoseconds buffer_time;
  Bytes largest_transfer;
};

struct RemoteParameters {
  bool attached = false;  ///< Each chip has its own memory, which it reaches without a gateway.
  BytesPerSecond bandwidth;
  BytesPerSecond gateway_bandwidth;
  Picoseconds latency;
  Bytes largest_transfer;
};

enum class Duplex : std::uint8_t { Full, Half };

/// The gateway, which connects chips to the host, to remote memory and to other link domains.
struct GatewayParameters {
  Count chips = 0;
  Duplex duplex{};
  Bytes packet_in;
  Bytes packet_out;
  Cycles packet_cycles;
  BytesPerSecond link_bandwidth;
  Picoseconds link_latency;
};

enum class Topology : std::uint8_t { Ladder, Ring, Torus, Full };

struct LinkParameters {
  BytesPerSecond bandwidth;
  Picoseconds latency;
  Topology topology{};
  Count domain_chips = 0;
  Count rung_width = 0;
  Picoseconds rung_extra_latency;
  Picoseconds packet_time;
  Picoseconds turning_packet_time;
  Picoseconds return_packet_time;
};

// These units are small enough that every figure of energy and area is a whole number of them.
using Attojoules = Quantity<struct AttojouleUnit>;
using Microwatts = Quantity<struct MicrowattUnit>;
using SquareNanometres = Quantity<struct SquareNanometreUnit>;
using Millionths = Quantity<struct MillionthUnit>;

inline constexpr Count attojoules_per_joule = 1'000'000'000'000'000'000;
inline constexpr Count microwatts_per_watt = 1'000'000;
inline constexpr Count square_nanometres_per_mm2 = 1'000'000'000'000;
inline constexpr Count millionths_per_one = 1'000'000;

/// The die area of one unit of each resource.
struct AreaParameters {
  bool known = false;
  SquareNanometres sram_mib;
  SquareNanometres matrix_mac;
  SquareNanometres tile;
  SquareNanometres vector_byte;
  SquareNanometres worker;
  SquareNanometres crosspoint;
  SquareNanometres link_gb_per_s;
  SquareNanometres attached_gb_per_s;
  SquareNanometres fixed;
  SquareNanometres largest_die;
};

/// The chip, at a relative voltage of 1, for which the energies and powers are given.
struct ReferenceChip {
  Hertz clock;
  Bytes tile_memory;
  SquareNanometres area;
};

/// The energy of each event that the hardware counts, and the power of a chip at rest.
struct EnergyParameters {
  bool known = false;
  Millionths voltage;
  Hertz voltage_clock;  ///< The clock that this voltage is meant for.
  Microwatts leakage;
  Microwatts clock_power;
  Microwatts rating;
  std::array<Attojoules, matrix_mode_count> flop{};
  Attojoules sram_byte;
  Millionths sram_exponent;
  Bytes bundle_bytes;
  Attojoules sent_byte;
  Attojoules received_byte;
  Attojoules link_byte;
  Attojoules host_byte;
  Attojoules remote_byte;
  Attojoules attached_byte;
  ReferenceChip reference;
};

/// The description of a machine: every hardware parameter, as a plain value.
/// sim/input/machine/keys.cpp gives the meaning and the range of each.
struct Machine {
  std::string name;
  Count chips = 0;
  Count tiles = 0;
  Hertz clock;
  TileParameters tile;
  ExchangeParameters exchange;
  SyncParameters sync;
  OverheadParameters overhead;
  HostParameters host;
  RemoteParameters remote;
  GatewayParameters gateway;
  LinkParameters link;
  AreaParameters area;
  EnergyParameters energy;

  TileSet all_tiles() const { return {TileId{0}, tiles}; }
  double seconds(Cycles cycles) const {
    return static_cast<double>(cycles.count()) / static_cast<double>(clock.count());
  }

  /// The cycles of a time, or of moving bytes at a rate. Both round up.
  Cycles cycles_of(Picoseconds time) const {
    return Cycles(scaled_up(time.count(), clock.count(), picoseconds_per_second));
  }
  Cycles cycles_of(Bytes bytes, BytesPerSecond rate) const {
    return Cycles(scaled_up(bytes.count(), clock.count(), rate.count()));
  }
};

}  // namespace tilesim
