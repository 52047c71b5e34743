// Reads a machine's settings against the table of keys.
#include <algorithm>

#include "sim/input/machine/key_tables.hpp"

namespace tilesim::input {
namespace {

/// The names one level below `prefix`, which is empty or ends in a dot.
Words names_under(std::string_view prefix) {
  Words names = prefix.empty() ? Words{"version", "extends", "name"} : Words{};
  for (const MachineKey& key : machine_keys()) {
    if (key.path.starts_with(prefix)) {
      const std::string_view rest = key.path.substr(prefix.size());
      const std::string_view name = rest.substr(0, rest.find('.'));
      if (std::ranges::find(names, name) == names.end()) {
        names.push_back(name);
      }
    }
  }
  return names;
}

/// Refuses a key such as `tile_memory` or `tile.memory`, which should have been nested in its
/// section.
void refuse_flattened_keys(const Field& section, const std::string& prefix) {
  const Words names = names_under(prefix);
  for (const Field& field : section.entries()) {
    const std::string start = field.key().substr(0, field.key().find_first_of("._"));
    if (start != field.key() && std::ranges::count(names, field.key()) == 0 &&
        !names_under(prefix + start + ".").empty()) {
      field.refuse("unknown key: sections are nested, as in tile: {memory: 1 MiB}",
                   suggestion(prefix + field.key(), machine_key_paths()));
    }
  }
}

Count value_for(const MachineKey& key, const Field& field) {
  if (key.is_flag()) {
    return field.boolean() ? 1 : 0;
  }
  return key.choices.empty() ? read_quantity(field, key.dimension, key.bounds)
                             : static_cast<Count>(field.position_among(key.choices));
}

void apply_section(Machine& machine, const Field& section, const std::string& prefix) {
  refuse_flattened_keys(section, prefix);
  section.allow_only(names_under(prefix));
  for (const Field& field : section.entries()) {
    if (field.setting().kind == Setting::Kind::Null) {
      continue;
    }
    const std::string path = prefix + field.key();
    const auto key = std::ranges::find(machine_keys(), path, &MachineKey::path);
    if (key != machine_keys().end()) {
      key->set(machine, value_for(*key, field));
    } else if (!names_under(path + ".").empty()) {
      apply_section(machine, field, path + ".");
    }
  }
}

/// If only a chip's bandwidth is given, its gateway's changes in proportion, so that no inherited
/// limit hides the change.
template <class Parameters>
void complete_bandwidths(Parameters& parameters, const Parameters& inherited,
                         const std::optional<Field>& section) {
  const std::optional<Field> of_gateway =
      section ? section->find("gateway_bandwidth") : std::nullopt;
  if (!of_gateway && inherited.bandwidth == BytesPerSecond(0)) {
    parameters.gateway_bandwidth = parameters.bandwidth;
  } else if (!of_gateway) {
    const Count in_proportion =
        scaled_up(parameters.bandwidth.count(), inherited.gateway_bandwidth.count(),
                  inherited.bandwidth.count());
    parameters.gateway_bandwidth = BytesPerSecond(std::min(in_proportion, byte_rate.most));
  }
  if (of_gateway && parameters.gateway_bandwidth == BytesPerSecond(0) &&
      parameters.bandwidth > BytesPerSecond(0)) {
    of_gateway->refuse("nothing could pass the gateway",
                       "give a rate above 0, or set bandwidth to 0 B/s for no remote memory");
  }
}

}  // namespace

void apply_settings(Machine& machine, const Field& settings) {
  const Machine inherited = machine;
  apply_section(machine, settings, "");
  complete_bandwidths(machine.host, inherited.host, settings.find("host"));
  complete_bandwidths(machine.remote, inherited.remote, settings.find("remote"));
  complete_energy_and_area(machine, settings);
  if (const std::optional<Field> name = settings.find("name")) {
    machine.name = name->text();
  }
}

}  // namespace tilesim::input
