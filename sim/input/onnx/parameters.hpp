#pragma once

#include <map>
#include <string>

#include "sim/input/onnx/model.hpp"

namespace tilesim::input::onnx {

struct Parameter {
  /// Whether its only reader is one product or convolution, which runs once.
  bool has_one_layer = false;
};

using Parameters = std::map<std::string, Parameter>;

/// The tensors that training should update, by name. A file does not say which initializers were
/// learnt, so this infers it from how they are read. Masks and rotary tables can be recognised only
/// by their values, and so only if `reads_values` is set.
Parameters parameters_of(const Model& model, bool reads_values);

}  // namespace tilesim::input::onnx
