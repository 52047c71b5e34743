#include "models/compiler/ops/sparse_pass.hpp"

#include <cmath>

#include <fmt/core.h>

#include "models/core/elements.hpp"
#include "models/core/limits.hpp"

namespace tilesim {

std::vector<TensorType> SparsePass::result_types() const {
  const auto [x, y, z] = sparse->layer().size;
  if (pass == Pass::GradWeights) {
    return {sparse->tensors[SparseLayer::values_tensor].type};
  }
  return {{{z, pass == Pass::Forward ? x : y}, sparse->layer().data}};
}

Count SparsePass::flops() const {
  return element_count({2, sparse->pattern.elements(), sparse->layer().size.z});
}

Reference SparsePass::evaluate(Arrays inputs) const {
  const sparse::Layer& layer = sparse->layer();
  Reference result =
      pass == Pass::GradWeights ? weight_gradient(*inputs[0], *inputs[1]) : product(*inputs[0]);
  // Half partials are rounded again and again.
  const double terms =
      pass == Pass::GradWeights
          ? static_cast<double>(layer.size.z)
          : layer.density * static_cast<double>(std::max(layer.size.x, layer.size.y));
  result.tolerance = allowance_of_sum(layer.data, layer.partials, terms);
  return result;
}

Array SparsePass::unpacked(const Array& packed) const {
  const TensorType type{{sparse->layer().size.x, sparse->layer().size.y}, sparse->layer().data};
  if (type.bytes() > Bytes(limits::value_bytes)) {
    throw InputError(fmt::format("a dense gradient of shape {} is past the limit of {}",
                                 bracketed(type.shape), counted(limits::value_bytes, "byte")),
                     "leave it out of the outputs, or run without --dump");
  }
  std::vector<double> values(sparse->pattern.elements());
  sparse->buckets.for_each_element(
      [&](Count element, Count slot) { values[element] = packed.get(slot); });
  return spread(type, values);
}

Array SparsePass::spread(const TensorType& type, std::span<const double> values) const {
  Array dense(type);
  auto value = values.begin();
  sparse->pattern.for_each_element(
      [&](Count row, Count column) { dense.set(row * type.shape[1] + column, *value++); });
  return dense;
}

Reference SparsePass::product(const Array& input) const {
  const TensorType type = result_types().front();
  const Count batch = type.shape[0];
  const std::vector<double> given = broadcast_values(input, input.type().shape);
  std::vector<double> sums(type.elements());
  double squares = 0;
  Count element = 0;
  sparse->pattern.for_each_element([&](Count row, Count column) {
    const double weight = rounded(type.element, sparse->weight(element++));
    const auto [from, to] = pass == Pass::Forward ? std::pair(column, row) : std::pair(row, column);
    for (Count i = 0; i < batch; ++i) {
      sums[i * type.shape[1] + to] += weight * given[i * input.type().shape[1] + from];
    }
    squares += std::isfinite(weight) ? weight * weight : 0;
  });
  Reference result{Array(type), root_mean_square(input) *
                                    std::sqrt(squares / static_cast<double>(type.shape[1]))};
  for (Count i = 0; i < type.elements(); ++i) {
    result.values.set(i, sums[i]);
  }
  return result;
}

Reference SparsePass::weight_gradient(const Array& x, const Array& dy) const {
  const sparse::Xyz size = sparse->layer().size;
  std::vector<double> sums;
  sparse->pattern.for_each_element([&](Count row, Count column) {
    sums.push_back(0);
    for (Count i = 0; i < size.z; ++i) {
      sums.back() += dy.get(i * size.x + row) * x.get(i * size.y + column);
    }
  });
  const TensorType type = result_types().front();
  Reference result{
      sparse->runs_dense ? spread(type, sums) : Array(type),
      root_mean_square(x) * root_mean_square(dy) * std::sqrt(static_cast<double>(size.z))};
  if (!sparse->runs_dense) {
    sparse->buckets.for_each_element(
        [&](Count element, Count slot) { result.values.set(slot, sums[element]); });
  }
  return result;
}

}  // namespace tilesim
