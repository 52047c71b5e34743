#pragma once

#include "models/compiler/ir/operation.hpp"
#include "models/compiler/ops/search_options.hpp"
#include "models/tensor/sparse_matrix.hpp"
#include "sim/input/settings/quantity.hpp"

namespace tilesim::input {

class SparseWeightsReader;

/// What reading an op may depend on, beside its keys.
struct ReadContext {
  compiler::TensorTypes inputs;
  std::string part{};  ///< Which of the op's parts is read, if it has several.
  /// For one of several parts: the type to which the inputs of them all are widened.
  std::optional<ElementType> common_type{};
  Count tiles = 0;  ///< How many of a chip's tiles compute, and so can be named.
  Count seed = 0;
  Count replicas = 1;
  compiler::OpDefaults defaults{};
  SparseWeightsReader* sparse_weights = nullptr;  ///< Shared by all the ops of a workload.
  /// Reads an input's values, if they come from a file.
  std::function<std::optional<Array>(std::size_t input)> stored_values = [](std::size_t) {
    return std::nullopt;
  };
};

/// A part of a listed op that is scheduled on its own, such as one pass of a sparse layer.
struct OpPart {
  std::string name;           ///< Its result is called OP.NAME, or OP if this is empty.
  std::vector<Count> inputs;  ///< Positions among the inputs that the op lists.
};

/// How one kind of op is written in a workload: a row of the table of ops.
struct OpKind {
  std::string_view name;
  Words keys{};         ///< Its own keys, beside those that every op has.
  Words tensor_keys{};  ///< Keys that may name a tensor, which is appended to the inputs.
  Bounds input_count;
  Words results{""};  ///< Each result is called OP.NAME, or OP if its name here is empty.
  /// Names of the weights that the op creates itself. Only the first can be trained.
  Words own_weights{};
  std::vector<OpPart> (*parts)(const Field& op) = nullptr;  ///< Null for an op of one part.
  /// Turns the keys into attributes, and those into an operation.
  std::function<compiler::SharedOperation(const Field& op, const ReadContext& context)> read{};
};

/// "op.suffix", or "op" if the suffix is empty.
inline std::string qualified_name(const std::string& op, std::string_view suffix) {
  return suffix.empty() ? op : op + "." + std::string(suffix);
}

/// Makes an operation, and blames the op's line for inputs that do not suit it.
template <class Attributes>
compiler::SharedOperation operation_at(const Field& op, const Attributes& attributes,
                                       const ReadContext& context) {
  return blaming(op.origin(), op.path(),
                 [&] { return make_operation(attributes, context.inputs); });
}

}  // namespace tilesim::input
