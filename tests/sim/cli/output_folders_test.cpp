#include <set>

#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

using Names = std::set<std::string>;

/// A folder that holds all that a run can write.
struct WithEarlierRun {
  Scratch scratch;
  std::string folder = scratch.path("out");
  std::string workload = scratch.write("w.yaml", R"(
machine: {tiles: 2}
tensors: {x: {shape: [8]}}
ops: [{name: y, op: relu, inputs: [x]}])");

  WithEarlierRun() {
    command({"run", workload, "--out", folder, "--dump", folder, "--vcd", "0"});
    REQUIRE(files() == Names{".tilesim.json", "ops.csv", "report.html", "report.json", "tiles.vcd",
                             "trace.json", "y.npy"});
  }

  Names files() const {
    Names names;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
      names.insert(file.filename().string());
    }
    return names;
  }
};

}  // namespace

TEST_CASE_METHOD(WithEarlierRun, "A plan leaves no trace or array of an earlier run", "[cli]") {
  CHECK(command({"plan", workload, "--out", folder}).code == 0);
  CHECK(files() == Names{"ops.csv", "report.html", "report.json"});
}

TEST_CASE_METHOD(WithEarlierRun, "A dump that does not fit leaves no earlier array", "[cli]") {
  // The second is refused before there is any report.
  const Strings changes =
      GENERATE(Strings{"machine.tile.memory=1000", "run.seed=1"},
               Strings{"tensors.x.location=host", "machine.host.largest_transfer=16 B"});
  CHECK(
      command({"run", workload, "--dump", folder, "--set", changes[0], "--set", changes[1]}).code ==
      3);
  CHECK(files().empty());
}

TEST_CASE_METHOD(WithEarlierRun, "The array of an output that has gone is removed", "[cli]") {
  command({"run", workload, "--dump", folder, "--set", "ops.y.name=z"});
  CHECK(files() == Names{".tilesim.json", "z.npy"});
}

TEST_CASE_METHOD(WithEarlierRun, "Files that the user made or changed stay", "[cli]") {
  std::filesystem::copy(folder + "/y.npy", folder + "/golden.npy");
  scratch.write("out/y.npy", "changed");
  scratch.write("out/trace.json", R"({"traceEvents": []})");
  command({"plan", workload, "--out", folder});
  CHECK(files() ==
        Names{"golden.npy", "ops.csv", "report.html", "report.json", "trace.json", "y.npy"});
}

TEST_CASE_METHOD(WithEarlierRun, "An earlier array that is now an input stays", "[cli]") {
  CHECK(command({"run", workload, "--dump", folder, "--set", "ops.y.name=z", "--set",
                 "tensors.x.data=" + folder + "/y.npy"})
            .code == 0);
  CHECK(files() == Names{".tilesim.json", "y.npy", "z.npy"});
}

TEST_CASE_METHOD(WithEarlierRun, "A run and a study refuse each other's folders", "[cli]") {
  const std::string study = scratch.write("s.yaml", "workload: w.yaml\nsweep: {run.seed: [1, 2]}");
  const Names of_run = files();
  CHECK_THAT(command({"sweep", study, "--out", folder}).errors, Contains("report of a run"));
  CHECK(files() == of_run);

  folder = scratch.path("swept");
  REQUIRE(command({"sweep", study, "--out", folder}).code == 0);
  const Names of_study = files();
  const Reply reply = command({GENERATE("run", "plan"), workload, "--out", folder});
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Contains("a study's results"));
  CHECK(files() == of_study);
}

}  // namespace tilesim
