#include "sim/study/provenance.hpp"

#include <algorithm>

#include "sim/input/machine/keys.hpp"

namespace tilesim {

Provenance read_provenance(const Field& field) {
  field.allow_only({"origin", "source", "fitted"});
  Provenance provenance;
  if (const std::optional<Field> origin = field.find("origin")) {
    provenance.origin = static_cast<MeasuredOn>(
        origin->position_among({measured_on_names.begin(), measured_on_names.end()}));
  }
  if (const std::optional<Field> source = field.find("source")) {
    provenance.source = source->text();
  }
  if (const std::optional<Field> fitted = field.find("fitted")) {
    Words paths;
    std::ranges::transform(machine_keys(), std::back_inserter(paths), &MachineKey::path);
    for (const Field& key : fitted->items()) {
      provenance.fitted.emplace_back(paths[key.position_among(paths)]);
    }
  }
  return provenance;
}

}  // namespace tilesim
