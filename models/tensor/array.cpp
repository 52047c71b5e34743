#include "models/tensor/array.hpp"

#include <array>
#include <cmath>

#include "models/core/parallel.hpp"

namespace tilesim {
namespace {

/// Visits each row of a box: where it starts in the whole and in the box, and its length, in bytes.
template <class Visit>
void for_each_row(const TensorType& whole, const Box& box, const Visit& visit) {
  const Count size = size_of(whole.element);
  const Count length = box.empty() ? 1 : box.back().size();
  const std::vector<Count> strides = row_major_strides(whole.shape);
  for (Count first = 0; first < volume(box); first += length) {
    Count start = 0;
    for (Count axis = std::ssize(box) - 1, rest = first; axis >= 0; rest /= box[axis--].size()) {
      start += (box[axis].begin + rest % box[axis].size()) * strides[axis];
    }
    visit(start * size, first * size, length * size);
  }
}

double random_value(ElementType type, RandomKey key, double reach) {
  constexpr Count integer_reach = 8;
  if (is_floating(type)) {
    return (2 * key.fraction() - 1) * reach;
  }
  if (type == ElementType::Bool) {
    return static_cast<double>(key.below(2));
  }
  const Count lowest = range_of(type).lowest < 0 ? -integer_reach : 0;
  return static_cast<double>(lowest + key.below(2 * integer_reach + 1));
}

/// Draws random floats in bulk, with the same values as drawing them one by one. It works in small
/// batches, since one thread may be given the whole tensor.
void draw_floats(const Elements& elements, Interval range, RandomKey key, double reach) {
  constexpr Count at_a_time = 1'024;
  std::array<float, at_a_time> values{};
  for (Count first = range.begin; first < range.end; first += at_a_time) {
    const Count count = std::min(at_a_time, range.end - first);
    for (Count i = 0; i < count; ++i) {
      values[i] = static_cast<float>(random_value(ElementType::Float, key.with(first + i), reach));
    }
    elements.set(first, std::span(values).first(count));
  }
}

}  // namespace

Array Array::filled(TensorType type, double value) {
  Array array(std::move(type));
  for (Count i = 0, size = array.size(); i < size; ++i) {
    array.set(i, value);
  }
  return array;
}

Array Array::random(TensorType type, RandomKey key, double reach) {
  Array array(std::move(type));
  constexpr Count elements_worth_a_thread = 16'384;
  const ElementType element = array.type().element;
  for_stretches_in_parallel(array.size(), elements_worth_a_thread, [&](Count begin, Count end) {
    if (is_float_or_half(element)) {
      draw_floats({element, array.bytes()}, {begin, end}, key, reach);
      return;
    }
    for (Count i = begin; i < end; ++i) {
      array.set(i, random_value(element, key.with(i), reach));
    }
  });
  return array;
}

void Array::copy_element(Count position, const Array& from, Count from_position) {
  ensure(from.m_type.element == m_type.element, "an element is copied between types");
  const Count size = size_of(m_type.element);
  std::copy_n(&from.m_bytes[from_position * size], size, &m_bytes[position * size]);
}

Array converted(const Array& values, ElementType type) {
  if (values.type().element == type) {
    return values;
  }
  Array result({values.type().shape, type});
  for (Count i = 0, size = result.size(); i < size; ++i) {
    result.set(i, values.get(i));
  }
  return result;
}

Array part_of(const Array& whole, const Box& box) {
  if (box == whole_box(whole.type().shape)) {
    return whole;
  }
  Shape shape;
  std::ranges::transform(box, std::back_inserter(shape), &Interval::size);
  Array part({shape, whole.type().element});
  for_each_row(whole.type(), box, [&](Count in_whole, Count in_part, Count bytes) {
    std::ranges::copy(whole.bytes().subspan(in_whole, bytes), &part.bytes()[in_part]);
  });
  return part;
}

void paste(const Array& part, const Box& box, Array& whole) {
  for_each_row(whole.type(), box, [&](Count in_whole, Count in_part, Count bytes) {
    std::ranges::copy(part.bytes().subspan(in_part, bytes), &whole.bytes()[in_whole]);
  });
}

double initial_weight_bound(double terms_per_output) {
  constexpr double uniform_variance_divisor = 3;
  return std::sqrt(uniform_variance_divisor / terms_per_output);
}

}  // namespace tilesim
