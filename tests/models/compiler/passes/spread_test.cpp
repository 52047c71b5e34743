#include <random>

#include "models/compiler/passes/chain_cutter.hpp"
#include "tests/models/compiler/passes/schedules.hpp"

namespace tilesim {
namespace {

/// Each weight is 256 KiB, and the chip has 16 tiles.
constexpr const char* four_equal_products = R"(
machine: {tiles: 16}
tensors:
  x: {shape: [8, 256]}
  u: &weight {shape: [256, 256], weight: true}
  v: *weight
  w: *weight
  z: *weight
ops:
  - {name: a, op: matmul, inputs: [x, u]}
  - {name: b, op: matmul, inputs: [a, v]}
  - {name: c, op: matmul, inputs: [b, w]}
  - {name: d, op: matmul, inputs: [c, z]}
run: {place: chips})";

/// The chip of each op, as a digit.
std::string chips_of_ops(const Strings& overrides) {
  std::string digits;
  for (const PlannedOp& op : plan_job(job_of(four_equal_products, overrides)).ops) {
    digits += std::to_string(op.chip);
  }
  return digits;
}

/// The plain twin of `ChainCutter::least_time`, which tries every cut.
Count least_time_of_any_cuts(std::span<const compiler::ChainItem> items, Count chips, Count room) {
  if (chips == 0 || items.empty()) {
    return chips == 0 && items.empty() ? 0 : INT64_MAX;
  }
  Count least = INT64_MAX;
  Count time = 0;
  for (std::size_t taken = 1; taken <= items.size(); ++taken) {
    time += items[taken - 1].time.count();
    Count bytes = 0;
    for (const compiler::ChainItem& item : items.first(taken)) {
      bytes += item.residents.front().bytes.count();
    }
    if (bytes <= room) {
      least = std::min(
          least, std::max(time, least_time_of_any_cuts(items.subspan(taken), chips - 1, room)));
    }
  }
  return least;
}

}  // namespace

TEST_CASE("Cutting a chain finds the least time that any cuts give", "[passes]") {
  constexpr Count room = 20;
  std::mt19937 random(1);
  const auto up_to = [&](std::uint32_t most) { return static_cast<Count>(random() % most) + 1; };
  for (Count trial = 0; trial < 200; ++trial) {
    compiler::OpChain chain(8);
    for (compiler::ChainItem& item : chain) {
      item.time = Cycles(up_to(50));
      item.residents = {{Bytes(up_to(10))}};
    }
    const Count chips = up_to(6);
    const compiler::ChainCutter cutter(chain, {.chips = chips, .room = room});
    const Count least = least_time_of_any_cuts(chain, chips, room);
    REQUIRE(cutter.fits() == (least < INT64_MAX));
    if (cutter.fits()) {
      CHECK(cutter.least_time() == Cycles(least));
      CHECK(cutter.shares(Cycles(least)).back().items.end == 8);
    }
  }
}

TEST_CASE("Automatic placement balances time", "[passes]") {
  CHECK(chips_of_ops({}) == "0000");
  CHECK(chips_of_ops({"run.chips_per_replica=2"}) == "0011");
  CHECK(chips_of_ops({"run.chips_per_replica=4", "run.place=stages"}) == "0123");
  CHECK(chips_of_ops({"run.chips_per_replica=2", "tensors.z.shape=[256, 2048]"}) == "0001");
}

TEST_CASE("Automatic placement cuts where little data cross", "[passes]") {
  // By time alone the cut would follow b, whose result is 16 times as large as a's.
  CHECK(chips_of_ops({"run.chips_per_replica=2", "tensors.v.shape=[256, 4096]",
                      "tensors.w.shape=[4096, 256]", "machine.link.bandwidth=10 MB/s"}) != "0011");
}

TEST_CASE("Automatic placement takes the fewest chips that fit", "[passes]") {
  // A weight is 16 KiB on each tile.
  const Count kibibytes = GENERATE(34, 40, 52, 68);
  const std::string memory = fmt::format("machine.tile.memory={} KiB", kibibytes);
  const Count chips = checked_run(four_equal_products, {memory}).machine.chips;
  CAPTURE(kibibytes, chips);
  REQUIRE(chips > 1);
  const Strings fewer{memory, fmt::format("run.chips_per_replica={}", chips - 1)};
  CHECK_FALSE(timed_run(four_equal_products, fewer).memory.fits);
}

TEST_CASE("Remote weights need no chips of their own", "[passes]") {
  Strings overrides{"machine.tile.memory=60 KiB", "run.merge_exchanges=false"};
  for (const std::string weight : {"u", "v", "w", "z"}) {
    overrides.push_back("tensors." + weight + ".location=remote");
  }
  CHECK(chips_of_ops(overrides) == "0000");
}

TEST_CASE("Automatic placement keeps an op's own chip or stage", "[passes]") {
  const std::string three = "run.chips_per_replica=3";
  CHECK(chips_of_ops({three, "ops.c.chip=1", "ops.b.chip=0"}) == "0012");
  CHECK(chips_of_ops({"ops.b.stage=1", "run.place=stages"}) == "0111");
  CHECK(chips_of_ops({"run.chips_per_replica=4", "ops.d.chip=0"}) == "0120");
  CHECK(chips_of_ops({"run.chips_per_replica=4", "ops.c.stage=0", "run.place=stages"}) == "0003");
}

TEST_CASE("The ops on one piece of state stay together", "[passes]") {
  const Strings state{"run.place=stages", "run.chips_per_replica=2", "updates={x: c}",
                      "outputs=[d]"};
  CHECK(chips_of_ops(state) == "0001");
}

TEST_CASE("An impossible placement is refused by name", "[passes]") {
  const auto [overrides, message] = GENERATE(table<Strings, std::string>({
      {{"run.place=auto"}, "run.place"},
      {{"run.chips_per_replica=0"}, "run.chips_per_replica"},
      {{"run.chips_per_replica=5"}, "only 4 blocks"},
      {{"run.chips_per_replica=2", "ops.c.chip=2"}, "ops.c: it asks for chip 2"},
      {{"run.chips_per_replica=3", "machine.chips=2"}, "chips is 2"},
      {{"tensors.x.per_request=true"}, "no step updates it"},
  }));
  CHECK_THROWS_WITH(job_of(four_equal_products, overrides), Contains(message));
}

}  // namespace tilesim
