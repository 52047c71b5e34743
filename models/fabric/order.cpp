#include "models/fabric/order.hpp"

#include <numeric>
#include <tuple>

#include "models/core/stretches.hpp"
#include "models/fabric/greedy_order.hpp"

namespace tilesim {
namespace {

/// A rotated order is accepted if it is within 1/50 of the port bound, not counting latency.
constexpr Count accepted_excess_divisor = 50;

std::vector<Claim> claims_of(const Exchange& exchange, const Machine& machine) {
  std::vector<Claim> claims;
  claims.reserve(exchange.messages().size());
  for (const Message& message : exchange.messages()) {
    claims.push_back(claim_of(exchange, message, machine));
  }
  return claims;
}

Count time_of(const MessageOrder& order, std::span<const Claim> claims,
              const Floorplan& floorplan) {
  Ports ports(floorplan);
  for (const std::int32_t message : order) {
    ports.send(claims[message]);
  }
  return ports.finish();
}

/// Sorts `order` by set of receivers and then by sender, and returns a group for each set. Within a
/// wave, a set is identified by its first tile.
std::vector<Audience> audiences_in(MessageOrder& order, const Exchange& exchange) {
  const auto audience_of = [&](std::int32_t position) {
    const Message& message = exchange.messages()[position];
    return std::pair(message.wave, exchange.receivers(message).front());
  };
  const auto key_of = [&](std::int32_t position) {
    return std::tuple(audience_of(position), exchange.messages()[position].sender, position);
  };
  if (!std::ranges::is_sorted(order, {}, key_of)) {
    std::ranges::sort(order, {}, key_of);
  }
  std::vector<Audience> audiences;
  for_each_stretch(std::span(order), audience_of,
                   [&](Audience audience) { audiences.push_back(audience); });
  return audiences;
}

/// Ways to rotate each group's messages, so that groups with the same senders do not all wait for
/// the same one first.
enum class Rotation : std::uint8_t {
  FromReceiver,  ///< Start with the next tile up, which makes an all-to-all a series of shifts.
  Staggered,     ///< Start one sender later than the previous group that had the same first sender.
};

void rotate(std::span<const Audience> audiences, std::span<const Claim> claims, Count tiles,
            Rotation rotation) {
  const auto sender_of = [&](std::int32_t message) { return claims[message].sender; };
  std::vector<std::size_t> audiences_led(tiles);
  for (const Audience audience : audiences) {
    std::ranges::rotate(audience, std::ranges::is_sorted_until(audience, {}, sender_of));
    const std::size_t earlier = audiences_led[index(sender_of(audience.front()))]++;
    const TileId receiver = claims[audience.front()].receivers.front();
    std::ranges::rotate(audience, rotation == Rotation::FromReceiver
                                      ? std::ranges::upper_bound(audience, receiver, {}, sender_of)
                                      : audience.subspan(earlier % audience.size()).begin());
  }
}

/// A round-robin order: within each wave, the groups take turns to send their next message.
MessageOrder in_turns(std::span<const Audience> audiences, const Exchange& exchange) {
  const auto wave_of = [&](Audience audience) { return exchange.messages()[audience[0]].wave; };
  MessageOrder order;
  order.reserve(exchange.messages().size());
  for_each_stretch(audiences, wave_of, [&](std::span<const Audience> wave) {
    for (std::vector<Audience> waiting(wave.begin(), wave.end()); !waiting.empty();) {
      for (Audience& audience : waiting) {
        order.push_back(audience.front());
        audience = audience.subspan(1);
      }
      std::erase_if(waiting, [](Audience audience) { return audience.empty(); });
    }
  });
  return order;
}

}  // namespace

Cycles port_bound(const Exchange& exchange, const Machine& machine) {
  return Cycles(PortLoads(claims_of(exchange, machine), machine.tiles).bound());
}

void order_messages(Exchange& exchange, const Machine& machine) {
  const Floorplan floorplan(machine.exchange, machine.tiles);
  const std::vector<Claim> claims = claims_of(exchange, machine);
  MessageOrder by_audience(claims.size());
  std::iota(by_audience.begin(), by_audience.end(), 0);
  const std::vector<Audience> audiences = audiences_in(by_audience, exchange);
  const PortLoads loads(claims, machine.tiles);
  const Count good_enough = checked_sum(
      loads.bound(), loads.bound() / accepted_excess_divisor + floorplan.longest_latency());

  MessageOrder best;
  Count best_time = INT64_MAX;
  const auto consider = [&](MessageOrder order) {
    if (const Count time = time_of(order, claims, floorplan); time < best_time) {
      best = std::move(order);
      best_time = time;
    }
  };
  for (const Rotation rotation : {Rotation::FromReceiver, Rotation::Staggered}) {
    if (best_time > good_enough) {
      rotate(audiences, claims, machine.tiles, rotation);
      consider(in_turns(audiences, exchange));
    }
  }
  if (best_time > good_enough) {
    consider(greedy_order(claims, audiences, loads, floorplan));
  }
  exchange.reorder(best);
}

}  // namespace tilesim
