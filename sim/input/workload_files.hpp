#pragma once

#include "sim/input/workloads.hpp"

namespace tilesim::input {

/// A YAML workload, an ONNX model or a layer list. `named_at` is blamed if it cannot be opened.
Job load_file(const std::filesystem::path& path, const std::optional<std::string>& machine = {},
              std::span<const Override> overrides = {}, const Origin& named_at = {});

/// The YAML workload that a model and its overrides stand for.
std::string converted(const std::filesystem::path& path, std::span<const Override> overrides);

}  // namespace tilesim::input
