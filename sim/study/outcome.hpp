#pragma once

#include "sim/study/columns.hpp"

namespace tilesim::study {

enum class Status : std::uint8_t { Ok, DoesNotFit, NoPlan, Error };

inline constexpr auto status_names =
    std::to_array<std::string_view>({"ok", "does_not_fit", "no_plan", "error"});

/// Whether a point's simulated figure can be compared with a measurement. If the point does not
/// fit, only its memory figures can: its machine could never reach its time.
inline bool is_comparable(Status status, std::string_view path) {
  return status == Status::Ok || path.starts_with("memory.");
}

/// How a point ended.
struct Outcome {
  Status status{};
  std::string reason{};
  bool is_input_error = false;
  ParamValues params{};
  std::string report{};  ///< Its JSON text, if it was simulated.
};

/// Loads and simulates a point. Any failure is returned in the outcome.
Outcome run_point(const Point& point);

}  // namespace tilesim::study
