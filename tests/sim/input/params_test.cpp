#include "sim/input/params.hpp"

#include "sim/input/formats/yaml.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

std::string substituted(const std::string& value) {
  Setting document =
      parse_yaml("params: {n: 10, twice: $(2 * n), type: half}\nkey: '" + value + "'",
                 Origin::of("f.yaml", 1));
  Params({document, ""}, parse_yaml("{}", {})).substitute(document);
  return document.find("key")->text;
}

}  // namespace

TEST_CASE("A workload that is no file's refuses an unknown param too", "[input]") {
  CHECK_THROWS_WITH(read_job(parse_yaml("ops: []"), {}, std::array{Override::parse("params.n=1")}),
                    Contains("the YAML declares no such param"));
}

TEST_CASE("Params stand for values, and arithmetic is worked out", "[input]") {
  CHECK(substituted("$type") == "half");
  CHECK(substituted("$twice KiB") == "20 KiB");
  CHECK(substituted("$(ceil(n / 4) + floor($twice / 3))") == "9");
  CHECK(substituted("$(max(n, 3) * min(0.3, 1))") == "3");
  CHECK(substituted("$(n ^ 12)") == "1000000000000");
  CHECK(substituted("$$n costs 5$ or $other") == "$n costs 5$ or $other");
}

TEST_CASE("Mistakes in params and arithmetic name their line", "[input]") {
  CHECK_THROWS_WITH(substituted("$twcie"), Contains("f.yaml:2") && Contains("'twice'"));
  CHECK_THROWS_WITH(substituted("$(m + 1)"), Contains("no param is named 'm'"));
  CHECK_THROWS_WITH(substituted("$(n +)"), Contains("not arithmetic"));
  CHECK_THROWS_WITH(substituted("$(min(n"), Contains("quotes"));
  CHECK_THROWS_WITH(substituted("$(n / 0)"), Contains("division by zero"));
  CHECK_THROWS_WITH(substituted("$(type)"), Contains("not a number"));
}

TEST_CASE("Params may be declared in any order, but not in a circle", "[input]") {
  Setting document = parse_yaml("params: {size: $twice KiB, twice: $(2 * n), n: 4}\nkey: $size");
  Params({document, ""}, parse_yaml("{}")).substitute(document);
  CHECK(document.find("key")->text == "8 KiB");

  const Setting circle = parse_yaml("params: {a: $(b + 1), b: $a}");
  CHECK_THROWS_WITH(Params({circle, ""}, parse_yaml("{}")), Contains("'a' depends on itself"));
}

TEST_CASE("Only a declared param can be set", "[input]") {
  const std::string workload =
      "params: {n: 4, size: [$n, 2]}\ntensors: {x: {shape: $size}}\nops: [{name: y, op: relu, "
      "inputs: [x]}]";
  const auto shape = [&](const Strings& overrides) {
    return job_of(workload, overrides).workload.sources[0].type.shape;
  };
  CHECK(shape({"params.n=7"}) == Shape{7, 2});
  CHECK(shape({"params.n=7", "params.n=null"}) == Shape{4, 2});
  CHECK(shape({"tensors.x.shape=[$(n + 1)]"}) == Shape{5});
  CHECK_THROWS_WITH(shape({"params.m=7"}), Contains("declares no such param"));
}

}  // namespace tilesim
