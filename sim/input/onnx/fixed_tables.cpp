#include "sim/input/onnx/fixed_tables.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace tilesim::input::onnx {
namespace {

template <class Test>
bool at_all_positions(const Array& values, const Test& test) {
  return std::ranges::all_of(std::views::iota(Count{0}, values.size()), test);
}

/// Whether two or more of its axes are longer than 1.
bool is_table(const StoredTensor& tensor) {
  return std::ranges::count_if(tensor.type.shape, [](Count size) { return size > 1; }) > 1;
}

bool is_lower_triangle(const Array& values) {
  const Shape& shape = values.type().shape;
  return at_all_positions(values, [&](Count i) {
    const Count row = i / shape.back() % shape.end()[-2];
    return values.get(i) == (i % shape.back() <= row ? 1 : 0);
  });
}

bool are_cosines_and_sines(const Array& first, const Array& second) {
  constexpr double rounding = 0.02;  // The error of a sum of two squares in bfloat16.
  const auto is_on_circle = [&](Count i) {
    return std::abs(std::pow(first.get(i), 2) + std::pow(second.get(i), 2) - 1) <= rounding;
  };
  // A norm's scale and bias start as ones and zeros, which lie on the circle too.
  return first.type() == second.type() && at_all_positions(first, is_on_circle) &&
         !is_uniform(first) && !is_uniform(second);
}

}  // namespace

bool is_attention_mask(const StoredTensor& tensor, bool is_on_scores) {
  constexpr double hiding = -9'000;  // The mildest in use is BERT's -10,000, which may be rounded.
  if (!tensor.has_inline_values) {
    return false;
  }
  const Array values = tensor.values();
  if (all_values(values, [](double value) { return value == 0; })) {
    return is_on_scores && is_table(tensor);
  }
  const auto keeps_or_hides = [](double value) { return value == 0 || value < hiding; };
  return all_values(values, keeps_or_hides) || (is_table(tensor) && is_lower_triangle(values));
}

std::vector<const StoredTensor*> without_rotary_tables(
    std::span<const StoredTensor* const> tensors) {
  std::map<const StoredTensor*, Array> tables;
  for (const StoredTensor* tensor : tensors) {
    if (tensor->has_inline_values && is_table(*tensor)) {
      tables.emplace(tensor, tensor->values());
    }
  }
  std::vector<const StoredTensor*> kept;
  for (const StoredTensor* tensor : tensors) {
    const auto is_partner = [&](const auto& other) {
      return are_cosines_and_sines(tables.at(tensor), other.second);
    };
    if (!tables.contains(tensor) || std::ranges::none_of(tables, is_partner)) {
      kept.push_back(tensor);
    }
  }
  return kept;
}

}  // namespace tilesim::input::onnx
