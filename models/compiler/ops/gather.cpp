// Picks slices by indices that are known when the program is built.
#include <fmt/core.h>

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/ops/keys.hpp"
#include "models/compiler/ops/table.hpp"
#include "models/compiler/planners/exchange_price.hpp"
#include "models/tensor/views.hpp"

namespace tilesim {
namespace {

class Gather final : public Operation {
 public:
  Gather(const Field& op, TensorType given_input) : input(std::move(given_input)) {
    axis = read_axis_key(op, input.shape);
    const Count size = input.shape[axis];
    const Field listed = op.require("indices", "list them, as in indices: [3, 0, 3]");
    for (const Field& item : listed.items()) {
      indices.push_back((item.integer(-size, size - 1) + size) % size);
    }
    if (indices.empty()) {
      listed.refuse("there are none", "list one or more");
    }
  }

  TensorType result() const {
    TensorType type = input;
    type.shape[axis] = std::ssize(indices);
    return type;
  }
  std::vector<TensorType> result_types() const override { return {result()}; }
  Count flops() const override { return 0; }

  std::optional<Slicing> slicing(std::size_t /*input*/, Count cut) const override {
    return cut == axis ? std::nullopt : std::optional(Slicing{{cut}, cut});
  }

  /// The rows of an embedding are its tokens.
  std::optional<Count> new_batch_axis() const override {
    return axis == 0 ? std::optional(axis) : std::nullopt;
  }

  Reference evaluate(Arrays inputs) const override {
    Reference reference{Array(result())};
    const Count inner = row_major_strides(input.shape)[axis];
    const Count picks = std::ssize(indices);
    for (Count i = 0; i < reference.values.size(); ++i) {
      const Count line = i / inner / picks * input.shape[axis] + indices[i / inner % picks];
      reference.values.copy_element(i, *inputs[0], line * inner + i % inner);
    }
    return reference;
  }

  TensorType input;
  Count axis = 0;
  std::vector<Count> indices;
};

class GatherPlan final : public UnitPlan {
 public:
  GatherPlan(std::span<const Member> unit, const Machine& machine, TileSet tiles) {
    const auto& op = dynamic_cast<const Gather&>(*unit.front().operation);
    const SharedLayout& placed = unit.front().inputs.front();
    const SharedLayout table = or_linear(placed, op.input, tiles);
    m_picked = share(picked(*table, op.axis, op.indices));
    members.push_back({{{table}}, {share(linear_layout(op.result(), tiles))}, {}});
    ExchangePrices(machine).add_rearrangement(estimate, phase, *m_picked,
                                              *members.front().results.front(), op.input.element);
  }

  void lower(std::span<MemberTensors> tensors, Builder& builder) const override {
    MemberTensors& own = tensors.front();
    const Tensor& table = own.inputs.front();
    own.results = {builder.add_tensor(members.front().results.front(), table.type,
                                      builder.tensor_storage(own.name))};
    rearrange(builder, {m_picked, table.type, table.variables}, own.results.front(), phase);
  }

 private:
  static constexpr const char* phase = "gather";
  SharedLayout m_picked;
};

}  // namespace

OpKind gather_kind() {
  return {.name = "gather",
          .keys = {"axis", "indices"},
          .input_count = {1, 1},
          .read = [](const Field& op, const OpContext& context) -> std::unique_ptr<Operation> {
            return std::make_unique<Gather>(op, context.inputs.front().type);
          },
          .plan = make_plan<GatherPlan>};
}

}  // namespace tilesim
