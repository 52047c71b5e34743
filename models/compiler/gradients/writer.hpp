#pragma once

#include <string_view>
#include <vector>

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// The interface through which the ops of a backward pass are added.
///
/// Each op gets a `part`, such as "grad_input", which names it after its forward op. The steps of
/// one formula may share a part, and are then reported as one op.
class GradientWriter {
 public:
  virtual ~GradientWriter() = default;

  virtual TensorType type_of(ValueId value) const = 0;

  /// A tensor whose elements all have one value.
  virtual ValueId filled(const TensorType& type, double value) = 0;

  /// Adds an op, and returns its results.
  virtual std::vector<ValueId> add_operation(std::string_view part,
                                             const SharedOperation& operation,
                                             const std::vector<ValueId>& inputs) = 0;

  /// Adds an op that is made from its attributes, and returns its first result.
  template <class Attributes>
  ValueId add(std::string_view part, const Attributes& attributes,
              const std::vector<ValueId>& inputs) {
    return add_operation(part, make_operation(attributes, types_of(inputs)), inputs).front();
  }

  TensorTypes types_of(const std::vector<ValueId>& values) const {
    TensorTypes types;
    for (const ValueId value : values) {
      types.push_back(type_of(value));
    }
    return types;
  }
};

}  // namespace tilesim::compiler
