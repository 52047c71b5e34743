// GELU is x (1 + g) / 2, where the gate g is erf(x / sqrt 2) or tanh(sqrt(2 / pi) (x + 0.044715
// x^3)). Exporters group those products in many ways, so the ops are multiplied out before they are
// compared.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "models/compiler/ops/reference.hpp"
#include "sim/input/onnx/rewriter.hpp"

namespace tilesim::input::onnx {
namespace {

/// The coefficient of each pair of powers, of x and of the gate.
using Polynomial = std::map<std::pair<Count, Count>, double>;

Polynomial polynomial_product(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [left, left_factor] : a) {
    for (const auto& [right, right_factor] : b) {
      product[{left.first + right.first, left.second + right.second}] += left_factor * right_factor;
    }
  }
  return product;
}

Polynomial constant_polynomial(double value) {
  return {{{0, 0}, value}};
}

/// Multiplies out ops on x, the gate and numbers, and notes the ops that it passes.
struct PolynomialReader {
  /// Enough for sqrt(2 / pi) * (x + 0.044715 * x * x * x).
  static constexpr Count most_nested_ops = 5;

  Term x = nullptr;
  Term gate = nullptr;
  Terms absorbed{};

  std::optional<Polynomial> read(Term term, Count depth = 0) {
    if (term == x || term == gate) {
      return Polynomial{{term == x ? std::pair(1, 0) : std::pair(0, 1), 1}};
    }
    if (const std::optional<double> number = number_in(term)) {
      return constant_polynomial(*number);
    }
    if (term->inputs.size() != 2 || depth == most_nested_ops) {
      return std::nullopt;
    }
    absorbed.push_back(term);
    const std::optional<Polynomial> a = read(term->inputs[0], depth + 1);
    const std::optional<Polynomial> b = a ? read(term->inputs[1], depth + 1) : std::nullopt;
    return b ? combined(*term, *a, *b) : std::nullopt;
  }

  static std::optional<Polynomial> combined(const Value& op, Polynomial a, const Polynomial& b) {
    constexpr double cube = 3;
    const std::optional<double> number = number_in(op.inputs[1]);
    if (op.kind == "add") {
      for (const auto& [powers, factor] : b) {
        a[powers] += factor;
      }
      return a;
    }
    if (op.kind == "mul") {
      return polynomial_product(a, b);
    }
    if (op.kind == "div" && number.value_or(0) != 0) {
      return polynomial_product(a, constant_polynomial(1 / *number));
    }
    if (op.kind == "pow" && number == cube) {
      return polynomial_product(a, polynomial_product(a, a));
    }
    return std::nullopt;
  }
};

/// A model's constants are rounded, to its type or to a few digits. They may be off by a part of
/// what the check allows one op.
bool agrees(const std::optional<Polynomial>& given, const Polynomial& wanted, ElementType type) {
  constexpr double part_of_allowance = 0.25;
  const double tolerance = part_of_allowance * compiler::tolerance_of(type);
  const auto is_near = [&](const auto& a, const auto& b) {
    return a.first == b.first && std::abs(a.second - b.second) <= tolerance * b.second;
  };
  return given && std::ranges::equal(*given, wanted, is_near);
}

Polynomial argument_of_gate(bool is_tanh) {
  constexpr double cubic = 0.044715;
  const double slope = std::sqrt(2 / std::numbers::pi);
  return is_tanh ? Polynomial{{{1, 0}, slope}, {{3, 0}, slope * cubic}}
                 : Polynomial{{{1, 0}, 1 / std::numbers::sqrt2}};
}

std::optional<Replacement> as_gelu(Term op, Term x, Term gate) {
  const Polynomial gated{{{1, 0}, 0.5}, {{1, 1}, 0.5}};
  const bool is_tanh = gate->kind == "tanh";
  const ElementType type = op->type.element;
  PolynomialReader reader{x, gate, {gate}};
  if (x->type != op->type || !agrees(reader.read(op), gated, type) ||
      !agrees(reader.read(gate->inputs.front()), argument_of_gate(is_tanh), type)) {
    return std::nullopt;
  }
  std::erase(reader.absorbed, op);
  return Replacement{reader.absorbed, "gelu", {x}, {{"approximate", is_tanh}}};
}

/// The values from which the last few sums and products before an op make it.
Terms operands_behind(Term op) {
  constexpr Count most_ops = 3;  // The gate is behind a sum and two products.
  Terms found{op};
  std::size_t next = 0;
  for (Count depth = 0; depth < most_ops; ++depth) {
    for (const std::size_t end = found.size(); next < end; ++next) {
      const Value& term = *found[next];
      if (term.kind == "mul" || term.kind == "div" || term.kind == "add") {
        found.insert(found.end(), term.inputs.begin(), term.inputs.end());
      }
    }
  }
  return {found.begin() + 1, found.end()};
}

}  // namespace

std::optional<Replacement> find_gelu(const RewriteContext& /*context*/, Term op) {
  const Terms operands = operands_behind(op);
  for (Term gate : operands) {
    if (gate->kind != "erf" && gate->kind != "tanh") {
      continue;
    }
    for (Term x : operands) {
      if (std::optional<Replacement> gelu = as_gelu(op, x, gate)) {
        return gelu;
      }
    }
  }
  return std::nullopt;
}

std::optional<Replacement> find_silu(const RewriteContext& /*context*/, Term op) {
  for (std::size_t i = 0; op->kind == "mul" && i < op->inputs.size(); ++i) {
    Term gate = op->inputs[i];
    Term x = op->inputs[1 - i];
    if (gate->kind == "sigmoid" && gate->inputs.front() == x) {
      return Replacement{{gate}, "silu", {x}};
    }
  }
  return std::nullopt;
}

}  // namespace tilesim::input::onnx
