#pragma once

#include "sim/input/onnx/writer.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim::input::onnx {

struct Options {
  Field params;                   ///< A map of the symbolic dimensions.
  std::optional<Field> inputs{};  ///< A list of FILE, or NAME=FILE.
  std::optional<ElementType> dtype{};
  double sparse_below = 0;
  bool sparse_static = false;
  bool trains = false;  ///< Whether it is for training, in which parameters are never folded.
};

struct Translation {
  Setting document;
  /// The constants that the document's `data` keys refer to. They do not depend on `dtype` or the
  /// sparse options.
  Constants constants;
  /// The small constants whose values are past the range of `dtype`.
  std::vector<std::string> clipped;
};

/// The workload that does what an ONNX model does.
Translation translate(const std::filesystem::path& path, const Origin& named_at,
                      const Options& options);

}  // namespace tilesim::input::onnx
