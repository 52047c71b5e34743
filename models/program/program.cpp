#include "models/program/program.hpp"

#include <algorithm>

namespace tilesim {

std::span<const Launch> Compute::on(TileId tile) const {
  return std::ranges::equal_range(launches, tile, {}, &Launch::tile);
}

void for_each_access(const Action& action,
                     const std::function<void(TileId, const Region&, Access)>& visit) {
  if (const auto* compute = std::get_if<Compute>(&action.content)) {
    for (const Launch& launch : compute->launches) {
      launch.vertex->for_each_operand(
          [&](const Region& region, Access access) { visit(launch.tile, region, access); });
    }
  } else if (const auto* exchange = std::get_if<Exchange>(&action.content)) {
    for (const Message& message : exchange->messages()) {
      for (const Region& region : exchange->sources(message)) {
        visit(message.sender, region, Access::Read);
      }
      for (Count i = 0; i < message.receiver_count; ++i) {
        exchange->for_each_destination(message, i, [&](const Region& region) {
          visit(exchange->receivers(message)[i], region, Access::Write);
        });
      }
    }
  } else if (const auto* transfer = std::get_if<Transfer>(&action.content)) {
    for (const Movement& movement : transfer->movements) {
      const Access access = movement.direction == Direction::In ? Access::Write : Access::Read;
      for_each_buffer(movement.tensor,
                      [&](TileId tile, const Region& whole) { visit(tile, whole, access); });
    }
  }
}

}  // namespace tilesim
