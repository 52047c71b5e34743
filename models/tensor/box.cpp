#include "models/tensor/box.hpp"

namespace tilesim {

Box whole_box(const Shape& shape) {
  Box box;
  for (const Count size : shape) {
    box.push_back({0, size});
  }
  return box;
}

Count volume(const Box& box) {
  Count product = 1;
  for (const Interval& side : box) {
    product *= std::max<Count>(side.size(), 0);
  }
  return product;
}

Box intersection(const Box& a, const Box& b) {
  Box common = a;
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    common[axis] = intersection(a[axis], b[axis]);
  }
  return common;
}

}  // namespace tilesim
