#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/core/element_type.hpp"

namespace tilesim {

enum class StorageId : std::int32_t {};

/// Names a variable by its storage and its position in that storage's table.
enum class VariableId : std::int64_t {};

inline constexpr int variable_position_bits = 32;

constexpr VariableId variable_in(StorageId storage, Count position) {
  return id_at<VariableId>((index(storage) << variable_position_bits) + position);
}
constexpr StorageId storage_of(VariableId variable) {
  return id_at<StorageId>(index(variable) >> variable_position_bits);
}
constexpr Count position_in_storage(VariableId variable) {
  return index(variable) - index(variable_in(storage_of(variable), 0));
}

/// The op, or merged set of ops, that a statement or a storage is charged to.
enum class OwnerId : std::int32_t {};
inline constexpr OwnerId no_owner{-1};

enum class Purpose : std::uint8_t {
  Tensor,          ///< An input or a result, which outlives the op that makes it.
  Temporary,       ///< Used inside one op.
  ExchangeBuffer,  ///< Holds messages on their way out or in.
  HostBuffer,      ///< Stages a transfer with the host or with remote memory.
};

/// An array in one tile's memory. Each starts on a vector word, so no timing depends on an address.
struct Variable {
  TileId tile{};
  ElementType type = ElementType::Float;
  Count elements = 0;

  /// The size, rounded up to whole words, since the exchange writes no less.
  Bytes bytes() const { return Bytes(round_up(bytes_of(type, elements).count(), word_bytes)); }
  bool operator==(const Variable&) const = default;
};

using VariableTable = std::vector<Variable>;

/// The memory of one tensor or temporary, over all its tiles. It is allocated and freed as a whole.
/// Storages with the same layout share one variable table, which keeps the simulator's memory
/// small.
struct Storage {
  std::string name;
  std::string role{};  ///< The purpose of a temporary, within the op that `name` names.
  Purpose purpose = Purpose::Tensor;
  OwnerId owner{};
  bool is_preloaded = false;         ///< It holds its values before cycle 0.
  bool is_kept = false;              ///< It must still hold them when the program ends.
  bool is_carried = false;           ///< It holds them from one turn of the step loop to the next.
  std::optional<double> constant{};  ///< The value of every element, for a preloaded constant.
  std::shared_ptr<const VariableTable> variables{};

  std::string text() const { return role.empty() ? name : name + " (" + role + ")"; }
};

/// The addresses of a program's variables. They are worked out only when values are computed.
struct MemoryMap {
  std::vector<Bytes> tile_bytes;              ///< The span of each tile's data.
  std::vector<std::vector<Count>> addresses;  ///< By storage, then by variable.

  Count address_of(VariableId variable) const {
    return addresses[index(storage_of(variable))].at(position_in_storage(variable));
  }
};

}  // namespace tilesim
