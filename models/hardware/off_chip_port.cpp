#include "models/hardware/off_chip_port.hpp"

#include <fmt/format.h>

#include "models/core/errors.hpp"

namespace tilesim::hardware {
namespace {

const Transfer& transfer_of(const Program& program, StatementId statement) {
  return std::get<Transfer>(program[program[statement].action].content);
}

}  // namespace

OffChipPort::OffChipPort(const sc_core::sc_module_name& name, ChipContext& chip, SyncNetwork& sync,
                         Memories memory_of, Options options)
    : sc_module(name),
      m_chip(chip),
      m_sync(sync),
      m_memory_of(std::move(memory_of)),
      m_is_alone(options.is_alone) {
  for (const Count replica : chip.stands_for) {
    if (options.leads_outside) {
      outside.emplace_back(fmt::format("outside{}", replica).c_str(), chip.timeline);
    }
    if (options.leads_to_memory) {
      attached_memory.emplace_back(fmt::format("memory{}", replica).c_str(), chip.timeline);
    }
  }
}

Memories OffChipPort::memories_for(StatementId statement) const {
  return [this, statement](TileId tile) -> TileMemory& {
    TileMemory& memory = m_memory_of(tile);
    memory.bind(m_chip.program[statement].binding.get());
    return memory;
  };
}

Count OffChipPort::next_resource(const Movement& movement, ChipAddress address) {
  if (movement.medium == Medium::Link) {
    return address.number_of(movement.peer);
  }
  if (movement.slots == 1) {
    return movement.resource;
  }
  Count& uses = m_slot_uses[{address.replica, movement.direction, movement.resource}];
  return movement.resource + uses++ % movement.slots;
}

Transaction::Handle OffChipPort::transaction_for(const Movement& movement, MovementSize size,
                                                 ChipAddress address, const Release& release) {
  Request request;
  request.medium = movement.medium;
  request.chip = address.number();
  request.replica = address.replica;
  request.resource = next_resource(movement, address);
  request.serial = m_serial++;
  request.bytes = size.bytes;
  request.least_cycles = size.least_cycles();
  request.sending_tiles = size.tiles;
  request.arrived = release.last_arrival;
  request.began = release.time;
  const bool has_data = m_memory_of || (movement.medium == Medium::Host && !m_chip.has_own_host) ||
                        (movement.medium == Medium::Remote && !m_chip.has_own_memory);
  return Transaction::make(movement.direction,
                           m_chip.address_map.address_of(request.medium, request.resource,
                                                         request.replica, address.chip),
                           has_data ? movement.tensor.payload() : Bytes(0), request);
}

void OffChipPort::start(StatementId statement, TileSetId set, const Release& release) {
  if (const auto known = m_known.find(m_chip.program[statement].action); known != m_known.end()) {
    const Cycles arrival = release.last_arrival;
    const KnownTimes& times = known->second;
    const Release again{arrival, arrival, arrival + times.to_release, arrival + times.to_end};
    m_chip.timeline.at(again.end, [this, set, again] { m_sync.resume(set, again); });
    return;
  }
  const Transfer& transfer = transfer_of(m_chip.program, statement);
  OpenTransfer& open_transfer = m_open_transfers[set];
  open_transfer.statement = statement;
  open_transfer.release = release;
  open_transfer.unanswered = std::ssize(m_chip.stands_for) * std::ssize(transfer.movements);
  const std::vector<MovementSize>& sizes = m_chip.statements[index(statement)].action->movements;
  for (std::size_t replica = 0; replica < m_chip.stands_for.size(); ++replica) {
    const ChipAddress address = m_chip.address.in_replica(m_chip.stands_for[replica]);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const Movement& movement = transfer.movements[i];
      open_transfer.posted.push_back(
          {set, movement, transaction_for(movement, sizes[i], address, release)});
      std::deque<Initiator>& way = goes_to_attached_memory(movement) ? attached_memory : outside;
      post(way[replica], open_transfer.posted.back());
    }
  }
}

void OffChipPort::post(Initiator& initiator, Posted& posted) {
  const Movement& movement = posted.movement;
  if (m_memory_of && movement.direction == Direction::Out) {
    const StatementId statement = m_open_transfers.at(posted.set).statement;
    gather(movement.tensor, memories_for(statement), data_of(*posted.transaction));
  }
  if (!goes_to_attached_memory(movement)) {
    initiator.post(*posted.transaction, [this, &posted] { note_answer(posted); });
    return;
  }
  initiator.post(*posted.transaction, [this, &posted] {
    // A user's model of the memory knows nothing of the tiles' ports.
    const Request& request = posted.transaction->request();
    const Cycles earliest = request.began + request.least_cycles;
    if (earliest > m_chip.timeline.now()) {
      m_chip.timeline.at(earliest, [this, &posted] { note_answer(posted); });
    } else {
      note_answer(posted);
    }
  });
}

void OffChipPort::note_answer(Posted& posted) {
  OpenTransfer& open_transfer = m_open_transfers.at(posted.set);
  posted.is_answered = true;
  const Request& request = posted.transaction->request();
  if (m_chip.recorder != nullptr && request.replica == m_chip.address.replica) {
    m_chip.recorder->note_movement({request.chip,
                                    open_transfer.statement,
                                    posted.movement.medium,
                                    posted.movement.direction,
                                    posted.movement.payload(),
                                    {request.began, m_chip.timeline.now()}});
  }
  if (--open_transfer.unanswered == 0) {
    finish(posted.set);
  }
}

void OffChipPort::finish(TileSetId set) {
  const OpenTransfer open_transfer = std::move(m_open_transfers.extract(set).mapped());
  Release release = open_transfer.release;
  for (const Posted& posted : open_transfer.posted) {
    const Transaction& transaction = *posted.transaction;
    release.last_arrival = std::max(release.last_arrival, transaction.request().arrived);
    release.time = std::max(release.time, transaction.request().began);
    if (m_memory_of && transaction.is_read()) {
      scatter(data_of(transaction), posted.movement.tensor, memories_for(open_transfer.statement));
    }
  }
  release.end = m_chip.timeline.now();
  if (m_is_alone) {
    m_known[m_chip.program[open_transfer.statement].action] = {release.time - release.last_arrival,
                                                               release.end - release.last_arrival};
  }
  m_chip.lockstep.finish(m_chip.address.chip, set, release,
                         [this, set](const Release& latest) { m_sync.resume(set, latest); });
}

std::string OffChipPort::awaited_by(TileSetId set) const {
  const auto open_transfer = m_open_transfers.find(set);
  if (open_transfer == m_open_transfers.end()) {
    return {};
  }
  const Transaction& open =
      *std::ranges::find(open_transfer->second.posted, false, &Posted::is_answered)->transaction;
  const Count resource = open.request().resource;
  if (open.request().medium == Medium::Link) {
    return fmt::format("chip {} to {}", resource, open.is_write() ? "receive" : "send");
  }
  return open.request().medium == Medium::Host ? fmt::format("the host's stream {}", resource)
                                               : fmt::format("remote slot {}", resource);
}

}  // namespace tilesim::hardware
