#include "models/fabric/winner_tree.hpp"

#include "tests/support/testing.hpp"

namespace tilesim::fabric {

TEST_CASE("The winner has the lowest rank, and then the lowest number", "[fabric]") {
  FOR_SEEDS(dice, 20);
  std::vector<Rank> ranks(dice.between(1, 11), WinnerTree::absent);
  WinnerTree tree(ranks.size());
  for (Count change = 0; change < 40; ++change) {
    const std::size_t player = dice.between(0, std::ssize(ranks) - 1);
    const Rank rank = rank_of(dice.between(0, 2), INT64_MAX - dice.between(0, 2));
    ranks[player] = dice.one_in(4) ? WinnerTree::absent : rank;
    tree.set_rank(player, ranks[player]);
    const auto lowest = std::ranges::min_element(ranks);
    REQUIRE(tree.is_empty() == (*lowest == WinnerTree::absent));
    if (!tree.is_empty()) {
      CHECK(static_cast<Count>(tree.winner()) == lowest - ranks.begin());
    }
  }
}

}  // namespace tilesim::fabric
