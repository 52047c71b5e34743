#pragma once

#include <cstdint>
#include <string>

#include "models/core/element_type.hpp"

namespace tilesim {

enum class VariableId : std::int32_t {};
enum class LabelId : std::int32_t {};

/// The op, or merged set of ops, that a step or a variable is charged to.
enum class OwnerId : std::int32_t {};
inline constexpr OwnerId no_owner{-1};

enum class Purpose : std::uint8_t {
  Tensor,          ///< An input or a result, which outlives the op that makes it.
  Temporary,       ///< Used inside one op.
  ExchangeBuffer,  ///< Holds messages on their way out or in.
  HostBuffer,      ///< Stages a transfer with the host or with remote memory.
};

/// What the variables of one tensor or one temporary have in common.
struct Label {
  std::string name;
  std::string role;  ///< Of a temporary, within the op that `name` names.
  Purpose purpose = Purpose::Temporary;
  OwnerId owner{};

  std::string text() const { return role.empty() ? name : name + " (" + role + ")"; }
};

/// An array in one tile's memory. Each starts on a vector word, so no timing depends on an address.
struct Variable {
  TileId tile{};
  LabelId label{};
  Count elements = 0;
  ElementType type = ElementType::Float;
  bool preloaded = false;  ///< Holds its values before cycle 0.
  bool kept = false;       ///< Must still hold them when the program ends.
  bool carried = false;    ///< Holds them from one turn of the step loop to the next.

  /// Whole words, since the exchange writes no less.
  Bytes bytes() const { return Bytes(round_up(bytes_of(type, elements).count(), word_bytes)); }
};

}  // namespace tilesim
