#include "models/compiler/passes/spread_ops.hpp"

#include <ranges>

namespace tilesim::compiler {
namespace {

/// The chip that a placement asks for. A stage runs on the chip of its number, unless another is
/// stated.
std::optional<Count> chip_asked_in(const Placement& asked) {
  return asked.chip ? asked.chip : asked.stage;
}

/// Neighbouring items with no allowed cut between them.
struct TiedBlock {
  Unit ops{};
  Count position = 0;  ///< Its chip, or in a pipeline its stage.
  Placement asked{};   ///< The first chip and the first stage that its ops state.
};

std::vector<TiedBlock> tied_blocks(std::span<const ChipShare> shares, const OpChain& chain,
                                   const Graph& graph) {
  std::vector<TiedBlock> blocks;
  for (Count chip = 0; chip < std::ssize(shares); ++chip) {
    for (Count item = shares[chip].items.begin; item < shares[chip].items.end; ++item) {
      if (blocks.empty() || chain[item].cut.is_allowed) {
        blocks.push_back({.position = chip});
      }
      std::ranges::copy(chain[item].ops, std::back_inserter(blocks.back().ops));
    }
  }
  for (TiedBlock& block : blocks) {
    for (const OpId op : block.ops) {
      const Placement& own = graph[op].requested;
      block.asked.chip = block.asked.chip ? block.asked.chip : own.chip;
      block.asked.stage = block.asked.stage ? block.asked.stage : own.stage;
    }
  }
  return blocks;
}

/// Adjusts the stages of the blocks that state none, so that no block comes before one that it
/// waits for.
void follow_stated_stages(std::vector<TiedBlock>& blocks, const Graph& graph) {
  std::vector<Unit> units;
  for (TiedBlock& block : blocks) {
    units.push_back(block.ops);
    block.position = block.asked.stage.value_or(block.position);
  }
  const std::vector<Count> block_of = unit_of_each_op(graph, units);
  for (const TiedBlock& block : std::views::reverse(blocks)) {
    for (const Count before : items_before(block.ops, graph, block_of)) {
      TiedBlock& earlier = blocks[before];
      earlier.position = earlier.asked.stage.value_or(std::min(earlier.position, block.position));
    }
  }
  for (TiedBlock& block : blocks) {
    for (const Count before : items_before(block.ops, graph, block_of)) {
      block.position =
          block.asked.stage.value_or(std::max(block.position, blocks[before].position));
    }
  }
}

}  // namespace

std::vector<std::optional<Count>> pinned_chips(const OpChain& chain, const Graph& graph) {
  std::vector<std::optional<Count>> pins(chain.size());
  for (std::size_t item = 0; item < chain.size(); ++item) {
    for (const OpId op : chain[item].ops) {
      pins[item] = std::max(pins[item], chip_asked_in(graph[op].requested));
    }
  }
  return pins;
}

std::vector<Placement> placements_for(std::span<const ChipShare> shares, const OpChain& chain,
                                      const Graph& graph, PlaceMode mode) {
  std::vector<TiedBlock> blocks = tied_blocks(shares, chain, graph);
  if (mode == PlaceMode::Stages) {
    follow_stated_stages(blocks, graph);
  }
  std::vector<Placement> placements(graph.ops.size());
  for (const TiedBlock& block : blocks) {
    const Count chip =
        chip_asked_in(block.asked).value_or(std::min(block.position, std::ssize(shares) - 1));
    for (const OpId op : block.ops) {
      Placement& placement = placements[index(op)] = graph[op].requested;
      placement.chip = chip_asked_in(placement).value_or(chip);
      if (mode == PlaceMode::Stages) {
        placement.stage = placement.stage.value_or(block.position);
      }
    }
  }
  return placements;
}

}  // namespace tilesim::compiler
