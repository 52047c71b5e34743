#include "models/compiler/planners/views/append.hpp"

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/planners/exchange_price.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

class AppendPlan final : public OpPlan {
 public:
  AppendPlan(const PlanRequest& concat, const SharedLayout& whole, const PlanTarget& target) {
    const auto& view = dynamic_cast<const View&>(*concat.operation);
    const Count axis = std::get<ConcatAttributes>(view.attributes()).axis;
    const ExchangePrices prices(target.machine);
    OpLayouts& own = members.emplace_back();
    Interval side;
    for (std::size_t i = 0; i < concat.inputs.size(); ++i) {
      const TensorType& type = view.input_types()[i];
      side = {side.end, side.end + type.shape[axis]};
      m_places.push_back(share(sliced(*whole, axis, side)));
      own.inputs.push_back(
          {i == 0 ? m_places.front() : or_linear(concat.inputs[i], type, target.tiles)});
      if (i > 0) {
        prices.add_rearrangement(estimate, phase, *own.inputs.back().layout,
                                 compacted(*m_places.back()), type.element);
      }
    }
    own.results = {whole};
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const Tensor& first = own.inputs.front();
    for (std::size_t i = 1; i < own.inputs.size(); ++i) {
      rearrange(builder, own.inputs[i], {m_places[i], first.type, first.variables}, phase);
    }
    own.results = {{members.front().results.front(), first.type, first.variables}};
  }

 private:
  static constexpr const char* phase = "append";
  std::vector<SharedLayout> m_places;  ///< For each input, its part of the result's layout.
};

}  // namespace

bool is_append(const SharedOperation& operation) {
  if (view_attributes<ConcatAttributes>(operation) == nullptr) {
    return false;
  }
  const Count first = operation->input_types().front().elements();
  return first > operation->result_types().front().elements() - first;
}

std::shared_ptr<OpPlan> plan_append(const PlanRequest& concat, const SharedLayout& whole,
                                    const PlanTarget& target) {
  return std::make_shared<AppendPlan>(concat, whole, target);
}

}  // namespace tilesim::compiler
