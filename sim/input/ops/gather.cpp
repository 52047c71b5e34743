#include "models/compiler/ops/gather.hpp"

#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

compiler::SharedOperation read_gather(const Field& op, const ReadContext& context) {
  const Shape& shape = context.inputs.front().shape;
  const Count axis = read_axis_key(op, shape);
  const Count size = shape[axis];
  std::vector<Count> indices;
  const Field listed = op.require("indices", "list them, as in indices: [3, 0, 3]");
  for (const Field& item : listed.items()) {
    indices.push_back((item.integer(-size, size - 1) + size) % size);
  }
  if (indices.empty()) {
    listed.refuse("there are none", "list one or more");
  }
  return operation_at(op, compiler::GatherAttributes{axis, std::move(indices)}, context);
}

}  // namespace

OpKind gather_kind() {
  return {
      .name = "gather", .keys = {"axis", "indices"}, .input_count = {1, 1}, .read = read_gather};
}

}  // namespace tilesim::input
