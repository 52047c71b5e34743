#include "sim/input/formats/yaml.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

constexpr const char* two_tile_sum = R"(
tensors: {x: {shape: [20, 4], mapping: {tiles: 2}}}
ops: [{name: y, op: reduce, inputs: [x], dims: [0]}])";

}  // namespace

TEST_CASE("The example in docs/timing.md comes out as worked by hand", "[run]") {
  const Result result = checked_run(two_tile_sum);
  const Breakdown& cycles = result.simulation->ops[0].cycles;
  CHECK(cycles.of("local.compute") == Cycles(7 + 6 + 6 * (10 + 2 * (6 + 2 + 10)) + 6));
  CHECK(cycles.of("final.exchange") == Cycles(78 + 52 + 4));
  CHECK(cycles.of("final.copy") == Cycles(7 + 5 + 6 * (37 + 8 + 2) + 6));
  CHECK(cycles.of("final.compute") == Cycles(7 + 6 + 6 * (10 + 2 * (6 + 2 + 2)) + 6));

  const Gap gap(cycles, result.ops[0].estimate.cycles);
  CHECK(gap.by_activity ==
        std::array{Cycles(-112), Cycles(300), Cycles(52), Cycles(0), Cycles(0), Cycles(0)});
  CHECK(gap.largest_cause() == Activity::Rearranging);
}

TEST_CASE("Only the seed changes random values", "[run]") {
  const auto values = [](const Strings& overrides) {
    return numbers_of(checked_run(two_tile_sum, overrides).outputs[0].values);
  };
  CHECK(values({}) == values({"run.seed=0"}));
  CHECK(values({}) != values({"run.seed=1"}));
}

TEST_CASE("A run fits to the byte", "[run]") {
  const Count need = timed_run(two_tile_sum).memory.fullest.total().count();
  CHECK(timed_run(two_tile_sum, {"machine.tile.memory=" + std::to_string(need)}).memory.fits);
  CHECK(!timed_run(two_tile_sum, {"machine.tile.memory=" + std::to_string(need - 1)}).memory.fits);
}

TEST_CASE("Timing a tensor of terabytes allocates none of it", "[run]") {
  const Simulation simulation =
      timed_run(two_tile_sum, {"tensors.x.shape=[1e12, 4]", "machine.tile.memory=1 GiB"});
  CHECK(simulation.memory.fullest.total() > Bytes(8'000'000'000'000));
}

TEST_CASE("The shipped networks pass their check, made small", "[run]") {
  const auto [name, params] = GENERATE(table<std::string, std::string>(
      {{"mlp", "batch: 8, hidden: 48"}, {"bert", "seq: 12, width: 48, heads: 3, layers: 3"}}));
  const Result result = checked_run("ops: [{name: net, op: call, params: {" + params + "}, file: " +
                                        project_file("workloads/" + name + ".yaml") + "}]",
                                    {"machine.tiles=32"});
  CHECK_FALSE(result.checks->front().proves_little());
}

TEST_CASE("The shipped workloads that leave the chip pass their check, made small", "[run]") {
  const auto [name, overrides] = GENERATE(table<std::string, Strings>({
      {"serialised_layer", {"params.batch=43", "params.width=16", "run.io_tiles=32"}},
      {"sharded_decode", {"params.width=32", "params.context=8", "run.steps=2"}},
      {"pipelined_bert", {"params.seq=8", "params.width=24", "params.heads=2", "run.steps=5"}},
  }));
  std::vector<Override> changes{Override::parse("machine.tiles=40")};
  std::ranges::transform(overrides, std::back_inserter(changes), Override::parse);
  const Setting document = read_yaml(project_file("workloads/" + name + ".yaml"), {});
  const Result result = run_job(read_job(document, std::nullopt, changes), {.check = true});
  CHECK(result.check_passed());
  CHECK_FALSE(result.checks->front().proves_little());
}

TEST_CASE("BERT's pre-training passes its check, made small", "[run]") {
  std::vector<Override> changes;
  for (const char* change :
       {"machine.tiles=16", "params.batch=2", "params.tokens=8", "params.masked=3",
        "params.width=16", "params.heads=2", "params.vocabulary=50", "params.first=2",
        "params.each=2", "run.replicas=2", "run.partials=float", "train.accumulation=3"}) {
    changes.push_back(Override::parse(change));
  }
  const Setting document = read_yaml(project_file("workloads/bert_pretraining.yaml"), {});
  CHECK(run_job(read_job(document, std::nullopt, changes), {.check = true}).check_passed());
}

TEST_CASE("The published reductions pass their check on a whole GC200", "[run]") {
  const Result result = checked_run(read_file(project_file("workloads/reductions.yaml")));
  CHECK(result.machine.tiles == 1472);
  CHECK(result.checks->size() == 5);
}

TEST_CASE("Work that overlaps on the IO tiles keeps a chip busy for no more than the run",
          "[run]") {
  std::vector<Override> changes;
  for (const char* change : {"machine.extends=hbm", "machine.tiles=40", "run.io_tiles=32",
                             "params.batch=512", "params.width=64"}) {
    changes.push_back(Override::parse(change));
  }
  const Setting document = read_yaml(project_file("workloads/serialised_layer.yaml"), {});
  const Simulation simulation =
      run_job(read_job(document, std::nullopt, changes)).simulation.value();
  CHECK(simulation.balance.hidden_io > Cycles(0));
  CHECK(std::ranges::max(simulation.balance.busy) <= simulation.profile.cycles);
}

}  // namespace tilesim
