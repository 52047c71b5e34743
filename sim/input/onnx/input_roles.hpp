#pragma once

#include "sim/input/onnx/model.hpp"

namespace tilesim::input::onnx {

/// How an operator uses one of its inputs. It tells learnt parameters from constants.
enum class InputRole : std::uint8_t {
  Operand,  ///< Any value, through which a gradient passes.
  Viewed,   ///< The output holds the same elements.
  Weight,   ///< A layer's weights, bias or scale.
  Given,    ///< An operand that is a constant if it is stored, such as a divisor or a first state.
  Setting,  ///< A value that no gradient reaches, such as a bound, an index or a running mean.
};

InputRole role_of_input(const Node& node, std::size_t input);

/// Whether a node multiplies by its weights exactly once.
bool is_one_product(const Node& node);

}  // namespace tilesim::input::onnx
