#include "sim/report/short_names.hpp"

#include <set>

#include "sim/report/report.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {

TEST_CASE("Long names lose their shared folders and then their middles", "[report]") {
  using Names = std::vector<std::string>;
  CHECK(report::short_names(Names{"up", "/net/body/1/Conv", "/net/body/2/Conv"}, 10) ==
        Names{"up", "…/1/Conv", "…/2/Conv"});
  CHECK(report::short_names(Names{"αβγδεζηθικ"}, 5) == Names{"αβ…ικ"});
}

TEST_CASE("Names that differ only in their middles stay distinct", "[report]") {
  std::vector<std::string> names{"/classifier/classifier.1/Gemm"};
  for (int block = 10; block < 19; ++block) {
    names.push_back("/features/features." + std::to_string(block) + "/conv/conv.1/conv.1.0/Conv");
  }
  const std::vector<std::string> cut = report::short_names(names, 24);
  CHECK(std::set(cut.begin(), cut.end()).size() == names.size());
  CHECK(cut.back().size() < names.back().size());
}

TEST_CASE("The text report gives each op's type, and the chip that limits a pipeline", "[report]") {
  const std::string text = text_report(checked_run(R"(
machine: {tiles: 4}
run: {steps: 4}
tensors: {x: {shape: [4096]}}
ops: [{name: a, op: relu, inputs: [x], stage: 0}, {name: b, op: tanh, inputs: [a], stage: 1}])"),
                                       "job");
  CHECK_THAT(text, Contains("  a    relu  ") && Contains("  b    tanh  "));
  CHECK_THAT(text, Contains("Busiest chip  chip 1,") && Contains("Steady rate"));
}

}  // namespace tilesim
