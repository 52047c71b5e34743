#include "models/compiler/convoy.hpp"

#include <set>

#include "models/compiler/builder/rearrange.hpp"

namespace tilesim {
namespace {

constexpr const char* copy_phase = "copy";
constexpr const char* transfer_phase = "transfer";

}  // namespace

void Convoy::copy(Count chip, TileSet tiles, Count lag, const Tensor& from, const Tensor& to) {
  const Bytes busiest = bytes_of(
      from.type, std::max(most_on_a_tile(compacted(*from.layout)), most_on_a_tile(*to.layout)));
  m_site.prices.add(m_prices[chip], copy_phase,
                    m_site.prices.fixed() + m_site.prices.streaming(busiest), 1);
  m_site.write(chip, tiles, m_site.turns_of(lag), [&](Builder& builder) {
    Recording& recording = m_site.cache.filling(chip, from.layout, to.layout, from.type);
    builder.reuse(recording, std::array{from, to}, [&] {
      clear_padding(builder, to, copy_phase);
      rearrange(builder, from, to, copy_phase);
      return std::vector<Tensor>{};
    });
  });
}

Tensor Convoy::new_pad(Count chip, const SharedLayout& layout, ElementType type, Purpose purpose) {
  return m_site.new_tensor(chip, layout, type, [&](Builder& builder) {
    return builder.temporary_label("pad", purpose);
  });
}

Tensor Convoy::packed(Place place, Count lag, const Tensor& tensor, Purpose purpose) {
  if (is_dense(*tensor.layout)) {
    return tensor;
  }
  const SharedLayout layout = m_site.cache.canonical(share(compacted(*tensor.layout)));
  const Tensor pad = new_pad(place.chip, layout, tensor.type, purpose);
  copy(place.chip, m_site.tiles_of(place.tiles), lag, tensor, pad);
  return pad;
}

void Convoy::add(Place place, Count lag, Movement movement) {
  if (movement.tensor.payload() > Bytes(0)) {
    m_waiting[place].push_back({lag, std::move(movement)});
  }
}

void Convoy::depart() {
  for (const auto& [place, passengers] : std::exchange(m_waiting, {})) {
    write_transfers(place, passengers);
    price(passengers, m_prices[place.chip]);
  }
}

void Convoy::write_transfers(Place place, std::span<const Passenger> passengers) {
  std::set<Count> changes;
  for (const Passenger& passenger : passengers) {
    const Interval turns = m_site.turns_of(passenger.lag);
    changes.insert({turns.begin, turns.end});
  }
  for (auto change = changes.begin(); std::next(change) != changes.end(); ++change) {
    const Interval turns{*change, *std::next(change)};
    Transfer transfer;
    for (const Passenger& passenger : passengers) {
      if (!intersection(m_site.turns_of(passenger.lag), turns).empty()) {
        transfer.movements.push_back(passenger.movement);
      }
    }
    m_site.write(place.chip, m_site.tiles_of(place.tiles), turns,
                 [&](Builder& builder) { builder.transfer(transfer_phase, std::move(transfer)); });
  }
}

/// One sync, and the longer of the two directions at their full rates. It takes prefetch to hide
/// the host's time wholly, and knows nothing of other chips or of the tiles' ports.
void Convoy::price(std::span<const Passenger> passengers, Breakdown& cycles) const {
  const Machine& machine = m_site.machine;
  Picoseconds latency;
  std::array<Cycles, 2> by_direction;
  for (const auto& [lag, movement] : passengers) {
    std::pair terms{machine.link.bandwidth, machine.link.latency};
    if (movement.medium == Medium::Remote) {
      terms = {machine.remote.bandwidth, machine.remote.latency};
    } else if (movement.medium == Medium::Host) {
      const bool is_prefetched = movement.direction == Direction::In &&
                                 m_site.compiled.streams[movement.resource].prefetch_depth > 0;
      terms = {machine.host.bandwidth,
               machine.host.latency + (is_prefetched ? Picoseconds(0) : machine.host.buffer_time)};
    }
    latency = std::max(latency, terms.second);
    by_direction.at(index(movement.direction)) +=
        machine.cycles_of(movement.tensor.payload(), terms.first);
  }
  const bool on_link = passengers.front().movement.medium == Medium::Link;
  const bool in_turns = !on_link && machine.gateway.duplex == Duplex::Half;
  const Cycles streaming =
      in_turns ? by_direction.front() + by_direction.back() : std::ranges::max(by_direction);
  cycles.add(transfer_phase, Activity::Sync,
             on_link ? machine.sync.global_cycles : machine.sync.cycles);
  cycles.add(transfer_phase, Activity::Exchange, machine.cycles_of(latency) + streaming);
}

Estimate Convoy::estimate() const {
  Estimate longest;
  for (const auto& [chip, cycles] : m_prices) {
    longest.cycles = cycles.total() > longest.cycles.total() ? cycles : longest.cycles;
  }
  return longest;
}

}  // namespace tilesim
