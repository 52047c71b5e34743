#include "tests/models/hardware/random_program.hpp"

#include "models/tensor/layout.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

class ProgramWriter {
 public:
  ProgramWriter(Dice& dice, const Machine& machine, bool has_transfers)
      : m_dice(dice), m_machine(machine), m_builder(machine), m_has_transfers(has_transfers) {}

  Program write() && {
    m_function = m_builder.define([&] { add_statement(random_tiles()); });
    define_measured();
    add_sequence(2);
    return std::move(m_builder).finish();
  }

 private:
  void define_measured() {
    const TileSet tiles = random_tiles();
    m_builder.run_on(tiles);
    m_measured = m_builder.define_measured([&] {
      m_builder.charge_to(OwnerId{}, "op");
      for (Count statements = m_dice.between(1, 3); statements > 0; --statements) {
        add_statement(m_dice.one_in(10) ? random_tiles() : tiles);
      }
    });
  }

  void add_sequence(Count depth) {
    for (Count nodes = m_dice.between(2, 5); nodes > 0; --nodes) {
      if (depth > 0 && m_dice.one_in(4)) {
        const Count times = m_dice.between(0, 3);
        m_builder.repeat(times, [&] { add_sequence(depth - 1); }, m_dice.one_in(2));
      } else if (m_dice.one_in(8)) {
        m_builder.call(m_function, m_dice.one_in(2) ? std::optional(maybe(5)) : std::nullopt);
      } else if (m_dice.one_in(6)) {
        m_builder.repeat(m_dice.between(1, 3), [&] {
          m_builder.call_measured(m_measured, {{OwnerId{}, OwnerId{}}});
          m_builder.call_measured(m_measured, {{OwnerId{}, OwnerId{1}}});
        });
      } else if (m_has_transfers && m_dice.one_in(3)) {
        add_transfer(random_tiles());
      } else {
        add_statement(random_tiles());
      }
    }
  }

  TileSet random_tiles() {
    const Count half = m_machine.tiles / 2;
    return m_dice.among<TileSet>({m_machine.all_tiles(),
                                  m_machine.all_tiles(),
                                  {tile(0), half},
                                  {tile(half), m_machine.tiles - half}});
  }

  void add_statement(TileSet tiles) {
    m_builder.run_on(tiles);
    if (m_dice.one_in(8)) {
      m_builder.barrier("barrier");
    } else if (m_dice.one_in(2)) {
      add_compute(tiles);
    } else {
      add_exchange(tiles);
    }
  }

  TileId any_of(TileSet tiles) { return tiles.at(m_dice.between(0, tiles.size - 1)); }
  Count maybe(Count most) { return m_dice.one_in(2) ? m_dice.between(0, most) : 0; }

  WorkerBlocks blocks() {
    WorkerBlocks blocks(m_dice.between(1, 2));
    for (Block& block : blocks) {
      block = {m_dice.between(0, 2), maybe(5)};
      block.demand = {maybe(60), maybe(60), m_dice.one_in(2), maybe(40), maybe(90)};
      block.demand.add_slow(SlowOp::Exp, ElementType::Half, maybe(3));
      block.demand.add_slow(SlowOp::Log, ElementType::Float, maybe(1));
      block.demand.matrix_macs = maybe(500);
    }
    return blocks;
  }

  Work work() {
    if (!m_dice.one_in(4)) {
      return {.blocks = blocks()};
    }
    WorkPhase phase{m_dice.between(1, 3), Cycles(maybe(9)), maybe(70)};
    for (Count left = m_dice.between(0, m_machine.tile.workers); left > 0;) {
      phase.workers.push_back({m_dice.between(1, left), blocks()});
      left -= phase.workers.back().size;
    }
    return {.phases = {phase}};
  }

  void add_compute(TileSet tiles) {
    std::vector<Launch> launches(m_dice.between(1, 16));
    for (Launch& launch : launches) {
      launch = {any_of(tiles), std::make_unique<Probe>(work(), Probe::Operands{}, maybe(3))};
    }
    m_builder.compute("compute", std::move(launches));
  }

  void add_exchange(TileSet tiles) {
    Exchange exchange;
    for (Count messages = m_dice.between(1, 8); messages > 0; --messages) {
      const TileId sender = any_of(tiles);
      const Count sparsity = m_dice.between(1, 4);
      std::vector<TileId> receivers;
      for (Count i = 0; i < tiles.size; ++i) {
        if (tiles.at(i) != sender && m_dice.one_in(sparsity)) {
          receivers.push_back(tiles.at(i));
        }
      }
      const Count words = m_dice.between(0, 30);
      if (!receivers.empty()) {
        exchange.add({sender, 0, Bytes(4 * words), words, words % 2 == 0}, receivers);
      }
    }
    m_builder.exchange("exchange", std::move(exchange));
  }

  void add_transfer(TileSet tiles) {
    m_builder.run_on(tiles);
    Transfer transfer;
    for (Count movements = m_dice.between(1, 2); movements > 0; --movements) {
      const SharedLayout layout = share(row_major({m_dice.between(1, 500)}, any_of(tiles)));
      transfer.movements.push_back(
          {m_dice.among({Direction::In, Direction::Out}), Medium::Remote,
           m_builder.add_tensor(layout, ElementType::Float, m_builder.tensor_storage("moved"))});
    }
    m_builder.transfer("transfer", std::move(transfer));
  }

  Dice& m_dice;
  const Machine& m_machine;
  Builder m_builder;
  bool m_has_transfers;
  FunctionId m_function{};
  FunctionId m_measured{};
};

}  // namespace

Machine random_machine(Dice& dice) {
  Machine machine = gc200_with(dice.between(2, 9));
  const auto delay = [&](Count most) { return Cycles(dice.one_in(4) ? 0 : dice.between(1, most)); };
  machine.clock = Hertz(dice.between(1'000'000, 3'000'000'000));
  machine.tile.workers = dice.between(1, 6);
  machine.tile.pipeline_depth = dice.between(1, 6);
  machine.tile.load_bytes = Bytes(dice.among({4, 8, 16}));
  machine.tile.store_bytes = Bytes(dice.among({4, 8}));
  machine.tile.vector_bytes = Bytes(dice.among({8, 16}));
  machine.tile.launch_cycles = delay(9);
  machine.tile.vertex_launch_cycles = delay(9);
  machine.tile.local_sync_cycles = delay(9);
  machine.exchange.bytes_per_cycle = dice.among({1, 4, 6, 8});
  machine.exchange.tiles_per_bus = dice.among({1, 2, 2});
  machine.exchange.columns = dice.between(1, 4);
  machine.exchange.tiles_per_group = dice.between(1, 2);
  machine.exchange.base_latency = delay(20);
  machine.exchange.group_latency = delay(3);
  machine.exchange.column_latency = delay(9);
  machine.sync.cycles = delay(30);
  return machine;
}

Program random_program(Dice& dice, const Machine& machine) {
  return ProgramWriter(dice, machine, false).write();
}

Program random_program_with_transfers(Dice& dice, const Machine& machine) {
  return ProgramWriter(dice, machine, true).write();
}

}  // namespace tilesim
