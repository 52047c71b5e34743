#include "models/compiler/planners/planner.hpp"

#include "models/compiler/builder/router.hpp"
#include "models/compiler/ops/exchange.hpp"
#include "models/fabric/waves.hpp"

namespace tilesim::compiler {
namespace {

/// The messages of a raw exchange.
class RawTraffic {
 public:
  struct OwnCopy {
    TileId tile;
    Bytes bytes;
  };

  /// `receivers` ascend. What a tile addresses to itself is a copy, not a message.
  void add(TileId sender, std::vector<TileId> receivers, Bytes bytes) {
    if (std::erase(receivers, sender) > 0 && bytes > Bytes(0)) {
      m_own_copies.push_back({sender, bytes});
    }
    if (!receivers.empty()) {
      m_exchange.add({.sender = sender,
                      .payload = bytes,
                      .words = ceil_div(bytes.count(), word_bytes),
                      .double_words = bytes.count() % vector_word_bytes == 0},
                     receivers);
    }
  }

  const Exchange& exchange() const { return m_exchange; }
  const std::vector<OwnCopy>& own_copies() const { return m_own_copies; }

 private:
  Exchange m_exchange;
  std::vector<OwnCopy> m_own_copies;
};

/// Sattolo's shuffle, which leaves no tile in its own place.
void shuffle_without_fixed_points(std::vector<TileId>& tiles, RandomKey key) {
  for (Count i = std::ssize(tiles) - 1; i > 0; --i) {
    std::swap(tiles[i], tiles[key.with(i).below(i)]);
  }
}

void add_pattern(RawTraffic& traffic, const TrafficPattern& pattern) {
  using enum TrafficPattern::Kind;
  const Bytes bytes = pattern.bytes;
  std::vector<TileId> tiles;
  tiles.reserve(pattern.tiles);
  for (Count tile = 0; tile < pattern.tiles; ++tile) {
    tiles.push_back(id_at<TileId>(tile));
  }
  const auto send = [&](TileId from, TileId to) {
    if (from != to) {
      traffic.add(from, {to}, bytes);
    }
  };
  if (pattern.kind == Broadcast) {
    traffic.add(tiles.front(), {tiles.begin() + 1, tiles.end()}, bytes);
    return;
  }
  std::vector<TileId> shuffled = tiles;
  shuffle_without_fixed_points(shuffled, RandomKey(pattern.seed));
  for (const TileId tile : tiles) {
    if (pattern.kind == Gather) {
      send(tile, tiles.front());
    } else if (pattern.kind == Scatter) {
      send(tiles.front(), tile);
    } else if (pattern.kind == Permutation) {
      send(tile, shuffled[index(tile)]);
    } else {
      std::ranges::for_each(tiles, [&](TileId sender) { send(sender, tile); });
    }
  }
}

RawTraffic traffic_of(const RawExchangeAttributes& attributes) {
  RawTraffic traffic;
  if (const auto* pattern = std::get_if<TrafficPattern>(&attributes.traffic)) {
    add_pattern(traffic, *pattern);
    return traffic;
  }
  for (const RawMessage& message : std::get<std::vector<RawMessage>>(attributes.traffic)) {
    traffic.add(message.sender, message.receivers, message.bytes);
  }
  return traffic;
}

class RawExchangePlan final : public OpPlan {
 public:
  RawExchangePlan(PlanRequests unit, const Machine& machine)
      : m_traffic(
            traffic_of(dynamic_cast<const RawExchange&>(*unit.front().operation).attributes())) {
    const Exchange& exchange = m_traffic.exchange();
    ExchangeEstimate price(machine);
    for (const Message& message : exchange.messages()) {
      price.send(message.sender, message.payload);
      for (const TileId receiver : exchange.receivers(message)) {
        price.receive(receiver, message.payload);
      }
    }
    price.add_to(estimate.cycles, "exchange");
    if (!m_traffic.own_copies().empty()) {
      estimate.cycles.mention("copy");
    }
    members.push_back({{}, {}, {{"messages", std::ssize(exchange.messages())}}});
  }

  void lower(std::span<OpTensors> /*tensors*/, Builder& builder) const override {
    Exchange exchange = m_traffic.exchange();
    fabric::find_waves(exchange, builder.machine().tiles);
    builder.exchange("exchange", std::move(exchange));
    const StorageId sent = builder.constant_storage("own data", 0);
    const StorageId storage = builder.temporary_storage("own data");
    std::vector<Copy> copies;
    for (const auto& [tile, bytes] : m_traffic.own_copies()) {
      const Count size = bytes.count();
      copies.push_back({{builder.add_variable(tile, ElementType::Bool, size, sent), 0, size},
                        {builder.add_variable(tile, ElementType::Bool, size, storage), 0, size}});
    }
    copy_on_tiles(builder, std::move(copies), "copy");
  }

 private:
  RawTraffic m_traffic;
};

}  // namespace

PlanCandidates plan_raw_exchange(PlanRequests requests, const PlanTarget& target) {
  return sole_candidate(std::make_shared<RawExchangePlan>(requests, target.machine));
}

}  // namespace tilesim::compiler
