#include "models/compiler/ops/lookup.hpp"

#include <cmath>

#include "models/compiler/ops/cross_entropy.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

void require_indices(const TensorTypes& inputs) {
  const ElementType type = inputs[indices_input].element;
  if (!is_integer(type)) {
    throw InputError(fmt::format("its indices are {}", name_of(type)),
                     "give them an integer dtype, or cast them");
  }
  if (inputs.front().elements() == 0 || inputs[indices_input].elements() == 0) {
    throw InputError("an input is empty", "give each axis a size of 1 or more");
  }
}

/// Calls `visit` for each element of the slices that the indices name, with its position among
/// those slices and its position in the table.
template <class Visit>
void for_each_indexed(const Shape& table, Count axis, const Array& indices, const Visit& visit) {
  const Count size = table[axis];
  const Count inner = row_major_strides(table)[axis];
  Count position = 0;
  for (Count start = 0; start < element_count(table); start += size * inner) {
    for (Count i = 0; i < indices.size(); ++i) {
      const auto given = static_cast<Count>(indices.get(i));
      if (given < -size || given >= size) {
        throw InputError(fmt::format("index {} is {}, but axis {} of its table has a size of {}", i,
                                     given, axis, size),
                         fmt::format("keep the indices from {} to {}", -size, size - 1));
      }
      for (Count element = 0; element < inner; ++element) {
        visit(position++, start + (given + size) % size * inner + element);
      }
    }
  }
}

}  // namespace

Lookup::Lookup(LookupAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {
  require_indices(input_types());
}

std::string Lookup::attributes_text() const {
  return AttributeText().add("axis", attributes().indexing.axis).text();
}

TensorTypes Lookup::result_types() const {
  TensorType type = input_types().front();
  const Shape& indices = input_types()[indices_input].shape;
  const auto place = type.shape.erase(type.shape.begin() + attributes().indexing.axis);
  type.shape.insert(place, indices.begin(), indices.end());
  return {type};
}

std::vector<Reference> Lookup::evaluate(Arrays inputs) const {
  Reference picked{Array(result_types().front())};
  for_each_indexed(input_types().front().shape, attributes().indexing.axis, *inputs[indices_input],
                   [&](Count position, Count in_table) {
                     picked.values.copy_element(position, *inputs[0], in_table);
                   });
  return one_result(std::move(picked));
}

std::optional<Slicing> Lookup::slicing(std::size_t input, Count axis) const {
  const Count indexed = attributes().indexing.axis;
  if (input == indices_input) {
    return Slicing{{std::nullopt, axis}, {indexed + axis}};
  }
  if (axis == indexed) {
    return std::nullopt;
  }
  const Count added = std::ssize(input_types()[indices_input].shape) - 1;
  return Slicing{{axis, std::nullopt}, {axis < indexed ? axis : axis + added}};
}

SharedOperation Lookup::for_slice(TensorTypes inputs, const TensorTypes& /*results*/) const {
  return make_operation(LookupAttributes{{attributes().indexing.axis}}, inputs);
}

Scatter::Scatter(ScatterAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {
  require_indices(input_types());
  const TensorType& table = input_types().front();
  const Shape& indices = input_types()[indices_input].shape;
  if (indices.size() != 1) {
    throw InputError(fmt::format("its indices have the shape {}", bracketed(indices)),
                     "reshape them to one axis");
  }
  Shape rows = table.shape;
  rows[attributes().indexing.axis] = indices.front();
  if (input_types().back().shape != rows) {
    throw InputError(
        fmt::format("its rows have the shape {}", bracketed(input_types().back().shape)),
        fmt::format("make them {}, with one slice for each index", bracketed(rows)));
  }
  if (attributes().adds &&
      (table.element == ElementType::Fp8 || table.element == ElementType::Bool)) {
    throw InputError(fmt::format("it cannot add {} values", name_of(table.element)),
                     "cast the table first");
  }
}

std::string Scatter::attributes_text() const {
  return AttributeText()
      .add("axis", attributes().indexing.axis)
      .add("fn", attributes().adds ? "add" : "set")
      .text();
}

Count Scatter::flops() const {
  const TensorType& rows = input_types().back();
  return attributes().adds && is_floating(rows.element) ? rows.elements() : 0;
}

std::vector<Reference> Scatter::evaluate(Arrays inputs) const {
  Reference table{*inputs.front()};
  const Array& rows = *inputs.back();
  const auto for_each = [&](const auto& visit) {
    for_each_indexed(table.values.type().shape, attributes().indexing.axis, *inputs[indices_input],
                     visit);
  };
  if (!attributes().adds) {
    for_each([&](Count position, Count in_table) {
      table.values.copy_element(in_table, rows, position);
    });
    return one_result(std::move(table));
  }
  std::vector<double> sums = elements_of(table.values);
  std::vector<Count> terms(sums.size(), 1);
  for_each([&](Count position, Count in_table) {
    sums[in_table] += rows.get(position);
    ++terms[in_table];
  });
  table.values = array_from(table.values.type(), sums);
  const ElementType type = rows.type().element;
  const auto most_terms = static_cast<double>(std::ranges::max(terms));
  table.magnitude = root_mean_square(rows) * std::sqrt(most_terms);
  table.tolerance = is_floating(type) ? tolerance_of_sum(type, type, most_terms) : 0;
  return one_result(std::move(table));
}

std::optional<Slicing> Scatter::slicing(std::size_t input, Count axis) const {
  if (input == indices_input || axis == attributes().indexing.axis) {
    return std::nullopt;
  }
  return Slicing{{axis, std::nullopt, axis}, {axis}};
}

SharedOperation make_operation(const LookupAttributes& attributes, const TensorTypes& inputs) {
  return std::make_shared<Lookup>(attributes, inputs);
}

/// The rows are cast to the table's type and never the reverse, so that the table can be updated in
/// place.
SharedOperation make_operation(const ScatterAttributes& attributes, const TensorTypes& inputs) {
  const ElementType table = inputs.front().element;
  const WorkingTypes types{.inputs = {table, inputs[indices_input].element, table},
                           .arithmetic = table};
  SharedOperation inner = std::make_shared<Scatter>(attributes, after_casts(inputs, types));
  return inputs.back().element == table ? inner : with_casts(std::move(inner), inputs, types);
}

std::optional<Count> indexed_size(const SharedOperation& operation) {
  if (const auto* lookup = operation_as<Lookup>(operation)) {
    return lookup->input_types().front().shape[lookup->attributes().indexing.axis];
  }
  if (const auto* scatter = operation_as<Scatter>(operation)) {
    return scatter->input_types().front().shape[scatter->attributes().indexing.axis];
  }
  if (const auto* loss = operation_as<CrossEntropy>(operation)) {
    return loss->input_types().front().shape.back();
  }
  return std::nullopt;
}

bool is_scatter(const SharedOperation& operation) {
  return operation_as<Scatter>(operation) != nullptr;
}

}  // namespace tilesim::compiler
