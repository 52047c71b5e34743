#include "sim/study/study.hpp"

#include "sim/study/check.hpp"
#include "tests/sim/study/studies.hpp"

namespace tilesim {

TEST_CASE_METHOD(WithProduct, "Axes, points and tables combine, the last fastest", "[study]") {
  scratch.write("t/layers.csv", "label;params.n;ops.y.partition\n=wide;64;[2, 1, 2]\nplain;16;\n");
  REQUIRE(sweep(R"(sweep:
  design: [{label: few, machine.tiles: 4}, {label: bow, machine: {extends: bow, tiles: 6}}]
  layer: {file: t/layers.csv}
  tensors.a.mapping: linear)")
              .code == 0);
  CHECK(column("label") == Strings{"few, =wide", "few, plain", "bow, =wide", "bow, plain"});
  CHECK(column("machine.tiles") == Strings{"4", "4", "", ""});
  CHECK(column("ops.y.partition") == Strings{"[2, 1, 2]", "", "[2, 1, 2]", ""});
  CHECK(std::stoll(column("cycles")[0]) ==
        cycles_of({"machine.tiles=4", "params.n=64", "ops.y.partition=[2,1,2]",
                   "tensors.a.mapping=linear"}));
  CHECK_THAT(read_file(out + "/points/3/report.json"), Contains("1850000000"));
}

TEST_CASE_METHOD(WithProduct, "A table's totals are no point", "[study]") {
  const bool is_sum = GENERATE(true, false);
  scratch.write("t.csv", std::string("label,params.n\na,8\nb,16\nTotal,") + (is_sum ? "24" : "25"));
  sweep("sweep: {rows: {file: t.csv}}");
  CHECK(column("label").back() == (is_sum ? "b" : "Total"));
}

TEST_CASE_METHOD(WithProduct, "A mistake anywhere in a study stops it before it runs", "[study]") {
  scratch.write("bad.csv", "params.n,machine.tiles\n8,4\n8,four\n");
  scratch.write("remark.csv", "label,params.n\nsmall,8\nfrom the lab\n");
  scratch.write("long.csv", "ops.y.partition\n[1,2,2]\n");
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"swep: {}", "'sweep'"},
      {"sweep: {tiles: [1, 2]}", "s.yaml:2: 'tiles' is no key"},
      {"sweep:\n  params.n: [8, 16]\n  machine.tile.memory: [1 MiB,\n    lots]", "s.yaml:5"},
      {"sweep: {p: [{params.n: 8}, {machine.tile.memroy: 1}]}", "'memory'"},
      {"sweep: {params.m: [1]}", "declares no such param"},
      {"sweep: {params.n: []}", "no values"},
      {"sweep: {params.n: [1], p: [{params.n: 2}]}", "an earlier axis sets params.n"},
      {"sweep: {workload: [w.yaml, absent.yaml]}", "absent.yaml"},
      {"sweep: {t: {file: bad.csv}}", "bad.csv:3"},
      {"sweep: {t: {file: long.csv}}", "long.csv:2: cell 2"},
      {"sweep: {t: {file: remark.csv}}", "remark.csv:3"},
      {"sweep: {measured.cycle: [5]}", "'cycles'"},
      {"sweep: {measured.cycles: [0]}", "above 0"},
      {"columns: {x: $(ops.z.cycles)}", "'ops.z.cycles' is no param"},
      {"columns: {x: $(2 *)}", "not arithmetic"},
      {"columns: {cycles: $n}", "has this column already"},
      {"sweep: {params.a: &t [0,1,2,3,4,5,6,7,8,9], params.b: *t, params.c: *t, params.d: *t, "
       "params.e: *t, params.f: *t, params.g: *t}",
       "1,000,000 points"},
  }));
  const Reply reply = sweep(text);
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Contains(message));
  CHECK_FALSE(std::filesystem::exists(out));
}

TEST_CASE_METHOD(WithProduct, "Columns work on params, reports and each other", "[study]") {
  const Reply reply = sweep(R"(sweep: {machine.tile.memory: [1 MiB], ops.y.plan_rank: [0, 99999]}
columns:
  per_row: $(flops / n)
  again: $(per_row / params.n + machine.tile.memory + ops.y.plan_rank)
  none: $(ops.y.phases.absent))");
  CHECK(column("per_row") == Strings{"16384", ""});
  CHECK(column("again") == Strings{"1049088", ""});
  CHECK_THAT(reply.errors, Contains("s.yaml:6: columns.none: it has no value at any point"));
}

TEST_CASE("The shipped studies are sound", "[study]") {
  for (const auto& file : std::filesystem::directory_iterator(project_file("workloads/studies"))) {
    CAPTURE(file.path());
    CHECK_NOTHROW(check_study(read_study(file.path())));
  }
}

TEST_CASE_METHOD(WithProduct, "Measured energy, power and area may have units", "[study]") {
  const auto measured = [&](const std::string& entry) {
    return read_study(study("sweep: {measured." + entry + "}")).point(0).measurements().at(0).value;
  };
  CHECK(measured("energy.watts: 9 W") == Approx(9));
  CHECK(measured("energy.joules: 20 uJ") == Approx(2e-5));
  CHECK(measured("energy.joules: 500 J") == Approx(500));
  CHECK(measured("area.mm2: 823 mm2") == Approx(823));
  CHECK_THROWS_WITH(measured("energy.watts: 9 J"), Contains("not a unit"));
}

}  // namespace tilesim
