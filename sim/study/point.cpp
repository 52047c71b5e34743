#include "sim/study/point.hpp"

#include <cmath>

#include <fmt/format.h>

#include "sim/input/formats/files.hpp"
#include "sim/input/formats/yaml.hpp"
#include "sim/input/imports.hpp"
#include "sim/input/params.hpp"
#include "sim/input/settings/quantity.hpp"
#include "sim/input/workload_files.hpp"

namespace tilesim::study {
namespace {

std::string one_line(const input::Setting& setting) {
  if (setting.kind == input::Setting::Kind::Null || setting.kind == input::Setting::Kind::Scalar) {
    return setting.kind == input::Setting::Kind::Null ? "null" : setting.text;
  }
  const bool is_map = setting.kind == input::Setting::Kind::Map;
  std::vector<std::string> parts;
  for (const input::Setting& child : setting.children) {
    parts.push_back((is_map ? child.key + ": " : "") + one_line(child));
  }
  return fmt::format("{}{}{}", is_map ? '{' : '[', fmt::join(parts, ", "), is_map ? '}' : ']');
}

bool uses_params(const input::Setting& setting) {
  return one_line(setting).find('$') != std::string::npos;
}

/// A workload's keys. An imported model has none.
input::Setting document_of(const input::Field& workload) {
  if (workload.is_map()) {
    return workload.setting();
  }
  const std::filesystem::path path = input::path_in(workload);
  return input::is_model(path) ? input::Setting{input::Setting::Kind::Map, workload.origin()}
                               : input::read_yaml(path, workload.origin());
}

input::Setting given_params(std::span<const input::Override> changes) {
  input::Setting given{input::Setting::Kind::Map};
  for (const auto& [path, value] : changes) {
    if (path.starts_with(params_prefix)) {
      input::apply_override(given, path.substr(params_prefix.size()), value);
    }
  }
  return given;
}

/// What the figure at a path of the report measures.
input::Dimension dimension_at(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('.') + 1);
  if (name.ends_with("seconds")) {
    return input::Dimension::Time;
  }
  if (name.ends_with("watts")) {
    return input::Dimension::Power;
  }
  if (name == "joules" || path.starts_with("energy.")) {
    return input::Dimension::Energy;
  }
  return path.starts_with("area.") ? input::Dimension::Area : input::Dimension::Plain;
}

double measured_value(const input::Field& field, input::Dimension dimension) {
  const double value = field.is_number() || dimension == input::Dimension::Plain
                           ? field.number()
                           : input::read_in_report_units(field, dimension);
  if (value <= 0 || !std::isfinite(value)) {
    field.refuse(fmt::format("no error can be a share of {}", field.text()),
                 "give a number above 0, or leave it out");
  }
  return value;
}

}  // namespace

bool affects_run(std::string_view key) {
  return key != label_key && !key.starts_with(measured_prefix) && !key.starts_with(given_prefix);
}

void Point::add(const Choice& choice) {
  for (const auto& [key, value] : choice) {
    if (key == label_key && m_settings.contains(key)) {
      m_settings[key].text += ", " + input::Field(value, key).text();
    } else {
      m_settings[key] = value;
    }
  }
}

std::string Point::text_of(const std::string& key) const {
  const auto found = m_settings.find(key);
  return found == m_settings.end() ? "" : one_line(found->second);
}

std::vector<Measurement> Point::measurements() const {
  std::vector<Measurement> measurements;
  for (const auto& [key, value] : m_settings) {
    if (key.starts_with(measured_prefix) && value.kind != input::Setting::Kind::Null) {
      const std::string path = key.substr(measured_prefix.size());
      measurements.push_back(
          {path, value.origin, measured_value({value, key}, dimension_at(path))});
    }
  }
  return measurements;
}

void Point::check_given() const {
  for (const auto& [key, value] : m_settings) {
    if (key.starts_with(given_prefix) && value.kind != input::Setting::Kind::Null) {
      input::Field(value, key).number();
    }
  }
}

std::string Point::settings_text(std::string_view without) const {
  std::string text;
  for (const auto& [key, value] : m_settings) {
    if (affects_run(key) && key != without) {
      // A value may be a path, which is relative to its file.
      const auto folder = std::filesystem::absolute(*value.origin.file).lexically_normal();
      text += fmt::format("{}={} in {}\n", key, one_line(value), folder.parent_path().string());
    }
  }
  return text;
}

input::Field Point::workload() const {
  return {m_settings.find(workload_key)->second, std::string(workload_key)};
}

std::vector<input::Override> Point::overrides() const {
  std::vector<input::Override> changes;
  for (const auto& [key, value] : m_settings) {
    if (affects_run(key) && key != workload_key) {
      changes.push_back({key, value});
    }
  }
  return changes;
}

input::Job Point::load() const {
  const input::Field source = workload();
  const Origin origin =
      Origin::of(source.is_map() ? *source.origin().file : input::path_in(source).string());
  try {
    return source.is_map() ? input::read_job(source.setting(), std::nullopt, overrides())
                           : input::load_file(input::path_in(source), std::nullopt, overrides(),
                                              source.origin());
  } catch (const InputError& error) {
    throw error.at(origin);
  }
}

input::LoadedMachine Point::load_machine() const {
  const std::vector<input::Override> changes = overrides();
  const auto stated = m_settings.find(machine_key);
  const bool is_stated = stated != m_settings.end();
  if (is_stated && stated->second.kind != input::Setting::Kind::Null &&
      !uses_params(stated->second)) {
    return input::load_machine(stated->second, changes);
  }
  const input::Setting document = document_of(workload());
  const input::Setting* own = is_stated ? &stated->second : document.find(machine_key);
  if (own == nullptr || own->kind == input::Setting::Kind::Null) {
    return input::load_machine(input::default_machine, changes);
  }
  input::Setting choice = *own;
  if (uses_params(choice)) {
    input::Params({document, ""}, given_params(changes)).substitute(choice);
  }
  return input::load_machine(choice, changes);
}

}  // namespace tilesim::study
