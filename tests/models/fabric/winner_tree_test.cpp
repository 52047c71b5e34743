#include "models/fabric/winner_tree.hpp"

#include <map>

#include "tests/support/testing.hpp"

namespace tilesim::fabric {

TEST_CASE("The winner has the lowest rank, and then the lowest number", "[fabric]") {
  FOR_SEEDS(dice, 20);
  const auto players = static_cast<std::uint32_t>(dice.between(1, 11));
  std::map<std::uint32_t, WinnerTree::Rank> ranks;
  WinnerTree tree(players);
  for (Count change = 0; change < 40; ++change) {
    const auto player = static_cast<std::uint32_t>(dice.between(0, players - 1));
    if (dice.one_in(4)) {
      ranks.erase(player);
      tree.remove(player);
    } else {
      ranks[player] = {dice.among({Count{0}, Count{1}, INT64_MAX}),
                       static_cast<std::uint32_t>(UINT32_MAX - dice.between(0, 2))};
      tree.set_rank(player, ranks[player]);
    }
    REQUIRE(tree.is_empty() == ranks.empty());
    if (!tree.is_empty()) {
      const auto rank_of = [](const auto& entry) { return entry.second; };
      CHECK(tree.winner() == std::ranges::min_element(ranks, {}, rank_of)->first);
    }
  }
}

}  // namespace tilesim::fabric
