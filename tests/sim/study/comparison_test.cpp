#include "tests/sim/study/studies.hpp"

namespace tilesim {

TEST_CASE_METHOD(WithProduct, "A comparison finds the key, and the phase that it slows",
                 "[study]") {
  scratch.write("w.yaml", R"(tensors: {x: {shape: [20, 4], mapping: {tiles: 2}}}
ops: [{name: y, op: reduce, inputs: [x], dims: [0]}])");
  command({"run", workload, "--out", out + "/a"});
  command({"run", workload, "--out", out + "/b", "--set", "machine.sync.cycles=178"});
  const auto json =
      nlohmann::json::parse(command({"compare", out + "/a", out + "/b/report.json", "--json"}).out);
  CHECK(json["machine"] == R"([{"name": "sync.cycles", "a": 78, "b": 178}])"_json);
  CHECK(json["ops"][0]["change"] == 100);
  CHECK(json["ops"][0]["phases"] == R"([{"name": "final.exchange", "a": 134, "b": 234}])"_json);
  CHECK_THAT(command({"compare", out + "/a", out + "/b"}).out,
             Contains("1,028") && Contains("+10.8%") && Contains("0 faster, 1 slower"));
}

TEST_CASE_METHOD(WithProduct, "Energy and area are compared if both sides have them", "[study]") {
  command({"run", workload, "--out", out + "/a"});
  command({"run", workload, "--out", out + "/b", "--set", "machine.area.fixed=152 mm2"});
  command({"run", workload, "--out", out + "/c", "--set", "machine.extends=gc2"});
  CHECK_THAT(command({"compare", out + "/a", out + "/b"}).out,
             Contains("152 mm2") && Contains("area.parts.other") && Contains("+100") &&
                 Contains("energy.parts.idle") && !Contains("energy.parts.sram") &&
                 Contains("not validated"));
  const auto json =
      nlohmann::json::parse(command({"compare", out + "/a", out + "/c", "--json"}).out);
  CHECK_THAT(json["totals"].dump(), !Contains("energy"));
  CHECK(json["ops"][0]["joules"]["a"] > 0);
  CHECK(json["ops"][0]["joules"]["b"].is_null());
}

TEST_CASE_METHOD(WithProduct, "A plan is compared by its estimates, op for op", "[study]") {
  command({"run", workload, "--out", out + "/a"});
  command({"plan", workload, "--out", out + "/b", "--set", "ops.y.name=z"});
  const auto json =
      nlohmann::json::parse(command({"compare", out + "/a", out + "/b", "--json"}).out);
  CHECK(json["simulated"] == false);
  CHECK(json["ops"][0]["b"].is_null());
  CHECK(json["ops"][1]["b"] == json["ops"][0]["a"]);
  CHECK(command({"compare", out + "/a", out + "/b"}).code == 0);
}

TEST_CASE_METHOD(WithProduct, "What is no report is refused by name", "[study]") {
  const std::string file =
      scratch.write("r.json", GENERATE(as<std::string>(), "", "{", "[]", R"({"version": 1})",
                                       R"({"version": 2})", std::string(100, '[')));
  const Reply reply = command({"compare", file, file});
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Catch::StartsWith(file + ": "));
}

TEST_CASE_METHOD(WithProduct, "A comparison says first that a side does not fit", "[study]") {
  const std::string small = "machine.tile.memory=4KiB";
  command({"run", workload, "--out", out + "/run"});
  command({"run", workload, "--out", out + "/over", "--set", small});
  command({"plan", workload, "--out", out + "/plan"});
  command({"plan", workload, "--out", out + "/plan_over", "--set", small});
  const auto fits = [&](const std::string& a, const std::string& b) {
    return nlohmann::json::parse(command({"compare", out + a, out + b, "--json"}).out)["fits"];
  };
  CHECK(fits("/run", "/over") == R"({"a": true, "b": false})"_json);
  CHECK(fits("/over", "/plan") == R"({"a": false, "b": null})"_json);
  CHECK(fits("/plan_over", "/run") == R"({"a": false, "b": true})"_json);
  CHECK_THAT(command({"compare", out + "/run", out + "/over"}).out,
             Catch::StartsWith("B does not fit"));

  // A plan of release 0.1 says nothing of memory.
  auto old_plan = nlohmann::json::parse(read_file(out + "/plan/report.json"));
  old_plan.erase("memory");
  scratch.write("out/old.json", old_plan.dump());
  CHECK(fits("/old.json", "/run") == R"({"a": null, "b": true})"_json);
}

TEST_CASE_METHOD(WithProduct, "Machine keys that an older report lacks take one line", "[study]") {
  auto older = nlohmann::json::parse(command({"run", workload, "--out", out, "--json"}).out);
  older["machine"]["energy"].erase("leakage");
  older["machine"]["energy"].erase("rating");
  CHECK_THAT(command({"compare", scratch.write("older.json", older.dump()), out}).out,
             Contains("2 machine keys that only one report has") && !Contains("null"));
}

}  // namespace tilesim
