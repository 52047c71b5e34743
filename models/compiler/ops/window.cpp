#include "models/compiler/ops/window.hpp"

#include "models/compiler/ops/window_reference.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

constexpr std::size_t image_rank = 4;
constexpr std::size_t first_spatial_axis = 2;

std::array<kernels::Slide, 2> slides_of(const WindowAttributes& window, const Shape& image,
                                        WindowAttributes::Pair taps) {
  std::array<kernels::Slide, 2> slides;
  for (std::size_t axis = 0; axis < slides.size(); ++axis) {
    kernels::Slide& slide = slides.at(axis);
    slide = {.input = image[first_spatial_axis + axis],
             .taps = taps[axis],
             .stride = window.strides[axis],
             .dilation = window.dilations[axis],
             .pad_before = window.pads[axis],
             .pad_after = window.pads[slides.size() + axis]};
    const Count reach = checked_product(slide.taps - 1, slide.dilation) + 1;
    const Count room = slide.input + slide.pad_before + slide.pad_after - reach;
    // With ceil_mode, even the first window may run past the pads by less than a stride.
    const bool rounds_up = window.ceil_mode;
    if (room < (rounds_up ? 1 - slide.stride : 0)) {
      throw InputError(
          fmt::format("a window that spans {} does not fit axis {} of the image {}, with its pads",
                      reach, first_spatial_axis + axis, bracketed(image)),
          "pad it more, or make the kernel or its dilation smaller");
    }
    slide.output = std::max<Count>(room, 0) / slide.stride + 1;
    // As in ONNX, a window may run past the pads, but not start in those at the end.
    if (rounds_up && room % slide.stride > 0 && slide.place_of(slide.output, 0) < slide.input) {
      ++slide.output;
    }
  }
  return slides;
}

void add_weights(const WindowAttributes& window, const TensorTypes& inputs, conv::Layer& layer) {
  const Shape& image = inputs[0].shape;
  const Shape& weights = inputs[1].shape;
  layer.groups = window.groups;
  if (weights.size() != image_rank || checked_product(weights[1], layer.groups) != image[1] ||
      weights[0] % layer.groups != 0) {
    throw InputError(
        fmt::format("weights of shape {} do not suit an image of shape {} in {}",
                    bracketed(weights), bracketed(image), counted(layer.groups, "group")),
        "make them [filters, channels / groups, rows, columns], with as many filters in each "
        "group");
  }
  layer.inputs = weights[1];
  layer.outputs = weights[0] / layer.groups;
  layer.slides = slides_of(window, image, {weights[2], weights[3]});
  if (inputs.size() > 2 && inputs[2].shape != Shape{weights[0]}) {
    throw InputError(fmt::format("a bias of shape {} does not suit weights of shape {}",
                                 bracketed(inputs[2].shape), bracketed(weights)),
                     "give it one value for each filter");
  }
}

conv::Layer window_layer_of(const WindowAttributes& window, const TensorTypes& inputs) {
  const TensorType& image = inputs.front();
  const bool in_fp8 =
      image.element == ElementType::Fp8 && window.function == kernels::WindowFunction::Convolve;
  if (!in_fp8) {
    require_float_or_half(image.element);
  }
  if (image.shape.size() != image_rank) {
    throw InputError(fmt::format("its input has shape {}", bracketed(image.shape)),
                     "reshape it to [batch, channels, rows, columns]");
  }
  const bool in_halves =
      window.partials == ElementType::Half && image.element != ElementType::Float;
  conv::Layer layer{.function = window.function,
                    .batch = image.shape[0],
                    .groups = image.shape[1],
                    .type = image.element,
                    .partials = in_halves ? ElementType::Half : ElementType::Float,
                    .options = window.search.kernels};
  if (layer.has_weights()) {
    add_weights(window, inputs, layer);
  } else {
    layer.slides = slides_of(window, image.shape, window.kernel);
  }
  return layer;
}

/// Makes a convolution of fp8 inputs. A layer with no more input channels than a vector of halves
/// gains nothing from the fp8 kernels, so it runs as half, which has more kernels to choose from. A
/// bias is always half, and does not widen the other inputs.
SharedOperation fp8_convolution(WindowAttributes attributes, const TensorTypes& inputs) {
  const Shape& weights = inputs[1].shape;
  const bool suits_fp8 = weights.size() == image_rank && weights[1] > lanes_of(ElementType::Half);
  const ElementType operands = suits_fp8 ? ElementType::Fp8 : ElementType::Half;
  WorkingTypes types{{operands, operands}, operands};
  types.inputs.resize(inputs.size(), ElementType::Half);
  attributes.partials = attributes.partials.value_or(ElementType::Half);
  return make_with_casts<Window>(types, attributes, inputs);
}

}  // namespace

Window::Window(WindowAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)),
      m_layer(window_layer_of(attributes(), input_types())) {
  Window::flops();  // This refuses sizes that overflow 64 bits, before anything is planned.
}

std::string_view Window::name() const {
  if (m_layer.has_weights()) {
    return "conv";
  }
  return m_layer.function == kernels::WindowFunction::Max ? "max_pool" : "avg_pool";
}

AttributeText text_of(const WindowAttributes& given) {
  const WindowAttributes usual;
  return AttributeText()
      .add_unless("kernel", given.kernel, usual.kernel)
      .add_unless("strides", given.strides, usual.strides)
      .add_unless("dilations", given.dilations, usual.dilations)
      .add_unless("pads", given.pads, usual.pads)
      .add_unless("ceil_mode", given.ceil_mode, false)
      .add_unless("count_include_pad", given.function == kernels::WindowFunction::MeanWithPads,
                  false)
      .add_unless("groups", given.groups, usual.groups)
      .add("partials", given.partials)
      .add(given.search);
}

std::string Window::attributes_text() const {
  return text_of(attributes()).text();
}

TensorTypes Window::result_types() const {
  return {result_of(m_layer)};
}

Count Window::flops() const {
  return element_count({result_of(m_layer).elements(), m_layer.inputs, m_layer.taps(),
                        m_layer.has_weights() ? 2 : 1});
}

std::optional<Slicing> Window::slicing(std::size_t input, Count axis) const {
  Slicing slicing{std::vector<std::optional<Count>>(input_types().size()), {0}};
  slicing.input_axes.front() = 0;
  return input == 0 && axis == 0 ? std::optional(slicing) : std::nullopt;
}

std::optional<Count> Window::fan_in(std::size_t input) const {
  return input == 1 ? std::optional(m_layer.inputs * m_layer.taps()) : std::nullopt;
}

std::vector<Reference> Window::evaluate(Arrays inputs) const {
  return one_result(window_reference(m_layer, inputs));
}

SharedOperation make_operation(const WindowAttributes& attributes, const TensorTypes& inputs) {
  const auto is_fp8 = [&](std::size_t input) { return inputs[input].element == ElementType::Fp8; };
  if (inputs.size() > 1 && is_fp8(0) && is_fp8(1)) {
    return fp8_convolution(attributes, inputs);
  }
  const bool averages = attributes.function == kernels::WindowFunction::Mean ||
                        attributes.function == kernels::WindowFunction::MeanWithPads;
  return make_with_casts<Window>(averages ? TypeRule::Floating : TypeRule::Product, attributes,
                                 inputs);
}

}  // namespace tilesim::compiler
