#pragma once

#include "models/compiler/gradients/writer.hpp"
#include "models/compiler/ir/graph.hpp"
#include "models/compiler/ops/lookup.hpp"

namespace tilesim::compiler {

/// The interface through which a gradient rule sees one forward op, and adds its backward ops.
class GradientContext : public GradientWriter {
 public:
  /// The forward op's operation, without its casts.
  virtual const Operation& operation() const = 0;
  template <class Kind>
  const Kind& operation_as() const {
    return dynamic_cast<const Kind&>(operation());
  }

  /// The number of the forward op's inputs, including its own weights.
  virtual std::size_t input_count() const = 0;
  virtual TensorType input_type(std::size_t input) const = 0;

  /// An input or a result of the forward op. Asking for one keeps it in memory or has it
  /// recomputed.
  virtual ValueId input(std::size_t input) = 0;
  virtual ValueId result(std::size_t result = 0) = 0;

  /// The gradient of the loss with respect to a result. It is zeros if the loss does not depend on
  /// it.
  virtual ValueId gradient(std::size_t result = 0) = 0;

  /// Whether an input depends on a trained weight, and so needs its gradient.
  virtual bool needs(std::size_t input) const = 0;

  /// Adds a term to an input's gradient. The term is cast to the input's type, and summed over the
  /// axes along which the input was broadcast.
  virtual void give(std::size_t input, ValueId gradient) = 0;
  /// Adds a term that covers only a range of one axis of the input.
  virtual void give_range(std::size_t input, Count axis, Interval range, ValueId gradient) = 0;
  /// Adds a term that covers only the slices that a lookup picked. They are scattered straight into
  /// the sum so far, since a whole table of zeros would be large.
  virtual void give_slices(std::size_t input, const ScatterAttributes& scatter, ValueId indices,
                           ValueId slices) = 0;

  /// Records that a product computes the gradient of one of a matmul's operands, so that the two
  /// can be planned to suit each other.
  virtual void mark_operand_gradient(std::size_t /*operand*/, ValueId /*product*/) {}

  /// A tensor of given values, such as indices.
  virtual ValueId constant(const Array& values) = 0;
};

}  // namespace tilesim::compiler
