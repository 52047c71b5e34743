#include "sim/input/formats/yaml.hpp"

#include <fmt/format.h>

#include "models/core/limits.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

Setting parsed(const std::string& text) {
  return parse_yaml(text, Origin::of("f.yaml", 1));
}

}  // namespace

TEST_CASE("A file reads alike however an editor saved it", "[formats]") {
  using namespace std::string_literals;
  const std::string text =
      GENERATE("a: 1\nb: 2\n"s, "\xEF\xBB\xBF"s + "a: 1\r\nb: 2", "a: 1 # note\nb: '2'\n...\n"s,
               "\xFF\xFE"s + "a\0:\0 \0001\0\n\0b\0:\0 \0002\0"s);
  const Setting document = parsed(text);
  CHECK(document.find("a")->text == "1");
  CHECK(document.find("b")->text == "2");
  CHECK(document.find("b")->origin.line == 2);
}

TEST_CASE("Spacing that YAML would misread is refused with its cause", "[formats]") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"a: 1\n# note\rb: 2\n", "f.yaml:2: a line ends in a carriage return"},
      {"a:\n\u00a0\u00a0b: 2\n", "f.yaml:2: there is a no-break space"},
      {"a: {b:\u00a02}\n", "f.yaml:1: there is a no-break space"},
      {"a:\n\tb: 2\n", "tabs"},
  }));
  CHECK_THROWS_WITH(parsed(text), Contains(message));
  CHECK(parsed("a: 'x:\u00a0y' # \u00a0").find("a")->text == "x:\u00a0y");
}

TEST_CASE("JSON's escapes are read, an emoji's pair too", "[formats]") {
  const std::string text = R"({"a": "\u00e9\ud83e\uDD17!", "b": "\\ud83e\\udd17"})";
  const Setting document = parse_yaml(text, Origin::of("f.json", 1));
  CHECK(document.find("a")->text == "\u00e9\U0001f917!");
  CHECK(document.find("b")->text == R"(\ud83e\udd17)");
}

TEST_CASE("An escape with a capital U is not JSON", "[formats]") {
  const std::string text = GENERATE(R"({"a": "\Ud83e\udd17"})", R"({"a": "\ud83e\Udd17"})");
  CHECK_THROWS_WITH(parse_yaml(text, Origin::of("f.json", 1)), Contains("this is not JSON"));
}

TEST_CASE("JSON that is cut short gets advice about JSON", "[formats]") {
  const std::string text = GENERATE("{\n\"a\": 1,", "{\n\"a\": [1", "{\n\"a\": \"\\ud83e");
  CHECK_THROWS_WITH(parse_yaml(text, Origin::of("f.json", 1)),
                    Contains("this is not JSON") && Contains("whole") && !Contains("YAML"));
}

TEST_CASE("Written YAML keeps names as text, and numbers as numbers", "[formats]") {
  CHECK(to_yaml(parsed("ops: [{name: 12, inputs: [on, x], axis: 12, epsilon: 1e-05}]")) ==
        "ops:\n  - {name: \"12\", inputs: [\"on\", x], axis: 12, epsilon: 1.0e-05}\n");
  CHECK(to_yaml(parsed("tensors: {010: {weight: true}}")) ==
        "tensors:\n  \"010\": {weight: true}\n");
  CHECK(yaml_text("gc200") == "gc200");
  CHECK(yaml_text("2024-01-02") == "\"2024-01-02\"");
}

TEST_CASE("A machine's name is printed as text", "[formats]") {
  CHECK_THAT(command({"machines", "gc200", "--set", "machine.name=no"}).out,
             Contains("name: \"no\"\n"));
}

TEST_CASE("Aliases and merge keys expand", "[formats]") {
  const Setting document = parsed("a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}");
  CHECK(document.find("b")->find("x")->text == "1");
  CHECK(document.find("b")->find("y")->text == "3");
}

TEST_CASE("Broken YAML is refused at its line", "[formats]") {
  CHECK_THROWS_WITH(parsed("\n{a: 1},"), Contains("f.yaml:2") && Contains("comma"));
  CHECK_THROWS_WITH(parsed("a: 1\nb: 2\na: 3"), Contains("f.yaml:3: the key 'a' is repeated"));
  CHECK_THROWS_WITH(parsed("a: 1\nb: [1, 2}"), Contains("f.yaml:2: this is not YAML"));
  CHECK_THROWS_WITH(parsed("a: 1\n---\nb: 2"), Contains("second YAML document"));
  CHECK_THROWS_WITH(parsed("a: &a [*a]"), Contains("contains it"));
  CHECK_THROWS_WITH(check_version({parsed("version: 2"), ""}), Contains("f.yaml:1: version"));
}

TEST_CASE("YAML past the limits is refused", "[formats]") {
  CHECK_THROWS_WITH(parsed(std::string(100, '[') + std::string(100, ']')), Contains("64 levels"));

  std::string doubling = "a0: &a0 [x, x]\n";
  for (int level = 1; level < 40; ++level) {
    doubling += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  }
  CHECK_THROWS_WITH(parsed(doubling), Contains("aliases expanded"));

  const Scratch scratch;
  const std::string huge = scratch.write("huge.yaml", "");
  CHECK_THROWS_WITH(read_yaml(huge, {}), Contains("empty"));
  std::filesystem::resize_file(huge, limits::text_file_bytes + 1);
  CHECK_THROWS_WITH(read_yaml(huge, {}), Contains("size limit"));
}

}  // namespace tilesim
