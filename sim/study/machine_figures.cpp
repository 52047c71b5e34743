#include "sim/study/machine_figures.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/run/run.hpp"
#include "sim/study/point.hpp"

namespace tilesim::study {

report::Json machine_figures(const Machine& machine) {
  report::Json whole = report::report_document(run::blank_result({machine, {}}));
  report::Json figures;
  for (const char* part : {"machine", "area"}) {
    if (whole.contains(part)) {
      figures[part] = std::move(whole[part]);
    }
  }
  return figures;
}

const input::MachineKey* machine_key_named(std::string_view key) {
  const auto found = std::ranges::find(input::machine_keys(), key, study_key_of);
  return found == input::machine_keys().end() ? nullptr : &*found;
}

std::string study_key_of(const input::MachineKey& key) {
  return fmt::format("{}.{}", machine_key, key.path);
}

}  // namespace tilesim::study
