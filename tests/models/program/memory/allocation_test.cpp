#include "models/program/memory/allocation.hpp"

#include "models/program/memory/users.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {

TEST_CASE("Dead variables give their room to later ones, and gaps show", "[memory]") {
  Rig rig(gc200_with(2));
  const VariableId a = rig.variable(1, 101, "a");
  const VariableId b = rig.variable(1, 50, "b");
  const VariableId c = rig.variable(1, 80, "c");
  rig.touch({}, {a});
  rig.touch({a}, {b});
  rig.touch({b}, {c});
  const Program program = rig.finish();
  const Allocation allocation = allocate(program, rig.machine);

  CHECK(map_memory(program, rig.machine).addresses == std::vector<Counts>{{0}, {408}, {0}});
  const TileUsage& usage = allocation.tiles[1];
  CHECK(usage[Category::Temporary] == Bytes(604));
  CHECK(usage[Category::Gaps] == Bytes(4));
  CHECK(usage[Category::VertexState] == Bytes(12));
  CHECK(usage[Category::VertexCode] == rig.machine.overhead.vertex_code);
  CHECK(usage[Category::ControlCode] == rig.machine.overhead.control_code * 3);
  CHECK(allocation.tiles[0].total() == rig.machine.overhead.stack);
  CHECK(memory_users_of(program, allocation, tile(1))[1].name == "a");
}

TEST_CASE("Variables that are live together never share a byte", "[memory]") {
  FOR_SEEDS(dice, 50);
  Rig rig(gc200_with(1));
  std::vector<VariableId> variables{rig.variable(0, 1)};
  for (Count statement = 0; statement < 40; ++statement) {
    const VariableId read = variables[dice.between(std::max<Count>(statement - 8, 0), statement)];
    const StorageId storage =
        dice.one_in(2) ? rig.builder.tensor_storage("t") : rig.builder.temporary_storage("t");
    variables.push_back(
        rig.builder.add_variable(tile(0), ElementType::Float, dice.between(1, 99), storage));
    rig.touch({read}, {variables.back()});
  }
  const Program program = rig.finish();
  const Allocation allocation = allocate(program, rig.machine);
  const MemoryMap map = map_memory(program, rig.machine);

  for (Count moment = 0; moment <= allocation.liveness.whole_program.last; ++moment) {
    std::vector<Interval> rooms;
    for (const VariableId id : variables) {
      if (allocation.liveness.of_storages[index(storage_of(id))].contains(moment)) {
        const Count address = map.address_of(id);
        rooms.push_back({address, address + program[id].bytes().count()});
      }
    }
    std::ranges::sort(rooms);
    Count end = 0;
    for (const Interval room : rooms) {
      REQUIRE((room.begin >= end && room.begin % 8 == 0));
      end = room.end;
    }
    REQUIRE(Bytes(end) <= allocation.tiles[0].data);
  }
}

}  // namespace tilesim
