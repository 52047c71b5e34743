#include "sim/input/machine/keys.hpp"

#include <algorithm>

#include "models/core/limits.hpp"
#include "sim/input/machine/key_tables.hpp"

namespace tilesim::input {
namespace {

// Bounds are wide enough for any what-if, and keep products of figures inside 64 bits.
constexpr Bounds width{1, 1 << 16};
constexpr Bounds optional_width{0, 1 << 16};
constexpr Bounds delay{0, 1'000'000'000};
constexpr Bounds code_size{0, Count{1} << 30};
constexpr Bounds optional_rate{0, byte_rate.most};
constexpr Bounds duration{0, picoseconds_per_second};
constexpr Bounds transfer_size{word_bytes, memory_size.most};
constexpr Bounds worker_count{1, 1024};
constexpr Bounds link_count{1, 8};

#define SLOW_OP(op, type) MEMBER(tile.slow_ops[index(SlowOp::op)].type)
#define AMP_MACS(mode) MEMBER(tile.amp_macs[index(MatrixMode::mode)])

std::vector<MachineKey> chip_and_tile_keys() {
  return {
      key("chips", MEMBER(chips), {1, limits::chips},
          "chips in the system; leave it out to have as many as a workload needs"),
      key("tiles", MEMBER(tiles), {1, limits::tiles}, "tiles per chip"),
      key("clock", MEMBER(clock), frequency, "tile clock"),

      key("tile.memory", MEMBER(tile.memory), memory_size, "memory per tile"),
      key("tile.workers", MEMBER(tile.workers), worker_count, "workers, which take turns to issue"),
      key("tile.pipeline_depth", MEMBER(tile.pipeline_depth), worker_count,
          "the fewest clocks between two bundles of one worker"),
      key("tile.load_bytes", MEMBER(tile.load_bytes), width, "loaded per worker cycle"),
      key("tile.store_bytes", MEMBER(tile.store_bytes), width, "stored per worker cycle"),
      key("tile.vector_bytes", MEMBER(tile.vector_bytes), width,
          "width of arithmetic; accumulation is twice as wide"),
      key("tile.launch_cycles", MEMBER(tile.launch_cycles), delay, "to enter a compute set"),
      key("tile.vertex_launch_cycles", MEMBER(tile.vertex_launch_cycles), delay,
          "to start one worker vertex"),
      key("tile.local_sync_cycles", MEMBER(tile.local_sync_cycles), delay,
          "to gather the workers after a compute set"),
      key("tile.amp_units", MEMBER(tile.amp_units), width, "matrix units"),
      key("tile.amp_macs.half_half", AMP_MACS(HalfToHalf), width,
          "multiply-adds per unit and cycle: half inputs, half partials"),
      key("tile.amp_macs.half_float", AMP_MACS(HalfToFloat), width, "half inputs, float partials"),
      key("tile.amp_macs.float_float", AMP_MACS(FloatToFloat), width, "float inputs"),
      key("tile.amp_macs.fp8_half", AMP_MACS(Fp8ToHalf), optional_width,
          "fp8 inputs; 0 if the unit takes none"),
      key("tile.exp_cycles.float", SLOW_OP(Exp, on_float), width, "worker cycles for one float"),
      key("tile.exp_cycles.half", SLOW_OP(Exp, on_half), width, "worker cycles for two halves"),
      key("tile.log_cycles.float", SLOW_OP(Log, on_float), width, "worker cycles for one float"),
      key("tile.log_cycles.half", SLOW_OP(Log, on_half), width, "worker cycles for two halves"),
      key("tile.divide_cycles.float", SLOW_OP(Divide, on_float), width,
          "worker cycles for one float"),
      key("tile.divide_cycles.half", SLOW_OP(Divide, on_half), width,
          "worker cycles for two halves"),
      key("tile.sqrt_cycles.float", SLOW_OP(Sqrt, on_float), width, "worker cycles for one float"),
      key("tile.sqrt_cycles.half", SLOW_OP(Sqrt, on_half), width, "worker cycles for two halves"),
      key("tile.tanh_cycles.float", SLOW_OP(Tanh, on_float), width, "worker cycles for one float"),
      key("tile.tanh_cycles.half", SLOW_OP(Tanh, on_half), width, "worker cycles for two halves"),
  };
}

std::vector<MachineKey> fabric_and_overhead_keys() {
  return {
      key("exchange.bytes_per_cycle", MEMBER(exchange.bytes_per_cycle), width,
          "sent by a tile, and as many received"),
      key("exchange.tiles_per_bus", MEMBER(exchange.tiles_per_bus), {1, 2},
          "2 lets a pair take one multicast at twice the rate"),
      key("exchange.shortest_run", MEMBER(exchange.shortest_run), code_size,
          "strided data in shorter runs are packed by a copy"),
      key("exchange.columns", MEMBER(exchange.columns), width, "columns of tiles along the spine"),
      key("exchange.tiles_per_group", MEMBER(exchange.tiles_per_group), width,
          "tiles at one distance from the spine"),
      key("exchange.base_latency", MEMBER(exchange.base_latency), delay,
          "cycles of a word between the nearest tiles"),
      key("exchange.group_latency", MEMBER(exchange.group_latency), delay,
          "more cycles per group between the spine and the receiver"),
      key("exchange.column_latency", MEMBER(exchange.column_latency), delay,
          "more cycles per place crossed along the spine"),

      key("sync.cycles", MEMBER(sync.cycles), delay, "from the last arrival to the release"),
      key("sync.global_cycles", MEMBER(sync.global_cycles), delay, "the same, for several chips"),
      key("sync.card_latency", MEMBER(sync.card_latency), duration,
          "more for each card between the first and the furthest chip of such a sync"),

      key("library.copy_entry", MEMBER(tile.library.copy_entry), optional_width,
          "worker cycles to enter an on-tile copy"),
      key("library.reduction_slowdown", MEMBER(tile.library.reduction_slowdown), width,
          "reduction loops take so many times what the tile's units need"),
      key("library.reduction_cycles", MEMBER(tile.library.reduction_cycles), delay,
          "more for each compute set of a reduction"),

      key("overhead.stack", MEMBER(overhead.stack), code_size, "stacks, per tile"),
      key("overhead.vertex_code", MEMBER(overhead.vertex_code), code_size,
          "per vertex type that a tile runs"),
      key("overhead.control_code", MEMBER(overhead.control_code), code_size,
          "per sync, and per compute set that a tile runs"),
      key("overhead.exchange_code", MEMBER(overhead.exchange_code), code_size,
          "per message that a tile sends or receives"),
  };
}

std::vector<MachineKey> off_chip_keys() {
  return {
      key("host.bandwidth", MEMBER(host.bandwidth), byte_rate, "for one chip, each way"),
      key("host.gateway_bandwidth", MEMBER(host.gateway_bandwidth), byte_rate,
          "for all the chips of a gateway together, each way"),
      key("host.latency", MEMBER(host.latency), duration, "a sync with the host"),
      key("host.buffer_time", MEMBER(host.buffer_time), duration,
          "for the host to prepare or take a buffer"),
      key("host.largest_transfer", MEMBER(host.largest_transfer), transfer_size,
          "one step of one stream"),
      flag("remote.attached", MEMBER(remote.attached),
           "true gives each chip its own memory, as HBM is, with no gateway or packets"),
      key("remote.bandwidth", MEMBER(remote.bandwidth), optional_rate,
          "for one chip, each way; 0 B/s if there is no remote memory"),
      key("remote.gateway_bandwidth", MEMBER(remote.gateway_bandwidth), optional_rate,
          "for all the chips of a gateway together, each way"),
      key("remote.latency", MEMBER(remote.latency), duration, "a sync with remote memory"),
      key("remote.largest_transfer", MEMBER(remote.largest_transfer), transfer_size,
          "a larger tensor goes in pieces"),
      key("gateway.chips", MEMBER(gateway.chips), {1, limits::chips}, "that share one gateway"),
      key("gateway.duplex", MEMBER(gateway.duplex), {}, "half makes loads and stores take turns",
          {"full", "half"}),
      key("gateway.packet_in", MEMBER(gateway.packet_in), transfer_size, "towards a tile"),
      key("gateway.packet_out", MEMBER(gateway.packet_out), transfer_size, "from a tile"),
      key("gateway.packet_cycles", MEMBER(gateway.packet_cycles), delay,
          "the least time of one packet"),
      key("gateway.link_bandwidth", MEMBER(gateway.link_bandwidth), byte_rate,
          "between one gateway and other link domains, each way"),
      key("gateway.link_latency", MEMBER(gateway.link_latency), duration,
          "from a chip to one of another link domain"),
  };
}

std::vector<MachineKey> link_keys() {
  return {
      key("link.bandwidth", MEMBER(link.bandwidth), byte_rate, "one chip link, each way"),
      key("link.latency", MEMBER(link.latency), duration, "one hop"),
      key("link.topology", MEMBER(link.topology), {}, "how the chips of a link domain are joined",
          {"ladder", "ring", "torus", "full"}),
      key("link.domain_chips", MEMBER(link.domain_chips), {1, limits::chips},
          "the most chips that links join; gateways join these link domains"),
      key("link.rung_width", MEMBER(link.rung_width), link_count,
          "links side by side in a ladder's rung, between the two chips of a card"),
      key("link.rung_extra_latency", MEMBER(link.rung_extra_latency), duration,
          "more for a hop over a rung"),
      key("link.packet_time", MEMBER(link.packet_time), duration,
          "the least that one tile's data take on a link"),
      key("link.turning_packet_time", MEMBER(link.turning_packet_time), duration,
          "the least to send them on a route with both a rung and a rail"),
      key("link.return_packet_time", MEMBER(link.return_packet_time), duration,
          "the least to send them from a card's second chip to its first"),
  };
}

#undef AMP_MACS
#undef SLOW_OP

}  // namespace

std::string MachineKey::text(const Machine& machine) const {
  const Count value = get(machine);
  return choices.empty() ? write_quantity(value, dimension) : std::string(choices.at(value));
}

const std::vector<MachineKey>& machine_keys() {
  static const std::vector<MachineKey> keys = [] {
    std::vector<MachineKey> all = chip_and_tile_keys();
    std::ranges::move(fabric_and_overhead_keys(), std::back_inserter(all));
    std::ranges::move(off_chip_keys(), std::back_inserter(all));
    std::ranges::move(link_keys(), std::back_inserter(all));
    std::ranges::move(area_keys(), std::back_inserter(all));
    std::ranges::move(energy_keys(), std::back_inserter(all));
    return all;
  }();
  return keys;
}

Words machine_key_paths() {
  Words paths;
  std::ranges::transform(machine_keys(), std::back_inserter(paths), &MachineKey::path);
  return paths;
}

}  // namespace tilesim::input
