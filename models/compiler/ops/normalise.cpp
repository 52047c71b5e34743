// Softmax and layer normalisation, in the steps that PopLibs takes. Their statistics are floats.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/composite.hpp"
#include "models/compiler/ops/keys.hpp"
#include "models/compiler/ops/table.hpp"

namespace tilesim {
namespace {

/// An op on each line of a tensor along one axis.
class AlongAxis : public Operation {
 public:
  AlongAxis(const Field& op, const OpContext& context) {
    for (const OpInput& input : context.inputs) {
      require_float_or_half(input.type.element);
      m_inputs.push_back(input.type);
    }
    m_axis = read_axis_key(op, type().shape, -1);
  }

  const std::vector<TensorType>& inputs() const { return m_inputs; }
  const TensorType& type() const { return m_inputs.front(); }
  Count axis() const { return m_axis; }
  Count length() const { return type().shape[m_axis]; }
  std::vector<TensorType> result_types() const final { return {type()}; }
  bool reads_whole(std::size_t /*input*/) const final { return true; }

  /// A scale or bias of rank 1 lies along the axis. Any other broadcasts as in NumPy.
  Shape aligned_shape(std::size_t input) const {
    Shape shape = inputs()[input].shape;
    if (shape.size() == 1) {
      shape.resize(type().shape.size() - axis(), 1);
    }
    return shape;
  }

  std::optional<Slicing> slicing(std::size_t input, Count cut) const final {
    if (input > 0 || cut == m_axis) {
      return std::nullopt;
    }
    std::vector<Shape> shapes;
    for (std::size_t i = 0; i < m_inputs.size(); ++i) {
      shapes.push_back(aligned_shape(i));
    }
    return broadcast_slicing(shapes, type().shape, input, cut);
  }

 protected:
  /// Lets `edit` change each line in turn, and returns all the values.
  template <class Edit>
  std::vector<double> edit_lines(const Array& input, const Edit& edit) const {
    std::vector<double> values = broadcast_values(input, type().shape);
    const std::vector<Count> strides = row_major_strides(type().shape);
    Shape starts = type().shape;
    starts[m_axis] = 1;
    std::vector<double> line(length());
    for_each_position(starts, strides, [&](Count start) {
      for (Count i = 0; i < length(); ++i) {
        line[i] = values[start + i * strides[m_axis]];
      }
      edit(line);
      for (Count i = 0; i < length(); ++i) {
        values[start + i * strides[m_axis]] = line[i];
      }
    });
    return values;
  }

  /// The tiles round after each of several steps, where the reference rounds once.
  Reference reference_of(std::span<const double> values, double magnitude) const {
    Reference result{Array(type()), magnitude, 2 * allowance_of(type().element)};
    for (Count i = 0; i < std::ssize(values); ++i) {
      result.values.set(i, values[i]);
    }
    return result;
  }

 private:
  std::vector<TensorType> m_inputs;
  Count m_axis = 0;
};

class Softmax final : public AlongAxis {
 public:
  using AlongAxis::AlongAxis;

  Count flops() const override {
    constexpr Count steps_over_elements = 5;
    return type().elements() * steps_over_elements;
  }

  Reference evaluate(Arrays inputs) const override {
    const auto edit = [](std::vector<double>& line) {
      const double largest = std::ranges::max(line);
      double sum = 0;
      for (double& value : line) {
        value = std::exp(value - largest);
        sum += value;
      }
      std::ranges::for_each(line, [&](double& value) { value /= sum; });
    };
    return reference_of(edit_lines(*inputs.front(), edit), 0);
  }
};

class SoftmaxPlan final : public CompositePlan {
 public:
  SoftmaxPlan(std::span<const Member> unit, const Machine& machine, TileSet tiles)
      : SoftmaxPlan(unit.front(), dynamic_cast<const Softmax&>(*unit.front().operation), machine,
                    tiles) {}

 private:
  SoftmaxPlan(const Member& member, const Softmax& op, const Machine& machine, TileSet tiles)
      : CompositePlan(member, op.inputs(), machine, tiles) {
    using enum PointwiseFunction;
    const Term x{0};
    const Term largest = reduce("max", x, op.axis(), {.function = ReduceFunction::Max});
    const Term powers = map("exp", Exp, map("subtract", Sub, x, largest));
    const Term sums = reduce("sum", powers, op.axis(), {.stated_type = ElementType::Float});
    map("normalise", Mul, powers, map("normalise", Inverse, sums));
  }
};

class LayerNorm final : public AlongAxis {
 public:
  LayerNorm(const Field& op, const OpContext& context) : AlongAxis(op, context) {
    if (const std::optional<Field> epsilon = op.find("epsilon")) {
      m_epsilon = epsilon->number(0, HUGE_VAL);
    }
    for (std::size_t i = 1; i < inputs().size(); ++i) {
      if (broadcast_shape(type().shape, aligned_shape(i)) != type().shape) {
        op.refuse(fmt::format("its {} has shape {}, which does not fit the input's {}",
                              i == 1 ? "scale" : "bias", bracketed(inputs()[i].shape),
                              bracketed(type().shape)),
                  fmt::format("give it the shape [{}]", length()));
      }
    }
  }

  double epsilon() const { return m_epsilon; }

  Count flops() const override {
    constexpr Count steps_over_elements = 5;
    return type().elements() * (steps_over_elements + std::ssize(inputs()) - 1);
  }

  Reference evaluate(Arrays given) const override {
    const auto size = static_cast<double>(length());
    std::vector<double> values = edit_lines(*given.front(), [&](std::vector<double>& line) {
      const double mean = std::accumulate(line.begin(), line.end(), 0.0) / size;
      std::ranges::for_each(line, [&](double& value) { value -= mean; });
      const double variance =
          std::inner_product(line.begin(), line.end(), line.begin(), 0.0) / size;
      std::ranges::for_each(line, [&](double& value) { value /= std::sqrt(variance + m_epsilon); });
    });
    for (std::size_t i = 1; i < given.size(); ++i) {
      auto value = values.begin();
      const auto apply = [&](Count position) {
        *value = i == 1 ? *value * given[i]->get(position) : *value + given[i]->get(position);
        ++value;
      };
      for_each_position(type().shape, broadcast_strides(aligned_shape(i), type().shape.size()),
                        apply);
    }
    return reference_of(values, given.size() > 1 ? root_mean_square(*given[1]) : 1);
  }

 private:
  static constexpr double usual_epsilon = 1e-5;

  double m_epsilon = usual_epsilon;
};

class LayerNormPlan final : public CompositePlan {
 public:
  LayerNormPlan(std::span<const Member> unit, const Machine& machine, TileSet tiles)
      : LayerNormPlan(unit.front(), dynamic_cast<const LayerNorm&>(*unit.front().operation),
                      machine, tiles) {}

 private:
  LayerNormPlan(const Member& member, const LayerNorm& op, const Machine& machine, TileSet tiles)
      : CompositePlan(member, op.inputs(), machine, tiles) {
    using enum PointwiseFunction;
    const auto mean_of = [&](const char* phase, Term term, ReduceFunction function) {
      return reduce(phase, term, op.axis(),
                    {.function = function,
                     .stated_type = ElementType::Float,
                     .scale = reduction::Scale{1 / static_cast<double>(op.length())}});
    };
    const Term x{0};
    const Term centred = map("centre", Sub, x, mean_of("mean", x, ReduceFunction::Add));
    const Term variance = mean_of("variance", centred, ReduceFunction::SquareAdd);
    Term y =
        map("normalise", Mul, centred, map("normalise", InverseSqrt, variance, {}, op.epsilon()));
    for (std::size_t i = 1; i < op.inputs().size(); ++i) {
      const Term factor = reshape(static_cast<Term>(i), op.aligned_shape(i));
      y = i == 1 ? map("scale", Mul, y, factor) : map("bias", Add, y, factor);
    }
  }
};

template <class Op>
std::unique_ptr<Operation> read_along_axis(const Field& op, const OpContext& context) {
  return std::make_unique<Op>(op, context);
}

}  // namespace

std::vector<OpKind> normalising_kinds() {
  return {{.name = "softmax",
           .keys = {"axis"},
           .input_count = {1, 1},
           .type_rule = TypeRule::Floating,
           .read = read_along_axis<Softmax>,
           .plan = make_plan<SoftmaxPlan>},
          {.name = "layer_norm",
           .keys = {"axis", "epsilon"},
           .input_count = {1, 3},
           .type_rule = TypeRule::Floating,
           .read = read_along_axis<LayerNorm>,
           .plan = make_plan<LayerNormPlan>}};
}

}  // namespace tilesim
