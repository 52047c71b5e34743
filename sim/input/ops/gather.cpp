#include "models/compiler/ops/gather.hpp"

#include "models/compiler/ops/lookup.hpp"
#include "models/compiler/ops/top_k.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

compiler::Indexing read_indexing(const Field& op, const ReadContext& context) {
  const Shape& shape = context.inputs.front().shape;
  compiler::Indexing indexing{read_axis_key(op, shape)};
  const TensorType& type = context.inputs[compiler::indices_input];
  const std::optional<Array> stored =
      is_integer(type.element) ? context.stored_values(compiler::indices_input) : std::nullopt;
  // A stream's file begins with the first step's.
  for (Count i = 0; stored && i < type.elements(); ++i) {
    const auto given = static_cast<Count>(stored->get(i));
    indexing.expected.push_back(given < 0 ? given + shape[indexing.axis] : given);
  }
  return indexing;
}

compiler::SharedOperation read_listed_gather(const Field& op, const ReadContext& context) {
  const Shape& shape = context.inputs.front().shape;
  const Count axis = read_axis_key(op, shape);
  const Count size = shape[axis];
  std::vector<Count> indices;
  const Field listed =
      op.require("indices", "list them, as in indices: [3, 0, 3], or give them as a second input");
  for (const Field& item : listed.items()) {
    indices.push_back((item.integer(-size, size - 1) + size) % size);
  }
  if (indices.empty()) {
    listed.refuse("there are none", "list one or more");
  }
  const compiler::GatherAttributes attributes{axis, std::move(indices),
                                              read_cost_model_or_vendor(op, context.defaults)};
  return operation_at(op, attributes, context);
}

compiler::SharedOperation read_gather(const Field& op, const ReadContext& context) {
  if (context.inputs.size() == 1) {
    return read_listed_gather(op, context);
  }
  if (const std::optional<Field> listed = op.find("indices")) {
    listed->refuse("the second input gives the indices already", "leave one of the two out");
  }
  if (const std::optional<Field> model = op.find("cost_model")) {
    model->refuse("a gather by a tensor of indices has only one estimate", "leave the key out");
  }
  return operation_at(op, compiler::LookupAttributes{read_indexing(op, context)}, context);
}

compiler::SharedOperation read_scatter(const Field& op, const ReadContext& context) {
  const std::optional<Field> function = op.find("fn");
  const bool adds = function && function->choice<bool>({{"set", false}, {"add", true}});
  return operation_at(op, compiler::ScatterAttributes{read_indexing(op, context), adds}, context);
}

compiler::SharedOperation read_top_k(const Field& op, const ReadContext& context) {
  const Shape& shape = context.inputs.front().shape;
  const Count axis = read_axis_key(op, shape, -1);
  const Count k = op.require("k", "say how many to keep, as in k: 2").integer(1, shape[axis]);
  return operation_at(op, compiler::TopKAttributes{k, axis}, context);
}

}  // namespace

std::vector<OpKind> indexing_kinds() {
  return {{.name = "gather",
           .keys = {"axis", "indices", "cost_model"},
           .input_count = {1, 2},
           .read = read_gather},
          {.name = "scatter", .keys = {"axis", "fn"}, .input_count = {3, 3}, .read = read_scatter},
          {.name = "top_k",
           .keys = {"k", "axis"},
           .input_count = {1, 1},
           .results = {"", "indices"},
           .read = read_top_k}};
}

}  // namespace tilesim::input
