#include "models/hardware/sync_order.hpp"

#include "models/tensor/layout.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

/// Writes a program for a chip of four tiles, and asks the proofs about it.
class TwoHalves {
 public:
  static constexpr TileSet whole{TileId{0}, 4};
  static constexpr TileSet left{TileId{0}, 2};
  static constexpr TileSet right{TileId{2}, 2};

  void load(TileSet set, Count receiver) {
    builder().run_on(set);
    const Tensor tensor = m_rig.tensor(row_major({1}, tile(receiver)), ElementType::Float);
    builder().transfer("load", {{{Direction::In, Medium::Remote, tensor}}});
  }

  void send(TileSet set, Count sender, Count receiver) {
    builder().run_on(set);
    Exchange exchange;
    exchange.add({.sender = tile(sender), .payload = Bytes(4), .words = 1},
                 std::array{tile(receiver)});
    builder().exchange("send", exchange);
  }

  /// Calls a function of the whole chip, in which tile 0 sends to another.
  void call_sending_to(Count receiver) {
    builder().run_on(whole);
    builder().call(builder().define_measured([&] { send(whole, 0, receiver); }));
  }

  Builder& builder() { return m_rig.builder; }

  bool proves(bool (*proof)(const hardware::LoadedProgram&)) {
    const Program program = m_rig.finish();
    hardware::Decoder decoder(m_rig.machine);
    return proof(hardware::LoadedProgram(program, decoder));
  }

 private:
  Rig m_rig{gc200_with(whole.size)};
};

}  // namespace

TEST_CASE_METHOD(TwoHalves, "Transfers are serial if each waits for a tile of the one before",
                 "[hardware]") {
  load(left, 0);
  SECTION("its set has that tile") {
    load(whole, 3);
    CHECK(proves(hardware::has_serial_transfers));
  }
  SECTION("its set lacks it") {
    load(right, 3);
    CHECK_FALSE(proves(hardware::has_serial_transfers));
  }
  SECTION("an exchange passes the wait on") {
    send(whole, 1, 2);
    load(right, 3);
    CHECK(proves(hardware::has_serial_transfers));
  }
  SECTION("the other half runs on past the exchange") {
    send(whole, 0, 1);
    load(right, 3);
    CHECK_FALSE(proves(hardware::has_serial_transfers));
  }
  SECTION("the exchange does not run in every turn") {
    builder().guard({}, [&] { send(whole, 1, 2); });
    load(right, 3);
    CHECK_FALSE(proves(hardware::has_serial_transfers));
  }
}

TEST_CASE_METHOD(TwoHalves, "A loop's first transfer must wait for its last", "[hardware]") {
  const Count times = GENERATE(1, 2);
  builder().repeat(times, [&] {
    load(left, 0);
    load(whole, 3);
  });
  CHECK(proves(hardware::has_serial_transfers) == (times == 1));
}

TEST_CASE_METHOD(TwoHalves, "Tiles may pause at a call unless some then sync without the rest",
                 "[hardware]") {
  const Count receiver = GENERATE(1, 2);
  call_sending_to(receiver);
  load(right, 3);
  CHECK(proves(hardware::may_pause_at_calls) == right.contains(tile(receiver)));
}

}  // namespace tilesim
