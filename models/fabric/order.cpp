#include "models/fabric/order.hpp"

#include <numeric>

#include "models/core/counting_sort.hpp"
#include "models/core/stretches.hpp"
#include "models/fabric/greedy_order.hpp"

namespace tilesim::fabric {
namespace {

/// A rotated order is accepted if it is within 1/50 of the port bound, not counting latency.
constexpr Count accepted_excess_divisor = 50;

std::vector<PortUse> claims_of(const Exchange& exchange, const Machine& machine) {
  std::vector<PortUse> uses;
  uses.reserve(exchange.messages().size());
  for (const Message& message : exchange.messages()) {
    uses.push_back(port_use_of(exchange, message, machine));
  }
  return uses;
}

TimedOrder timed(MessageOrder order, std::span<const PortUse> uses, const Floorplan& floorplan) {
  Ports ports(floorplan);
  for (const std::int32_t message : order) {
    ports.send(uses[message]);
  }
  return {std::move(order), ports.finish()};
}

/// Sorts `order` by set of receivers and then by sender, and returns a group for each set. Within a
/// wave, a set is identified by its first tile.
std::vector<ReceiverGroup> receiver_sets_in(MessageOrder& order, const Exchange& exchange,
                                            Count tiles) {
  const auto receiver_set_of = [&](std::int32_t position) {
    const Message& message = exchange.messages()[position];
    return std::pair(message.wave, exchange.receivers(message).front());
  };
  const auto key_of = [&](std::int32_t position) {
    return std::pair(receiver_set_of(position), exchange.messages()[position].sender);
  };
  if (!std::ranges::is_sorted(order, {}, key_of)) {
    const Count waves = std::ranges::max(exchange.messages(), {}, &Message::wave).wave + 1;
    counting_sort(order, tiles, [&](std::int32_t one) { return index(key_of(one).second); });
    counting_sort(order, tiles,
                  [&](std::int32_t one) { return index(receiver_set_of(one).second); });
    counting_sort(order, waves, [&](std::int32_t one) { return receiver_set_of(one).first; });
  }
  std::vector<ReceiverGroup> receiver_sets;
  for_each_stretch(std::span(order), receiver_set_of,
                   [&](ReceiverGroup receiver_set) { receiver_sets.push_back(receiver_set); });
  return receiver_sets;
}

/// Ways to rotate each group's messages, so that groups with the same senders do not all wait for
/// the same one first.
enum class Rotation : std::uint8_t {
  FromReceiver,  ///< Start with the next tile up, which makes an all-to-all a series of shifts.
  Staggered,     ///< Start one sender later than the previous group that had the same first sender.
};

void rotate(std::span<const ReceiverGroup> receiver_sets, std::span<const PortUse> uses,
            Count tiles, Rotation rotation) {
  const auto sender_of = [&](std::int32_t message) { return uses[message].sender; };
  std::vector<std::size_t> receiver_sets_led(tiles);
  for (const ReceiverGroup receiver_set : receiver_sets) {
    std::ranges::rotate(receiver_set, std::ranges::is_sorted_until(receiver_set, {}, sender_of));
    const std::size_t earlier = receiver_sets_led[index(sender_of(receiver_set.front()))]++;
    const TileId receiver = uses[receiver_set.front()].receivers.front();
    std::ranges::rotate(receiver_set,
                        rotation == Rotation::FromReceiver
                            ? std::ranges::upper_bound(receiver_set, receiver, {}, sender_of)
                            : receiver_set.subspan(earlier % receiver_set.size()).begin());
  }
}

/// A round-robin order: within each wave, the groups take turns to send their next message.
MessageOrder in_turns(std::span<const ReceiverGroup> receiver_sets, const Exchange& exchange) {
  const auto wave_of = [&](ReceiverGroup receiver_set) {
    return exchange.messages()[receiver_set[0]].wave;
  };
  MessageOrder order;
  order.reserve(exchange.messages().size());
  for_each_stretch(receiver_sets, wave_of, [&](std::span<const ReceiverGroup> wave) {
    for (std::vector<ReceiverGroup> waiting(wave.begin(), wave.end()); !waiting.empty();) {
      for (ReceiverGroup& receiver_set : waiting) {
        order.push_back(receiver_set.front());
        receiver_set = receiver_set.subspan(1);
      }
      std::erase_if(waiting, [](ReceiverGroup receiver_set) { return receiver_set.empty(); });
    }
  });
  return order;
}

}  // namespace

void order_messages(Exchange& exchange, const Machine& machine) {
  const Floorplan floorplan(machine.exchange, machine.tiles);
  const std::vector<PortUse> uses = claims_of(exchange, machine);
  MessageOrder by_receiver_set(uses.size());
  std::iota(by_receiver_set.begin(), by_receiver_set.end(), 0);
  const std::vector<ReceiverGroup> receiver_sets =
      receiver_sets_in(by_receiver_set, exchange, machine.tiles);
  const PortLoads loads(uses, machine.tiles);
  const Count good_enough = checked_sum(
      loads.bound(), loads.bound() / accepted_excess_divisor + floorplan.longest_latency());

  TimedOrder best{{}, INT64_MAX};
  const auto consider = [&](std::optional<TimedOrder> order) {
    if (order && order->cycles < best.cycles) {
      best = std::move(*order);
    }
  };
  for (const Rotation rotation : {Rotation::FromReceiver, Rotation::Staggered}) {
    if (best.cycles > good_enough) {
      rotate(receiver_sets, uses, machine.tiles, rotation);
      consider(timed(in_turns(receiver_sets, exchange), uses, floorplan));
    }
  }
  if (best.cycles > good_enough) {
    consider(greedy_order(uses, receiver_sets, loads, floorplan, best.cycles));
  }
  exchange.set_sending_order(std::move(best.messages));
}

}  // namespace tilesim::fabric
