// MatMul and Gemm.
#include <cmath>

#include "sim/input/onnx/pruned_layers.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// The product of the node's first two inputs. If either is pruned, it is a sparse layer.
Term product(const NodeContext& context, bool transposes_a, bool transposes_b,
             bool gives_floats = false) {
  Writer& writer = context.writer;
  Term a = context.input(0);
  Term b = context.input(1);
  Literal::Entries keys;
  for (const auto& [key, is_set] :
       {std::pair{"transpose_a", transposes_a}, std::pair{"transpose_b", transposes_b}}) {
    if (is_set) {
      keys.emplace_back(key, true);
    }
  }
  if (gives_floats) {
    keys.emplace_back("dtype", name_of(ElementType::Float));
  }
  // A sparse layer's result has the type of its input.
  const auto for_sparse = [&](Term x) {
    return gives_floats ? writer.cast(x, ElementType::Float) : x;
  };
  Term dense = writer.op("matmul", {a, b}, keys);  // It checks the shapes, even if it never runs.
  if (!dense->constant && b->rank() == 2 && is_pruned(context, b)) {
    return sparse_layer(context, for_sparse(transposes_a ? last_two_swapped(writer, a) : a), b,
                        !transposes_b);
  }
  if (!dense->constant && a->rank() == 2 && b->rank() > 1 && is_pruned(context, a)) {
    return last_two_swapped(
        writer, sparse_layer(context, for_sparse(transposes_b ? b : last_two_swapped(writer, b)), a,
                             transposes_a));
  }
  return dense;
}

Terms matrix_multiplication(const NodeContext& context) {
  return {product(context, false, false)};
}

/// A term times one of Gemm's attributes, `alpha` or `beta`.
Term scaled_by(const NodeContext& context, const char* attribute, Term term) {
  const double factor = context.real(attribute, 1);
  const ElementType type = term->type.element;
  if (!is_floating(type) && !holds(type, factor)) {
    throw InputError(
        fmt::format("its {} of {} is no {}, as its inputs are", attribute, factor, name_of(type)),
        "export the model with floating inputs here");
  }
  return factor == 1 ? term : context.with_number("mul", term, factor);
}

Terms gemm(const NodeContext& context) {
  // A product of halves may be past their range until alpha has scaled it down.
  const bool needs_floats =
      context.input(0)->type.element == ElementType::Half && std::abs(context.real("alpha", 1)) < 1;
  Term result = product(context, context.flag("transA"), context.flag("transB"), needs_floats);
  result = scaled_by(context, "alpha", result);
  if (Term bias = context.optional_input(2); bias != nullptr && context.real("beta", 1) != 0) {
    result = context.op("add", {result, scaled_by(context, "beta", bias)});
  }
  return {needs_floats ? context.writer.cast(result, ElementType::Half) : result};
}

}  // namespace

Rules product_rules() {
  return {{"Gemm", gemm}, {"MatMul", matrix_multiplication}};
}

}  // namespace tilesim::input::onnx
