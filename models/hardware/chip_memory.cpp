#include "models/hardware/chip_memory.hpp"

#include <utility>

#include "models/core/parallel.hpp"

namespace tilesim::hardware {

ChipMemory::ChipMemory(const Program& program, const MemoryMap& map, Count workers, Count replica)
    : m_program(program),
      m_workers(workers),
      m_replica(replica),
      m_tiles(map.tile_bytes.size()),
      m_pending(m_tiles.size()) {
  for_each_in_parallel(std::ssize(m_tiles), [&](Count tile) {
    m_tiles[tile].emplace(id_at<TileId>(tile), program.storages, map);
  });
  for (Count storage = 0; storage < std::ssize(program.storages); ++storage) {
    if (program.storages[storage].constant) {
      fill_constant(id_at<StorageId>(storage));
    }
  }
}

void ChipMemory::fill_constant(StorageId id) {
  const Storage& storage = m_program[id];
  for (Count position = 0; position < std::ssize(*storage.variables); ++position) {
    const Variable& variable = (*storage.variables)[position];
    const Elements elements = (*this)[variable.tile][variable_in(id, position)];
    for (Count i = 0; i < variable.elements; ++i) {
      elements.set(i, *storage.constant);
    }
  }
}

void ChipMemory::compute_later(TileId tile, StatementId statement, Count iteration) {
  std::vector<PendingCompute>& pending = m_pending[index(tile)];
  if (pending.empty()) {
    m_pending_tiles.push_back(tile);
  }
  pending.push_back({statement, iteration});
}

void ChipMemory::catch_up() {
  const std::vector<TileId> tiles = std::exchange(m_pending_tiles, {});
  for_each_in_parallel(std::ssize(tiles), [&](Count i) {
    for (const PendingCompute pending : std::exchange(m_pending[index(tiles[i])], {})) {
      compute(tiles[i], pending);
    }
  });
}

void ChipMemory::compute(TileId tile, PendingCompute pending) {
  const Statement& statement = m_program[pending.statement];
  TileMemory& memory = *m_tiles[index(tile)];
  memory.bind(statement.binding.get());
  for (const Launch& launch : std::get<Compute>(m_program[statement.action].content).on(tile)) {
    launch.vertex->run(memory, {m_workers, pending.iteration, m_replica});
  }
}

void ChipMemory::deliver(StatementId exchange) {
  constexpr Count messages_worth_a_thread = 16;
  catch_up();
  const Statement& statement = m_program[exchange];
  const TileSet tiles = m_program[statement.tiles];
  for (Count i = 0; i < tiles.size; ++i) {
    m_tiles[index(tiles.at(i))]->bind(statement.binding.get());
  }
  // Messages can be delivered in any order: each writes whole words that no other message reads.
  const auto& content = std::get<Exchange>(m_program[statement.action].content);
  const std::span<const Message> messages = content.messages();
  const auto deliver_some = [&](Count begin, Count end) {
    std::vector<std::byte> wire;
    for (const Message& message : messages.subspan(begin, end - begin)) {
      deliver(content, message, wire);
    }
  };
  for_stretches_in_parallel(std::ssize(messages), messages_worth_a_thread, deliver_some);
}

void ChipMemory::deliver(const Exchange& exchange, const Message& message,
                         std::vector<std::byte>& wire) {
  wire.clear();
  for (const Region& region : exchange.sources(message)) {
    m_tiles[index(message.sender)]->read(region, wire);
  }
  for (Count i = 0; i < message.receiver_count; ++i) {
    TileMemory& memory = *m_tiles[index(exchange.receivers(message)[i])];
    std::span<const std::byte> rest = wire;
    exchange.for_each_destination(message, i, [&](const Region& region) {
      rest = memory.write(region, rest);
      memory.spoil_rest_of_word(region);
    });
  }
}

TileMemory& ChipMemory::operator[](TileId tile) {
  catch_up();
  TileMemory& memory = *m_tiles.at(index(tile));
  memory.bind(nullptr);
  return memory;
}

}  // namespace tilesim::hardware
