#include "models/compiler/planners/planner.hpp"

#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

using Layouts = std::span<const Layout* const>;

std::vector<SharedLayout> viewed(const ReshapeAttributes& reshape, Layouts inputs) {
  return {share(reshaped(*inputs.front(), reshape.shape))};
}

std::vector<SharedLayout> viewed(const TransposeAttributes& transpose, Layouts inputs) {
  return {share(transposed(*inputs.front(), transpose.permutation))};
}

std::vector<SharedLayout> viewed(const SliceAttributes& slice, Layouts inputs) {
  return {share(sliced(*inputs.front(), slice.axis, slice.range))};
}

std::vector<SharedLayout> viewed(const SplitAttributes& split, Layouts inputs) {
  const auto [first, rest] = split.slices_of(inputs.front()->shape);
  return {viewed(first, inputs).front(), viewed(rest, inputs).front()};
}

std::vector<SharedLayout> viewed(const ConcatAttributes& concat, Layouts inputs) {
  return {share(concatenated(inputs, concat.axis))};
}

std::vector<SharedLayout> viewed(const ExpandAttributes& expand, Layouts inputs) {
  const Layout& input = *inputs.front();
  return {share(broadcast(input, broadcast_with(input.shape, expand.shape)))};
}

class ViewPlan final : public OpPlan {
 public:
  ViewPlan(PlanRequests unit, TileSet tiles) {
    const PlanRequest& member = unit.front();
    const auto& view = dynamic_cast<const View&>(*member.operation);
    OpLayouts& own = members.emplace_back();
    std::vector<const Layout*> layouts;
    for (std::size_t i = 0; i < member.inputs.size(); ++i) {
      const SharedLayout& placed = member.inputs[i];
      own.inputs.push_back({or_linear(placed, view.input_types()[i], tiles)});
      layouts.push_back(own.inputs.back().layout.get());
    }
    own.results = std::visit([&](const auto& attributes) { return viewed(attributes, layouts); },
                             view.attributes());
  }

  void lower(std::span<OpTensors> tensors, Builder& /*builder*/) const override {
    OpTensors& own = tensors.front();
    Tensor result{nullptr, own.inputs.front().type, {}};
    for (const Tensor& input : own.inputs) {
      result.variables.insert(result.variables.end(), input.variables.begin(),
                              input.variables.end());
    }
    own.results.clear();
    for (const SharedLayout& layout : members.front().results) {
      result.layout = layout;
      own.results.push_back(result);
    }
  }
};

}  // namespace

PlanCandidates plan_view(PlanRequests requests, const PlanTarget& target) {
  return sole_candidate(std::make_shared<ViewPlan>(requests, target.tiles));
}

}  // namespace tilesim::compiler
