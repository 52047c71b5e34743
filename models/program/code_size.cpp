#include "models/program/code_size.hpp"

#include "models/program/program.hpp"

namespace tilesim {
namespace {

void add_launch(CodeSize& code, const Launch& launch) {
  CodeSize::OnTile& tile = code.by_tile[index(launch.tile)];
  tile.vertex_state += static_cast<std::int32_t>(launch.vertex->state_bytes().count());
  tile.entries = 1;
  const Codelet codelet = launch.vertex->codelet();
  auto use = std::ranges::find(code.codelets, codelet, &CodeSize::CodeletUse::codelet);
  if (use == code.codelets.end()) {
    use = code.codelets.insert(use, {codelet, std::vector<bool>(code.by_tile.size())});
  }
  use->by_tile[index(launch.tile)] = true;
}

}  // namespace

CodeSize code_size_of(const Action& action) {
  CodeSize code;
  const auto add_entry = [&](TileId tile) {
    if (index(tile) >= std::ssize(code.by_tile)) [[unlikely]] {
      code.by_tile.resize(index(tile) + 1);
    }
    ++code.by_tile[index(tile)].entries;
  };
  if (const auto* compute = std::get_if<Compute>(&action.content)) {
    code.by_tile.resize(compute->launches.empty() ? 0 : index(compute->launches.back().tile) + 1);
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
