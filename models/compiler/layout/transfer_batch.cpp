#include "models/compiler/layout/transfer_batch.hpp"

#include <set>

#include "models/compiler/planners/link_price.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

constexpr const char* copy_phase = "copy";
constexpr const char* transfer_phase = "transfer";

Count count_tiles(const Layout& layout) {
  std::set<TileId> tiles;
  for (const Buffer& buffer : layout.buffers) {
    tiles.insert(buffer.tile);
  }
  return std::ssize(tiles);
}

/// Cuts sets of turns, which differ only in their first and their count, wherever one of them
/// begins or ends. Each piece then lies wholly inside or outside each set.
std::vector<Turns> cut_at_ends(std::span<const Turns> sets) {
  const Count stride = sets.front().stride;
  // The ends are grouped by their offset in the stride, since interleaved sets never meet.
  std::map<Count, std::set<Count>> changes;
  for (const Turns& turns : sets) {
    changes[turns.first % stride].insert({turns.first, turns.first + turns.count * stride});
  }
  std::vector<Turns> pieces;
  for (const auto& [offset, ends] : changes) {
    for (auto end = std::next(ends.begin()); end != ends.end(); ++end) {
      Turns& piece = pieces.emplace_back(sets.front());
      piece.first = *std::prev(end);
      piece.count = (*end - piece.first) / stride;
    }
  }
  return pieces;
}

/// The turns of the first step only. Steps may overlap, so a turn that ends one step can also
/// belong to the next.
Turns in_first_step(Turns turns) {
  turns.repeats = 1;
  return turns;
}

}  // namespace

void TransferBatch::copy(TileSet tiles, Count lag, TensorId from, TensorId to) {
  const PlannedTensor target = m_context[to];
  const ExchangePrices& prices = m_context.shared.prices;
  const Layout& source = *m_context.layout_of(from);
  if (repeats_elements(source)) {
    // Little is sent. The time goes on writing out the repeats.
    Estimate estimate;
    prices.add_rearrangement(estimate, copy_phase, source, *target.layout, target.type);
    m_prices[target.chip].add(estimate.cycles);
  } else {
    const Count elements =
        std::max(most_on_a_tile(compacted(source)), most_on_a_tile(*target.layout));
    prices.add_exchange(m_prices[target.chip], copy_phase, bytes_of(target.type, elements));
  }
  m_context.emit(target.chip, tiles, m_context.turns_of(lag), Rearrange{from, to, copy_phase});
}

TensorId TransferBatch::add_staging(Count chip, const SharedLayout& layout, ElementType type,
                                    Purpose purpose) {
  return m_context.add_temporary(chip, layout, type, "staging", purpose);
}

TensorId TransferBatch::packed(Place place, Count lag, TensorId tensor, Purpose purpose) {
  const PlannedTensor source = m_context[tensor];
  if (is_dense(*source.layout)) {
    return tensor;
  }
  const SharedLayout layout = m_context.shared.cache.canonical(share(compacted(*source.layout)));
  const TensorId staging = add_staging(place.chip, layout, source.type, purpose);
  copy(m_context.tiles_of(place.tiles), lag, tensor, staging);
  return staging;
}

Bytes TransferBatch::add(Place place, Count lag, Movement movement, TensorId tensor) {
  movement.tensor = {m_context.layout_of(tensor), m_context[tensor].type, {}};
  const Bytes bytes = movement.tensor.payload();
  if (bytes > Bytes(0)) {
    m_pending[place].push_back({lag, std::move(movement), tensor});
  }
  return bytes;
}

void TransferBatch::emit() {
  for (const auto& [place, pending] : std::exchange(m_pending, {})) {
    emit_transfers(place, pending);
    if (pending.front().movement.medium == Medium::Link) {
      price_on_links(place.chip, pending);
    } else {
      price_at_gateway(place.chip, pending);
    }
  }
}

void TransferBatch::emit_transfers(Place place, std::span<const PendingMovement> pending) {
  std::vector<Turns> all;
  for (const PendingMovement& one : pending) {
    all.push_back(m_context.turns_of(one.lag));
  }
  for (const Turns& turns : cut_at_ends(all)) {
    RunTransfer transfer{{}, {}, transfer_phase};
    for (const PendingMovement& one : pending) {
      if (in_first_step(m_context.turns_of(one.lag)).contains(turns.first)) {
        transfer.movements.push_back(one.movement);
        transfer.tensors.push_back(one.tensor);
      }
    }
    m_context.emit(place.chip, m_context.tiles_of(place.tiles), turns, std::move(transfer));
  }
}

/// Prices one chip's movements over the links. It ignores those of other chips.
void TransferBatch::price_on_links(Count chip, std::span<const PendingMovement> pending) {
  LinkPrice price(m_context.shared.machine);
  std::array<Bytes, 2> at_port;
  for (const auto& [lag, movement, tensor] : pending) {
    const Layout& layout = *movement.tensor.layout;
    const fabric::Flow flow{movement.payload(), count_tiles(layout)};
    const Count other = movement.peer.chip.value();
    const bool sends = movement.direction == Direction::Out;
    price.add(sends ? chip : other, sends ? other : chip, flow);
    at_port.at(index(movement.direction)) += bytes_of(movement.tensor.type, most_on_a_tile(layout));
  }
  price.add_to(m_prices[chip], transfer_phase, std::ranges::max(at_port));
}

/// Prices movements through the gateway: one sync, and the longer of the two directions at their
/// full rates. It assumes that prefetching hides all the host's time, and ignores packets and the
/// tiles' ports. Attached memory works in parallel with the gateway, as quickly as its one bus and
/// the tiles' ports allow.
void TransferBatch::price_at_gateway(Count chip, std::span<const PendingMovement> pending) {
  const Machine& machine = m_context.shared.machine;
  const Workload& workload = m_context.shared.workload;
  const Count replicas_sharing =
      std::clamp<Count>(machine.gateway.chips / workload.schedule.chips, 1, workload.run.replicas);
  const auto streaming_of = [&](Bytes bytes, const auto& medium) {
    return std::max(machine.cycles_of(bytes, medium.bandwidth),
                    machine.cycles_of(bytes * replicas_sharing, medium.gateway_bandwidth));
  };
  Picoseconds latency;
  std::array<Cycles, 2> by_direction;
  for (const auto& [lag, movement, tensor] : pending) {
    Cycles& streaming = by_direction.at(index(movement.direction));
    if (movement.medium == Medium::Remote && machine.remote.attached) {
      continue;
    }
    if (movement.medium == Medium::Remote) {
      latency = std::max(latency, machine.remote.latency);
      streaming += streaming_of(movement.payload(), machine.remote);
      continue;
    }
    const bool is_prefetched =
        movement.direction == Direction::In &&
        m_context.shared.summary.streams[movement.resource].prefetch_depth > 0;
    const Picoseconds waiting = is_prefetched ? Picoseconds(0) : machine.host.buffer_time;
    latency = std::max(latency, machine.host.latency + waiting);
    streaming += streaming_of(movement.payload(), machine.host);
  }
  const Cycles streaming = machine.gateway.duplex == Duplex::Half
                               ? by_direction.front() + by_direction.back()
                               : std::ranges::max(by_direction);
  m_prices[chip].add(transfer_phase, Activity::Sync, machine.sync.cycles);
  m_prices[chip].add(transfer_phase, Activity::Exchange,
                     std::max(machine.cycles_of(latency) + streaming, price_of_attached(pending)));
}

Cycles TransferBatch::price_of_attached(std::span<const PendingMovement> pending) const {
  const Machine& machine = m_context.shared.machine;
  Bytes on_bus;
  std::array<Bytes, 2> at_port;
  for (const auto& [lag, movement, tensor] : pending) {
    if (movement.medium == Medium::Remote && machine.remote.attached) {
      on_bus += movement.payload();
      at_port.at(index(movement.direction)) +=
          bytes_of(movement.tensor.type, most_on_a_tile(*movement.tensor.layout));
    }
  }
  if (on_bus == Bytes(0)) {
    return Cycles(0);
  }
  return machine.cycles_of(machine.remote.latency) +
         std::max(machine.cycles_of(on_bus, machine.remote.bandwidth),
                  m_context.shared.prices.streaming(std::ranges::max(at_port)));
}

Estimate TransferBatch::estimate() const {
  Estimate longest;
  for (const auto& [chip, cycles] : m_prices) {
    longest.cycles = cycles.total() > longest.cycles.total() ? cycles : longest.cycles;
  }
  return longest;
}

}  // namespace tilesim::compiler
