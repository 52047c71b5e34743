#include "sim/study/search/space.hpp"
#include "sim/study/study.hpp"
#include "tests/sim/study/studies.hpp"

namespace tilesim {
namespace {

struct WithSearch : WithProduct {
  static constexpr const char* designs = R"(sweep:
  machine.tiles: [2, 4, 6, 8, 12, 16]
  machine.tile.memory: [1 MiB, 16 KiB]
  machine.tile.amp_units: [8, 16, 32]
columns: {units: $(machine.tiles * machine.tile.amp_units)}
minimize: $(cycles)
subject_to: [$(units <= 128)]
)";

  Reply search(const std::string& text, const Strings& options = {}) const {
    Strings words{"search", study(text), "--out", out};
    words.insert(words.end(), options.begin(), options.end());
    return command(words);
  }

  nlohmann::json found(const std::string& text, Strings options = {}) const {
    options.emplace_back("--json");
    return nlohmann::json::parse(search(text, options).out);
  }
};

}  // namespace

TEST_CASE_METHOD(WithSearch, "A search's best is the sweep's best that fits and is allowed",
                 "[search]") {
  const nlohmann::json document = found(designs, {"--budget", "12"});
  CHECK(document["points_run"] == 12);
  CHECK(nlohmann::json::parse(read_file(out + "/search.json")) == document);
  REQUIRE(column("units").size() == 12);
  for (const std::string& units : column("units")) {
    CHECK(std::stod(units) <= 128);
  }

  REQUIRE_THAT(sweep(designs).out, Contains("12 from an earlier run") && Contains("does_not_fit"));
  const Strings cycles = column("cycles");
  const Strings statuses = column("status");
  const Strings units = column("units");
  Count least = INT64_MAX;
  for (std::size_t row = 0; row < cycles.size(); ++row) {
    if (statuses[row] == "ok" && std::stod(units[row]) <= 128) {
      least = std::min<Count>(least, std::stoll(cycles[row]));
    }
  }
  CHECK(document["best"]["value"] == least);
  const std::size_t best = document["best"]["point"];
  CHECK(document["best"]["settings"]["machine.tiles"] == std::stoi(column("machine.tiles")[best]));
  CHECK(document["best"]["settings"]["machine.tile.memory"] == column("machine.tile.memory")[best]);
}

TEST_CASE_METHOD(WithSearch, "A search resumes, whatever the number of jobs", "[search]") {
  const nlohmann::json whole = found(designs, {"--budget", "9", "-j", "3"});
  std::filesystem::remove_all(out);
  CHECK(found(designs, {"--budget", "5", "-j", "1"})["points_reused"] == 0);
  const nlohmann::json resumed = found(designs, {"--budget", "9", "-j", "1"});
  CHECK(resumed["points_reused"] == 5);
  CHECK(resumed["history"] == whole["history"]);
  CHECK(found(designs, {"--budget", "9", "--seed", "7"})["history"] != whole["history"]);
}

TEST_CASE_METHOD(WithSearch, "The front trades the objective against the limited figure",
                 "[search]") {
  const std::string text = R"(sweep: {params.n: [8, 16, 32, 64], machine.sync.cycles: [30, 500]}
maximize: $(flops / cycles)
subject_to: $(32 >= n && cycles > 0 * n)
)";
  const std::string one_limit = text.substr(0, text.find(" &&")) + ")";
  const nlohmann::json document = found(one_limit);
  CHECK(document["points_run"] == 6);
  CHECK(document["ending"] == "no_point_left");
  REQUIRE(document["front"].size() == 3);
  for (int i = 0; i < 3; ++i) {
    CHECK(document["front"][i]["settings"] ==
          nlohmann::json{{"params.n", 32 >> i}, {"machine.sync.cycles", 30}});
    CHECK(document["front"][i]["figures"]["n"] == 32 >> i);
  }
  CHECK_THAT(search(one_limit).out, Contains("The best found is point 4") && Contains("The front"));
  // A lower limit makes more the better, so the slow syncs join the front.
  CHECK(found(text)["front"].size() == 6);
}

TEST_CASE_METHOD(WithSearch, "A limit sees the workload's own machine, with its params",
                 "[search]") {
  scratch.write("w.yaml", R"(params: {side: 2}
machine: {tiles: $(side * side)}
ops: [{name: x, op: exchange, pattern: broadcast, bytes: 64}])");
  const nlohmann::json document = found(
      "sweep: {params.side: [2, 3, 4, 5]}\nmaximize: $(cycles)\nsubject_to: [$(machine.tiles < "
      "16)]");
  CHECK(column("params.side") == Strings{"2", "3"});
  CHECK(document["points_run"] == 2);
}

TEST_CASE_METHOD(WithSearch, "A search takes a study that is too large to sweep", "[search]") {
  const std::string text = R"(sweep:
  machine.sync.cycles: &ten [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  machine.tiles: *ten
  params.n: *ten
  machine.tile.launch_cycles: *ten
  machine.tile.vertex_launch_cycles: *ten
  machine.tile.local_sync_cycles: *ten
  machine.exchange.base_latency: *ten
  machine.exchange.group_latency: *ten
  machine.exchange.column_latency: *ten
  machine.library.copy_entry: *ten
minimize: $(cycles)
)";
  CHECK_THAT(sweep(text).errors, Contains("tilesim search"));
  CHECK(found(text, {"--budget", "14"})["size"] == 10'000'000'000);
  CHECK(column("status") == Strings(14, "ok"));
}

TEST_CASE_METHOD(WithSearch, "A search says so if no point will do", "[search]") {
  const auto [limit, points_run, message] = GENERATE(table<std::string, int, std::string>(
      {{"machine.tiles > 8", 0, "none ran"}, {"cycles < 1", 2, "loosen subject_to"}}));
  const Reply reply = search(
      "sweep: {params.n: [8, 16]}\nminimize: $(cycles)\nsubject_to: $(" + limit + ")", {"--json"});
  CHECK(reply.code == 3);
  CHECK_THAT(reply.errors, Contains(message));
  CHECK(nlohmann::json::parse(reply.out)["best"].is_null());
  CHECK(nlohmann::json::parse(reply.out)["points_run"] == points_run);
}

TEST_CASE_METHOD(WithSearch, "A bad goal stops a search before it runs", "[search]") {
  const std::string goal = "minimize: $(cycles)\n";
  const auto [text, message] = GENERATE_REF(table<std::string, std::string>({
      {"sweep: {params.n: [8]}", "add minimize or maximize"},
      {"minimize: $(cycle)", "s.yaml:2: minimize: 'cycle' is no param"},
      {"minimize: 5", "the same at every point"},
      {goal + "maximize: $(flops)", "has minimize too"},
      {goal + "subject_to: [$(cycles)]", "not one comparison"},
      {goal + "subject_to: [$(cycles = 5)]", "not one comparison"},
      {goal + "subject_to: [$(1 < cycles < 5)]", "not one comparison"},
      {goal + "subject_to: [$(cycles < 5 || flops)]", "not one comparison"},
      {goal + "subject_to: [$(cycles <= )]", "not arithmetic"},
      {goal + "subject_to: [$(cycles <= 1 MiB)]", "take no units"},
      {goal + "subject_to: [$(1 < 2)]", "the same at every point"},
      {goal + "subject_to: [$(5 > machine.tile.memroy)]", "'memory'"},
      {goal + "sweep: {machine.tilse: [1, 2]}", "tilse: unknown key"},
  }));
  const Reply reply = search(text);
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Contains(message));
  CHECK_FALSE(std::filesystem::exists(out));
}

TEST_CASE_METHOD(WithSearch, "Quantities are ordered by size, and words are categories",
                 "[search]") {
  const SearchSpace space = search_space_of(read_study(study(R"(sweep:
  machine.tile.memory: [1 MiB, 64 KiB, 700 KiB]
  params.n: 8
  machine.link.topology: [ring, full, torus])")));
  REQUIRE(space.feature_count() == 2);
  CHECK(space.place_of(0)[0] == 1);
  CHECK(space.place_of(3)[0] == 0);
  CHECK(space.place_of(6)[0] == 0.5);
  CHECK(space.gap(1, space.place_of(0)[1], space.place_of(1)[1]) == 1);
}

TEST_CASE_METHOD(WithSearch, "A search and a sweep tell of their points' notes", "[search]") {
  const std::string text = "sweep: {machine.clock: [1330 MHz, 3 GHz]}\nminimize: $(seconds)";
  CHECK_THAT(search(text).out, Contains("Note: the voltage") && Contains("Notes on 1 point (1)") &&
                                   !Contains("not validated"));
  CHECK(found(text)["best"]["notes"].size() == 1);
  CHECK_THAT(sweep(text).out, Contains("Notes on 1 point (1)"));
  CHECK_FALSE(std::filesystem::exists(out + "/search.json"));
}

TEST_CASE_METHOD(WithSearch, "A goal that needs an area skips machines without one", "[search]") {
  const std::string goal =
      "columns: {die: $(area.mm2)}\nminimize: $(cycles)\nsubject_to: [$(die <= 830)]\n";
  CHECK_THAT(search(goal + "sweep: {machine.extends: [gc2]}").errors,
             Contains("reports no area") && Contains("area.known"));
  CHECK_THAT(search(goal + "sweep: {machine.extends: [gc2, gc200]}").out,
             Contains("It ran 1 of 2") && Contains("area are calibrated, not validated"));
}

TEST_CASE_METHOD(WithSearch, "The front shows a swept and limited key once", "[search]") {
  const Reply reply = search(
      "sweep: {machine.tiles: [2, 8]}\nminimize: $(cycles)\nsubject_to: [$(machine.tiles <= 8)]");
  CHECK_THAT(reply.out, Contains("cycles  machine.tiles\n"));
}

}  // namespace tilesim
