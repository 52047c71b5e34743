#include "models/tensor/layout.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

/// Six chips of one tile in a ring. A link carries a byte a cycle, and a hop takes 50.
class Ring {
 public:
  Ring() : m_machine(gc200_with(1)) {
    m_machine.chips = 6;
    m_machine.clock = Hertz(1'000'000'000);
    m_machine.link.bandwidth = BytesPerSecond(1'000'000'000);
    m_machine.link.latency = Picoseconds(50'000);
    m_machine.link.topology = Topology::Ring;
    for (Count chip = 0; chip < m_machine.chips; ++chip) {
      m_rigs.emplace_back(m_machine);
    }
  }

  /// Of 1,000 bytes, which hold a tile's port for 250 cycles.
  void move(Count chip, Direction direction, Count peer) {
    Rig& rig = m_rigs[chip];
    const Tensor tensor = rig.tensor(row_major({250}, tile(0)), ElementType::Float);
    rig.builder.transfer("pass", {{{direction, Medium::Link, tensor, 0, {peer}}}});
  }
  void send(Count from, Count to) {
    move(from, Direction::Out, to);
    move(to, Direction::In, from);
  }

  Count cycles() {
    std::vector<Program> programs;
    for (Rig& rig : m_rigs) {
      programs.push_back(rig.finish());
    }
    return simulate(Deployment{programs}, m_machine).cycles.count();
  }

 private:
  Machine m_machine;
  std::deque<Rig> m_rigs;
};

}  // namespace

TEST_CASE_METHOD(Ring, "A copy takes a global sync, each hop, its bytes once, and its port's time",
                 "[hardware]") {
  const Count hops = GENERATE(1, 2, 3);
  send(0, hops);
  CHECK(cycles() == 600 + 50 * hops + 1000 + 250);
}

TEST_CASE_METHOD(Ring, "Copies that need one link take turns on it", "[hardware]") {
  send(0, 2);
  SECTION("both cross from 1 to 2") {
    send(1, 3);
    CHECK(cycles() == 600 + 1000 + 50 + 1000 + 250);
  }
  SECTION("the other way is free") {
    send(3, 1);
    CHECK(cycles() == 600 + 2 * 50 + 1000 + 250);
  }
}

TEST_CASE_METHOD(Ring, "Chips that wait for each other are named", "[hardware]") {
  move(0, Direction::In, 1);
  move(1, Direction::In, 0);
  CHECK_THROWS_WITH(cycles(), Contains("deadlock") && Contains("chip 1 to send") &&
                                  Contains("chip 0 to send") && Contains("'pass'"));
}

}  // namespace tilesim
