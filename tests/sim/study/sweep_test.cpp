#include <thread>

#include <sys/resource.h>
#include <unistd.h>

#include "sim/study/processes.hpp"
#include "sim/study/results.hpp"
#include "tests/sim/study/studies.hpp"

namespace tilesim {
namespace {

/// Its second point would take minutes.
constexpr const char* quick_then_endless = R"(sweep:
  p:
    - {params.n: 8}
    - machine.tiles: 1472
      run.replicas: 2039
      ops: [{name: y, op: all_reduce, inputs: [a], method: ring, chip: 1}]
      params.n: 65536)";

std::string ending_of(Processes& processes) {
  std::vector<Processes::ExitStatus> endings;
  while (endings.empty()) {
    endings = processes.wait();
  }
  return endings.front().failure;
}

}  // namespace

TEST_CASE_METHOD(WithProduct, "Each way for a point to end is a row", "[study]") {
  const Reply reply = sweep(R"(sweep:
  run.batch_serialization.factor: [1, 8]
  p: [{params.n: 4}, {machine.tile.memory: 8 KiB}, {ops.y.plan_rank: 99999}])");
  CHECK(column("status") ==
        Strings{"ok", "does_not_fit", "no_plan", "error", "does_not_fit", "no_plan"});
  CHECK_THAT(column("reason")[1], Contains("has 8,192"));
  CHECK_THAT(column("reason")[3], Contains("a batch of 4"));
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Contains("point 3: "));
}

TEST_CASE_METHOD(WithProduct, "A sparse layer that lacks a plan is a row too", "[study]") {
  const Reply reply = sweep(R"(sweep:
  ops: [[{name: y, op: sparse_fc, inputs: [a], weights: {shape: [8, 128], density: 0.5}}]]
  ops.y.plan_rank: [0, 99999])");
  CHECK(reply.code == 0);
  CHECK(column("status") == Strings{"ok", "no_plan"});
}

TEST_CASE_METHOD(WithProduct, "A column hides no param, and may be very small", "[study]") {
  CHECK(sweep("columns: {n: $(1e-300 / 1e15), twice: $(2 * n)}").code == 0);
  CHECK(column("twice") == Strings{"64"});
}

TEST_CASE_METHOD(WithProduct, "Only the folders of a study's own points count as stored",
                 "[study]") {
  const study::Study twelve =
      study::read_study(study("sweep: {params.n: [1, 2, 3], run.seed: [1, 2, 3, 4]}"));
  const study::StudyFolder folder(out, twelve);
  for (const char* name : {"10", "2", "12", "-1", "03", "4 copy", "notes"}) {
    std::filesystem::create_directory(folder.path() / "points" / name);
  }
  CHECK(folder.stored_points() == std::vector<Count>{2, 10});
}

TEST_CASE_METHOD(WithProduct, "Only points that are missing or changed run again", "[study]") {
  scratch.write("m.yaml", "tiles: 4");
  const std::string machines = "sweep:\n  machine: [{tiles: 2}, m.yaml]\n";
  const auto reused_by = [&](const std::string& text) {
    const std::string said = sweep(machines + text).out;
    return said.find('(') == std::string::npos ? 0 : std::stoi(said.substr(said.find('(') + 1));
  };
  CHECK(reused_by("  params.n: [8, 16]") == 0);
  CHECK(reused_by("  params.n: [8, 16]\ncolumns: {twice: $(2 * n)}") == 4);
  CHECK(column("twice") == Strings{"16", "32", "16", "32"});

  SECTION("a value comes between, goes, and comes back") {
    CHECK(reused_by("  params.n: [8, 12, 16]") == 4);
    CHECK(std::stoll(column("cycles")[5]) == cycles_of({"machine.tiles=4", "params.n=16"}));
    CHECK(reused_by("  params.n: [16]") == 2);
    CHECK_FALSE(std::filesystem::exists(out + "/points/2"));
    CHECK(reused_by("  params.n: [12, 8]") == 4);
  }
  SECTION("a file that two points read changes") {
    scratch.write("m.yaml", "tiles: 5");
    CHECK(reused_by("  params.n: [8, 16]") == 2);
    CHECK(std::stoll(column("cycles")[3]) == cycles_of({"machine.tiles=5", "params.n=16"}));
  }
  SECTION("results are damaged") {
    scratch.write("out/points/0/report.json", "{");
    scratch.write("out/points/1/point.json", "[]");
    CHECK(reused_by("  params.n: [8, 16]") == 2);
  }
}

TEST_CASE_METHOD(WithProduct, "Shards share out the points, and a plain run gathers", "[study]") {
  const std::string text = "sweep: {params.n: [1, 2, 3, 4, 5]}";
  CHECK_THAT(sweep(text, {"--shard", "1/2"}).out, Contains("2 points: 2 ok"));
  CHECK(std::filesystem::exists(out + "/points/3/report.json"));
  CHECK_FALSE(std::filesystem::exists(out + "/results.csv"));
  CHECK_THAT(sweep(text).out, Contains("5 ok (2 from an earlier run)"));
  CHECK(sweep(text, {"--shard", "2/2"}).code == 2);
}

TEST_CASE_METHOD(WithProduct, "Only a terminal gets a progress bar", "[study]") {
  const Strings words{"sweep", study("sweep: {params.n: [1, 2]}"), "-j1", "--out"};
  const auto errors_of = [&](const std::string& folder, bool on_terminal) {
    return command({words[0], words[1], words[2], words[3], out + folder}, on_terminal).errors;
  };
  CHECK(errors_of("/a", false).empty());
  CHECK_THAT(errors_of("/b", true), Contains("1 of 2 points, 00:0") && Catch::EndsWith("\x1b[K"));
}

TEST_CASE_METHOD(WithProduct, "A point that is killed is a row with a reason", "[study]") {
  Processes processes;
  processes.start(0, [&] {
    const rlimit one_second{1, 1};
    setrlimit(RLIMIT_CPU, &one_second);
    _exit(sweep(quick_then_endless).code);
  });
  CHECK(ending_of(processes) == "exited with 1");
  CHECK(column("status") == Strings{"ok", "error"});
  CHECK_THAT(column("reason")[1], Contains("killed by signal"));
}

TEST_CASE_METHOD(WithProduct, "Ctrl-C keeps the points that have ended", "[study]") {
  Processes processes;
  processes.start(0, [&] {
    Processes keyboard;
    keyboard.start(0, [&] {
      while (!std::filesystem::exists(out + "/points/0/point.json")) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
      }
      kill(getppid(), SIGINT);
    });
    _exit(sweep(quick_then_endless).code);
  });
  CHECK(ending_of(processes) == "exited with 130");
  CHECK(column("status") == Strings{"ok"});
}

TEST_CASE("The Pareto front is what no other point beats", "[study]") {
  FOR_SEEDS(dice, 50);
  std::vector<Cost> costs(dice.between(0, 12));
  for (Cost& cost : costs) {
    cost = {static_cast<double>(dice.between(1, 5)), static_cast<double>(dice.between(1, 5))};
  }
  std::vector<bool> plain;
  for (const Cost& own : costs) {
    plain.push_back(std::ranges::none_of(costs, [&](const Cost& other) {
      return other.seconds <= own.seconds && other.other <= own.other &&
             other.seconds + other.other < own.seconds + own.other;
    }));
  }
  CHECK(pareto_front(costs) == plain);
}

TEST_CASE_METHOD(WithProduct, "A point that does not fit is not on the Pareto front", "[study]") {
  // The second is the faster, by its clock.
  sweep("sweep: {p: [{params.n: 32}, {machine.clock: 9 GHz, machine.tile.memory: 8 KiB}]}");
  CHECK(column("status") == Strings{"ok", "does_not_fit"});
  CHECK_THAT(read_file(out + "/results.html"), Contains(R"("fronts":{"peak_tile_bytes":[0])"));
}

TEST_CASE_METHOD(WithProduct, "A sweep leaves no earlier validation beside its results",
                 "[study]") {
  command({"validate", study(""), "--out", out});
  REQUIRE(std::filesystem::exists(out + "/validation.json"));
  sweep("sweep: {params.n: [8]}");
  CHECK_FALSE(std::filesystem::exists(out + "/validation.json"));
  CHECK_FALSE(std::filesystem::exists(out + "/validation.html"));
}

}  // namespace tilesim
