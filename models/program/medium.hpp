#pragma once

#include <cstdint>

namespace tilesim {

/// What lies at the far end of a transfer.
enum class Medium : std::uint8_t { Host, Remote, Link };

}  // namespace tilesim
