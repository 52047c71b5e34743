#include "models/compiler/ops/window_reference.hpp"

#include <cmath>
#include <utility>

namespace tilesim::compiler {
namespace {

/// One channel of the image, and one of the result.
struct Planes {
  std::span<const double> image;
  std::span<double> result;
};

/// Calls `visit` with each result, and with the pixel that it sees at one tap, if it sees one.
template <class Visit>
void for_each_sight(const conv::Layer& layer, Count tap, Planes planes, const Visit& visit) {
  const auto& [down, across] = layer.slides;
  for (Count row = 0; row < down.output; ++row) {
    const Count y = row * down.stride + tap / across.taps * down.dilation - down.pad_before;
    for (Count column = 0; column < across.output && y >= 0 && y < down.input; ++column) {
      const Count x =
          column * across.stride + tap % across.taps * across.dilation - across.pad_before;
      if (x >= 0 && x < across.input) {
        visit(planes.result[row * across.output + column], planes.image[y * across.input + x]);
      }
    }
  }
}

/// For each result, the taps that a mean is taken over.
std::vector<double> mean_divisors(conv::Layer layer) {
  for (kernels::Slide& slide : layer.slides) {
    if (layer.function == kernels::WindowFunction::MeanWithPads) {
      slide.input += std::exchange(slide.pad_before, 0) + slide.pad_after;
    }
  }
  const std::vector<double> image(layer.slides[0].input * layer.slides[1].input);
  std::vector<double> divisors(layer.slides[0].output * layer.slides[1].output);
  for (Count tap = 0; tap < layer.taps(); ++tap) {
    for_each_sight(layer, tap, {image, divisors}, [](double& taps, double) { ++taps; });
  }
  return divisors;
}

void pool_plane(const conv::Layer& layer, Planes planes, std::span<const double> divisors) {
  const bool takes_max = layer.function == kernels::WindowFunction::Max;
  std::ranges::fill(planes.result, takes_max ? -HUGE_VAL : 0);
  for (Count tap = 0; tap < layer.taps(); ++tap) {
    for_each_sight(layer, tap, planes, [&](double& result, double pixel) {
      // Adding a NaN makes it the maximum too.
      result = takes_max && !std::isnan(pixel) ? std::max(result, pixel) : result + pixel;
    });
  }
  for (std::size_t i = 0; i < divisors.size() && !takes_max; ++i) {
    planes.result[i] /= std::max(divisors[i], 1.0);
  }
}

void convolve_plane(const conv::Layer& layer, Planes planes, const Array& weights, Count first) {
  for (Count tap = 0; tap < layer.taps(); ++tap) {
    const double weight = weights.get(first + tap);
    for_each_sight(layer, tap, planes, [&](double& sum, double pixel) { sum += weight * pixel; });
  }
}

}  // namespace

TensorType result_of(const conv::Layer& layer) {
  return {
      {layer.batch, layer.groups * layer.outputs, layer.slides[0].output, layer.slides[1].output},
      layer.result_type()};
}

Reference window_reference(const conv::Layer& layer, Arrays inputs) {
  const std::vector<double> image = broadcast_values(*inputs[0], inputs[0]->type().shape);
  const std::vector<double> divisors =
      layer.has_weights() ? std::vector<double>{} : mean_divisors(layer);
  const Count pixels = layer.slides[0].input * layer.slides[1].input;
  const Count channels = layer.groups * layer.outputs;
  Reference reference{Array(result_of(layer))};
  std::vector<double> result(layer.slides[0].output * layer.slides[1].output);
  for (Count plane = 0; plane < layer.batch * channels; ++plane) {
    std::ranges::fill(result, inputs.size() > 2 ? inputs[2]->get(plane % channels) : 0);
    for (Count input = 0; input < layer.inputs; ++input) {
      const Count source = plane / layer.outputs * layer.inputs + input;
      const Planes planes{std::span(image).subspan(source * pixels, pixels), result};
      if (layer.has_weights()) {
        convolve_plane(layer, planes, *inputs[1],
                       (plane % channels * layer.inputs + input) * layer.taps());
      } else {
        pool_plane(layer, planes, divisors);
      }
    }
    for (Count i = 0; i < std::ssize(result); ++i) {
      reference.values.set(plane * std::ssize(result) + i, result[i]);
    }
  }
  if (layer.function != kernels::WindowFunction::Max) {
    const auto terms = static_cast<double>(layer.inputs * layer.taps());
    const double gain = layer.has_weights() ? root_mean_square(*inputs[1]) * std::sqrt(terms) : 1;
    reference.magnitude = root_mean_square(*inputs[0]) * gain;
    reference.tolerance =
        allowance_of_sum(layer.result_type(), layer.partials, terms) * (inputs.size() > 2 ? 2 : 1);
  }
  return reference;
}

}  // namespace tilesim::compiler
