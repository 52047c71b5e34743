#pragma once

#include "models/compiler/ir/builder.hpp"

namespace tilesim::compiler {

/// An op that a pass adds on behalf of another, such as the concat that joins its slices.
struct AuxiliaryOp {
  std::string part;  ///< The part name, which follows the name of the op that it serves.
  std::vector<ValueId> inputs;
  std::optional<ValueId> result{};  ///< The value that it defines, if that exists already.
};

/// Adds an auxiliary op, and returns its result. It takes the name, context and slice of the op
/// that it serves, and its cycles are charged to that op.
template <class Attributes>
ValueId add_auxiliary_op(ir::Builder& builder, const Op& served, const AuxiliaryOp& auxiliary,
                         const Attributes& attributes) {
  Op op{served.name, served.family, served.origin, auxiliary.part};
  op.inputs = auxiliary.inputs;
  op.listed = served.listed;
  op.is_auxiliary = true;
  op.context = served.context;
  op.slice = served.slice;
  op.signature = auxiliary.part;
  const ValueId result = auxiliary.result ? *auxiliary.result
                                          : builder.add_value({.name = op.name, .slice = op.slice});
  op.results = {result};
  builder.add_op_with(std::move(op), attributes);
  return result;
}

/// Adds `op` as a copy or an update. Its result is a new value with the name and type of its first
/// input, and is returned.
ValueId add_move(Graph& graph, Op op, OpCategory category, std::vector<ValueId> inputs);

/// An op that is to copy a result, as yet without operands. It has the result's name and slice, and
/// the family and origin of its producer.
Op copy_op_for(const Graph& graph, ValueId result, const ExecutionContext& context,
               std::string signature);

}  // namespace tilesim::compiler
