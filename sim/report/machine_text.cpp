#include "sim/report/machine_text.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "sim/input/formats/yaml.hpp"
#include "sim/input/machine/keys.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/table.hpp"

namespace tilesim::report {

std::string machine_yaml(const input::LoadedMachine& loaded) {
  constexpr int comment_column = 30;
  // With `extends`, the file stays right for keys that a later version adds.
  std::string text =
      fmt::format("extends: {}\nname: {}\n", loaded.builtin, input::yaml_text(loaded.machine.name));
  std::vector<std::string> previous;
  for (const input::MachineKey& key : input::machine_keys()) {
    std::vector<std::string> parts;
    boost::algorithm::split(parts, key.path, boost::algorithm::is_any_of("."));
    auto depth =
        static_cast<std::size_t>(std::ranges::mismatch(parts, previous).in1 - parts.begin());
    for (; depth + 1 < parts.size(); ++depth) {
      text += fmt::format("{}{}:\n", std::string(2 * depth, ' '), parts[depth]);
    }
    const std::string entry = fmt::format("{}{}: {}", std::string(2 * depth, ' '), parts.back(),
                                          key.text(loaded.machine));
    text += fmt::format("{:<{}} # {}\n", entry, comment_column, key.meaning);
    previous = std::move(parts);
  }
  return text;
}

std::string machine_list() {
  std::vector<TableRow> rows{{"name", "tiles", "clock", "tile memory", "matrix units"}};
  for (const input::BuiltinMachine& entry : input::builtin_machines()) {
    const Machine machine = input::load_machine(entry.name).machine;
    rows.push_back({machine.name, with_commas(machine.tiles),
                    si_text(static_cast<double>(machine.clock.count()), "Hz"),
                    size_text(machine.tile.memory), with_commas(machine.tile.amp_units)});
  }
  return table_text(rows, "<>>>>");
}

}  // namespace tilesim::report
