#include "sim/cli/commands.hpp"

#include "sim/input/formats/npy.hpp"
#include "tests/support/command.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

struct WithWorkload {
  Scratch scratch;
  std::string data = scratch.write("w/x.npy", to_npy(array_of({{2, 3}})));
  std::string workload = scratch.write("w/sum.yaml", R"(
tensors: {x: {data: x.npy}}
ops: [{name: a/b, op: reduce, inputs: [x], dims: [0]}])");
};

}  // namespace

TEST_CASE_METHOD(WithWorkload, "run writes its values and reports", "[cli]") {
  const Reply run = command({"run", workload, "--check", "--json", "--dump", scratch.path("d"),
                             "--out", scratch.path("o")});
  REQUIRE(run.code == 0);
  CHECK(run.errors.empty());
  CHECK(run.out == read_file(scratch.path("o/report.json")));
  CHECK(run.out == command({"run", workload, "--check", "--json"}).out);
  CHECK_THAT(read_file(scratch.path("o/ops.csv")), Contains("a/b,reduce,6,"));
  CHECK(numbers_of(read_npy(scratch.path("d/a_b.npy"), {}, ElementType::Float)) ==
        Numbers{3, 5, 7});
}

TEST_CASE_METHOD(WithWorkload, "plan gives estimates alone", "[cli]") {
  const Reply plan = command({"plan", workload, "--json", "-m", "bow"});
  CHECK(plan.code == 0);
  CHECK_THAT(plan.out, Contains("\"estimate\"") && Contains("bow") && !Contains("tile_cycles"));
}

TEST_CASE_METHOD(WithWorkload, "Bad input exits 2, and leaves old reports alone", "[cli]") {
  const std::string report = scratch.write("o/report.json", "old");
  const Reply run = command({"run", workload, "--set", "ops.0.dmis=1", "--out", scratch.path("o")});
  CHECK(run.code == 2);
  CHECK(run.out.empty());
  CHECK_THAT(run.errors, Contains("dmis") && Contains("'dims'"));
  CHECK(read_file(report) == "old");
  CHECK(command({"run", scratch.path("absent.yaml")}).code == 2);
  CHECK(command({"run", workload, "--out", report}).code == 2);
  CHECK(command({"run", workload, "--bogus"}).code == 2);
}

TEST_CASE_METHOD(WithWorkload, "A run that does not fit exits 3, and still reports", "[cli]") {
  const Reply run = command({"run", workload, "--set", "machine.tile.memory=1000"});
  CHECK(run.code == 3);
  CHECK_THAT(run.errors, Contains("tile 0 needs") && Contains("has 1,000") && Contains("stacks"));
  CHECK_THAT(run.out, Contains("does not fit"));
}

TEST_CASE("A wrong value exits 4", "[cli]") {
  const Scratch scratch;
  // Each tile's half partial overflows, though the scaled sum would not.
  const std::string workload = scratch.write("w.yaml", R"(
tensors: {x: {shape: [8], dtype: half, data: 60000, mapping: {tiles: 2}}}
ops: [{name: y, op: reduce, inputs: [x], dims: [0], scale: 0.125, partials: half}])");
  const Reply run = command({"run", workload, "--check"});
  CHECK(run.code == 4);
  CHECK_THAT(run.errors, Contains("output 'y'"));
  CHECK(command({"run", workload, "--check", "--set", "ops.y.partials=float"}).code == 0);
}

TEST_CASE("A printed machine loads as the same machine", "[cli]") {
  const Scratch scratch;
  const Reply printed = command({"machines", "c600", "--set", "machine.link.latency=1.5us"});
  CHECK_THAT(printed.out, Contains("1500 ns"));
  CHECK(command({"machines", scratch.write("m.yaml", printed.out)}).out == printed.out);
  CHECK_THAT(command({"machines"}).out, Contains("gc2 ") && Contains("bow"));
}

}  // namespace tilesim
