#include "sim/input/machine/keys.hpp"

#include <regex>
#include <sstream>

#include "sim/input/formats/yaml.hpp"
#include "sim/input/machines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

Machine gc200_after(const std::string& yaml) {
  Machine machine = gc200_with(1472);
  apply_settings(machine, {parse_yaml(yaml, Origin::of("m.yaml", 1)), ""});
  return machine;
}

}  // namespace

TEST_CASE("Each key sets a figure of its own", "[machine]") {
  for (const MachineKey& changed : machine_keys()) {
    const Machine before = gc200_with(1472);
    Machine after = before;
    const Count step = changed.is_flag() && changed.get(before) == 1 ? -1 : 1;
    changed.set(after, changed.get(before) + step);
    for (const MachineKey& key : machine_keys()) {
      CAPTURE(changed.path, key.path);
      REQUIRE(key.get(after) - key.get(before) == (&key == &changed ? step : 0));
    }
  }
}

TEST_CASE("Unknown keys and impossible hardware are refused", "[machine]") {
  CHECK_THROWS_WITH(gc200_after("tile:\n  memroy: 1 MiB"),
                    Contains("m.yaml:2: tile.memroy") && Contains("'memory'"));
  CHECK_THROWS_WITH(gc200_after("tiles: 0"), Contains("use 1 to 65,536"));
  CHECK_THROWS_WITH(gc200_after("tile: {workers: 0}"), Contains("tile.workers"));
  CHECK_THROWS_WITH(gc200_after("link: {topology: rnig}"), Contains("'ring'"));
}

TEST_CASE("Figures of energy and area have units, and are written as they were read", "[machine]") {
  const Machine machine =
      gc200_after("{energy: {sram_byte: 50 fJ, voltage: 0.8}, area: {tile: 0.04 mm²}}");
  const auto text_of = [&](std::string_view path) {
    return std::ranges::find(machine_keys(), path, &MachineKey::path)->text(machine);
  };
  CHECK(text_of("energy.sram_byte") == "0.05 pJ");
  CHECK(text_of("energy.voltage") == "0.8");
  CHECK(text_of("area.tile") == "40000 um2");
  CHECK(text_of("area.link_gb_per_s") == "1.625 mm2");
  CHECK_THROWS_WITH(gc200_after("energy: {leakage: 24}"), Contains("no unit"));
  CHECK_THROWS_WITH(gc200_after("energy: {voltage: 0.8 V}"), Contains("leave out the unit"));
  CHECK_THROWS_WITH(gc200_after("energy: {sram_byte: -1 pJ}"), Contains("out of range"));
  CHECK_THROWS_WITH(gc200_after("remote: {attached: maybe}"), Contains("remote.attached"));
}

TEST_CASE("Every built-in figure says how firm it is", "[machine]") {
  const std::regex figure(R"( *(?!name|extends)\w+: +[^ #].*)");
  const std::regex sourced(".*# (documented|measured|inferred|fitted|assumed): .+");
  for (const BuiltinMachine& builtin : builtin_machines()) {
    std::istringstream lines{std::string(builtin.text)};
    for (std::string line; std::getline(lines, line);) {
      CAPTURE(builtin.name, line);
      CHECK(std::regex_match(line, figure) == std::regex_match(line, sourced));
    }
  }
}

TEST_CASE("The GC200 gives every key, and the manual explains it", "[machine]") {
  const Setting gc200 = read_yaml(project_file("configs/gc200.yaml"), {});
  const std::string manual =
      read_file(project_file("docs/machines.md")) + read_file(project_file("docs/energy.md"));
  for (const MachineKey& key : machine_keys()) {
    CAPTURE(key.path);
    const Setting* setting = &gc200;
    std::istringstream names{std::string(key.path)};
    for (std::string name; std::getline(names, name, '.');) {
      setting = setting->find(name);
      REQUIRE(setting != nullptr);
    }
    CHECK(manual.find("`" + std::string(key.path) + "`") != std::string::npos);
  }
}

}  // namespace tilesim
