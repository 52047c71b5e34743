#include "models/tensor/shape.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "models/core/errors.hpp"
#include "models/core/limits.hpp"
#include "models/core/wording.hpp"

namespace tilesim {

Count element_count(const Shape& shape) {
  Count product = 1;
  for (const Count size : shape) {
    product = checked_product(product, size);
  }
  return product;
}

Shape squeezed(const Shape& shape) {
  Shape rest = shape;
  std::erase(rest, 1);
  return rest;
}

std::vector<Count> row_major_strides(const Shape& shape) {
  std::vector<Count> strides(shape.size(), 1);
  for (Count axis = std::ssize(shape) - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * shape[axis];
  }
  return strides;
}

void check_limits(const Shape& shape) {
  if (std::ssize(shape) > limits::rank) {
    throw InputError(fmt::format("rank {} is past the limit of {}", shape.size(), limits::rank),
                     "merge some axes");
  }
  Count room = limits::tensor_elements;
  for (const Count size : shape) {
    room /= std::max<Count>(size, 1);
  }
  if (room == 0) {
    throw InputError(fmt::format("shape {} is past the limit of {} elements", bracketed(shape),
                                 with_commas(limits::tensor_elements)),
                     "use a smaller shape");
  }
}

}  // namespace tilesim
