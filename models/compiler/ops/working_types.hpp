#pragma once

#include "models/compiler/ir/operation.hpp"

namespace tilesim::compiler {

using ElementTypes = std::vector<ElementType>;

/// How an op treats inputs that differ in type, or whose type the tiles have no arithmetic for.
enum class TypeRule : std::uint8_t {
  AsGiven,     ///< It only moves or casts its elements.
  Joining,     ///< It only moves them, but all must have one type.
  Picking,     ///< It compares or picks, in any type.
  Arithmetic,  ///< It has kernels for floats and for integers.
  Floating,    ///< It has kernels for floats alone, and integers give a float.
  Product,     ///< It has kernels for floats of one type alone, and integers give an integer.
};

/// The types in which the tiles run an op, which may differ from those of its tensors.
struct WorkingTypes {
  ElementTypes inputs;                  ///< What each input is cast to, or else its own type.
  ElementType arithmetic{};             ///< What the kernels compute in.
  std::optional<ElementType> result{};  ///< What the first result is cast back to, if anything.

  bool operator==(const WorkingTypes&) const = default;
};

/// Inputs that no cast would make acceptable keep their types, and the op itself refuses them.
WorkingTypes working_types(TypeRule rule, const TensorTypes& inputs);

struct ReduceAttributes;
/// A reduction's attributes may choose its result's type, so it has a rule of its own.
WorkingTypes working_types(const ReduceAttributes& reduce, const TensorTypes& inputs);

/// The inputs as the kernels see them.
TensorTypes after_casts(TensorTypes inputs, const WorkingTypes& types);

/// Throws an InputError unless the type is float or half.
void require_float_or_half(ElementType type);

}  // namespace tilesim::compiler
