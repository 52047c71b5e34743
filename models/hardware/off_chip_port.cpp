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
                         Memories memory_of)
    : sc_module(name),
      outside("outside", chip.timeline),
      m_chip(chip),
      m_sync(sync),
      m_memory_of(std::move(memory_of)) {}

Memories OffChipPort::memories_for(StatementId statement) const {
  return [this, statement](TileId tile) -> TileMemory& {
    TileMemory& memory = m_memory_of(tile);
    memory.bind(m_chip.program[statement].binding.get());
    return memory;
  };
}

Transaction::Handle OffChipPort::transaction_for(const Movement& movement, MovementSize size,
                                                 const Release& release) {
  Request request;
  request.medium = movement.medium;
  request.chip = m_chip.address.number();
  request.replica = m_chip.address.replica;
  request.resource =
      movement.medium == Medium::Link ? m_chip.address.number_of(movement.peer) : movement.resource;
  request.serial = m_serial++;
  request.bytes = size.bytes;
  request.least_cycles = size.least_cycles;
  request.sending_tiles = size.tiles;
  request.arrived = release.last_arrival;
  request.began = release.time;
  const bool has_data = m_memory_of || (movement.medium == Medium::Host && !m_chip.has_own_host);
  return Transaction::make(movement.direction,
                           m_chip.address_map.address_of(movement, request.replica),
                           has_data ? movement.tensor.payload() : Bytes(0), request);
}

void OffChipPort::start(StatementId statement, TileSetId set, const Release& release) {
  const Transfer& transfer = transfer_of(m_chip.program, statement);
  OpenTransfer& open_transfer = m_open_transfers[set];
  open_transfer.statement = statement;
  open_transfer.release = release;
  for (const Movement& movement : transfer.movements) {
    const MovementSize size =
        m_chip.statements[index(statement)].action->movements[open_transfer.posted.size()];
    Posted& posted =
        open_transfer.posted.emplace_back(Posted{transaction_for(movement, size, release)});
    if (m_memory_of && movement.direction == Direction::Out) {
      gather(movement.tensor, memories_for(statement), data_of(*posted.transaction));
    }
    outside.post(*posted.transaction, [this, statement, set, &movement, &posted] {
      posted.is_answered = true;
      if (m_chip.recorder != nullptr) {
        const Period time{posted.transaction->request().began, m_chip.timeline.now()};
        m_chip.recorder->note_movement({m_chip.address.number(), statement, movement.medium,
                                        movement.direction, movement.payload(), time});
      }
      on_response(set);
    });
  }
}

void OffChipPort::on_response(TileSetId set) {
  OpenTransfer& open_transfer = m_open_transfers.at(set);
  if (!std::ranges::all_of(open_transfer.posted, &Posted::is_answered)) {
    return;
  }
  const Transfer& transfer = transfer_of(m_chip.program, open_transfer.statement);
  Release release = open_transfer.release;
  for (std::size_t i = 0; i < transfer.movements.size(); ++i) {
    const Transaction& transaction = *open_transfer.posted[i].transaction;
    release.last_arrival = std::max(release.last_arrival, transaction.request().arrived);
    release.time = std::max(release.time, transaction.request().began);
    if (m_memory_of && transaction.is_read()) {
      scatter(data_of(transaction), transfer.movements[i].tensor,
              memories_for(open_transfer.statement));
    }
  }
  release.end = m_chip.timeline.now();
  m_open_transfers.erase(set);
  m_sync.resume(set, release);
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
