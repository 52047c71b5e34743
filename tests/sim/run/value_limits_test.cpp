#include "sim/run/value_limits.hpp"

#include <numeric>

#include <fmt/core.h>

#include "sim/run/build.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/random_graph.hpp"

namespace tilesim {
namespace {

/// x takes 8 GiB, once as a tensor and once more on the tiles.
constexpr const char* sum_at_the_limit = R"(
tensors: {x: {shape: [32768, 65536]}}
ops: [{name: y, op: reduce, inputs: [x], dims: [1]}])";

void check_uncompiled(const Strings& overrides) {
  check_value_limits(job_of(sum_at_the_limit, overrides));
}

}  // namespace

TEST_CASE("Too many bytes of values are refused without compiling", "[run]") {
  CHECK_NOTHROW(check_uncompiled({}));
  // One more column adds 32,768 floats, twice.
  const auto one_more_column = Contains("at least 17,180,131,328 bytes");
  CHECK_THROWS_WITH(check_uncompiled({"tensors.x.shape=[32768, 65537]"}), one_more_column);
  CHECK_THROWS_WITH(check_uncompiled({"tensors.x.shape=[32768, 65537]", "run.place=chips"}),
                    one_more_column);
  CHECK_THROWS_WITH(check_uncompiled({"run.replicas=2"}), Contains("25,769,803,776 bytes"));
}

TEST_CASE("A large result of small tensors is refused without compiling", "[run]") {
  const Job outer_product = job_of(R"(
tensors: {a: {shape: [100000, 1]}, b: {shape: [1, 100000]}}
ops: [{name: y, op: matmul, inputs: [a, b]}])");
  CHECK_THROWS_WITH(check_value_limits(outer_product), Contains("at least 40,000,800,000 bytes"));
}

TEST_CASE("Values on too many tiles, or for too many steps, are refused without compiling",
          "[run]") {
  const std::string small = "tensors.x.shape=[4, 4]";
  CHECK_NOTHROW(check_uncompiled({small, "machine.tiles=2048", "run.replicas=1024"}));
  CHECK_THROWS_WITH(check_uncompiled({small, "machine.tiles=2048", "run.replicas=1025"}),
                    Contains("on 2,099,200 tiles"));
  CHECK_THROWS_WITH(check_uncompiled({small, "run.steps=10000001"}), Contains("lower run.steps"));
}

TEST_CASE("Temporaries count towards the limit on values once they are known", "[run]") {
  const Job job = job_of(sum_at_the_limit);
  const auto check_with = [&](Count tile_bytes) {
    const std::vector<MemoryMap> maps{{{Bytes(tile_bytes)}, {}}};
    check_value_limits(job, maps);
  };
  CHECK_NOTHROW(check_with(Count{8} << 30));
  CHECK_THROWS_WITH(check_with((Count{8} << 30) + 1), Contains("take 17,179,869,185 bytes"));
}

TEST_CASE("The bound on the tiles' data never passes what a random graph holds", "[run]") {
  FOR_SEEDS(dice, 200);
  GraphWriter writer(dice);
  const std::string workload = writer.write_with_end();
  const Strings overrides = random_memory_settings(dice, writer);
  CAPTURE(workload, overrides);
  const Job job = job_of(workload, overrides);
  const Build build = build_to_fit(job, {KeptCode::All});
  Bytes held;
  for (const Program& program : build.compiled.programs) {
    const MemoryMap map = map_memory(program, job.machine);
    held = std::accumulate(map.tile_bytes.begin(), map.tile_bytes.end(), held);
  }
  CHECK(least_bytes_on_tiles(job.workload).count() <= held.count());
}

}  // namespace tilesim
