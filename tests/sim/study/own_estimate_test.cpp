#include <fmt/core.h>

#include "tests/sim/study/studies.hpp"

namespace tilesim {

TEST_CASE_METHOD(WithProduct, "The user's formula is judged by the points that fit", "[study]") {
  const std::string file = study(R"(sweep: {params.n: [8, 32], machine.tile.memory: [1 MiB, 1 KiB]}
columns: {factor: $(n / 16)}
own_estimate: $(factor * cycles))");
  const auto own = nlohmann::json::parse(command({"validate", file, "--json"}).out)["own_estimate"];
  CHECK(own["cases"] == 2);
  CHECK(own["mean_error"] == Approx(0.25));
  CHECK(own["mean_absolute_error"] == Approx(0.75));
  CHECK(own["rank_correlation"] == Approx(1));
  CHECK(own["planners"]["cases"] == 2);
  CHECK(own["rows"][1]["simulated"] == cycles_of({}));
  CHECK_THAT(command({"validate", file}).out,
             Contains("Your estimate") && Contains("32, 1 MiB") && Contains("+100.0%"));
}

TEST_CASE_METHOD(WithProduct, "Estimates may be given point by point", "[study]") {
  const auto judged = [&](Count estimate) {
    scratch.write("t.csv", fmt::format("params.n,given.Mine,measured.cycles\n32,{},{}\n8,,\n",
                                       estimate, 4 * estimate));
    const std::string file = study("sweep: {t: {file: t.csv}}\nown_estimate: $(given.Mine)");
    return nlohmann::json::parse(
        command({"validate", file, "--json", "--out", out}).out)["own_estimate"];
  };
  const auto own = judged(3 * cycles_of({}));
  CHECK(own["mean_error"] == Approx(2));
  CHECK(own["points_without_value"] == 1);
  CHECK(own["against_measured"]["mean_error"] == Approx(-0.75));

  const auto written = std::filesystem::last_write_time(out + "/points/0/report.json");
  CHECK(judged(cycles_of({}))["mean_error"] == 0);
  CHECK(std::filesystem::last_write_time(out + "/points/0/report.json") == written);
}

TEST_CASE_METHOD(WithProduct, "A bad estimate stops a validation before it runs", "[study]") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"own_estimate: $(flop / 2)", "s.yaml:2: own_estimate: 'flop' is no param"},
      {"own_estimate: $(given.mine)", "'given.mine' is no param"},
      {"own_estimate: $(given.mine)\nsweep: {given.mine: [5, many]}", "s.yaml:3"},
  }));
  const Reply reply = command({"validate", study(text), "--out", out});
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Contains(message));
  CHECK_FALSE(std::filesystem::exists(out));
}

}  // namespace tilesim
