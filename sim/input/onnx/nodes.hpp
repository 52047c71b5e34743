#pragma once

#include "sim/input/onnx/stored_tensor.hpp"

namespace tilesim::input::onnx {

/// The version of the standard operators that a model or a function imports.
Count standard_opset(const google::protobuf::RepeatedPtrField<::onnx::OperatorSetIdProto>& imports,
                     Count otherwise);

/// The nodes of a model's graph, with each call of a local function replaced by that one's body.
std::vector<Node> read_nodes(const std::shared_ptr<const ::onnx::ModelProto>& model,
                             const std::filesystem::path& file);

}  // namespace tilesim::input::onnx
