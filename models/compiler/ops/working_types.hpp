#pragma once

#include "models/compiler/ir/operation.hpp"

namespace tilesim::compiler {

using ElementTypes = std::vector<ElementType>;

/// How an op treats inputs that differ in type, or whose type the tiles have no arithmetic for.
enum class TypeRule : std::uint8_t {
  AsGiven,     ///< The op only moves or casts its elements.
  Joining,     ///< The op only moves its elements, but all must have one type.
  Picking,     ///< The op compares or selects, in any type.
  Arithmetic,  ///< The op has kernels for floats and for integers.
  Floating,    ///< The op has only floating kernels, and integer inputs give a float.
  /// The op has only floating kernels, for inputs of one type. Integer inputs give an integer.
  Product,
};

/// The types in which the tiles run an op, which may differ from those of its tensors.
struct WorkingTypes {
  /// The type that each input is cast to, or its own type if it needs no cast.
  ElementTypes inputs;
  ElementType arithmetic{};             ///< The type that the kernels compute in.
  std::optional<ElementType> result{};  ///< The type that the first result is cast back to, if any.

  bool operator==(const WorkingTypes&) const = default;
};

/// The working types of an op under a rule. Inputs that no cast would make acceptable keep their
/// types, so that the op itself refuses them.
WorkingTypes working_types(TypeRule rule, const TensorTypes& inputs);

struct ReduceAttributes;
/// The working types of a reduction. It has a rule of its own, since its attributes may choose its
/// result's type.
WorkingTypes working_types(const ReduceAttributes& reduce, const TensorTypes& inputs);

/// The inputs' types as the kernels see them.
TensorTypes after_casts(TensorTypes inputs, const WorkingTypes& types);

/// Throws an InputError unless the type is float or half.
void require_float_or_half(ElementType type);

}  // namespace tilesim::compiler
