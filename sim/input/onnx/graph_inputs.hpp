#pragma once

#include "sim/input/onnx/node_context.hpp"
#include "sim/input/onnx/translation.hpp"

namespace tilesim::input::onnx {

struct BoundInputs {
  Terms terms;                     ///< A term for each input of the model.
  std::vector<std::string> files;  ///< The data files, each as NAME=FILE with an absolute path.
};

/// Gives each of the model's inputs its shape and its data.
BoundInputs bind_inputs(const Model& model, const Options& options, const ModelContext& context);

}  // namespace tilesim::input::onnx
