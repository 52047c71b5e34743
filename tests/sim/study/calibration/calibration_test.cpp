#include <fmt/format.h>

#include "tests/sim/study/studies.hpp"

namespace tilesim {
namespace {

/// A study of exchanges, measured on a machine with other syncs and a wider fabric.
struct WithMeasurements : WithProduct {
  static constexpr const char* exchange = R"(params: {size: 4}
machine: {tiles: 8}
ops: [{name: x, op: exchange, pattern: permutation, bytes: $size}]
)";

  WithMeasurements() { scratch.write("w.yaml", exchange); }

  static double hidden_cycles(Count size) {
    const Strings hidden{"machine.sync.cycles=300", "machine.exchange.bytes_per_cycle=8",
                         fmt::format("params.size={}", size)};
    return static_cast<double>(timed_run(exchange, hidden).profile.cycles.count());
  }

  /// `last_factor` spoils the last measurement.
  static std::string measurements(const Counts& sizes, double last_factor = 1) {
    std::string text = "sweep:\n  case:\n";
    for (const Count size : sizes) {
      text += fmt::format("    - {{params.size: {}, measured.cycles: {}}}\n", size,
                          hidden_cycles(size) * (size == sizes.back() ? last_factor : 1));
    }
    return text;
  }

  Reply calibrate(const std::string& text, const Strings& options) const {
    Strings words{"calibrate", study(text)};
    words.insert(words.end(), options.begin(), options.end());
    return command(words);
  }
};

}  // namespace

TEST_CASE_METHOD(WithMeasurements, "A calibrated machine reproduces the measurements",
                 "[calibration]") {
  const Reply reply = calibrate(measurements({8, 512, 4096, 16384}) + "  machine.clock: 1 GHz",
                                {"--fit", "machine.sync.cycles", "exchange.bytes_per_cycle",
                                 "--fit", "machine.host.latency", "--folds", "2", "--out", out});
  REQUIRE(reply.code == 0);
  CHECK(reply.out == read_file(out + "/machine.yaml"));
  CHECK_THAT(reply.errors, Contains("cannot settle machine.host.latency: no measured figure"));

  const auto document = nlohmann::json::parse(read_file(out + "/calibration.json"));
  CHECK(document["fitted"]["machine.sync.cycles"] == 300);
  CHECK(document["fitted"]["machine.exchange.bytes_per_cycle"] == 8);
  CHECK(document["unsettled"] == Strings{"machine.host.latency"});
  CHECK(document["after"]["worst_error"] == 0);
  CHECK(document["held_out"]["cases"] == 4);

  const auto report = nlohmann::json::parse(
      command({"run", workload, "-m", out + "/machine.yaml", "--set", "params.size=2048", "--json"})
          .out);
  CHECK(report["cycles"] == hidden_cycles(2048));
  CHECK(report["machine"]["clock"] == 1e9);
  CHECK(report["machine"]["host"]["latency"] == document["fitted"]["machine.host.latency"]);
  CHECK_THAT(reply.out, !Contains("chips"));
}

TEST_CASE_METHOD(WithMeasurements, "A point that is left out has no say in its own forecast",
                 "[calibration]") {
  const std::string text =
      "machine: {tiles: 8, exchange: {bytes_per_cycle: 8}}\n" + measurements({8, 64, 256}, 2);
  const auto document =
      nlohmann::json::parse(calibrate(text, {"--fit", "sync.cycles", "--json"}).out);
  CHECK(document["folds"] == 3);
  CHECK(document["rows"][2]["held_out"] == hidden_cycles(256));
  CHECK(document["rows"][2]["after"] > hidden_cycles(256));
  CHECK(document["held_out"]["worst_error"] == -0.5);
}

TEST_CASE_METHOD(WithMeasurements, "A calibration names the measurements that it cannot use",
                 "[calibration]") {
  const Reply reply =
      calibrate(measurements({8}) + "    - {machine.tile.memory: 8 B, measured.cycles: 400}",
                {"--fit", "sync.cycles"});
  CHECK(reply.code == 0);
  CHECK_THAT(reply.errors, Contains("ignores measured.cycles of point 1"));
  CHECK_THAT(reply.out, Contains("nothing tests the fit"));
}

TEST_CASE_METHOD(WithMeasurements, "A calibration refuses what it cannot fit", "[calibration]") {
  const std::string measured = "sweep:\n  measured.cycles: 500\n";
  const auto [text, options, message] = GENERATE_REF(table<std::string, Strings, std::string>({
      {measured, {"--fit", "machine.sync.cycle"}, "machine.sync.cycles"},
      {measured, {"--fit", "params.size"}, "no such key"},
      {measured, {"--fit", "link.topology"}, "no number"},
      {measured, {"--fit", "tiles", "machine.tiles"}, "named twice"},
      {measured, {"--fit", "tiles", "--folds", "1"}, "2 or more"},
      {measured, {}, "--fit is required"},
      {measured + "  machine.tiles: [4, 8]", {"--fit", "tiles"}, "sweeps this key"},
      {measured + "  machine: [gc200, bow]", {"--fit", "tiles"}, "different machines"},
      {"sweep: {params.size: [4, 8]}", {"--fit", "tiles"}, "no point has a measurement"},
  }));
  const Reply reply = calibrate(text, options);
  CHECK(reply.code == 2);
  CHECK(reply.out.empty());
  CHECK_THAT(reply.errors, Contains(message));
}

}  // namespace tilesim
