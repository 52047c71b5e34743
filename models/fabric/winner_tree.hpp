#pragma once

#include <bit>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim::fabric {

/// A priority queue of numbered players whose ranks change. The lowest rank wins, and then the
/// lowest number. Changing a rank replays only the path from that player to the root.
class WinnerTree {
 public:
  struct Rank {
    Count major = 0;  ///< Not negative.
    std::uint32_t minor = 0;

    auto operator<=>(const Rank&) const = default;
  };

  /// No player takes part until it is given a rank.
  explicit WinnerTree(std::uint32_t players)
      : m_leaves(std::bit_ceil(players)), m_nodes(2 * m_leaves, absent) {}

  bool is_empty() const { return m_nodes[root] == absent; }
  std::uint32_t winner() const { return static_cast<std::uint32_t>(m_nodes[root]); }

  void set_rank(std::uint32_t player, Rank rank) {
    constexpr int field_bits = 32;
    const auto major = static_cast<Key>(rank.major);
    replay(player, (major << field_bits | rank.minor) << field_bits | player);
  }
  void remove(std::uint32_t player) { replay(player, absent); }

 private:
  /// A rank and then a player, as one number. Choosing the lower of two then takes no branch, which
  /// the processor could not predict.
  using Key = __uint128_t;

  static constexpr Key absent = ~Key{0};
  static constexpr std::size_t root = 1;

  void replay(std::uint32_t player, Key best) {
    for (std::size_t node = m_leaves + player; node != root; node /= 2) {
      m_nodes[node] = best;
      const Key rival = m_nodes[node ^ 1];
      best = rival < best ? rival : best;
    }
    m_nodes[root] = best;
  }

  std::size_t m_leaves;
  std::vector<Key> m_nodes;  ///< Node i has the lower key of nodes 2i and 2i + 1.
};

}  // namespace tilesim::fabric
