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

/// Calls `visit` with the index of each result, and the index of the pixel that it reads at one tap
/// of the window. Results that read a pad there are skipped.
template <class Visit>
void for_each_read_at_tap(const conv::Layer& layer, Count tap, const Visit& visit) {
  const auto& [down, across] = layer.slides;
  for (Count row = 0; row < down.output; ++row) {
    const Count y = row * down.stride + tap / across.taps * down.dilation - down.pad_before;
    for (Count column = 0; column < across.output && y >= 0 && y < down.input; ++column) {
      const Count x =
          column * across.stride + tap % across.taps * across.dilation - across.pad_before;
      if (x >= 0 && x < across.input) {
        visit(row * across.output + column, y * across.input + x);
      }
    }
  }
}

/// Like the above, but `visit` gets the two values.
template <class Visit>
void for_each_read_at_tap(const conv::Layer& layer, Count tap, Planes planes, const Visit& visit) {
  for_each_read_at_tap(layer, tap, [&](Count result, Count pixel) {
    visit(planes.result[result], planes.image[pixel]);
  });
}

/// Calls `visit` for each multiplication, with the indices of its result, pixel and weight.
template <class Visit>
void for_each_product(const conv::Layer& layer, const Visit& visit) {
  const Count pixels = layer.pixels();
  const Count results = layer.positions();
  const Count channels = layer.groups * layer.outputs;
  const Count per_filter = layer.inputs * layer.taps();
  for (Count plane = 0; plane < layer.batch * channels; ++plane) {
    for (Count weight = 0; weight < per_filter; ++weight) {
      const Count source = plane / layer.outputs * layer.inputs + weight / layer.taps();
      for_each_read_at_tap(layer, weight % layer.taps(), [&](Count result, Count pixel) {
        visit(plane * results + result, source * pixels + pixel,
              plane % channels * per_filter + weight);
      });
    }
  }
}

/// The reference for sums that each have `terms` terms of about the size `size`.
Reference reference_of_sums(const conv::Layer& layer, const Shape& shape,
                            std::span<const double> sums, Count terms, double size) {
  const auto count = static_cast<double>(terms);
  return {array_from({shape, layer.type}, sums), size * std::sqrt(count),
          tolerance_of_sum(layer.type, layer.partials, count)};
}

/// For each result, the index of the first largest pixel in its window. It is -1 for a window that
/// covers only pads.
std::vector<Count> first_maxima(const conv::Layer& layer, std::span<const double> image) {
  std::vector<Count> maxima(layer.positions(), -1);
  for (Count tap = 0; tap < layer.taps(); ++tap) {
    for_each_read_at_tap(layer, tap, [&](Count result, Count pixel) {
      Count& best = maxima[result];
      if (best < 0 || image[pixel] > image[best] || std::isnan(image[pixel])) {
        best = pixel;
      }
    });
  }
  return maxima;
}

/// For each result, the number of taps that its mean is taken over.
std::vector<double> mean_divisors(conv::Layer layer) {
  for (kernels::Slide& slide : layer.slides) {
    if (layer.function == kernels::WindowFunction::MeanWithPads) {
      slide.input += std::exchange(slide.pad_before, 0) + slide.pad_after;
    }
  }
  std::vector<double> divisors(layer.positions());
  for (Count tap = 0; tap < layer.taps(); ++tap) {
    for_each_read_at_tap(layer, tap, [&](Count result, Count /*pixel*/) { ++divisors[result]; });
  }
  return divisors;
}

void pool_plane(const conv::Layer& layer, Planes planes, std::span<const double> divisors) {
  const bool takes_max = layer.function == kernels::WindowFunction::Max;
  std::ranges::fill(planes.result, takes_max ? -HUGE_VAL : 0);
  for (Count tap = 0; tap < layer.taps(); ++tap) {
    for_each_read_at_tap(layer, tap, planes, [&](double& result, double pixel) {
      // A NaN pixel is added, which makes the maximum NaN too.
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
    for_each_read_at_tap(layer, tap, planes,
                         [&](double& sum, double pixel) { sum += weight * pixel; });
  }
}

}  // namespace

Reference window_reference(const conv::Layer& layer, Arrays inputs) {
  const std::vector<double> image = elements_of(*inputs[0]);
  const std::vector<double> divisors =
      layer.has_weights() ? std::vector<double>{} : mean_divisors(layer);
  const Count pixels = layer.pixels();
  const Count channels = layer.groups * layer.outputs;
  Reference reference{Array(result_of(layer))};
  std::vector<double> result(layer.positions());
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
        tolerance_of_sum(layer.result_type(), layer.partials, terms) * (inputs.size() > 2 ? 2 : 1);
  }
  return reference;
}

Reference image_gradient_reference(const conv::Layer& layer, const Array& dy,
                                   const Array& weights) {
  const std::vector<double> by_result = elements_of(dy);
  const std::vector<double> by_weight = elements_of(weights);
  std::vector<double> sums(element_count(image_shape(layer)));
  for_each_product(layer, [&](Count result, Count pixel, Count weight) {
    sums[pixel] += by_result[result] * by_weight[weight];
  });
  return reference_of_sums(layer, image_shape(layer), sums, layer.outputs * layer.taps(),
                           root_mean_square(dy) * root_mean_square(weights));
}

Reference weights_gradient_reference(const conv::Layer& layer, const Array& image,
                                     const Array& dy) {
  const auto& [down, across] = layer.slides;
  const Shape shape{layer.groups * layer.outputs, layer.inputs, down.taps, across.taps};
  const std::vector<double> by_result = elements_of(dy);
  const std::vector<double> by_pixel = elements_of(image);
  std::vector<double> sums(element_count(shape));
  for_each_product(layer, [&](Count result, Count pixel, Count weight) {
    sums[weight] += by_result[result] * by_pixel[pixel];
  });
  return reference_of_sums(layer, shape, sums, layer.batch * down.output * across.output,
                           root_mean_square(dy) * root_mean_square(image));
}

Reference pool_gradient_reference(const conv::Layer& layer, Arrays inputs) {
  const bool takes_max = layer.function == kernels::WindowFunction::Max;
  const std::vector<double> dy = elements_of(*inputs.front());
  const std::vector<double> image = takes_max ? elements_of(*inputs[1]) : std::vector<double>{};
  const std::vector<double> divisors = mean_divisors(layer);
  const Count pixels = layer.pixels();
  std::vector<double> sums(element_count(image_shape(layer)));
  for (Count plane = 0; plane < layer.batch * layer.groups; ++plane) {
    const std::vector<Count> maxima =
        takes_max ? first_maxima(layer, std::span(image).subspan(plane * pixels, pixels))
                  : std::vector<Count>{};
    const auto add_share = [&](Count result, Count pixel) {
      if (!takes_max || maxima[result] == pixel) {
        sums[plane * pixels + pixel] +=
            dy[plane * std::ssize(divisors) + result] / (takes_max ? 1 : divisors[result]);
      }
    };
    for (Count tap = 0; tap < layer.taps(); ++tap) {
      for_each_read_at_tap(layer, tap, add_share);
    }
  }
  const double share = takes_max ? 1 : 1 / std::max(std::ranges::max(divisors), 1.0);
  return reference_of_sums(layer, image_shape(layer), sums, layer.taps(),
                           root_mean_square(*inputs.front()) * share);
}

}  // namespace tilesim::compiler
