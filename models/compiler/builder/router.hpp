#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/compiler/builder/builder.hpp"

namespace tilesim {

/// Copies within tiles, as one statement.
void copy_on_tiles(Builder& builder, std::vector<Copy> copies, const std::string& phase);

/// One statement that copies whole variables within their tiles. The fragment has two parameters
/// for each table: a source, and then a destination.
Fragment copy_fragment(const Builder& parent, std::span<const VariableTable> tables,
                       const std::string& phase);

/// Turns copies between any tiles into statements: an exchange, with on-tile copies before and
/// after it for data that stay on their tile, and for data that the fabric cannot take as they lie.
class Router {
 public:
  explicit Router(Builder& builder, Activity activity = Activity::Exchange)
      : m_builder(builder), m_activity(activity) {}

  /// Adds one operand's copies. Neighbours that have the same source become a multicast.
  void add_wave(std::vector<Copy> copies);

  void emit(const std::string& exchange_phase, const std::string& copy_phase) &&;

 private:
  /// One source region on its way to one set of receivers.
  struct Part {
    TileId sender;
    std::int32_t audience;
    std::size_t first_region;  ///< The source; the destinations follow it.
  };

  TileId tile_of(const Region& region) const { return m_builder[region.variable].tile; }
  bool is_sendable(const Region& region) const;
  bool is_receivable(const Copy& copy) const;
  Region stage(const Region& region, std::vector<std::optional<VariableId>>& buffers);
  void add_multicast(std::span<Copy> copies);
  void add_part(std::span<Copy> copies);
  std::int32_t audience_of(std::span<const Copy> copies);
  void add_message(std::span<const Part> parts);

  Builder& m_builder;
  Activity m_activity;  ///< Of the exchange.
  std::int32_t m_wave = 0;
  Exchange m_exchange;
  std::vector<Copy> m_packing;
  std::vector<Copy> m_local;
  std::vector<Copy> m_unpacking;

  std::optional<StorageId> m_buffer_storage;
  std::vector<std::optional<VariableId>> m_send_buffers;     ///< By tile.
  std::vector<std::optional<VariableId>> m_receive_buffers;  ///< By tile.

  // The wave being added. An audience of one tile has that tile's number; the others follow.
  std::vector<Part> m_parts;
  std::vector<Region> m_regions;
  std::map<std::vector<TileId>, std::int32_t> m_audience_numbers;
  std::vector<const std::vector<TileId>*> m_audiences;
  std::vector<Region> m_message_regions;
};

}  // namespace tilesim
