#include "models/compiler/planners/collectives/plan.hpp"

#include <numeric>

#include "models/compiler/planners/exchange_price.hpp"
#include "models/kernels/shard.hpp"
#include "models/kernels/spread.hpp"

namespace tilesim::compiler::collectives {
namespace {

/// Row r of the table starts `r * row_step` elements into the tensor.
struct Numbering {
  Count rows = 1;
  Count row_step = 0;
};

Layout table_layout(const Shape& shape, const Plan& plan, std::span<const Interval> columns,
                    Numbering numbering) {
  const Interval all{0, element_count(shape)};
  std::vector<Buffer> buffers;
  std::vector<Stretch> stretches;
  for (Count tile = 0; tile < plan.tiles.size; ++tile) {
    buffers.push_back({plan.tiles.at(tile), numbering.rows * plan.widths[tile]});
    for (Count row = 0; row < numbering.rows; ++row) {
      const Count start = row * numbering.row_step;
      const Interval held{start + columns[tile].begin, start + columns[tile].end};
      if (const Interval real = intersection(held, all); !real.empty()) {
        stretches.push_back({real, tile, row * plan.widths[tile]});
      }
    }
    check_piece_count(stretches.size());
  }
  return dealt(row_major(shape), std::move(buffers), stretches);
}

/// An all-reduce may number its elements as it likes, so each tile takes one stretch.
Layout stretch_per_tile(const Shape& shape, const Plan& plan) {
  const Count elements = element_count(shape);
  std::vector<Buffer> buffers;
  std::vector<Stretch> stretches;
  Count begin = 0;
  for (Count tile = 0; tile < plan.tiles.size; ++tile) {
    buffers.push_back({plan.tiles.at(tile), plan.request.replicas * plan.widths[tile]});
    const Count end = std::min(begin + buffers.back().elements, elements);
    if (begin < end) {
      stretches.push_back({{begin, end}, tile, 0});
    }
    begin = end;
  }
  return dealt(row_major(shape), std::move(buffers), stretches);
}

Count shard_elements(const Request& request) {
  if (request.kind == Kind::AllReduce) {
    return ceil_div(request.input.elements(), request.replicas);
  }
  return (request.kind == Kind::AllGather ? request.input : request.result).elements();
}

/// One compute set, in which the fullest tile moves a row of so many elements.
Cycles move_price(const TilePrices& tile, const kernels::ShardTask& task) {
  using enum kernels::ShardTask::Move;
  const Count grain = elements_per_vector(task.type);
  const Count elements = round_up(ceil_div(task.width, tile.workers()), grain);
  const Count bytes = bytes_of(task.type, elements).count();
  const bool computes = task.move == Accumulate || task.factor != 1;
  Count loop = std::max({tile.loading(task.move == Accumulate ? 2 * bytes : bytes),
                         tile.storing(task.move == Place ? 2 * bytes : bytes),
                         tile.computing(computes ? bytes : 0)});
  if (computes && !is_floating(task.type)) {
    loop = elements * (kernels::scalar_loop_bundles + 1);
  }
  constexpr Count entry_bundles = 29;  // As for PopLibs's binary op on floats.
  return tile.supervisor_vertex(entry_bundles + loop);
}

/// The additions and copies of the reducing half.
Cycles reducing_price(const Plan& plan, const TilePrices& tile) {
  using enum kernels::ShardTask::Move;
  const Request& request = plan.request;
  const ElementType type = request.input.element;
  const Count width = std::ranges::max(plan.widths);
  if (request.is_local) {
    const Count rows = request.gathers() ? request.replicas : 1;
    return move_price(
        tile, {.move = Take, .type = type, .width = rows * width, .factor = request.replicas});
  }
  return move_price(tile, {Take, type, width}) +
         move_price(tile, {Accumulate, type, width}) * plan.rounds();
}

}  // namespace

Count Plan::compute_sets() const {
  const Count halves = request.kind == Kind::AllReduce && !request.is_local ? 2 : 1;
  return request.is_local && request.kind == Kind::AllGather ? request.replicas
                                                             : halves * (1 + rounds());
}

Plan plan(const Request& request, TileSet tiles) {
  const Count shard = shard_elements(request);
  const ElementType type = request.input.element;
  const Layout linear = linear_layout({{shard}, type}, tiles);
  Plan plan{request, {tiles.first, std::ssize(linear.buffers)}, {}, {}, {}, {}};
  std::vector<Interval> columns;
  for (const Piece& piece : linear.pieces) {
    columns.push_back(piece.box.front());
    plan.widths.push_back(round_up(columns.back().size(), elements_per_vector(type)));
  }
  const auto layout = [&](const Shape& shape, Count rows) {
    return share(table_layout(shape, plan, columns, {rows, shard}));
  };
  if (request.kind == Kind::AllReduce) {
    // Its rows are as long as their padded widths, so the padding holds data too.
    const Count padded = std::accumulate(plan.widths.begin(), plan.widths.end(), Count{0});
    plan.input = plan.result = share(stretch_per_tile(request.input.shape, plan));
    columns.back().end = padded;
    plan.shard = layout({padded}, 1);
    return plan;
  }
  plan.shard = layout({shard}, 1);
  plan.input = layout(request.input.shape, request.reduces() ? request.replicas : 1);
  plan.result = layout(request.result.shape, request.gathers() ? request.replicas : 1);
  return plan;
}

Estimate estimate(const Plan& plan, const Machine& machine) {
  const ElementType type = plan.request.input.element;
  const Bytes shard = bytes_of(type, element_count(plan.shard->shape));
  const Count width = std::ranges::max(plan.widths);
  const TilePrices tile(machine.tile);
  const Cycles through_link = machine.cycles_of(shard, machine.link.bandwidth);
  const Cycles through_ports = ExchangePrices(machine).streaming(bytes_of(type, width));
  const Cycles carrying =
      machine.cycles_of(machine.link.latency) + std::max(through_link, through_ports);
  Estimate estimate{{}, bytes_of(type, 2 * width)};
  const auto add_half = [&](const char* phase, Cycles kernels) {
    estimate.cycles.add(phase, Activity::Kernels, kernels);
    estimate.cycles.add(phase, Activity::Sync, machine.sync.global_cycles * plan.rounds());
    estimate.cycles.add(phase, Activity::Exchange, carrying * plan.rounds());
  };
  if (plan.request.reduces()) {
    add_half(reducing_phase, reducing_price(plan, tile));
  }
  // A local all-reduce is only a multiplication, so it has nothing to gather.
  if (plan.request.gathers() && !(plan.request.is_local && plan.request.reduces())) {
    add_half(gathering_phase, move_price(tile, {kernels::ShardTask::Move::Place, type, width}) *
                                  plan.request.replicas);
  }
  return estimate;
}

}  // namespace tilesim::compiler::collectives
