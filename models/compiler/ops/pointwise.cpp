#include <cmath>
#include <limits>
#include <numbers>

#include <fmt/core.h>

#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/keys.hpp"
#include "models/compiler/ops/table.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"

namespace tilesim {
namespace {

double plain_gelu_gate(double x) {
  constexpr double cubic = 0.044715;
  return (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + cubic * x * x * x))) / 2;
}

double plain_pick(PointwiseFunction function, double a, double b, double c) {
  using enum PointwiseFunction;
  switch (function) {
    case Max:
      return std::isunordered(a, b) ? a + b : std::max(a, b);
    case Min:
      return std::isunordered(a, b) ? a + b : std::min(a, b);
    case Equal:
      return static_cast<double>(a == b);
    case Less:
      return static_cast<double>(a < b);
    case Where:
      return a == 0 ? c : b;
    case Clip:
      return std::min(std::max(a, b), c);
    default:
      return a;
  }
}

/// This shares no arithmetic with the vertex, so that the two can check each other.
double plain_value(PointwiseFunction function, double a, double b, double c) {
  using enum PointwiseFunction;
  constexpr double nudge = 1e-5;
  switch (function) {
    case Add:
      return a + b;
    case Sub:
      return a - b;
    case Mul:
      return a * b;
    case Div:
      return a / b;
    case ReluGrad:
      return a > 0 ? b : 0;
    case GeluGrad:
      return b * (plain_gelu_gate(a) +
                  a * (plain_gelu_gate(a + nudge) - plain_gelu_gate(a - nudge)) / (2 * nudge));
    case Relu:
      return std::max(a, 0.0);
    case Gelu:
      return a * plain_gelu_gate(a);
    case Sigmoid:
      return 1 / (1 + std::exp(-a));
    case Tanh:
      return std::tanh(a);
    case Exp:
      return std::exp(a);
    case Sqrt:
      return std::sqrt(a);
    case Pow:
      return std::pow(a, b);
    case Erf:
      return std::erf(a);
    case ExactGelu:
      return a * (1 + std::erf(a / std::numbers::sqrt2)) / 2;
    default:
      return plain_pick(function, a, b, c);
  }
}

/// Of 32-bit integers, whose products and powers wrap long after they outgrow a double's 53 bits.
double plain_wrapped_value(PointwiseFunction function, double a, double b) {
  const auto base = static_cast<std::uint32_t>(std::llround(a));
  const auto other = static_cast<std::uint32_t>(std::llround(b));
  if (function == PointwiseFunction::Mul) {
    return base * other;
  }
  std::uint32_t power = 1;
  for (int bit = std::numeric_limits<std::uint32_t>::digits - 1; bit >= 0; --bit) {
    power *= power * (((other >> bit) & 1U) != 0 ? base : 1);
  }
  return power;
}

double plain_integer_value(PointwiseFunction function, ElementType type, double a, double b,
                           double c) {
  using enum PointwiseFunction;
  if ((function == Div && b == 0) || (function == Pow && a == 0 && b < 0)) {
    return 0;
  }
  const bool may_wrap = !is_64_bit(type) && (function == Mul || (function == Pow && b > 0));
  return may_wrap ? plain_wrapped_value(function, a, b) : plain_value(function, a, b, c);
}

class Pointwise final : public Operation {
 public:
  explicit Pointwise(pointwise::Request request) : m_request(std::move(request)) {}

  const pointwise::Request& request() const { return m_request; }
  std::vector<TensorType> result_types() const override { return {m_request.output}; }

  bool reads_whole(std::size_t /*input*/) const override { return true; }

  Count flops() const override {
    const bool casts = m_request.function == PointwiseFunction::Cast;
    return is_floating(m_request.output.element) && !casts ? m_request.output.elements() : 0;
  }

  std::optional<Slicing> slicing(std::size_t input, Count axis) const override {
    std::vector<Shape> shapes;
    for (const pointwise::Input& operand : m_request.inputs) {
      shapes.push_back(operand.type.shape);
    }
    return broadcast_slicing(shapes, m_request.output.shape, input, axis);
  }

  Reference evaluate(Arrays inputs) const override {
    using enum PointwiseFunction;
    const PointwiseFunction function = m_request.function;
    const TensorType& type = m_request.output;
    const std::vector<double> a = broadcast_values(*inputs.front(), type.shape);
    const auto operand = [&](std::size_t i) {
      return i < inputs.size() ? broadcast_values(*inputs[i], type.shape)
                               : std::vector(a.size(), m_request.constants.at(i - 1));
    };
    const std::vector<double> b = operand(1);
    const std::vector<double> c = function == Where || function == Clip ? operand(2) : b;
    const bool exact =
        function == Relu || function == ReluGrad || (only_picks(function) && function != Cast);
    Reference result{Array(type), 0, exact ? 0 : allowance_of(type.element)};
    for (Count i = 0; i < std::ssize(a); ++i) {
      result.values.set(i, is_integer(type.element)
                               ? plain_integer_value(function, type.element, a[i], b[i], c[i])
                               : plain_value(function, a[i], b[i], c[i]));
    }
    if (function == Add || function == Sub || function == Gelu || function == ExactGelu ||
        function == GeluGrad) {
      result.magnitude = root_mean_square(*inputs.back());
    }
    return result;
  }

 private:
  pointwise::Request m_request;
};

constexpr TypeRule type_rule_of(PointwiseFunction function) {
  using enum PointwiseFunction;
  if (only_picks(function)) {
    return function == Cast ? TypeRule::AsGiven : TypeRule::Picking;
  }
  const bool takes_integers = function == Add || function == Sub || function == Mul ||
                              function == Div || function == Pow || function == Relu;
  return takes_integers ? TypeRule::Arithmetic : TypeRule::Floating;
}

ElementType common_type(ElementType a, ElementType b) {
  if (a != b && !(is_float_or_half(a) && is_float_or_half(b))) {
    throw InputError(fmt::format("its inputs are {} and {}", name_of(a), name_of(b)),
                     "cast one to the other's dtype");
  }
  return a == b ? a : ElementType::Float;
}

Shape broadcast_with(const Field& op, const Shape& a, const Shape& b) {
  const std::optional<Shape> shape = broadcast_shape(a, b);
  if (!shape) {
    op.refuse(fmt::format("shapes {} and {} do not broadcast", bracketed(a), bracketed(b)),
              "from the last axis back, each pair of sizes must be equal or include a 1");
  }
  return *shape;
}

/// Of the inputs that it computes with: a condition is none.
ElementType working_type(const Field& op, PointwiseFunction function,
                         std::span<const OpInput> inputs) {
  using enum PointwiseFunction;
  if (function == Where && inputs.front().type.element != ElementType::Bool) {
    op.refuse(fmt::format("its condition is {}", name_of(inputs.front().type.element)),
              "cast it to bool");
  }
  const ElementType type =
      common_type(inputs[function == Where ? 1 : 0].type.element, inputs.back().type.element);
  if (!only_picks(function) && !is_integer(type)) {
    require_float_or_half(type);
  }
  return type;
}

/// The keys that only some functions have.
void read_own_keys(const Field& op, const OpContext& context, pointwise::Request& request) {
  using enum PointwiseFunction;
  if (request.function == Equal || request.function == Less) {
    request.output.element = ElementType::Bool;
  } else if (request.function == Clip) {
    const auto bound = [&](const char* key, double otherwise) {
      return op.find(key) ? op.find(key)->number() : otherwise;
    };
    request.constants = {bound("min", -HUGE_VAL), bound("max", HUGE_VAL)};
  } else if (op.find("approximate") && !read_flag(op, "approximate")) {
    request.function = ExactGelu;
  } else if (request.function == Cast && op.require("op", {}).text() == "expand") {
    const Shape shape =
        read_sizes(op.require("shape", "give the shape to fill, as in shape: [4, 64]"));
    request.output.shape =
        broadcast_with(op, request.output.shape, context.sliced_result.value_or(shape));
  } else if (request.function == Cast) {
    request.output.element = op.require("dtype", "name the type to cast to").element_type();
  }
}

template <PointwiseFunction function>
std::unique_ptr<Operation> read_pointwise(const Field& op, const OpContext& context) {
  pointwise::Request request{function, {}, {}};
  for (const OpInput& input : context.inputs) {
    request.output.shape = broadcast_with(op, request.output.shape, input.type.shape);
    request.inputs.push_back({input.type});
  }
  request.output.element = working_type(op, function, context.inputs);
  read_own_keys(op, context, request);
  return std::make_unique<Pointwise>(std::move(request));
}

class PointwisePlan final : public UnitPlan {
 public:
  PointwisePlan(std::span<const Member> unit, const Machine& machine, TileSet tiles) {
    const Member& member = unit.front();
    pointwise::Request request = dynamic_cast<const Pointwise&>(*member.operation).request();
    for (std::size_t i = 0; i < request.inputs.size(); ++i) {
      request.inputs[i].layout = member.inputs[i];
      request.inputs[i].expendable = member.expendable[i];
    }
    m_plan = pointwise::plan(request, tiles);
    add_estimate(estimate, m_plan, m_phases, machine);
    compute_sets = 1;
    members.push_back({{}, {m_plan.output}, {{"in_place", m_plan.kernel.in_place}}});
    members.front().in_place_of = m_plan.overwritten;
    for (const SharedLayout& layout : m_plan.inputs) {
      members.front().inputs.push_back({.layout = layout, .priced = true});
    }
  }

  void lower(std::span<MemberTensors> tensors, Builder& builder) const override {
    MemberTensors& own = tensors.front();
    own.results = {
        pointwise::lower(m_plan, own.inputs, m_phases, builder.tensor_storage(own.name), builder)};
  }

 private:
  pointwise::PhaseNames m_phases{"broadcast", "compute"};
  pointwise::Plan m_plan;
};

template <PointwiseFunction function>
OpKind pointwise_kind(std::string_view name, Words keys = {}) {
  return {.name = name,
          .keys = std::move(keys),
          .input_count = {operand_count(function), operand_count(function)},
          .type_rule = type_rule_of(function),
          .read = read_pointwise<function>,
          .plan = make_plan<PointwisePlan>};
}

}  // namespace

std::vector<OpKind> pointwise_kinds() {
  using enum PointwiseFunction;
  return {pointwise_kind<Add>("add"),
          pointwise_kind<Sub>("sub"),
          pointwise_kind<Mul>("mul"),
          pointwise_kind<Div>("div"),
          pointwise_kind<Relu>("relu"),
          pointwise_kind<Gelu>("gelu", {"approximate"}),
          pointwise_kind<Erf>("erf"),
          pointwise_kind<Pow>("pow"),
          pointwise_kind<Max>("max"),
          pointwise_kind<Min>("min"),
          pointwise_kind<Clip>("clip", {"min", "max"}),
          pointwise_kind<Equal>("equal"),
          pointwise_kind<Less>("less"),
          pointwise_kind<Where>("where"),
          pointwise_kind<Cast>("expand", {"shape"}),
          pointwise_kind<Sigmoid>("sigmoid"),
          pointwise_kind<Tanh>("tanh"),
          pointwise_kind<Exp>("exp"),
          pointwise_kind<Sqrt>("sqrt"),
          pointwise_kind<ReluGrad>("relu_grad"),
          pointwise_kind<GeluGrad>("gelu_grad"),
          pointwise_kind<Cast>("cast", {"dtype"})};
}

}  // namespace tilesim
