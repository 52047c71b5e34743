// Faults that users of other simulators and of IPUs have reported in public. The inputs are ours.
#include <fmt/core.h>

#include "sim/report/report.hpp"
#include "tests/support/onnx.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

const char* const product = R"(
params: {m: 7, k: 13, n: 5}
tensors: {a: {shape: [$m, $k]}, b: {shape: [$k, $n], weight: true}}
ops: [{name: y, op: matmul, inputs: [a, b]}])";

const char* const sparse_layer = R"(
machine: {tiles: 16}
tensors: {x: {shape: [8, 64]}}
ops: [{name: y, op: sparse_fc, inputs: [x], weights: {shape: [64, 64], density: 0.1}}])";

Reply run_text(const std::string& workload, const Strings& overrides = {}) {
  const Scratch scratch;
  Strings words{"run", scratch.write("job.yaml", workload), "--json"};
  for (const std::string& assignment : overrides) {
    words.insert(words.end(), {"--set", assignment});
  }
  return command(words);
}

}  // namespace

TEST_CASE("Sizes that the tiling does not divide run with uneven pieces", "[whole]") {
  const Strings quarters{"machine.tiles=4", "ops.y.partition=[2, 2, 1]"};
  CHECK(checked_run(product, quarters).flops() == 2 * 455);
  const auto plan = nlohmann::json::parse(run_text(product, quarters).out)["ops"][0]["plan"];
  CHECK(plan["tiles"] == 4);
  CHECK(plan["padded_shape"][1] == (plan["kernel"] == "matrix" ? 16 : 14));
  CHECK(checked_run(product, {"machine.tiles=4", "run.batch_serialization.factor=2"}).flops() ==
        2 * 455);
  const Result sum = checked_run(R"(
tensors: {x: {shape: [1009], data: 1}}
ops: [{name: y, op: reduce, inputs: [x], dims: [0]}])");
  CHECK(numbers_of(sum.outputs.front().values) == Numbers{1009});
}

TEST_CASE("Tiles that a small product does not need are idle", "[whole]") {
  const Count tiles = GENERATE(1, 3, 1472);
  const Result result = checked_run(
      product, {"params.m=2", "params.k=2", "params.n=2", fmt::format("machine.tiles={}", tiles)});
  const auto computes = [](const StateCycles& tile) {
    return tile[TileState::Compute] > Cycles(0);
  };
  CHECK(std::ssize(result.simulation->profile.tiles) == tiles);
  const auto plan = nlohmann::json::parse(json_report(result))["ops"][0]["plan"];
  CHECK(plan["tiles"] <= 8);
  CHECK(std::ranges::count_if(result.simulation->profile.tiles, computes) == plan["tiles"]);
}

TEST_CASE("Empty transfers and matrices finish, and a size of 0 is refused by name", "[whole]") {
  const Profile silent =
      timed_run("ops: [{name: e, op: exchange, pattern: gather, bytes: 0}]").profile;
  CHECK(silent.cycles == gc200_with(1).sync.cycles);
  const Result sum = checked_run(R"(
machine: {tiles: 4}
tensors: {x: {shape: [3], data: 2}}
ops: [{name: y, op: all_reduce, inputs: [x]}]
run: {replicas: 8})");
  CHECK(numbers_of(sum.outputs.front().values) == Numbers{16, 16, 16});
  const Result empty = checked_run(sparse_layer, {"ops.y.weights.density=0"});
  CHECK(numbers_of(empty.outputs.front().values) == Numbers(512, 0));
  CHECK_THROWS_WITH(job_of(product, {"params.m=0"}), Contains("tensors.a.shape"));
}

TEST_CASE("A multicast is sent once, and keeps no port busy past the run", "[whole]") {
  const Profile profile =
      timed_run("ops: [{name: e, op: exchange, pattern: broadcast, tiles: 64, bytes: 1 KiB}]")
          .profile;
  CHECK(profile.counters.traffic.exchange_sent == Bytes(1024));
  CHECK(profile.counters.traffic.exchange_received == Bytes(63 * 1024));
  for (const StateCycles& tile : profile.tiles) {
    CHECK(tile[TileState::Exchange] <= profile.cycles);
  }
}

TEST_CASE("At any bandwidth the states add up, and more never costs cycles", "[whole]") {
  Cycles slower(INT64_MAX);
  for (const char* rate : {"1e9", "1e10", "1e18"}) {
    const Profile profile =
        timed_run(product, {"tensors.a.location=host", "machine.tiles=4", "machine.clock=1 GHz",
                            fmt::format("machine.host.bandwidth={} B/s", rate)})
            .profile;
    for (const StateCycles& tile : profile.tiles) {
      CHECK(std::ranges::min(tile.cycles) >= Cycles(0));
      CHECK(tile.total() == profile.cycles);
    }
    CHECK(profile.cycles <= std::exchange(slower, profile.cycles));
  }
}

TEST_CASE("Only a stated seed changes a report", "[whole]") {
  const std::string report = run_text(sparse_layer).out;
  CHECK(run_text(sparse_layer).out == report);
  CHECK(nlohmann::json::parse(report)["seed"] == 0);
  const auto other = nlohmann::json::parse(run_text(sparse_layer, {"run.seed=1"}).out);
  CHECK(other["seed"] == 1);
  CHECK(other["ops"] != nlohmann::json::parse(report)["ops"]);
  const auto values_with = [](const Strings& overrides) {
    return numbers_of(checked_run(sparse_layer, overrides).outputs.front().values);
  };
  CHECK(values_with({}) == values_with({}));
  CHECK(values_with({}) != values_with({"run.seed=1"}));
}

TEST_CASE("A layer is the same however its list was saved", "[whole]") {
  const Scratch scratch;
  const auto convert = [&](const std::string& text) {
    return command({"convert", scratch.write("list.csv", text)});
  };
  const Reply clean = convert("Layer,M,N,K\ng,8,8,8\n");
  REQUIRE(clean.code == 0);
  for (const char* text :
       {"Layer,M,N,K,\ng,8,8,8,", "Layer,M,N,K\r\ng,8,8,8\r\n",
        "\xEF\xBB\xBFLayer,M,N,K\ng,8,8,8\n", "Layer\tM\tN\tK\ng\t8\t8\t8\n",
        "Layer,M,N,K\n,,,,\ng,8,8,8\n,,,\n", "Layer,M,N,K,,Note\ng,8,8,8,,first\n"}) {
    // Comments before the workload say what was left out.
    CHECK_THAT(convert(text).out, Catch::Matchers::EndsWith(clean.out));
  }
  CHECK_THAT(convert("Layer,M,N,K\ng,8,8,8\nh,8,8\n").errors, Contains("list.csv:3"));
}

TEST_CASE("An error in a machine has its file, line and key", "[whole]") {
  const Scratch scratch;
  const auto refusal_of = [&](const std::string& text) {
    const Reply reply = command({"machines", scratch.write("m.yaml", "tiles: 4\n" + text)});
    CHECK(reply.code == 2);
    return reply.errors;
  };
  CHECK_THAT(refusal_of("tile_memroy: 624KiB"),
             Contains("m.yaml:2: tile_memroy") && Contains("tile.memory"));
  CHECK_THAT(refusal_of("tiles: 5"), Contains("m.yaml:2") && Contains("'tiles' is repeated"));
  CHECK_THAT(refusal_of("version: 7"), Contains("m.yaml:2: version"));
}

TEST_CASE("No unit is guessed", "[whole]") {
  const auto rate_of = [](const std::string& text) {
    return job_of(product, {"machine.host.bandwidth=" + text}).machine.host.bandwidth.count();
  };
  CHECK_THROWS_WITH(rate_of("10"), Contains("has no unit"));
  CHECK(rate_of("10 GB/s") == 8 * rate_of("10 Gb/s"));
}

TEST_CASE_METHOD(OnnxModel, "ONNX shapes are read as ONNX means them", "[whole]") {
  SECTION("transA") {
    input("a", {"5", "3"}).input("b", {"5", "7"});
    CHECK(node("Gemm", {"a", "b"}, {"y"}, {"name: 'transA' i: 1"}).report()["flops"] == 2 * 105);
  }
  SECTION("a batched product") {
    input("a", {"2", "3", "5"}).input("b", {"5", "7"});
    CHECK(node("MatMul", {"a", "b"}, {"y"}).report()["flops"] == 2 * 210);
  }
  SECTION("height and width") {
    input("x", {"1", "3", "8", "12"}).input("w", {"1", "3", "8", "1"});
    CHECK(node("Conv", {"x", "w"}, {"y"}).result().size() == 12);
  }
  SECTION("a symbolic batch") {
    input("x", {"batch", "4"}).node("Relu", {"x"}, {"y"});
    CHECK_THAT(run().errors, Contains("--set params.batch="));
  }
}

TEST_CASE("Slow links finish, and a barrier that is never met is reported", "[whole]") {
  const auto cycles_with = [](const std::string& latency) {
    return checked_run(R"(
machine: {tiles: 4, clock: 1 GHz, link: {topology: ladder}}
tensors: {x: {shape: [64]}}
ops: [{name: y, op: all_reduce, inputs: [x]}]
run: {replicas: 4})",
                       {"machine.link.latency=" + latency})
        .simulation->profile.cycles;
  };
  CHECK(cycles_with("1000 ns") >= cycles_with("1 ns") + Cycles(999));

  Rig rig(gc200_with(4));
  rig.builder.run_on({tile(0), 5});
  rig.builder.barrier("meet");
  CHECK_THROWS_WITH(simulate(rig.finish(), rig.machine),
                    Contains("deadlock") && Contains("4 tiles from 0 to 3 waiting for sync 0") &&
                        Contains("'meet'") && Contains("1 tile never reached"));
}

TEST_CASE("A run shows its progress on a terminal", "[whole]") {
  const Scratch scratch;
  const std::string list = scratch.write("list.csv", "Layer,M,N,K\ng,8,8,8\nh,8,8,8\ni,8,8,8\n");
  CHECK_THAT(command({"run", list}, true).errors, Contains("2 of 3 ops") && Contains("Simulating"));
  CHECK(command({"run", list}).errors.empty());
}

TEST_CASE("What is past an IPU's limits is named, with the need and the limit", "[whole]") {
  const std::string sum = R"(
machine: {tiles: 2}
tensors: {x: {shape: [638977], dtype: bool, mapping: {tile: 0}}}
ops: [{name: y, op: reduce, fn: and, inputs: [x], dims: [0]}])";
  const Reply tensor = run_text(sum);
  CHECK(tensor.code == 3);
  CHECK_THAT(tensor.errors,
             Contains("tile 0 needs") && Contains("638,976") && Contains("x 624 KiB"));

  const Reply stream = run_text(product, {"params.k=1024", "params.m=64", "tensors.a.location=host",
                                          "machine.host.largest_transfer=128 KiB"});
  CHECK(stream.code == 3);
  CHECK_THAT(stream.errors,
             Contains("host.largest_transfer") && Contains("262,144") && Contains("131,072"));

  const Reply bucket = run_text(
      sparse_layer,
      {"tensors.x.shape=[1, 131072]", "ops.y.weights.shape=[4, 131072]", "machine.tiles=1"});
  CHECK(bucket.code == 3);
  CHECK_THAT(bucket.errors, Contains("16-bit offsets") && Contains("65,535"));
}

}  // namespace tilesim
