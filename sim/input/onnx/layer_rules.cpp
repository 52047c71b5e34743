// Products, convolutions, pools and batch normalisation.
#include <cmath>
#include <ranges>

#include "models/compiler/ops/views.hpp"
#include "models/core/wording.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// The stored tensor behind a layer's weights, and whether the weights are its transpose. Views of
/// a trained parameter are not folded, so it looks through transposes, and reshapes that keep the
/// rows.
std::pair<Term, bool> behind_views(Term weights) {
  bool is_transposed = false;
  for (; !weights->inputs.empty(); weights = weights->inputs.front()) {
    const Value* viewed = weights->inputs.front();
    const auto* transpose =
        compiler::view_attributes<compiler::TransposeAttributes>(weights->operation);
    if (transpose != nullptr && weights->rank() == 2) {
      is_transposed = is_transposed != (transpose->permutation.front() != 0);
    } else if (weights->kind != "reshape" || viewed->rank() == 0 || weights->rank() == 0 ||
               viewed->shape().front() != weights->shape().front()) {
      break;
    }
  }
  return {weights, is_transposed};
}

bool is_pruned(const NodeContext& context, Term weights) {
  const Value* source = behind_views(weights).first;
  const std::optional<Constant>& stored = source->stored();
  // A sparse layer trains its own copy, which would untie a parameter that others read too.
  if (context.sparse_below == 0 || !stored || (source->initial && !source->has_one_layer) ||
      !is_floating(weights->type.element) || stored->fill.value_or(0) != 0) {
    return false;
  }
  const Array values = stored->values();
  double nonzeros = 0;
  for (Count i = 0; i < values.size(); ++i) {
    nonzeros += values.get(i) != 0 ? 1 : 0;
  }
  return nonzeros < context.sparse_below * static_cast<double>(values.size());
}

/// A `sparse_fc` over the last axis of x. The weights are [out, in], or [in, out] if they are
/// transposed.
Term sparse_layer(const NodeContext& context, Term x, Term weights, bool is_transposed) {
  Writer& writer = context.writer;
  const auto [stored, is_stored_transposed] = behind_views(weights);
  Literal::Entries keys{{"transposed", is_transposed != is_stored_transposed}};
  if (context.sparse_static) {
    keys.emplace_back("static", true);
  }
  Shape shape = x->shape();
  const Count batch = x->type.elements() / shape.back();
  Term rows = writer.reshape(x, {batch, shape.back()});
  shape.back() = weights->shape()[is_transposed ? 1 : 0];
  return writer.reshape(writer.add({.name = {},
                                    .type = {{batch, shape.back()}, x->type.element},
                                    .kind = "sparse_fc",
                                    .inputs = {rows},
                                    .keys = keys,
                                    .weights = stored,
                                    .model_type = x->model_type}),
                        shape);
}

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

Terms gemm(const NodeContext& context) {
  const auto scaled_by = [&](const char* factor, Term term) {
    if (!is_floating(term->type.element) && !holds(term->type.element, context.real(factor, 1))) {
      throw InputError(fmt::format("its {} of {} is no {}, as its inputs are", factor,
                                   context.real(factor, 1), name_of(term->type.element)),
                       "export the model with floating inputs here");
    }
    return context.real(factor, 1) == 1
               ? term
               : context.writer.op("mul", {term, context.scalar(context.real(factor, 1), term)});
  };
  // A product of halves may be past their range until alpha has scaled it down.
  const bool needs_floats =
      context.input(0)->type.element == ElementType::Half && std::abs(context.real("alpha", 1)) < 1;
  Term result = scaled_by("alpha", product(context, context.integer("transA", 0) != 0,
                                           context.integer("transB", 0) != 0, needs_floats));
  if (Term bias = context.optional_input(2); bias != nullptr && context.real("beta", 1) != 0) {
    result = context.writer.op("add", {result, scaled_by("beta", bias)});
  }
  return {needs_floats ? context.writer.cast(result, ElementType::Half) : result};
}

/// A term with two spatial axes. One with a single spatial axis becomes an image of one row.
Term as_image(Writer& writer, Term term) {
  Shape shape = term->shape();
  if (shape.size() != 3 && shape.size() != 4) {
    throw InputError(fmt::format("'{}' has shape {}", term->name, bracketed(shape)),
                     "only one or two spatial axes are supported");
  }
  shape.insert(shape.begin() + 2, 4 - shape.size(), 1);
  return writer.reshape(term, shape);
}

/// Undoes `as_image`, so that a result has as many axes as the node's input.
Term as_given(const NodeContext& context, Term image) {
  Shape shape = image->shape();
  shape.erase(shape.begin() + 2, shape.end() - (context.input(0)->rank() - 2));
  return context.writer.reshape(image, shape);
}

/// An attribute with `each` values for every spatial axis, padded with `otherwise` to two such
/// axes.
std::vector<Count> for_two_axes(const NodeContext& context, const char* name, Count each,
                                Count otherwise) {
  const Count axes = context.input(0)->rank() - 2;
  std::vector<Count> values = context.integers(name, std::vector(axes * each, otherwise));
  if (std::ssize(values) != axes * each || std::ranges::min(values) < otherwise) {
    throw InputError(fmt::format("{} of {} does not suit its input", name, bracketed(values)),
                     "export the model again");
  }
  for (Count i = 0; axes == 1 && i < each; ++i) {
    values.insert(values.begin() + 2 * i, otherwise);
  }
  return values;
}

/// The strides, pads and dilations of a convolution or a pool, without those that have their
/// defaults.
Literal::Entries window_keys(const NodeContext& context, Term image, std::span<const Count> taps) {
  const std::vector<Count> strides = for_two_axes(context, "strides", 1, 1);
  const std::vector<Count> dilations = for_two_axes(context, "dilations", 1, 1);
  std::vector<Count> pads = for_two_axes(context, "pads", 2, 0);
  const std::string automatic = context.text("auto_pad");
  for (std::size_t axis = 0; axis < 2 && automatic.starts_with("SAME"); ++axis) {
    const Count size = image->shape()[2 + axis];
    const Count reach = checked_product(taps[axis] - 1, dilations[axis]) + 1;
    const Count total =
        std::max<Count>(round_up(size, strides[axis]) - strides[axis] + reach - size, 0);
    pads[axis] = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
    pads[2 + axis] = total - pads[axis];
  }
  Literal::Entries keys;
  const auto add = [&](const char* key, const std::vector<Count>& values, Count usual) {
    if (std::ranges::max(values) != usual) {
      keys.emplace_back(key, values);
    }
  };
  add("strides", strides, 1);
  add("pads", pads, 0);
  add("dilations", dilations, 1);
  return keys;
}

/// The gain and the offset of each channel, such that a batch normalisation is x * gain + offset.
/// `bias`, if not null, was added to x before.
std::pair<Term, Term> gain_and_offset(const NodeContext& context, Term bias) {
  constexpr double usual_epsilon = 1e-5;
  Writer& writer = context.writer;
  const auto in_float = [&](Term term) {
    return term->type.element == ElementType::Float ? term : writer.cast(term, ElementType::Float);
  };
  Term variance = in_float(context.input(4));
  variance = writer.op(
      "add", {variance, context.scalar(context.real("epsilon", usual_epsilon), variance)});
  Term gain = writer.op("div", {in_float(context.input(1)), writer.op("sqrt", {variance})});
  Term mean = in_float(context.input(3));
  if (bias != nullptr) {
    mean = writer.op("sub", {mean, in_float(bias)});
  }
  return {gain, writer.op("sub", {in_float(context.input(2)), writer.op("mul", {mean, gain})})};
}

/// Whether a gain and an offset can be applied in a type. Results are of about unit size, so a
/// large offset cancels most of the product, and leaves little but the rounding errors of the two.
bool suits_type(Term gain, Term offset, ElementType type) {
  constexpr double largest_offset = 64;
  const auto is_within = [](Term term, double limit) {
    if (!term->constant || !term->constant->is_at_hand) {
      return term->constant.has_value();  // Timing must not need a model's external weights.
    }
    const Array values = term->constant->values();
    return std::ranges::all_of(std::views::iota(Count{0}, values.size()),
                               [&](Count i) { return std::abs(values.get(i)) <= limit; });
  };
  return type == ElementType::Float ||
         (is_within(gain, range_of(type).highest) && is_within(offset, largest_offset));
}

/// A batch normalisation of x, as a product and a sum.
Term normalised(const NodeContext& context, Term x) {
  Writer& writer = context.writer;
  const auto [gain, offset] = gain_and_offset(context, nullptr);
  const ElementType type = x->type.element;
  const ElementType working = suits_type(gain, offset, type) ? type : ElementType::Float;
  const auto beside_x = [&](Term term) {
    return along(writer, writer.cast(term, working), 1, x->rank());
  };
  Term result = writer.op("add", {writer.op("mul", {x, beside_x(gain)}), beside_x(offset)});
  return working == type ? result : writer.cast(result, type);
}

/// A batch normalisation in training mode. The running mean and variance are computed only if
/// something reads them.
Terms normalised_by_batch(const NodeContext& context) {
  constexpr double usual_epsilon = 1e-5;
  constexpr double usual_momentum = 0.9;
  Writer& writer = context.writer;
  Term x = context.input(0);
  Term result = context.op("batch_norm", {x, context.input(1), context.input(2)},
                           {{"epsilon", context.real("epsilon", usual_epsilon)}});

  std::vector<Count> axes = counting({0, x->rank()});
  std::erase(axes, 1);
  Term wide = as_type(writer, x, ElementType::Float);
  Term mean = reduced(writer, wide, "mean", axes, false);
  Term centred = context.op("sub", {wide, along(writer, mean, 1, x->rank())});
  Term variance = reduced(writer, context.op("mul", {centred, centred}), "mean", axes, false);
  const auto running = [&](Term before, Term now) {
    const double momentum = context.real("momentum", usual_momentum);
    return context.cast_like(context.op("add", {context.with_number("mul", before, momentum),
                                                context.with_number("mul", now, 1 - momentum)}),
                             before);
  };
  return {result, running(context.input(3), mean), running(context.input(4), variance)};
}

Terms batch_normalisation(const NodeContext& context) {
  return context.flag("training_mode") ? normalised_by_batch(context)
                                       : Terms{normalised(context, context.input(0))};
}

Terms convolution(const NodeContext& context) {
  Writer& writer = context.writer;
  Term image = as_image(writer, context.input(0));
  Term weights = as_image(writer, context.input(1));
  Term bias = context.optional_input(2);
  const NodeContext* unfolded = context.normalisation;
  if (unfolded != nullptr) {
    const auto [gain, offset] = gain_and_offset(*unfolded, bias);
    if (const ElementType type = weights->type.element; suits_type(gain, offset, type)) {
      weights =
          writer.op("mul", {weights, along(writer, writer.cast(gain, type), 0, weights->rank())});
      bias = writer.cast(offset, type);
      unfolded = nullptr;
    }
  }
  const std::span<const Count> taps = std::span(weights->shape()).subspan(2);
  Literal::Entries keys = window_keys(context, image, taps);
  if (context.integer("group", 1) != 1) {
    keys.emplace_back("groups", context.integer("group", 1));
  }
  Term result = writer.op(
      "conv", bias == nullptr ? Terms{image, weights} : Terms{image, weights, bias}, keys);
  if (!result->constant && keys.empty() && taps[0] * taps[1] == 1 && is_pruned(context, weights)) {
    Term pixels = sparse_layer(context, permuted(writer, image, {0, 2, 3, 1}), weights, false);
    result =
        permuted(writer, bias == nullptr ? pixels : writer.op("add", {pixels, bias}), {0, 3, 1, 2});
  }
  result = as_given(context, result);
  return {unfolded == nullptr ? result : normalised(*unfolded, result)};
}

Rule pool(std::string_view kind) {
  return [kind](const NodeContext& context) {
    Term image = as_image(context.writer, context.input(0));
    const std::vector<Count> taps = for_two_axes(context, "kernel_shape", 1, 1);
    Literal::Entries keys = window_keys(context, image, taps);
    keys.emplace(keys.begin(), "kernel", taps);
    for (const char* flag : {"ceil_mode", "count_include_pad"}) {
      if (context.integer(flag, 0) != 0) {
        keys.emplace_back(flag, true);
      }
    }
    return Terms{as_given(context, context.writer.op(kind, {image}, keys))};
  };
}

}  // namespace

Rules layer_rules() {
  return {
      {"AveragePool", pool("avg_pool")},
      {"BatchNormalization", batch_normalisation},
      {"Conv", convolution},
      {"Gemm", gemm},
      {"MatMul", [](const NodeContext& context) { return Terms{product(context, false, false)}; }},
      {"MaxPool", pool("max_pool")}};
}

}  // namespace tilesim::input::onnx
