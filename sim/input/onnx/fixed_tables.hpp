#pragma once

#include <span>

#include "sim/input/onnx/model.hpp"

/// Exporters store the tables that a model works out from its sizes beside what it has learnt. Only
/// their values tell them apart, so one whose values are in another file is not recognised.
namespace tilesim::input::onnx {

/// Whether it hides scores: with 0 and a large negative number, or with a triangle of ones.
/// `is_on_scores` says that only a softmax's input is made from it. Then it may also hide none.
bool is_attention_mask(const StoredTensor& tensor, bool is_on_scores);

/// Leaves out each pair that holds the cosines and the sines of the same angles.
std::vector<const StoredTensor*> without_rotary_tables(
    std::span<const StoredTensor* const> tensors);

}  // namespace tilesim::input::onnx
