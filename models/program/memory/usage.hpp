#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "models/core/units.hpp"

namespace tilesim {

enum class Category : std::uint8_t {
  AlwaysLive,
  Temporary,
  ExchangeBuffers,
  VertexState,
  VertexCode,
  ControlCode,
  ExchangeCode,
  Stacks,
  HostBuffers,
  Gaps,
};

inline constexpr auto category_names = std::to_array<std::string_view>(
    {"always_live", "temporary", "exchange_buffers", "vertex_state", "vertex_code", "control_code",
     "exchange_code", "stacks", "host_buffers", "gaps"});

/// One tile's memory by category, at the moment when most of it is live.
struct TileUsage {
  std::array<Bytes, category_names.size()> categories{};
  Bytes data;  ///< The span of addresses that its variables take.
  Count fullest_moment = 0;

  Bytes& operator[](Category category) { return categories.at(index(category)); }
  Bytes operator[](Category category) const { return categories.at(index(category)); }

  Bytes total() const {
    Bytes sum;
    for (const Bytes bytes : categories) {
      sum += bytes;
    }
    return sum;
  }
};

}  // namespace tilesim
