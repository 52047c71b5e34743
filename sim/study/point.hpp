#pragma once

#include <map>

#include "sim/input/machines.hpp"
#include "sim/input/workloads.hpp"

namespace tilesim::study {

inline constexpr std::string_view workload_key = "workload";
inline constexpr std::string_view machine_key = "machine";
inline constexpr std::string_view label_key = "label";
inline constexpr std::string_view params_prefix = "params.";
inline constexpr std::string_view measured_prefix = "measured.";
/// The prefix of figures that the user supplies for formulas.
inline constexpr std::string_view given_prefix = "given.";

/// The keys that one value of an axis sets together.
using Choice = std::vector<input::Override>;

/// A measured figure, to compare with one path of the report.
struct Measurement {
  std::string path;
  Origin origin;
  double value = 0;
};

/// Whether a key affects the simulation. Labels, measurements and given figures do not.
bool affects_run(std::string_view key);

/// One run of a study.
class Point {
 public:
  /// Applies a choice. Its keys replace earlier values, except that labels are joined.
  void add(const Choice& choice);

  /// A key's value on one line, or nothing if the point does not set it.
  std::string text_of(const std::string& key) const;
  std::string label() const { return text_of(std::string(label_key)); }

  std::vector<Measurement> measurements() const;

  /// Throws an InputError if a `given.NAME` is no number.
  void check_given() const;

  /// The settings that determine the run, as text, leaving out the key `without`. The contents of
  /// files are not included.
  std::string settings_text(std::string_view without = {}) const;

  input::Job load() const;

  /// Loads only the machine, which is far quicker. Its `chips` are not raised to what the workload
  /// needs.
  input::LoadedMachine load_machine() const;

 private:
  input::Field workload() const;
  std::vector<input::Override> overrides() const;

  /// The point's keys. They are sorted, so that a whole value is set before its parts.
  std::map<std::string, input::Setting, std::less<>> m_settings;
};

}  // namespace tilesim::study
