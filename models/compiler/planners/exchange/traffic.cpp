#include "models/compiler/planners/exchange/traffic.hpp"

#include "models/core/random.hpp"

namespace tilesim::compiler::raw {
namespace {

struct Endpoint {
  Count chip = 0;
  TileId tile{};

  bool operator==(const Endpoint&) const = default;
};

/// The tile that broadcasts, scatters or gathers: the first tile of chip 0.
constexpr Endpoint root{};

/// Adds a message within one chip. `receivers` must be in ascending order.
void add_on_chip(ChipTraffic& traffic, TileId sender, std::vector<TileId> receivers, Bytes bytes) {
  if (std::erase(receivers, sender) > 0 && bytes > Bytes(0)) {
    traffic.own_copies.emplace_back(sender, bytes);
  }
  if (!receivers.empty()) {
    traffic.exchange.add({.sender = sender,
                          .payload = bytes,
                          .words = ceil_div(bytes.count(), word_bytes),
                          .double_words = bytes.count() % vector_word_bytes == 0},
                         receivers);
  }
}

/// Sattolo's shuffle, which leaves no element in its own place.
std::vector<Endpoint> shuffled_without_fixed_points(std::vector<Endpoint> ends, RandomKey key) {
  for (Count i = std::ssize(ends) - 1; i > 0; --i) {
    std::swap(ends[i], ends[key.with(i).below(i)]);
  }
  return ends;
}

class PatternWriter {
 public:
  explicit PatternWriter(const TrafficPattern& pattern)
      : m_pattern(pattern), m_chips(pattern.chips.empty() ? std::vector<Count>{0} : pattern.chips) {
    for (const Count chip : m_chips) {
      for (Count tile = 0; tile < pattern.tiles; ++tile) {
        m_ends.push_back({chip, id_at<TileId>(tile)});
      }
    }
  }

  std::map<Count, ChipTraffic> write() && {
    if (m_pattern.kind == TrafficPattern::Kind::Broadcast) {
      std::ranges::for_each(m_chips, [&](Count chip) { broadcast_to(chip); });
      return std::move(m_traffic);
    }
    const std::vector<Endpoint> shuffled =
        shuffled_without_fixed_points(m_ends, RandomKey(m_pattern.seed));
    for (Count i = 0; i < std::ssize(m_ends); ++i) {
      add_messages_of(i, shuffled[i]);
    }
    return std::move(m_traffic);
  }

 private:
  /// Links do not multicast. One copy goes to each chip, which then passes it to all its tiles.
  void broadcast_to(Count chip) {
    if (chip != root.chip) {
      send(root, {chip, root.tile});
      m_traffic[root.chip].sent[chip].is_multicast = true;
      m_traffic[chip].received[root.chip].is_multicast = true;
    }
    std::vector<TileId> others;
    for (Count tile = 1; tile < m_pattern.tiles; ++tile) {
      others.push_back(id_at<TileId>(tile));
    }
    add_on_chip(m_traffic[chip], root.tile, std::move(others), m_pattern.bytes);
  }

  void add_messages_of(Count position, Endpoint partner) {
    const Endpoint end = m_ends[position];
    switch (m_pattern.kind) {
      case TrafficPattern::Kind::Gather:
        return send_unless_in_place(end, root);
      case TrafficPattern::Kind::Scatter:
        return send(root, end);
      case TrafficPattern::Kind::Permutation:
        return send_unless_in_place(end, partner);
      case TrafficPattern::Kind::Mirror:
        return send(end, {m_chips.rbegin()[position / m_pattern.tiles], end.tile});
      default:
        std::ranges::for_each(m_ends, [&](Endpoint sender) { send_unless_in_place(sender, end); });
    }
  }

  void send_unless_in_place(Endpoint from, Endpoint to) {
    if (from != to) {
      send(from, to);
    }
  }

  void send(Endpoint from, Endpoint to) {
    if (from.chip == to.chip) {
      add_on_chip(m_traffic[from.chip], from.tile, {to.tile}, m_pattern.bytes);
      return;
    }
    m_traffic[from.chip].sent[to.chip].by_tile.emplace_back(from.tile, m_pattern.bytes);
    m_traffic[to.chip].received[from.chip].by_tile.emplace_back(to.tile, m_pattern.bytes);
  }

  const TrafficPattern& m_pattern;
  std::vector<Count> m_chips;
  std::vector<Endpoint> m_ends;
  std::map<Count, ChipTraffic> m_traffic;
};

}  // namespace

std::map<Count, ChipTraffic> traffic_of(const RawExchangeAttributes& attributes) {
  if (const auto* pattern = std::get_if<TrafficPattern>(&attributes.traffic)) {
    return PatternWriter(*pattern).write();
  }
  std::map<Count, ChipTraffic> traffic;
  for (const RawMessage& message : std::get<std::vector<RawMessage>>(attributes.traffic)) {
    add_on_chip(traffic[0], message.sender, message.receivers, message.bytes);
  }
  return traffic;
}

}  // namespace tilesim::compiler::raw
