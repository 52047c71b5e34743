#include "models/ops/keys.hpp"

#include <fmt/core.h>

namespace tilesim {

Count read_axis(const Field& field, const Shape& shape) {
  const Count rank = std::ssize(shape);
  const Count axis = field.integer(INT64_MIN);
  if (axis < -rank || axis >= rank) {
    field.refuse(fmt::format("the input of shape {} has no axis {}", bracketed(shape), axis),
                 rank == 0 ? "a scalar has none" : fmt::format("use 0 to {}", rank - 1));
  }
  return axis < 0 ? axis + rank : axis;
}

std::optional<ElementType> read_type(const Field& op, std::string_view key) {
  const std::optional<Field> field = op.find(key);
  return field ? std::optional(field->element_type()) : std::nullopt;
}

bool read_flag(const Field& op, std::string_view key) {
  const std::optional<Field> field = op.find(key);
  return field && field->boolean();
}

std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b) {
  Shape shape = a.size() > b.size() ? a : b;
  const Shape& shorter = a.size() > b.size() ? b : a;
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    Count& size = shape[shape.size() - shorter.size() + i];
    if (size != shorter[i] && size != 1 && shorter[i] != 1) {
      return std::nullopt;
    }
    size = size == 1 ? shorter[i] : size;
  }
  return shape;
}

void require_float_or_half(ElementType type) {
  if (!is_float_or_half(type)) {
    throw InputError(fmt::format("it does not take {} input", name_of(type)),
                     "cast the input to float or half");
  }
}

}  // namespace tilesim
