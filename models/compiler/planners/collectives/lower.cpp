#include <map>

#include "models/compiler/planners/collectives/tasks.hpp"

namespace tilesim::compiler::collectives {
namespace {

/// Adds a compute set with a vertex on each tile of each table.
void compute_on_tables(
    const Plan& plan, const char* phase, Builder& builder,
    const std::function<kernels::ShardTask(std::size_t op, Count tile)>& task_of) {
  std::vector<Launch> launches;
  for (std::size_t op = 0; op < plan.tables.size(); ++op) {
    const TileSet tiles = plan.tables[op].tiles;
    for (Count tile = 0; tile < tiles.size; ++tile) {
      launches.push_back({tiles.at(tile), kernels::make_vertex(task_of(op, tile))});
    }
  }
  builder.compute(phase, std::move(launches));
}

/// The flat layout of so many shards on some of a table's tiles, padding included.
SharedLayout shards_layout(const Table& table, Interval tiles, Count shards) {
  std::vector<Interval> parts;
  for (Count tile = tiles.begin, begin = 0; tile < tiles.end; ++tile) {
    parts.push_back({begin, begin + table.widths[tile] * shards});
    begin = parts.back().end;
  }
  const Layout whole = row_major({parts.back().end});
  return share(dealt(whole, parts, {table.tiles.at(tiles.begin), tiles.size()}));
}

/// Writes one phase. Each op has a table and a shard, of which it reads one and fills the other.
class PhaseWriter {
 public:
  PhaseWriter(const Plan& plan, const Phase& phase, std::span<const Tensor> inputs,
              std::span<const Tensor> results, Builder& builder)
      : m_plan(plan),
        m_phase(phase),
        m_tables(phase.reduces ? inputs : results),
        m_shards(phase.reduces ? results : inputs),
        m_builder(builder) {
    for (std::size_t op = 0; op < plan.tables.size(); ++op) {
      add_boxes(op);
    }
  }

  void write() {
    compute_on_tables(m_plan, m_phase.name(), m_builder, [&](std::size_t op, Count tile) {
      return opening_task(m_phase, m_plan.tables[op], tile, buffers_of(op, tile));
    });
    for (const Rounds& rounds : m_phase.rounds()) {
      m_builder.repeat(rounds.times, [&] { write_round(rounds); }, true);
    }
  }

 private:
  /// One lane's memory for one op. It is empty if the lane has none of the op's tiles.
  struct Boxes {
    Interval tiles;
    Tensor in{};
    Tensor out{};
  };

  void add_boxes(std::size_t op) {
    const Table& table = m_plan.tables[op];
    std::map<Lane::Part, SharedLayout> layouts;
    std::vector<Boxes>& by_lane = m_boxes.emplace_back();
    for (const Lane& lane : m_phase.lanes) {
      Boxes& boxes = by_lane.emplace_back(Boxes{lane.tiles_among(table.tiles.size)});
      if (boxes.tiles.empty()) {
        continue;
      }
      SharedLayout& layout = layouts[lane.part];
      layout = layout ? layout : shards_layout(table, boxes.tiles, m_phase.shards_per_row);
      const auto new_box = [&](std::string_view role) {
        return m_builder.add_tensor(layout, table.type,
                                    m_builder.temporary_storage(role, Purpose::ExchangeBuffer));
      };
      const auto shard = m_shards[op].variables.begin();
      boxes.in = new_box("inbox");
      boxes.out =
          has_outbox(m_phase, lane)
              ? new_box("outbox")
              : Tensor{layout, table.type, {shard + boxes.tiles.begin, shard + boxes.tiles.end}};
    }
  }

  TileBuffers buffers_of(std::size_t op, Count tile) const {
    const auto box_of = [this, op, tile](Tensor Boxes::* box) {
      return [this, op, tile, box](std::size_t lane) {
        const Boxes& boxes = m_boxes[op][lane];
        return (boxes.*box).variables[tile - boxes.tiles.begin];
      };
    };
    return {m_tables[op].variables[tile], m_shards[op].variables[tile], box_of(&Boxes::in),
            box_of(&Boxes::out)};
  }

  void write_round(const Rounds& rounds) {
    Transfer transfer;
    for (const std::vector<Boxes>& by_lane : m_boxes) {
      for (std::size_t i = 0; i < by_lane.size(); ++i) {
        const Lane& lane = m_phase.lanes[i];
        if (lane.rounds >= rounds.left && !by_lane[i].tiles.empty()) {
          const Peer next{.group = m_phase.group, .offset = lane.offset};
          const Peer previous{.group = m_phase.group, .offset = -lane.offset};
          transfer.movements.push_back({Direction::Out, Medium::Link, by_lane[i].out, 0, next});
          transfer.movements.push_back({Direction::In, Medium::Link, by_lane[i].in, 0, previous});
        }
      }
    }
    m_builder.transfer(m_phase.name(), std::move(transfer));
    compute_on_tables(m_plan, m_phase.name(), m_builder, [&](std::size_t op, Count tile) {
      return task_after(rounds, m_phase, m_plan.tables[op], tile, buffers_of(op, tile));
    });
  }

  const Plan& m_plan;
  const Phase& m_phase;
  std::span<const Tensor> m_tables;
  std::span<const Tensor> m_shards;
  Builder& m_builder;
  std::vector<std::vector<Boxes>> m_boxes;  ///< By op and lane.
};

/// The first table begins at the first of them.
TileSet tiles_in_use(const Plan& plan) {
  TileSet tiles = plan.tables.front().tiles;
  for (const Table& table : plan.tables) {
    tiles.size = std::max(tiles.size, index(table.tiles.at(table.tiles.size)) - index(tiles.first));
  }
  return tiles;
}

/// What a phase leaves for the next.
std::vector<Tensor> add_intermediates(const Plan& plan, const Phase& phase, Builder& builder) {
  const Count shards = phase.shards_per_row * (phase.reduces ? 1 : phase.group.size);
  std::vector<Tensor> tensors;
  for (const Table& table : plan.tables) {
    tensors.push_back(
        builder.add_tensor(shards_layout(table, {0, table.tiles.size}, shards), table.type,
                           builder.temporary_storage("shards", Purpose::ExchangeBuffer)));
  }
  return tensors;
}

}  // namespace

void lower(const Plan& plan, std::span<OpTensors> tensors, Builder& builder) {
  std::vector<Tensor> inputs;
  std::vector<Tensor> results;
  for (std::size_t op = 0; op < tensors.size(); ++op) {
    const Table& table = plan.tables[op];
    inputs.push_back(tensors[op].inputs.front());
    results.push_back(
        builder.add_tensor(table.result, table.type, builder.tensor_storage(tensors[op].name)));
    tensors[op].results = {results.back()};
  }
  const TileSet enclosing = builder.tiles();
  builder.run_on(tiles_in_use(plan));
  if (plan.phases.empty()) {
    compute_on_tables(plan, local_phase_name(plan.collective), builder,
                      [&](std::size_t op, Count tile) {
                        return local_task(plan.collective, plan.tables[op], tile,
                                          inputs[op].variables[tile], results[op].variables[tile]);
                      });
  }
  for (const Phase& phase : plan.phases) {
    const bool is_last = &phase == &plan.phases.back();
    std::vector<Tensor> outputs = is_last ? results : add_intermediates(plan, phase, builder);
    PhaseWriter(plan, phase, inputs, outputs, builder).write();
    inputs = std::move(outputs);
  }
  builder.run_on(enclosing);
}

}  // namespace tilesim::compiler::collectives
