#include "models/program/code_size.hpp"

#include "models/program/program.hpp"

namespace tilesim {
namespace {

/// A tile's entry in a list by tile, which is grown if need be.
template <class Item>
decltype(auto) entry_for(std::vector<Item>& by_tile, TileId tile) {
  if (index(tile) >= std::ssize(by_tile)) {
    by_tile.resize(index(tile) + 1);
  }
  return by_tile[index(tile)];
}

void add_launch(CodeSize& code, const Launch& launch) {
  CodeSize::OnTile& tile = entry_for(code.by_tile, launch.tile);
  tile.vertex_state += static_cast<std::int32_t>(launch.vertex->state_bytes().count());
  tile.entries = 1;
  const Codelet codelet = launch.vertex->codelet();
  auto use = std::ranges::find(code.codelets, codelet, &CodeSize::CodeletUse::codelet);
  if (use == code.codelets.end()) {
    use = code.codelets.insert(use, {codelet, {}});
  }
  entry_for(use->by_tile, launch.tile) = true;
}

}  // namespace

CodeSize code_size_of(const Action& action) {
  CodeSize code;
  const auto add_entry = [&](TileId tile) { ++entry_for(code.by_tile, tile).entries; };
  if (const auto* compute = std::get_if<Compute>(&action.content)) {
    for (const Launch& launch : compute->launches) {
      add_launch(code, launch);
    }
  } else if (const auto* exchange = std::get_if<Exchange>(&action.content)) {
    for (const Message& message : exchange->messages()) {
      add_entry(message.sender);
      std::ranges::for_each(exchange->receivers(message), add_entry);
    }
  } else {
    for_each_access(action, [&](TileId tile, const Region&, Access) { add_entry(tile); });
  }
  code.by_tile.shrink_to_fit();
  return code;
}

}  // namespace tilesim
