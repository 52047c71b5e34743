#include "models/hardware/decoder.hpp"

#include "models/core/parallel.hpp"
#include "models/hardware/compute_times.hpp"

namespace tilesim::hardware {
namespace {

bool passes_gateway(const Movement& movement, const Machine& machine) {
  return movement.medium == Medium::Host ||
         (movement.medium == Medium::Remote && !machine.remote.attached);
}

/// The load that a transfer's movements in one direction put on the tiles' ports, which they share.
class PortLoad {
 public:
  PortLoad(const Machine& machine, const fabric::Fabric& fabric, Bytes packet)
      : m_machine(machine),
        m_fabric(fabric),
        m_packet(packet),
        m_by_tile(machine.tiles),
        m_involves(machine.tiles) {}

  /// Returns the movement's size, but for its least times, which depend on all the movements.
  MovementSize add(const Movement& movement) {
    MovementSize size{};
    const bool has_packets = passes_gateway(movement, m_machine);
    std::vector<bool> has_part(m_machine.tiles);
    const auto add_part = [&](TileId tile, Bytes payload) {
      const Count bytes = round_up(payload.count(), word_bytes);
      size.bytes += Bytes(bytes);
      has_part[index(tile)] = m_involves[index(tile)] = true;
      m_packets += has_packets ? ceil_div(bytes, m_packet.count()) : 0;
      Count& at_port = m_by_tile[index(tile)];
      at_port = movement.raw.is_multicast ? m_fabric.multicast_load(Bytes(bytes)).count()
                                          : checked_sum(at_port, bytes);
    };
    for_each_buffer(movement.tensor, [&](TileId tile, const Region& whole) {
      add_part(tile, bytes_of(movement.tensor.type, whole.run));
    });
    for (const auto& [tile, bytes] : movement.raw.by_tile) {
      add_part(tile, bytes);
    }
    size.tiles = std::count(has_part.begin(), has_part.end(), true);
    return size;
  }

  bool involves(Count tile) const { return m_involves[tile]; }

  Cycles at_ports() const { return m_fabric.streaming(Bytes(std::ranges::max(m_by_tile))); }
  Cycles in_packets() const { return m_machine.gateway.packet_cycles * m_packets; }

 private:
  const Machine& m_machine;
  const fabric::Fabric& m_fabric;
  Bytes m_packet;
  Count m_packets = 0;
  std::vector<Count> m_by_tile;
  std::vector<bool> m_involves;
};

void count_movement(const Movement& movement, Traffic& traffic) {
  const bool comes_in = movement.direction == Direction::In;
  if (movement.medium == Medium::Host) {
    (comes_in ? traffic.host_in : traffic.host_out) += movement.payload();
  } else if (movement.medium == Medium::Remote) {
    (comes_in ? traffic.remote_in : traffic.remote_out) += movement.payload();
  } else if (!comes_in) {
    traffic.link += movement.payload();
  }
}

}  // namespace

void Decoder::decode(const Program& program) {
  for_each_in_parallel(std::ssize(program.actions), [&](Count i) {
    const std::shared_ptr<const Action> action = program.actions[i];
    if (const std::scoped_lock lock(m_mutex); m_known.contains(action)) {
      return;
    }
    DecodedAction outcome = decoded(*action);
    const std::scoped_lock lock(m_mutex);
    m_known.emplace(action, std::move(outcome));
  });
}

const DecodedAction& Decoder::operator[](const std::shared_ptr<const Action>& action) const {
  const std::scoped_lock lock(m_mutex);
  return m_known.at(action);
}

DecodedAction Decoder::decoded(const Action& action) const {
  if (const auto* compute = std::get_if<Compute>(&action.content)) {
    return decoded(*compute);
  }
  if (const auto* exchange = std::get_if<Exchange>(&action.content)) {
    return decoded(*exchange);
  }
  if (const auto* transfer = std::get_if<Transfer>(&action.content)) {
    return decoded(*transfer);
  }
  if (std::holds_alternative<Barrier>(action.content)) {
    DecodedAction barrier{StatementKind::Barrier};
    barrier.counters.syncs = 1;
    return barrier;
  }
  const bool enters = std::holds_alternative<FunctionEntry>(action.content);
  return {enters ? StatementKind::FunctionEntry : StatementKind::FunctionReturn};
}

DecodedAction Decoder::decoded(const Compute& compute) const {
  DecodedAction outcome{StatementKind::Compute};
  outcome.times = compute_times(compute, m_machine, outcome.counters);
  outcome.work_varies =
      std::ranges::any_of(compute.launches, &Vertex::work_varies, &Launch::vertex);
  return outcome;
}

DecodedAction Decoder::decoded(const Exchange& exchange) const {
  DecodedAction outcome{StatementKind::Exchange, TileTimes(m_fabric->time(exchange))};
  outcome.counters.syncs = 1;
  for (const Message& message : exchange.messages()) {
    outcome.counters.traffic.exchange_sent += message.payload;
    outcome.counters.traffic.exchange_received += message.payload * message.receiver_count;
  }
  return outcome;
}

DecodedAction Decoder::decoded(const Transfer& transfer) const {
  const bool is_on_links = transfer.is_between_chips();
  DecodedAction outcome{is_on_links ? StatementKind::LinkTransfer : StatementKind::GatewayTransfer};
  outcome.counters.syncs = 1;
  outcome.counters.traffic.external_syncs = is_on_links ? 0 : 1;
  std::array loads{PortLoad(m_machine, *m_fabric, m_machine.gateway.packet_in),
                   PortLoad(m_machine, *m_fabric, m_machine.gateway.packet_out)};
  for (const Movement& movement : transfer.movements) {
    outcome.movements.push_back(loads.at(index(movement.direction)).add(movement));
    count_movement(movement, outcome.counters.traffic);
  }
  for (std::size_t i = 0; i < transfer.movements.size(); ++i) {
    const PortLoad& load = loads.at(index(transfer.movements[i].direction));
    outcome.movements[i].at_ports = load.at_ports();
    if (passes_gateway(transfer.movements[i], m_machine)) {
      outcome.movements[i].in_packets = load.in_packets();
    }
  }
  std::vector<std::optional<Cycles>> takers(m_machine.tiles);
  for (Count tile = 0; tile < m_machine.tiles; ++tile) {
    if (loads.front().involves(tile) || loads.back().involves(tile)) {
      takers[tile] = Cycles(0);
    }
  }
  outcome.times = TileTimes(takers);
  return outcome;
}

}  // namespace tilesim::hardware
