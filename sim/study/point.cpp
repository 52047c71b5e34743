#include "sim/study/point.hpp"

#include <cmath>

#include <fmt/format.h>

#include "sim/input/files.hpp"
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

bool steers_run(std::string_view key) {
  return key != label_key && !key.starts_with(measured_prefix);
}

double measured_value(const input::Field& field) {
  if (!field.is_number() && field.path().ends_with("seconds")) {
    const Count time = input::read_quantity(field, input::Dimension::Time, {.least = 1});
    return static_cast<double>(time) / picoseconds_per_second;
  }
  if (field.number() <= 0 || !std::isfinite(field.number())) {
    field.refuse(fmt::format("no error can be a share of {}", field.text()),
                 "give a number above 0, or leave it out");
  }
  return field.number();
}

}  // namespace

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
      measurements.push_back(
          {key.substr(measured_prefix.size()), value.origin, measured_value({value, key})});
    }
  }
  return measurements;
}

std::string Point::recipe(std::string_view without) const {
  std::string text;
  for (const auto& [key, value] : m_settings) {
    if (steers_run(key) && key != without) {
      // A value may be a path, which is relative to its file.
      const auto folder = std::filesystem::absolute(*value.origin.file).lexically_normal();
      text += fmt::format("{}={} in {}\n", key, one_line(value), folder.parent_path().string());
    }
  }
  return text;
}

input::Job Point::load() const {
  const input::Field workload(m_settings.find(workload_key)->second, std::string(workload_key));
  std::vector<input::Override> overrides;
  for (const auto& [key, value] : m_settings) {
    if (steers_run(key) && key != workload_key) {
      overrides.push_back({key, value});
    }
  }
  const Origin origin =
      Origin::of(workload.is_map() ? *workload.origin().file : input::path_in(workload).string());
  try {
    return workload.is_map() ? input::read_job(workload.setting(), std::nullopt, overrides)
                             : input::load_file(input::path_in(workload), std::nullopt, overrides,
                                                workload.origin());
  } catch (const InputError& error) {
    throw error.at(origin);
  }
}

}  // namespace tilesim::study
