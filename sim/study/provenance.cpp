#include "sim/study/provenance.hpp"

#include <algorithm>

#include "sim/input/machine/keys.hpp"

namespace tilesim::study {

Provenance read_provenance(const input::Field& field) {
  field.allow_only({"origin", "source", "fitted"});
  Provenance provenance;
  if (const std::optional<input::Field> origin = field.find("origin")) {
    provenance.origin = origin->enumerator<MeasuredOn>(measured_on_names);
  }
  if (const std::optional<input::Field> source = field.find("source")) {
    provenance.source = source->text();
  }
  if (const std::optional<input::Field> fitted = field.find("fitted")) {
    const Words paths = input::machine_key_paths();
    for (const input::Field& key : fitted->items()) {
      provenance.fitted.emplace_back(paths[key.position_among(paths)]);
    }
  }
  return provenance;
}

}  // namespace tilesim::study
