#include "models/kernels/float_product.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("A float product has the bits of adding each term in order", "[kernels]") {
  FOR_SEEDS(dice, 30);
  const auto draw = [&](Count rows, Count columns) -> FloatMatrix {
    return FloatMatrix::NullaryExpr(
        rows, columns, [&] { return static_cast<float>(dice.between(-1000, 1000)) / 777; });
  };
  const FloatMatrix left = draw(dice.between(1, 20), dice.between(1, 30));
  const FloatMatrix right = draw(left.cols(), dice.between(1, 40));
  FloatMatrix sums = draw(left.rows(), right.cols());
  FloatMatrix expected = sums;
  for (Count row = 0; row < sums.rows(); ++row) {
    for (Count column = 0; column < sums.cols(); ++column) {
      float sum = 0;
      for (Count k = 0; k < left.cols(); ++k) {
        const float term = left(row, k) * right(k, column);
        sum += term;
      }
      expected(row, column) += sum;
    }
  }
  add_product(sums, left, right);
  CHECK(sums == expected);
}

TEST_CASE("An axis in grains jumps at the end of each", "[kernels]") {
  CHECK(axis_offsets(5, 3, 2, 100) == Counts{0, 3, 100, 103, 200});
  CHECK(axis_offsets(3, 7) == Counts{0, 7, 14});
}

}  // namespace tilesim
