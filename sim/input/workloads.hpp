#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "models/compiler/workload.hpp"
#include "sim/input/overrides.hpp"

namespace tilesim::input {

/// A workload, and the machine that it was read for.
struct Job {
  Machine machine;
  compiler::Workload workload;
  std::map<std::string, double> params{};  ///< The workload's params that are numbers.
};

/// Reads a workload's document and runs the compiler's passes. `machine` is a built-in name or a
/// path, and overrides the workload's own.
Job read_job(Setting document, const std::optional<std::string>& machine = {},
             std::span<const Override> overrides = {});

}  // namespace tilesim::input
