#pragma once

#include "sim/input/workloads.hpp"

namespace tilesim::input {

/// Loads a YAML workload, an ONNX model, a layer list or a config.json. If the file cannot be
/// opened, the error points to `named_at`.
Job load_file(const std::filesystem::path& path, const std::optional<std::string>& machine = {},
              std::span<const Override> overrides = {}, const Origin& named_at = {});

/// The YAML workload that a model and its overrides stand for.
std::string converted(const std::filesystem::path& path, std::span<const Override> overrides);

}  // namespace tilesim::input
