#pragma once

#include <memory>

#include <onnx/onnx_pb.h>

#include "sim/input/onnx/model.hpp"

namespace tilesim::input::onnx {

/// Checks the tensor's shape and size now, and decodes it when asked. `file` holds the message.
StoredTensor stored_tensor(std::shared_ptr<const ::onnx::TensorProto> message,
                           const std::filesystem::path& file);

/// Like `stored_tensor`, for a sparse tensor. Its values are decoded to a dense array.
StoredTensor stored_sparse_tensor(const std::shared_ptr<const ::onnx::SparseTensorProto>& message,
                                  const std::filesystem::path& file);

}  // namespace tilesim::input::onnx
