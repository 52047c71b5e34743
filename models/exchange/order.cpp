#include "models/exchange/order.hpp"

#include <numeric>
#include <queue>
#include <tuple>

namespace tilesim {
namespace {

using Order = std::vector<std::int32_t>;

/// The messages of one wave to one set of receivers: a stretch of an Order, sorted by sender.
using Audience = std::span<std::int32_t>;

/// Rotation is good enough within a fiftieth of the bound, or within a few cycles of it.
constexpr Count accepted_excess_divisor = 50;
constexpr Count accepted_excess_cycles = 16;

/// These two keep the greedy search linear in the number of messages.
constexpr std::size_t candidates_per_choice = 48;
constexpr int most_postponements = 3;

constexpr auto no_latency = [](TileId) { return Count{0}; };

std::vector<Claim> claims_of(const Exchange& exchange, const Machine& machine) {
  std::vector<Claim> claims;
  claims.reserve(exchange.messages().size());
  for (const Message& message : exchange.messages()) {
    claims.push_back(claim_of(exchange, message, machine));
  }
  return claims;
}

struct PortLoads {
  std::vector<Count> send;
  std::vector<Count> receive;

  Count bound() const { return std::max(std::ranges::max(send), std::ranges::max(receive)); }
};

PortLoads loads_of(std::span<const Claim> claims, Count tiles) {
  PortLoads loads{std::vector<Count>(tiles), std::vector<Count>(tiles)};
  const auto add = [](Count& load, Count cycles) { load = checked_sum(load, cycles); };
  for (const Claim& claim : claims) {
    add(loads.send[index(claim.sender)], claim.cycles);
    if (claim.lender != claim.sender) {
      add(loads.send[index(claim.lender)], claim.cycles);
    }
    for (const TileId receiver : claim.receivers) {
      add(loads.receive[index(receiver)], claim.cycles);
    }
  }
  return loads;
}

Count time_of(const Order& order, std::span<const Claim> claims, Count tiles) {
  Ports ports(tiles);
  Count end = 0;
  for (const std::int32_t message : order) {
    end = std::max(end, ports.send(claims[message], no_latency));
  }
  return end;
}

Order as_listed(std::size_t messages) {
  Order order(messages);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// Sorts `order` into audiences, and rotates each so that audiences with the same senders start
/// on different ones. Within a wave, a set of receivers is known by its first tile.
std::vector<Audience> rotated_audiences(Order& order, const Exchange& exchange, Count tiles) {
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
  std::vector<Count> audiences_led(tiles);
  for (auto first = order.begin(); first != order.end();) {
    const auto last = std::find_if(first, order.end(), [&](std::int32_t position) {
      return audience_of(position) != audience_of(*first);
    });
    const Count earlier = audiences_led[index(exchange.messages()[*first].sender)]++;
    std::rotate(first, first + earlier % (last - first), last);
    audiences.emplace_back(first, last);
    first = last;
  }
  return audiences;
}

/// Wave by wave; in each turn, every audience takes its next message.
Order in_turns(std::span<const Audience> audiences, const Exchange& exchange) {
  const auto wave_of = [&](Audience audience) { return exchange.messages()[audience[0]].wave; };
  Order order;
  order.reserve(exchange.messages().size());
  for (auto first = audiences.begin(); first != audiences.end();) {
    const auto last = std::find_if(first, audiences.end(),
                                   [&](Audience next) { return wave_of(next) != wave_of(*first); });
    for (std::vector<Audience> waiting(first, last); !waiting.empty();) {
      for (Audience& audience : waiting) {
        order.push_back(audience.front());
        audience = audience.subspan(1);
      }
      std::erase_if(waiting, [](Audience audience) { return audience.empty(); });
    }
    first = last;
  }
  return order;
}

/// For irregular traffic: the audience that falls free first takes the message that can start
/// first, and the busiest ports win ties.
class GreedyOrder {
 public:
  GreedyOrder(std::span<const Claim> claims, PortLoads loads, Count tiles)
      : m_claims(claims), m_loads(std::move(loads)), m_ports(tiles) {}

  Order of(std::span<const Audience> audiences) {
    for (const Audience audience : audiences) {
      enqueue(audience, 0, 0);
    }
    Order order;
    order.reserve(m_claims.size());
    while (!m_queue.empty()) {
      const Waiting next = m_queue.top();
      m_queue.pop();
      const Count start = bring_best_to_front(next.audience);
      if (start > next.free && next.postponements < most_postponements) {
        // Others may fit into the gap before this one's senders are free.
        enqueue(next.audience, start, next.postponements + 1);
        continue;
      }
      order.push_back(next.audience.front());
      enqueue(next.audience.subspan(1), send(m_claims[order.back()]), 0);
    }
    return order;
  }

 private:
  struct Waiting {
    Count free;
    Count load_left;
    int postponements;
    Audience audience;

    /// The queue's top is its greatest.
    bool operator<(const Waiting& other) const {
      return std::tuple(free, -load_left, audience.front()) >
             std::tuple(other.free, -other.load_left, other.audience.front());
    }
  };

  void enqueue(Audience audience, Count free, int postponements) {
    if (!audience.empty()) {
      const TileId receiver = m_claims[audience.front()].receivers.front();
      m_queue.push({free, m_loads.receive[index(receiver)], postponements, audience});
    }
  }

  Count bring_best_to_front(Audience audience) const {
    const Claim& first = m_claims[audience.front()];
    const Count listening = m_ports.receive_free(first.receivers.front());
    const Audience candidates = audience.first(std::min(audience.size(), candidates_per_choice));
    const auto best = std::ranges::min_element(candidates, {}, [&](std::int32_t message) {
      const Claim& claim = m_claims[message];
      return std::pair(std::max(listening, m_ports.send_free(claim)),
                       -m_loads.send[index(claim.sender)]);
    });
    std::iter_swap(candidates.begin(), best);
    return m_ports.earliest_start(m_claims[audience.front()], no_latency);
  }

  Count send(const Claim& claim) {
    m_loads.send[index(claim.sender)] -= claim.cycles;
    for (const TileId receiver : claim.receivers) {
      m_loads.receive[index(receiver)] -= claim.cycles;
    }
    return m_ports.send(claim, no_latency);
  }

  std::span<const Claim> m_claims;
  PortLoads m_loads;
  Ports m_ports;
  std::priority_queue<Waiting> m_queue;
};

}  // namespace

Cycles port_bound(const Exchange& exchange, const Machine& machine) {
  return Cycles(loads_of(claims_of(exchange, machine), machine.tiles).bound());
}

Cycles port_time(const Exchange& exchange, const Machine& machine) {
  const std::vector<Claim> claims = claims_of(exchange, machine);
  return Cycles(time_of(as_listed(claims.size()), claims, machine.tiles));
}

void order_messages(Exchange& exchange, const Machine& machine) {
  const std::vector<Claim> claims = claims_of(exchange, machine);
  Order by_audience = as_listed(claims.size());
  const std::vector<Audience> audiences = rotated_audiences(by_audience, exchange, machine.tiles);
  Order best = in_turns(audiences, exchange);

  PortLoads loads = loads_of(claims, machine.tiles);
  const Count bound = loads.bound();
  const Count time = time_of(best, claims, machine.tiles);
  if (time - bound > std::max(bound / accepted_excess_divisor, accepted_excess_cycles)) {
    Order greedy = GreedyOrder(claims, std::move(loads), machine.tiles).of(audiences);
    if (time_of(greedy, claims, machine.tiles) < time) {
      best = std::move(greedy);
    }
  }
  exchange.reorder(best);
}

}  // namespace tilesim
