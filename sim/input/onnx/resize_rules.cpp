// Resize works one axis at a time. Each output slice is an input slice, or a weighted sum of a few.
#include <array>
#include <cmath>

#include "models/core/limits.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

constexpr Count modern_resize_opset = 11;

/// How one axis changes.
struct Resizing {
  Count axis = 0;
  Count from = 0;
  Count to = 0;
  double scale = 1;
  std::array<double, 2> crop{0, 1};  ///< The part that is kept, in fractions of the axis.
};

bool crops(const NodeContext& context) {
  return context.text("coordinate_transformation_mode") == "tf_crop_and_resize";
}

/// Where each output slice lies along the input's axis.
std::vector<double> source_coordinates(const NodeContext& context, const Resizing& resizing) {
  const std::string mode =
      context.node.opset < modern_resize_opset
          ? "asymmetric"
          : context.choice(
                "coordinate_transformation_mode",
                {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                 "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"});
  const auto from = static_cast<double>(resizing.from);
  const double unrounded = resizing.scale * from;
  double step = 1 / resizing.scale;
  double first = (step - 1) / 2;
  if (mode == "align_corners") {
    step = resizing.to == 1 ? 0 : (from - 1) / (unrounded - 1);
    first = 0;
  } else if (crops(context)) {
    const auto [start, end] = resizing.crop;
    step = resizing.to == 1 ? 0 : (end - start) * (from - 1) / (unrounded - 1);
    first = (resizing.to == 1 ? (start + end) / 2 : start) * (from - 1);
  } else if (mode == "asymmetric" || (mode == "pytorch_half_pixel" && resizing.to == 1)) {
    first = 0;
  } else if (mode == "half_pixel_symmetric") {
    first += from / 2 * (1 - static_cast<double>(resizing.to) / unrounded);
  } else if (mode == "tf_half_pixel_for_nn") {
    first = step / 2;
  }
  std::vector<double> coordinates;
  for (const Count i : counting({0, resizing.to})) {
    // As a float, a coordinate that should be whole or a half is exactly so.
    coordinates.push_back(rounded(ElementType::Float, first + step * static_cast<double>(i)));
  }
  return coordinates;
}

Count nearest_slice(double coordinate, std::string_view mode) {
  if (mode == "floor" || mode == "round_prefer_ceil") {
    return std::llround(std::floor(mode == "floor" ? coordinate : coordinate + 0.5));
  }
  return std::llround(std::ceil(mode == "ceil" ? coordinate : coordinate - 0.5));
}

/// The slices at some indices. If each repeats equally often it is an `expand`, which needs no list
/// of indices.
Term slices_at(Writer& writer, Term x, Count axis, const std::vector<Count>& indices) {
  const Count times = std::ssize(indices) / x->shape()[axis];
  bool repeats = std::ssize(indices) == times * x->shape()[axis];
  for (Count i = 0; repeats && i < std::ssize(indices); ++i) {
    repeats = indices[i] == i / times;
  }
  return repeats ? repeated(writer, x, axis, times) : picked(writer, x, axis, indices);
}

Term to_nearest(const NodeContext& context, Term x, const Resizing& resizing) {
  const std::string old_mode = resizing.scale < 1 ? "ceil" : "floor";
  const std::string mode =
      context.node.opset < modern_resize_opset
          ? old_mode
          : context.choice("nearest_mode",
                           {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  std::vector<Count> indices;
  for (const double coordinate : source_coordinates(context, resizing)) {
    indices.push_back(std::clamp<Count>(nearest_slice(coordinate, mode), 0, resizing.from - 1));
  }
  return slices_at(context.writer, x, resizing.axis, indices);
}

/// The weight of a slice by its distance: a tent, or Keys's cubic.
class ResizeFilter {
 public:
  ResizeFilter(const NodeContext& context, double scale)
      : m_is_cubic(context.text("mode") == "cubic"),
        m_a(context.real("cubic_coeff_a", usual_a)),
        m_stretch(context.flag("antialias") ? std::max(1 / scale, 1.0) : 1) {}

  /// How many slices on each side may have a weight.
  Count reach() const { return std::llround(std::ceil((m_is_cubic ? 2 : 1) * m_stretch)); }

  double weight(double distance) const {
    const double d = std::abs(distance) / m_stretch;
    if (!m_is_cubic) {
      return std::max(1 - d, 0.0);
    }
    if (d <= 1) {
      return ((m_a + 2) * d - (m_a + 3)) * d * d + 1;
    }
    return d < 2 ? m_a * (d - 1) * (d - 2) * (d - 2) : 0;
  }

 private:
  static constexpr double usual_a = -0.75;

  bool m_is_cubic;
  double m_a;
  double m_stretch;
};

/// One term of the weighted sum, for all the output slices.
struct ResizeTap {
  std::vector<Count> indices;
  std::vector<double> weights;
};

std::vector<ResizeTap> taps_of(const NodeContext& context, const Resizing& resizing) {
  const ResizeFilter filter(context, resizing.scale);
  const bool excludes_outside = context.flag("exclude_outside");
  refuse_if(filter.reach() > limits::onnx_list / resizing.to, "a filter so wide");
  std::vector<ResizeTap> taps(2 * filter.reach());
  for (const double coordinate : source_coordinates(context, resizing)) {
    Count slice = std::llround(std::floor(coordinate)) - filter.reach();
    double total = 0;
    for (ResizeTap& tap : taps) {
      tap.indices.push_back(std::clamp<Count>(++slice, 0, resizing.from - 1));
      const bool counts = !excludes_outside || tap.indices.back() == slice;
      total += tap.weights.emplace_back(
          counts ? filter.weight(static_cast<double>(slice) - coordinate) : 0);
    }
    for (ResizeTap& tap : taps) {
      tap.weights.back() /= total;
    }
  }
  return taps;
}

Term interpolated(const NodeContext& context, Term x, const Resizing& resizing) {
  refuse_if(!is_floating(x->type.element), "interpolating integers");
  Writer& writer = context.writer;
  Terms terms;
  for (const auto& [indices, weights] : taps_of(context, resizing)) {
    Term line = along(writer, writer.listed({{resizing.to}, x->type.element}, weights),
                      resizing.axis, x->rank());
    terms.push_back(context.op("mul", {picked(writer, x, resizing.axis, indices), line}));
  }
  return context.apply("Sum", terms);
}

std::vector<double> scales_of(const NodeContext& context) {
  if (const Attribute* given = context.attribute("scales")) {
    return given->reals;
  }
  const std::size_t position = context.node.opset < modern_resize_opset ? 1 : 2;
  return context.optional_input(position) != nullptr ? context.numbers(position)
                                                     : std::vector<double>{};
}

/// Gives all the axes the least or the greatest of their scales, if the node asks for that.
void keep_aspect_ratio(const NodeContext& context, std::vector<Resizing>& all) {
  const std::string policy =
      context.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  if (policy == "stretch") {
    return;
  }
  const auto [least, greatest] = std::ranges::minmax(all, {}, &Resizing::scale);
  for (Resizing& resizing : all) {
    resizing.scale = policy == "not_larger" ? least.scale : greatest.scale;
    resizing.to = std::llround(resizing.scale * static_cast<double>(resizing.from));
  }
}

std::vector<Resizing> resizings_of(const NodeContext& context) {
  const Value* x = context.input(0);
  const std::vector<Count> axes = context.integers("axes", counting({0, x->rank()}));
  const std::vector<double> scales = scales_of(context);
  const std::vector<double> given = scales.empty() ? context.numbers(3) : scales;
  require_valid(!axes.empty() && given.size() == axes.size(),
                "it does not have a scale or a size for each axis");
  std::vector<Resizing> all;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Count axis = NodeContext::axis_within(axes[i], x->rank());
    const auto from = static_cast<double>(x->shape()[axis]);
    const double to =
        scales.empty() ? given[i] : std::floor(rounded(ElementType::Float, given[i] * from));
    require_valid(from >= 1 && to >= 1 && to <= INT32_MAX,
                  fmt::format("it resizes an axis of {} to {}", from, to));
    all.push_back(
        {axis, x->shape()[axis], std::llround(to), scales.empty() ? to / from : given[i]});
  }
  if (scales.empty()) {
    keep_aspect_ratio(context, all);
  }
  if (crops(context)) {
    refuse_if(!scales.empty(), "tf_crop_and_resize with scales");
    const std::vector<double> region = context.numbers(1);
    const auto is_near = [](double fraction) { return std::abs(fraction) <= INT16_MAX; };
    require_valid(region.size() == 2 * all.size() && std::ranges::all_of(region, is_near),
                  "its roi does not suit its axes");
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].crop = {region[i], region[all.size() + i]};
    }
  }
  return all;
}

/// Fills the slices that a crop takes from outside the input.
Term extrapolated(const NodeContext& context, Term x, const Resizing& resizing) {
  std::vector<double> is_inside;
  for (const double coordinate : source_coordinates(context, resizing)) {
    is_inside.push_back(
        coordinate >= 0 && coordinate <= static_cast<double>(resizing.from - 1) ? 1 : 0);
  }
  Term line = context.writer.listed({{resizing.to}, ElementType::Bool}, is_inside);
  return context.op("where", {along(context.writer, line, resizing.axis, x->rank()), x,
                              context.scalar(context.real("extrapolation_value", 0), x)});
}

Terms resize(const NodeContext& context) {
  const bool is_nearest = context.choice("mode", {"nearest", "linear", "cubic"}) == "nearest";
  Term result = context.input(0);
  for (const Resizing& resizing : resizings_of(context)) {
    require_valid(resizing.to > 0, "it leaves nothing of an axis");
    const bool is_cropped = resizing.crop != Resizing().crop;
    if (resizing.scale != 1 || is_cropped) {
      result = is_nearest ? to_nearest(context, result, resizing)
                          : interpolated(context, result, resizing);
    }
    if (is_cropped) {
      result = extrapolated(context, result, resizing);
    }
  }
  return {result};
}

}  // namespace

Rules resize_rules() {
  return {{"Resize", resize}, {"Upsample", resize}};
}

}  // namespace tilesim::input::onnx
