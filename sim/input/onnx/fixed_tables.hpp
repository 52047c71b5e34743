#pragma once

#include <span>

#include "sim/input/onnx/model.hpp"

/// Recognises attention masks and rotary tables, which exporters store beside the learnt weights
/// but which must not be trained. Only their values tell them apart, so one in an external data
/// file is not recognised.
namespace tilesim::input::onnx {

/// Whether a tensor is an attention mask: zeros and large negative numbers, or a lower triangle of
/// ones. `is_on_scores` says that it feeds only softmaxes, and then all zeros count as a mask too.
bool is_attention_mask(const StoredTensor& tensor, bool is_on_scores);

/// The tensors, without any pair that holds the cosines and the sines of the same angles.
std::vector<const StoredTensor*> without_rotary_tables(
    std::span<const StoredTensor* const> tensors);

}  // namespace tilesim::input::onnx
