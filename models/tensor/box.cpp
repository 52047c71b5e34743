#include "models/tensor/box.hpp"

namespace tilesim {

Box whole_box(const Shape& shape) {
  Box box;
  for (const Count size : shape) {
    box.push_back({0, size});
  }
  return box;
}

}  // namespace tilesim
