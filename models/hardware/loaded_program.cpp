#include "models/hardware/loaded_program.hpp"

#include "models/core/stretches.hpp"
#include "models/hardware/barrel.hpp"

namespace tilesim {
namespace {

/// Also notes the tiles that take part.
MovementSize measure(const Movement& movement, const Machine& machine, std::vector<bool>& tiles) {
  const GatewayParameters& gateway = machine.gateway;
  const Bytes packet = movement.direction == Direction::In ? gateway.packet_in : gateway.packet_out;
  MovementSize size;
  Count packets = 0;
  std::vector<Count> by_tile(machine.tiles);
  for_each_buffer(movement.tensor, [&](TileId tile, const Region& whole) {
    const Count bytes = round_up(bytes_of(movement.tensor.type, whole.run).count(), word_bytes);
    size.bytes += Bytes(bytes);
    packets += ceil_div(bytes, packet.count());
    by_tile[index(tile)] += bytes;
    tiles[index(tile)] = true;
  });
  size.least_cycles = Cycles(ceil_div(std::ranges::max(by_tile), machine.exchange.bytes_per_cycle));
  if (movement.medium != Medium::Link) {
    size.least_cycles = std::max(size.least_cycles, gateway.packet_cycles * packets);
  }
  return size;
}

}  // namespace

LoadedProgram::LoadedProgram(const Program& loaded, const Machine& machine)
    : program(loaded), timetables(program.actions.size()) {
  std::vector<DecodedStep> by_action;
  by_action.reserve(program.actions.size());
  for (const Action& action : program.actions) {
    by_action.push_back(decode(action, machine));
  }
  steps.reserve(program.steps.size());
  for (const Step& step : program.steps) {
    steps.push_back(by_action[index(step.action)]);
    steps.back().tiles = program[step.tiles];
    steps.back().set = step.tiles;
  }
}

DecodedStep LoadedProgram::decode(const Action& action, const Machine& machine) {
  DecodedStep decoded{.kind = StepKind::Exchange};
  if (const auto* compute = std::get_if<Compute>(&action.content)) {
    decoded.kind = StepKind::Compute;
    for_each_stretch(std::span(compute->launches), &Launch::tile, [&](auto launches) {
      decoded.times.add(launches.front().tile, compute_set_cycles(launches, machine.tile));
    });
  } else if (const auto* transfer = std::get_if<Transfer>(&action.content)) {
    decoded.kind =
        transfer->is_between_chips() ? StepKind::LinkTransfer : StepKind::GatewayTransfer;
    std::vector<bool> takes_part(machine.tiles);
    for (const Movement& movement : transfer->movements) {
      m_sizes.emplace(&movement, measure(movement, machine, takes_part));
    }
    for (Count tile = 0; tile < machine.tiles; ++tile) {
      if (takes_part[tile]) {
        decoded.times.add(id_at<TileId>(tile), Cycles(0));
      }
    }
  } else if (std::holds_alternative<Barrier>(action.content)) {
    decoded.kind = StepKind::Barrier;
  }
  return decoded;
}

}  // namespace tilesim
