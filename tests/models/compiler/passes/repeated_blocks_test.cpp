#include "models/compiler/passes/repeated_blocks.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

/// Each letter is an op that reads the one before it. A capital reads the one before that instead,
/// and a dot matches nothing.
std::vector<BlockItem> chain_of(std::string_view letters) {
  std::vector<BlockItem> items;
  for (const char letter : letters) {
    const BlockItem::Link link{std::isupper(letter) != 0 ? 2 : 1, 1};
    items.push_back(
        {letter == '.' ? std::nullopt : std::optional<Count>(std::tolower(letter)), {link}});
  }
  return items;
}

std::vector<std::pair<Count, Counts>> blocks_in(std::string_view letters) {
  const auto ops_saved = [](const RepeatedBlock& block) {
    return block.length > 1 ? block.length * (std::ssize(block.starts) - 1) : 0;
  };
  std::vector<std::pair<Count, Counts>> found;
  for (const RepeatedBlock& block : find_repeated_blocks(chain_of(letters), ops_saved)) {
    found.emplace_back(block.length, block.starts);
  }
  return found;
}

using Blocks = std::vector<std::pair<Count, Counts>>;

}  // namespace

TEST_CASE("A stack of equal layers is one block, and not a pair or a part of a layer", "[passes]") {
  CHECK(blocks_in("xabacabacabacabacy") == Blocks{{4, {1, 5, 9, 13}}});
}

TEST_CASE("Blocks may lie apart, and several may be found", "[passes]") {
  CHECK(blocks_in("abc.de.abc.de.abc") == Blocks{{3, {0, 7, 14}}, {2, {4, 11}}});
}

TEST_CASE("Equal ops that are wired otherwise are no repeat", "[passes]") {
  CHECK(blocks_in("abc.abC") == Blocks{{2, {0, 4}}});
  CHECK(blocks_in("abc.Abc") == Blocks{{3, {0, 4}}});  // Where a parameter comes from is free.
  CHECK(blocks_in("abcd").empty());
}

}  // namespace tilesim
