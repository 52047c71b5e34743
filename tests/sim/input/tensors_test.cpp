#include "sim/input/formats/npy.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

constexpr const char* gathered_weight = R"(
machine: {tiles: 4}
tensors: {w: {shape: [2], weight: true, data: group, replica_group: {stride: 2}}}
ops: [{name: y, op: all_gather, inputs: [w]}]
run: {replicas: 4})";

Numbers gathered(const Strings& overrides) {
  return numbers_of(checked_run(gathered_weight, overrides).outputs.front().values);
}

}  // namespace

TEST_CASE("A weight is equal within its group of replicas, and differs between groups", "[input]") {
  const std::string location = GENERATE("tensors.w.location=chip", "tensors.w.location=remote");
  CHECK(gathered({location}) == Numbers{0, 0, 1, 1, 0, 0, 1, 1});
  CHECK(gathered({location, "tensors.w.replica_group={size: 2}"}) ==
        Numbers{0, 0, 0, 0, 1, 1, 1, 1});
  const Scratch scratch;
  CHECK(gathered(
            {location, "tensors.w.data=" + scratch.write("w.npy", to_npy(array_of({{2, 2}})))}) ==
        Numbers{0, 1, 2, 3, 0, 1, 2, 3});
  const Numbers random = gathered({location, "tensors.w.data=random"});
  CHECK(random[0] == random[4]);
  CHECK(random[0] != random[2]);
}

TEST_CASE("A ramp counts from 0, as far as its type can", "[input]") {
  CHECK(gathered({"tensors.w={shape: [3], data: ramp}", "run.replicas=1"}) == Numbers{0, 1, 2});
  CHECK_THROWS_WITH(gathered({"tensors.w={shape: [300], data: ramp, dtype: int8}"}),
                    Contains("cannot hold 299"));
}

TEST_CASE("State in remote memory is carried from step to step", "[input]") {
  const std::string setting =
      GENERATE("run.io_tiles=0", "run.io_tiles=32", "machine.remote.largest_transfer=8 B",
               "run.batch_serialization.factor=2");
  const Result result = checked_run(R"(
machine: {tiles: 36}
tensors: {total: {shape: [4], data: ramp, location: remote}, x: {shape: [4], data: 10}}
ops: [{name: next, op: add, inputs: [total, x]}]
updates: {total: next}
run: {steps: 3})",
                                    {setting});
  CHECK(numbers_of(result.outputs.front().values) == Numbers{30, 31, 32, 33});
}

}  // namespace tilesim
