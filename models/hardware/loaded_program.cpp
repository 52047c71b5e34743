#include "models/hardware/loaded_program.hpp"

#include "models/core/parallel.hpp"
#include "models/core/stretches.hpp"
#include "models/hardware/barrel.hpp"
#include "models/hardware/exchange_fabric.hpp"

namespace tilesim {
namespace {

/// The movements of one transfer that go one way, and so share the tiles' ports.
class PortLoad {
 public:
  PortLoad(const Machine& machine, Bytes packet)
      : m_machine(machine), m_packet(packet), m_by_tile(machine.tiles) {}

  /// Returns the movement's bytes on the wire.
  Bytes add(const Movement& movement) {
    Bytes total;
    for_each_buffer(movement.tensor, [&](TileId tile, const Region& whole) {
      const Count bytes = round_up(bytes_of(movement.tensor.type, whole.run).count(), word_bytes);
      total += Bytes(bytes);
      m_packets += movement.medium == Medium::Link ? 0 : ceil_div(bytes, m_packet.count());
      m_by_tile[index(tile)] += bytes;
    });
    return total;
  }

  bool involves(Count tile) const { return m_by_tile[tile] > 0; }

  Cycles least_cycles() const {
    const Cycles at_port(ceil_div(std::ranges::max(m_by_tile), m_machine.exchange.bytes_per_cycle));
    return std::max(at_port, m_machine.gateway.packet_cycles * m_packets);
  }

 private:
  const Machine& m_machine;
  Bytes m_packet;
  Count m_packets = 0;
  std::vector<Count> m_by_tile;
};

TileTimes times_of(const Compute& compute, const TileParameters& tile) {
  constexpr Count tiles_worth_a_thread = 128;
  std::vector<std::span<const Launch>> by_tile;
  for_each_stretch(std::span(compute.launches), &Launch::tile,
                   [&](std::span<const Launch> launches) { by_tile.push_back(launches); });
  std::vector<Cycles> cycles(by_tile.size());
  for_each_in_parallel(
      std::ssize(by_tile), [&](Count i) { cycles[i] = compute_set_cycles(by_tile[i], tile); },
      tiles_worth_a_thread);
  TileTimes times;
  for (std::size_t i = 0; i < by_tile.size(); ++i) {
    times.add(by_tile[i].front().tile, cycles[i]);
  }
  return times;
}

}  // namespace

LoadedProgram::LoadedProgram(const Program& loaded, const Machine& machine)
    : program(loaded), traffic(program.actions.size()) {
  std::vector<DecodedStep> by_action(program.actions.size());
  for_each_in_parallel(std::ssize(by_action),
                       [&](Count i) { by_action[i] = decode(id_at<ActionId>(i), machine); });
  for (std::size_t i = 0; i < by_action.size(); ++i) {
    if (const auto* transfer = std::get_if<Transfer>(&program.actions[i].content)) {
      by_action[i].times = measure(*transfer, machine);
    }
  }
  steps.reserve(program.steps.size());
  for (const Step& step : program.steps) {
    steps.push_back(by_action[index(step.action)]);
    steps.back().tiles = program[step.tiles];
    steps.back().set = step.tiles;
  }
}

TileTimes LoadedProgram::measure(const Transfer& transfer, const Machine& machine) {
  std::array loads{PortLoad(machine, machine.gateway.packet_in),
                   PortLoad(machine, machine.gateway.packet_out)};
  for (const Movement& movement : transfer.movements) {
    m_sizes[&movement].bytes = loads.at(index(movement.direction)).add(movement);
  }
  for (const Movement& movement : transfer.movements) {
    m_sizes[&movement].least_cycles = loads.at(index(movement.direction)).least_cycles();
  }
  TileTimes takers;
  for (Count tile = 0; tile < machine.tiles; ++tile) {
    if (loads.front().involves(tile) || loads.back().involves(tile)) {
      takers.add(id_at<TileId>(tile), Cycles(0));
    }
  }
  return takers;
}

DecodedStep LoadedProgram::decode(ActionId id, const Machine& machine) {
  const Action& action = program[id];
  DecodedStep decoded{.kind = StepKind::Barrier};
  if (const auto* compute = std::get_if<Compute>(&action.content)) {
    decoded.kind = StepKind::Compute;
    decoded.times = times_of(*compute, machine.tile);
  } else if (const auto* exchange = std::get_if<Exchange>(&action.content)) {
    const Timetable timetable = timetable_of(*exchange, machine);
    decoded = {.kind = StepKind::Exchange, .times = timetable.times};
    traffic[index(id)] = timetable.traffic;
  } else if (const auto* transfer = std::get_if<Transfer>(&action.content)) {
    decoded.kind =
        transfer->is_between_chips() ? StepKind::LinkTransfer : StepKind::GatewayTransfer;
  }
  return decoded;
}

}  // namespace tilesim
