#pragma once

#include <map>
#include <string>

#include "sim/input/onnx/model.hpp"

namespace tilesim::input::onnx {

struct Parameter {
  bool has_one_layer = false;  ///< One product or convolution alone reads it, once.
};

using Parameters = std::map<std::string, Parameter>;

/// The tensors that training is to change, by name. A file does not say which of its initializers
/// were learnt, so this tells them from constants by how they are read. Masks and rotary tables are
/// told by what they hold, and so only if it `reads_values`.
Parameters parameters_of(const Model& model, bool reads_values);

}  // namespace tilesim::input::onnx
