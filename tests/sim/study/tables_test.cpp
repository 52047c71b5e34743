#include "tests/sim/study/studies.hpp"

namespace tilesim {

TEST_CASE_METHOD(WithProduct, "A table reads as the clean one however it is headed", "[study]") {
  const auto [text, note] = GENERATE(table<std::string, std::string>({
      {"Label,Params.N,Machine.Tiles,OPS.Y.Plan Rank\na,\"1,024\",4,1", ""},
      {"label,Remarks,params.n,machine.tiles,ops.y.plan_rank\na,2nd try,1024,4,1", "'Remarks'"},
      {"label,params.n,machine.tiles,ops.y.plan_rank,,macs\na,1024,4,1,,77", "'macs'"},
      {"Our runs\nlabel;params.n;machine.tiles;ops.y.plan_rank\na;1024;4,0;1", "left out: 1"},
  }));
  scratch.write("t.csv", text);
  const Reply reply = sweep("sweep: {rows: {file: t.csv}}");
  CAPTURE(text, reply.errors);
  REQUIRE(reply.code == 0);
  CHECK_THAT(reply.errors, Contains(note));
  CHECK(column("label") == Strings{"a"});
  CHECK(std::stoll(column("cycles").at(0)) ==
        cycles_of({"params.n=1024", "machine.tiles=4", "ops.y.plan_rank=1"}));
}

TEST_CASE_METHOD(WithProduct, "A table's unknown columns and unclear numbers are refused",
                 "[study]") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"params.n,tiles\n8,4", "t.csv:1: 'tiles' is no key"},
      {"params.n,machin\n8,bow", "'machine'"},
      {"params.n,Params.n\n8,8", "'params.n' is repeated"},
      {"label;params.n\na;1,024", "t.csv:2: '1,024' may have thousands or a fraction"},
      {"label;params.n\na;1.024", "t.csv:2: '1.024' may have thousands or a fraction"},
  }));
  scratch.write("t.csv", text);
  CHECK_THAT(sweep("sweep: {rows: {file: t.csv}}").errors, Contains(message));
}

TEST_CASE_METHOD(WithProduct, "A point whose label starts with 'total' runs", "[study]") {
  scratch.write("t.csv", "label,params.n\nsmall,8\nmid,8\ntotal-heavy,16");
  sweep("sweep: {rows: {file: t.csv}}");
  CHECK(column("label") == Strings{"small", "mid", "total-heavy"});
}

TEST_CASE_METHOD(WithProduct, "A row with only a label draws a note", "[study]") {
  scratch.write("t.csv", "label,params.n\na,8\nSection two,\nb,16");
  CHECK_THAT(sweep("sweep: {rows: {file: t.csv}}").errors,
             Contains("only a label") && Contains("titles: 3"));
}

TEST_CASE_METHOD(WithProduct, "A sweep's table has energy and area where known", "[study]") {
  REQUIRE(sweep("sweep: {machine.extends: [gc200, gc2]}\n"
                "columns: {joules: $(ops.y.joules), mm2: $(area.mm2)}")
              .code == 0);
  CHECK(std::stod(column("energy.joules")[0]) == Approx(std::stod(column("joules")[0])));
  CHECK(std::stod(column("area.mm2")[0]) == std::stod(column("mm2")[0]));
  CHECK(column("energy.watts")[1].empty());
}

}  // namespace tilesim
