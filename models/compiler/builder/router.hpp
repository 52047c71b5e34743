#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/compiler/builder/builder.hpp"

namespace tilesim::compiler {

/// Adds one statement that makes these copies, each within one tile.
void copy_on_tiles(Builder& builder, std::vector<Copy> copies, const std::string& phase);

/// One statement that copies whole variables within their tiles. The fragment has two parameters
/// for each table: a source, and then a destination.
Fragment copy_fragment(const Builder& parent, std::span<const VariableTable> tables,
                       const std::string& phase);

/// Turns copies between any tiles into statements that the hardware can run. It emits one exchange,
/// with on-tile copies around it that pack and unpack data which are too scattered or misaligned
/// for the fabric, and that move data which stay on their tile.
class Router {
 public:
  explicit Router(Builder& builder, Activity activity = Activity::Exchange)
      : m_builder(builder), m_activity(activity) {}

  /// Adds one operand's copies. Consecutive copies with the same source become one multicast.
  void add_wave(std::vector<Copy> copies);

  void emit(const std::string& exchange_phase, const std::string& copy_phase) &&;

 private:
  /// One source region on its way to one set of receivers.
  struct Part {
    TileId sender;
    std::int32_t receiver_set;
    Copy* copies;  ///< One for each receiver. The first has the source.
  };

  TileId tile_of(const Region& region) const { return m_builder[region.variable].tile; }
  bool is_sendable(const Region& region, ElementType type) const;
  bool is_receivable(const Copy& copy) const;
  Region stage(const Region& region, std::vector<std::optional<VariableId>>& buffers);
  void add_unicast(Copy& copy);
  void add_multicast(std::span<Copy> copies);
  void add_part(std::span<Copy> copies);
  std::int32_t receiver_set_of(std::span<const Copy> copies);
  void add_message(std::span<const Part> parts);

  Builder& m_builder;
  Activity m_activity;  ///< The activity to which the exchange is charged.
  std::int32_t m_wave = 0;
  Exchange m_exchange;
  std::vector<Copy> m_packing;
  std::vector<Copy> m_local;
  std::vector<Copy> m_unpacking;

  std::optional<StorageId> m_buffer_storage;
  std::vector<std::optional<VariableId>> m_send_buffers;     ///< The send buffer of each tile.
  std::vector<std::optional<VariableId>> m_receive_buffers;  ///< The receive buffer of each tile.

  // The wave being added. Each set of receivers has a number: a single tile uses its own id, and
  // larger sets are numbered after the last tile.
  std::vector<Part> m_parts;
  std::map<std::vector<TileId>, std::int32_t> m_receiver_set_numbers;
  std::vector<const std::vector<TileId>*> m_receiver_sets;
};

}  // namespace tilesim::compiler
