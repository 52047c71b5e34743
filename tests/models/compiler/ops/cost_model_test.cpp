#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

nlohmann::json op_under(const std::string& model, const std::string& workload) {
  const Scratch scratch;
  const Reply reply = command({"run", scratch.write("w.yaml", workload), "--json", "--check",
                               "--set", "ops.y.cost_model=" + model});
  REQUIRE(reply.code == 0);
  return nlohmann::json::parse(reply.out)["ops"][0];
}

double estimated_share(const nlohmann::json& op) {
  return op["estimate"]["cycles"].get<double>() / op["cycles"].get<double>();
}

std::string sparse_workload(const std::string& keys, double skew = 0) {
  return fmt::format(R"(machine: {{tiles: 96}}
tensors: {{x: {{shape: [16, 512], dtype: half}}}}
ops: [{{name: y, op: sparse_fc, inputs: [x], weights: {{shape: [512, 512], density: 0.1, skew: {}}}, {}}}])",
                     skew, keys);
}

}  // namespace

TEST_CASE("The corrected model counts a continuous vertex's only output", "[ops]") {
  const std::string workload = R"(machine: {tiles: 8}
tensors: {x: {shape: [48, 4096]}}
ops: [{name: y, op: reduce, inputs: [x], dims: [1]}])";
  const auto vendor = op_under("vendor", workload);
  const auto corrected = op_under("corrected", workload);
  CHECK(corrected["cycles"] == vendor["cycles"]);
  CHECK(estimated_share(vendor) < 0.05);
  CHECK(estimated_share(corrected) == Approx(1).margin(0.02));
}

TEST_CASE("The corrected model prices a sparse layer's syncs, spills and middle stage", "[ops]") {
  const auto [keys, skew] =
      GENERATE(table<std::string, double>({{"partition: [8, 6, 2]", 0},
                                           {"partition: [8, 6, 2]", 0.6},
                                           {"partition: [1, 86, 1]", 0},
                                           {"partition: [4, 4, 2], block: 8", 0}}));
  CAPTURE(keys, skew);
  const double corrected = estimated_share(op_under("corrected", sparse_workload(keys, skew)));
  const double vendor = estimated_share(op_under("vendor", sparse_workload(keys, skew)));
  CHECK(corrected == Approx(1).margin(0.2));
  CHECK(std::abs(corrected - 1) < std::abs(vendor - 1));
}

TEST_CASE("On a skewed pattern, the corrected model's plan is the faster", "[ops]") {
  const auto vendor = op_under("vendor", sparse_workload("", 0.6));
  const auto corrected = op_under("corrected", sparse_workload("", 0.6));
  CHECK(vendor["plan"]["spilt_nonzeros"] > corrected["plan"]["spilt_nonzeros"]);
  CHECK(vendor["cycles"].get<Count>() > 2 * corrected["cycles"].get<Count>());
}

}  // namespace tilesim
