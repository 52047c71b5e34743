#pragma once

#include <bit>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim::fabric {

/// Two counts that are not negative, as one number that sorts as the pair does. Comparing such
/// numbers takes no branch.
using Rank = __uint128_t;

constexpr Rank rank_of(Count major, Count minor) {
  constexpr int minor_bits = 64;
  return Rank{static_cast<std::uint64_t>(major)} << minor_bits | static_cast<std::uint64_t>(minor);
}

/// A priority queue of numbered players whose ranks change. The lowest rank wins, and then the
/// lowest number. Changing a rank replays only the path from that player to the root.
class WinnerTree {
 public:
  /// The rank of a player that has left. All start with it.
  static constexpr Rank absent = rank_of(INT64_MAX, INT64_MAX) + 1;

  explicit WinnerTree(std::size_t players)
      : m_leaves(std::bit_ceil(players)), m_nodes(2 * m_leaves) {}

  bool is_empty() const { return m_nodes[root].rank == absent; }
  std::size_t winner() const { return m_nodes[root].player; }

  void set_rank(std::size_t player, Rank rank) {
    Node best{rank, player};
    for (std::size_t node = m_leaves + player; node != root; node /= 2) {
      m_nodes[node] = best;
      const Node& rival = m_nodes[node ^ 1];
      // A rival on the left has the lower number, so it also wins a tie. The processor cannot
      // predict the winner, so it is picked by arithmetic on the index and not by a branch.
      const bool rival_is_left = node % 2 == 1;
      const bool loses = rival.rank < best.rank + (rival_is_left ? 1 : 0);
      best = m_nodes[node ^ static_cast<std::size_t>(loses)];
    }
    m_nodes[root] = best;
  }

 private:
  /// The winner among the leaves below it. The children of node i are 2i and 2i + 1.
  struct Node {
    Rank rank = absent;
    std::size_t player = 0;
  };

  static constexpr std::size_t root = 1;

  std::size_t m_leaves;
  std::vector<Node> m_nodes;
};

}  // namespace tilesim::fabric
