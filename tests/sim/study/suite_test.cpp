#include "sim/study/suite.hpp"

#include <fmt/core.h>

#include "sim/study/check.hpp"
#include "tests/sim/study/studies.hpp"

namespace tilesim {

TEST_CASE_METHOD(WithProduct, "A suite keeps its families apart, and fails if one does",
                 "[study]") {
  const Scratch suite;
  const auto add = [&](const std::string& name, Count measured, const std::string& more) {
    suite.write(name, fmt::format("workload: {}\nsweep: {{measured.cycles: {}}}\n{}", workload,
                                  measured, more));
  };
  add("a.yaml", 2 * cycles_of({}), "measurements: {origin: vendor_model, source: a table}");
  add("b.yaml", cycles_of({}), "measurements: {fitted: [sync.cycles]}\ntolerance: 0");
  const auto json = nlohmann::json::parse(command({"validate", suite.path(""), "--json"}).out);
  CHECK(json["passed"] == true);
  CHECK(json["families"][0]["mean_error"] == Approx(-0.5));
  CHECK(json["families"][0]["source"] == "a table");
  CHECK(json["families"][1]["fitted"][0] == "sync.cycles");

  add("c.yaml", 4 * cycles_of({}), "tolerance: {cycles: 0.7}");
  const Reply reply = command({"validate", suite.path("")});
  CHECK(reply.code == 4);
  CHECK_THAT(reply.errors, Contains("c.yaml") && Contains("in cycles is 75%"));
  CHECK(reply.out.find("-75.0%") < reply.out.find("fitted"));
  CHECK(reply.out.find("vendor's model") < reply.out.find("-50.0%"));
}

TEST_CASE_METHOD(WithProduct, "Provenance and tolerances name what exists", "[study]") {
  const auto errors_for = [&](const std::string& text) {
    return command({"validate", study(text)}).errors;
  };
  CHECK_THAT(errors_for("measurements: {fitted: [sync.cycle]}"),
             Contains("s.yaml:2") && Contains("sync.cycles"));
  CHECK_THAT(errors_for("tolerance: {seconds: 0.1}"), Contains("no point has measured.seconds"));
  CHECK_THAT(command({"validate", Scratch().path("")}).errors, Contains("no .yaml file"));
}

TEST_CASE("The program carries the published studies, and they are sound", "[study]") {
  const Scratch scratch;
  const auto files = studies_in(unpack_published_suite(scratch.path("")));
  CHECK(files.size() == studies_in(project_file("workloads/published")).size());
  for (const auto& file : files) {
    CAPTURE(file);
    const Study study = read_study(file);
    CHECK_NOTHROW(check_study(study));
    CHECK_FALSE(study.tolerances.empty());
    CHECK_FALSE(study.provenance.source.empty());
  }
}

TEST_CASE("The simulation has not drifted from the quicker published cases", "[study]") {
  const std::string name =
      GENERATE("amp_vertex", "attention", "dense_layer", "exchange_latency", "exchange_rate",
               "host_latency", "host_rate", "link_rate", "link_under_load", "link_mirror_rate",
               "broadcast_chips", "gather_chips", "scatter_chips", "reduction", "conv_grouped",
               "multiply_step", "remote_stream", "sparse_layer", "static_layer", "vendor_reduce");
  const Reply reply = command({"validate", project_file("workloads/published/" + name + ".yaml")});
  CAPTURE(name, reply.errors);
  CHECK(reply.code == 0);
}

}  // namespace tilesim
