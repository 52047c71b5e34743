#include "sim/run/run_energy.hpp"

#include <nlohmann/json.hpp>

#include "sim/report/report.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

const char* const product_and_exp = R"(
machine: {tiles: 16}
tensors:
  x: {shape: [64, 64], dtype: half, location: host}
  w: {shape: [64, 64], dtype: half, weight: true}
ops:
  - {name: y, op: matmul, inputs: [x, w], partials: half}
  - {name: z, op: exp, inputs: [y]})";

nlohmann::json energy_report(const std::string& workload, const Strings& overrides = {}) {
  return nlohmann::json::parse(json_report(run_job(job_of(workload, overrides))));
}

double joules_in(const nlohmann::json& report, const std::string& part) {
  return report["energy"]["parts"][part];
}

double joules_of_all_entries(const nlohmann::json& report) {
  double sum = 0;
  for (const char* list : {"ops", "transfers"}) {
    for (const nlohmann::json& entry : report[list]) {
      sum += entry["joules"].get<double>();
    }
  }
  return sum;
}

}  // namespace

TEST_CASE("A run's energy is its flops and bytes at their prices, and its time", "[run]") {
  const nlohmann::json report = energy_report(product_and_exp);
  const double area = report["area"]["mm2"];
  CHECK(joules_in(report, "matrix") == Approx(2 * 64 * 64 * 64 * 0.6e-12));
  CHECK(joules_in(report, "host") == Approx(64 * 64 * 2 * 40e-12));
  CHECK(joules_in(report, "idle") == Approx(48 * area / 823 * report["seconds"].get<double>()));
  CHECK(report["energy"]["watts"].get<double>() * report["seconds"].get<double>() ==
        Approx(report["energy"]["joules"].get<double>()));
  CHECK_THAT(report["energy"]["basis"].get<std::string>(), Contains("not validated"));
}

TEST_CASE("Ops, transfers and waiting add up to a run's energy", "[run]") {
  const Strings overrides =
      GENERATE(Strings{}, Strings{"run.steps=1000"}, Strings{"run.replicas=3"},
               Strings{"machine.chips=5"}, Strings{"ops.z.stage=1", "run.steps=9"},
               Strings{"machine.tiles=48", "run.io_tiles=32", "run.steps=9"},
               Strings{"train={loss: z, accumulation: 20}", "run.replicas=2", "run.steps=5"});
  CAPTURE(overrides);
  const nlohmann::json report = energy_report(product_and_exp, overrides);
  const double waiting = report["energy"]["waiting_joules"];
  CHECK(joules_of_all_entries(report) + waiting ==
        Approx(report["energy"]["joules"].get<double>()));
  CHECK(waiting < joules_in(report, "idle"));
  CHECK(report["ops"][0]["joules"] > report["ops"][0]["flops"].get<double>() * 0.6e-12);
}

TEST_CASE("Replicas multiply the events, and spare chips only the idle power", "[run]") {
  const nlohmann::json one = energy_report(product_and_exp);
  const nlohmann::json three = energy_report(product_and_exp, {"run.replicas=3"});
  CHECK(joules_in(three, "sram") == Approx(3 * joules_in(one, "sram")));
  const nlohmann::json spare = energy_report(product_and_exp, {"machine.chips=4"});
  CHECK(joules_in(spare, "sram") == joules_in(one, "sram"));
  CHECK(joules_in(spare, "idle") == Approx(4 * joules_in(one, "idle")));
  CHECK(spare["energy"]["busiest_chip_watts"] == one["energy"]["busiest_chip_watts"]);
  CHECK(spare["ops"][0]["joules"] == one["ops"][0]["joules"]);
}

TEST_CASE("Counters are the same when every step, call and replica is simulated", "[run]") {
  const std::string workload =
      GENERATE(read_file(project_file("workloads/train_mlp.yaml")), std::string(R"(
tensors: {x: {shape: [8, 64], location: host}}
ops:
  - {name: a, op: sparse_fc, inputs: [x], weights: {shape: [64, 64], density: 0.2}}
  - {name: b, op: all_reduce, inputs: [a]})"));
  const Strings overrides{"machine.tiles=16", "run.replicas=4", "run.steps=6"};
  const Profile fast = timed_run(workload, overrides).profile;
  const Profile plain = run_job(job_of(workload, overrides), {.values = true}).simulation->profile;
  CHECK(fast.counters.link_hop_bytes > Bytes(0));
  CHECK(fast.counters == plain.counters);
  CHECK(fast.owner_counters == plain.owner_counters);
}

TEST_CASE("A byte between chips costs once for each link that it crosses", "[run]") {
  const nlohmann::json report = energy_report(R"(
machine: {tiles: 4, chips: 8, link: {topology: ring}}
ops: [{name: y, op: exchange, pattern: gather, chips: [3], bytes: 1000}])");
  CHECK(joules_in(report, "link") == Approx(3 * 4 * 1000 * 40e-12));
}

TEST_CASE("The GC2 reports neither energy nor area, and refuses idle figures", "[run]") {
  const nlohmann::json report = energy_report(product_and_exp, {"machine.extends=gc2"});
  CHECK_FALSE(report.contains("energy"));
  CHECK_FALSE(report.contains("area"));
  CHECK_FALSE(report["ops"][0].contains("joules"));
  CHECK_THROWS_WITH(job_of(product_and_exp, {"machine.extends=gc2", "machine.energy.leakage=9 W"}),
                    Contains("energy.known"));
}

TEST_CASE("A report warns of a large die, a hot chip and a clock without its voltage", "[run]") {
  const auto notes = [](const Strings& overrides) {
    return energy_report(product_and_exp, overrides)["notes"].dump();
  };
  CHECK(notes({}) == "[]");
  CHECK_THAT(notes({"machine.tile.memory=200 MiB"}), Contains("area.largest_die"));
  CHECK_THAT(notes({"machine.energy.rating=1 W"}), Contains("past its rating of 1 W"));
  CHECK_THAT(notes({"machine.clock=2 GHz"}), Contains("flatters"));
  CHECK(notes({"machine.clock=2 GHz", "machine.energy.voltage=1.1"}) == "[]");
}

TEST_CASE("The text report gives energy and area by part, and their standing", "[run]") {
  const std::string text = text_report(run_job(job_of(product_and_exp)), "job");
  CHECK_THAT(text, Contains("energy\n") && Contains("not validated") && Contains("idle 100%"));
  CHECK_THAT(text_report(plan_job(job_of(product_and_exp, {"machine.tiles=1472"})), "job"),
             Contains("823 mm² a chip: sram 49%") && !Contains("Energy"));
}

TEST_CASE("A voltage stays with its own clock when the clock is overridden", "[run]") {
  const std::string job = R"(machine: {tiles: 4, clock: 1600 MHz, energy: {voltage: 1.05}}
tensors: {x: {shape: [64]}}
ops: [{name: y, op: exp, inputs: [x]}])";
  CHECK(energy_report(job)["notes"].empty());
  CHECK_THAT(energy_report(job, {"machine.clock=3 GHz"})["notes"].dump(),
             Contains("still that for 1600 MHz"));
  CHECK(energy_report(job, {"machine.clock=3 GHz", "machine.energy.voltage=1.4"})["notes"].empty());
}

TEST_CASE("A machine may list unknown figures, but an override of one is refused", "[run]") {
  const std::string job = R"(machine: {tiles: 4, energy: {known: false, leakage: 24 W}}
tensors: {x: {shape: [64]}}
ops: [{name: y, op: exp, inputs: [x]}])";
  CHECK_FALSE(energy_report(job).contains("energy"));
  CHECK_THROWS_WITH(job_of(job, {"machine.energy.leakage=3 W"}), Contains("energy.known"));
}

TEST_CASE("The text report names the area of attached memory", "[run]") {
  const Job job = job_of(product_and_exp, {"machine.extends=hbm", "machine.tiles=1392"});
  CHECK_THAT(text_report(plan_job(job), "job"), Contains(", attached "));
}

}  // namespace tilesim
