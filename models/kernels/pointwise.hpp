#pragma once

#include <array>
#include <memory>

#include "models/kernels/pointwise_function.hpp"
#include "models/program/vertex.hpp"
#include "models/tensor/box.hpp"

namespace tilesim::kernels {

/// One value for the output, and then one for each input.
template <class Value>
using PerOperand = std::array<Value, 4>;

struct PointwiseKernel {
  PointwiseFunction function{};
  PerOperand<ElementType> types{};
  /// An update function's c0 and c1. For other functions, operands that follow the inputs.
  std::array<double, 2> constants{};
  bool in_place = false;  ///< The output overwrites an input.

  Count operands() const { return 1 + operand_count(function); }
  Count half_operands() const;
  /// The type of the vectors in the loop's registers.
  ElementType vector_type() const;
  /// The elements that one iteration of the loop processes.
  Count lanes() const;
  bool operator==(const PointwiseKernel&) const = default;
};

/// A loop that walks all the operands at once. A stride of 0 broadcasts.
struct PointwiseLoop {
  Count count = 0;
  PerOperand<Count> strides{};

  bool operator==(const PointwiseLoop&) const = default;
};

using PointwiseLoops = SmallVector<PointwiseLoop, 2>;

/// A nest of loops over some elements of the output, and the matching elements of the inputs.
struct Segment {
  PerOperand<VariableId> variables{};
  PerOperand<Count> offsets{};
  PointwiseLoops loops{};  ///< Slowest first. There is at least one.
};

/// All that one tile does for a pointwise op.
struct PointwiseTask {
  PointwiseKernel kernel;
  std::vector<Segment> segments;
};

/// A supervisor vertex, whose workers divide the vectors.
std::unique_ptr<Vertex> make_vertex(PointwiseTask task);

struct PointwiseFigures;

/// The same, with `figures_of(task.kernel)` looked up once for a whole compute set.
std::unique_ptr<Vertex> make_vertex(PointwiseTask task, const PointwiseFigures& figures);

}  // namespace tilesim::kernels
