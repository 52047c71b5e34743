#pragma once

#include "sim/input/onnx/node_context.hpp"
#include "sim/input/onnx/translation.hpp"

namespace tilesim::input::onnx {

struct BoundInputs {
  Terms terms;                     ///< By input of the model.
  std::vector<std::string> files;  ///< As NAME=FILE, with absolute paths.
};

/// Gives each of the model's inputs its shape and its data.
BoundInputs bind_inputs(const Model& model, const Options& options, const ModelContext& context);

}  // namespace tilesim::input::onnx
