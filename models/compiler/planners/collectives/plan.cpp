#include "models/compiler/planners/collectives/plan.hpp"

#include <numeric>

namespace tilesim::collectives {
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
  const Cycles carrying =
      machine.cycles_of(machine.link.latency) + machine.cycles_of(shard, machine.link.bandwidth);
  Estimate estimate{{}, bytes_of(type, 2 * std::ranges::max(plan.widths))};
  const auto add_half = [&](const char* phase) {
    estimate.cycles.add(phase, Activity::Sync, machine.sync.global_cycles * plan.rounds());
    estimate.cycles.add(phase, Activity::Exchange, carrying * plan.rounds());
  };
  if (plan.request.reduces()) {
    add_half(reducing_phase);
  }
  if (plan.request.gathers()) {
    add_half(gathering_phase);
  }
  return estimate;
}

}  // namespace tilesim::collectives
