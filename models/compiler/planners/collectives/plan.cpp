#include "models/compiler/planners/collectives/plan.hpp"

#include <numeric>

#include "models/compiler/planners/collectives/blocks.hpp"
#include "models/compiler/planners/exchange_price.hpp"

namespace tilesim::compiler::collectives {
namespace {

/// How a tensor's elements form the rows of a table.
struct Rows {
  Count count = 1;
  Count length = 0;
  Count per_domain = count;  ///< Members. The rows that one of them first receives lie together.

  Count position_of(Count row) const {
    return row % per_domain * (count / per_domain) + row / per_domain;
  }
};

Layout table_layout(const Shape& shape, const Table& table, Rows rows) {
  const Count elements = element_count(shape);
  std::vector<Buffer> buffers;
  std::vector<Stretch> stretches;
  Count column = 0;
  for (Count tile = 0; tile < table.tiles.size; ++tile) {
    const Count width = table.widths[tile];
    buffers.push_back({table.tiles.at(tile), rows.count * width});
    for (Count row = 0; row < rows.count; ++row) {
      const Count begin = row * rows.length + column;
      const Count end = std::min({begin + width, (row + 1) * rows.length, elements});
      if (begin < end) {
        stretches.push_back({{begin, end}, tile, rows.position_of(row) * width});
      }
    }
    column += width;
    check_piece_count(stretches.size());
  }
  return dealt(row_major(shape), std::move(buffers), stretches);
}

/// An all-reduce may number its elements as it likes, so each tile takes one stretch.
Layout stretch_per_tile(const Shape& shape, const Table& table, Count rows) {
  const Count elements = element_count(shape);
  std::vector<Buffer> buffers;
  std::vector<Stretch> stretches;
  Count begin = 0;
  for (Count tile = 0; tile < table.tiles.size; ++tile) {
    buffers.push_back({table.tiles.at(tile), rows * table.widths[tile]});
    const Count end = std::min(begin + buffers.back().elements, elements);
    if (begin < end) {
      stretches.push_back({{begin, end}, tile, 0});
    }
    begin = end;
  }
  return dealt(row_major(shape), std::move(buffers), stretches);
}

TensorType shard_type(const Collective& op) {
  const CollectiveAttributes& collective = op.attributes();
  const TensorType& input = op.input_types().front();
  if (collective.kind == CollectiveKind::AllReduce) {
    return shard_of(input, collective.group.size);
  }
  return {{(collective.reduces() ? op.result_types().front() : input).elements()}, input.element};
}

/// The tensor that is cut into blocks: a shard, but for an all-reduce the whole.
TensorType blocked_type(const Collective& op) {
  return op.attributes().gathers() ? op.input_types().front() : op.result_types().front();
}

Table table_in_blocks(const Collective& op, TileSet tiles, Bytes least_part) {
  const TensorType type = blocked_type(op);
  const Count rows = type.elements() > shard_type(op).elements() ? op.attributes().group.size : 1;
  const Count most =
      std::clamp<Count>(shard_type(op).bytes().count() / least_part.count(), 1, tiles.size);
  Table table{type.element, tiles, {}, {}, {}, square_blocks(type, most)};
  table.tiles.size = std::ssize(table.blocks);
  for (const Box& block : table.blocks) {
    table.widths.push_back(
        round_up(ceil_div(volume(block), rows), elements_per_vector(type.element)));
  }
  return table;
}

void add_block_layouts(Table& table, const Collective& op, Count per_domain) {
  const CollectiveAttributes& collective = op.attributes();
  const Shape blocked = blocked_type(op).shape;
  const Count members = collective.group.size;
  const std::array<Count, 1> alone{0};
  if (collective.kind == CollectiveKind::AllReduce) {
    table.input = table.result = share(layout_in_blocks(blocked, table, 0, alone, members));
    return;
  }
  std::vector<Count> positions;
  for (Count member = 0; member < members; ++member) {
    positions.push_back(Rows{members, 0, per_domain}.position_of(member));
  }
  const Shape whole = (collective.gathers() ? op.result_types() : op.input_types()).front().shape;
  table.input = share(layout_in_blocks(blocked, table, 0, alone, 1));
  table.result = share(layout_in_blocks(whole, table, blocked[0], positions, members));
  if (!collective.gathers()) {
    std::swap(table.input, table.result);
  }
}

/// It takes the tiles from `next` on if there are enough, so that merged ops work side by side.
Table table_of(const Collective& op, TileSet tiles, Count next, Bytes least_part) {
  if (op.attributes().in_blocks) {
    return table_in_blocks(op, tiles, least_part);
  }
  const TensorType shard = shard_type(op);
  const Count grain = elements_per_vector(shard.element);
  const std::vector<Interval> parts = split_evenly(
      shard.elements(), {grain, tiles.size, least_part.count() / size_of(shard.element)});
  const Count used = std::ssize(parts);
  Table table{shard.element, {tiles.at(next + used <= tiles.size ? next : 0), used}, {}, {}, {}};
  for (const Interval part : parts) {
    table.widths.push_back(round_up(part.size(), grain));
  }
  return table;
}

void add_layouts(Table& table, const Collective& op, Count per_domain) {
  const TensorType shard = shard_type(op);
  const CollectiveAttributes& collective = op.attributes();
  const Shape& input = op.input_types().front().shape;
  if (collective.kind == CollectiveKind::AllReduce) {
    table.input = table.result = share(stretch_per_tile(input, table, collective.group.size));
    return;
  }
  const Rows one{.length = shard.elements()};
  const Rows all{collective.group.size, shard.elements(), per_domain};
  table.input = share(table_layout(input, table, collective.reduces() ? all : one));
  table.result =
      share(table_layout(op.result_types().front().shape, table, collective.gathers() ? all : one));
}

std::vector<Table> tables_of(std::span<const Collective* const> ops, TileSet tiles,
                             Bytes least_part) {
  std::vector<Table> tables;
  Count next = 0;
  for (const Collective* op : ops) {
    const Table& table = tables.emplace_back(table_of(*op, tiles, next, least_part));
    next = index(table.tiles.first) - index(tiles.first) + table.tiles.size;
  }
  return tables;
}

/// The estimate, and the time that the tensors take to reach the tables' tiles and to leave them.
Cycles price_with_neighbours(const Plan& plan, const Machine& machine) {
  const ExchangePrices prices(machine);
  Cycles cycles = estimate(plan, machine).cycles.total();
  for (const Table& table : plan.tables) {
    const Bytes on_a_tile = bytes_of(table.type, table.widths.front() * plan.collective.group.size);
    cycles +=
        (prices.streaming(on_a_tile) + prices.copying_in_pieces(on_a_tile, vector_word_bytes)) * 2;
  }
  return cycles;
}

/// More tiles send more packets, but each has less of the tensor to take in.
void spread_over_tiles(Plan& plan, std::span<const Collective* const> ops,
                       const PlanTarget& target) {
  plan.tables = tables_of(ops, target.tiles, Bytes(least_bytes_per_tile));
  Cycles least = price_with_neighbours(plan, target.machine);
  for (Count part = least_bytes_per_tile / 2; part >= vector_word_bytes; part /= 2) {
    Plan wider = plan;
    wider.tables = tables_of(ops, target.tiles, Bytes(part));
    const Cycles price = price_with_neighbours(wider, target.machine);
    if (price >= least) {
      return;
    }
    least = price;
    plan = std::move(wider);
  }
}

}  // namespace

Count Table::columns(Interval of_tiles) const {
  return std::accumulate(widths.begin() + of_tiles.begin, widths.begin() + of_tiles.end, Count{0});
}

Count Plan::rounds() const {
  Count rounds = 0;
  for (const Phase& phase : phases) {
    rounds += phase.lanes.front().rounds;
  }
  return rounds;
}

Plan plan(std::span<const Collective* const> ops, const PlanTarget& target) {
  Plan plan{ops.front()->attributes(), target.options.chips_per_replica, {}, {}};
  Bytes shards;
  for (const Collective* op : ops) {
    shards += shard_type(*op).bytes();
  }
  plan.phases = phases_of(plan.collective, shards, target.machine, plan.chips_per_replica);
  const auto inner = std::ranges::find(plan.phases, false, &Phase::crosses_domains);
  const Count per_domain = (inner != plan.phases.end() ? inner->group : plan.collective.group).size;
  spread_over_tiles(plan, ops, target);
  for (std::size_t op = 0; op < ops.size(); ++op) {
    const auto add = ops[op]->attributes().in_blocks ? add_block_layouts : add_layouts;
    add(plan.tables[op], *ops[op], per_domain);
  }
  return plan;
}

}  // namespace tilesim::compiler::collectives
