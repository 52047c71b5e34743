#pragma once

#include <map>

#include "models/compiler/ops/exchange.hpp"
#include "models/program/exchange.hpp"
#include "models/program/transfer.hpp"

namespace tilesim::compiler::raw {

/// What one chip does in a raw exchange: first its part on the links, and then its own exchange.
struct ChipTraffic {
  std::map<Count, RawData> sent;      ///< The data that it sends, by the receiving chip.
  std::map<Count, RawData> received;  ///< The data that it receives, by the sending chip.
  Exchange exchange;
  /// The messages that tiles address to themselves.
  std::vector<std::pair<TileId, Bytes>> own_copies;
};

/// Each chip's traffic. Traffic that names no chips is all on chip 0.
std::map<Count, ChipTraffic> traffic_of(const RawExchangeAttributes& attributes);

}  // namespace tilesim::compiler::raw
