#include "models/compiler/planners/planner.hpp"

#include "models/compiler/ops/window.hpp"
#include "models/compiler/ops/window_reference.hpp"
#include "models/compiler/planners/conv/as_product.hpp"
#include "models/compiler/planners/conv/bias.hpp"
#include "models/compiler/planners/conv/expansion.hpp"
#include "models/compiler/planners/conv/plan.hpp"
#include "models/compiler/planners/conv/report.hpp"
#include "models/compiler/planners/dense/product_plan.hpp"
#include "models/compiler/planners/search_helpers.hpp"

namespace tilesim::compiler {
namespace {

class WindowPlan final : public OpPlan {
 public:
  WindowPlan(const Window& op, const conv::Choice& choice, Estimate price, const PlanTarget& target)
      : m_op(op), m_plan(conv::plan(op.layer(), choice, target.tiles)) {
    OpLayouts& layouts = members.emplace_back(
        OpLayouts{{}, {m_plan.result}, facts_of(choice, op.attributes().search.cost_model)});
    layouts.inputs.push_back(image_requirement(target.tiles));
    if (op.layer().has_weights()) {
      layouts.inputs.push_back({.layout = m_plan.weights, .priced = true, .padded = true});
    }
    estimate = std::move(price);
    compute_sets = m_plan.compute_sets();
    shrinkable_bytes = estimate.temp_bytes;
    if (op.input_types().size() > 2) {
      m_bias.emplace(*this, result_of(op.layer()), target);
    }
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const StorageId storage = builder.tensor_storage(own.name);
    const Tensor& weights = own.inputs[m_op.layer().has_weights() ? 1 : 0];
    const Tensor image = m_expansion ? Tensor{m_plan.halos, m_plan.layer.type,
                                              m_expansion->lower(own.inputs[0], builder).variables}
                                     : own.inputs[0];
    const Tensor result = conv::lower(m_plan, image, weights.variables, storage, builder);
    own.results = {m_bias ? m_bias->lower(result, own.inputs[2], storage, builder) : result};
  }

 private:
  InputRequirement image_requirement(TileSet tiles) {
    const conv::Choice& choice = m_plan.tiling.choice();
    if (const std::optional<std::size_t> axis = choice.form.expanded_axis) {
      m_expansion.emplace(along_one_axis(m_plan.layer, *axis), m_plan.halos_as_windows());
      return m_expansion->requirement(choice.kernel.input_grain, tiles);
    }
    InputRequirement image{.layout = m_plan.halos,
                           .padded = true,
                           .storage_layout = [this] { return m_plan.image_at_rest(); },
                           .phase = conv::phase::halo};
    if (may_gather_straight(m_plan.tiling.layer(), choice) && has_few_users(m_plan.image_slices)) {
      image.gathered_layout = [this] { return m_plan.gathered_image(); };
    }
    return image;
  }

  const Window& m_op;
  conv::Plan m_plan;
  std::optional<conv::Expansion> m_expansion;
  std::optional<conv::Bias> m_bias;
};

std::vector<conv::RankedCandidate> windowed_candidates(const Window& op, const PlanTarget& target) {
  constexpr Count channels_axis = 1;
  const SearchOptions options = within_limit(op.attributes().search, target);
  const dense::Prices products =
      conv::product_model(op.layer(), target.machine, options.cost_model,
                          dense::surroundings_of(target.neighbours, channels_axis, channels_axis));
  std::vector<conv::RankedCandidate> candidates;
  for (const conv::Choice& choice :
       conv::best_choices(op.layer(), {options.memory_proportion}, products, target.machine,
                          target.tiles.size, candidates_to_keep(op))) {
    const conv::Price price(op.layer(), choice, products, target.tiles.size);
    const auto make_plan = [&op, choice, estimate = price.estimate(), target] {
      return std::make_shared<WindowPlan>(op, choice, estimate, target);
    };
    candidates.push_back({price.cycles(), {price.estimate(), make_plan}});
  }
  return candidates;
}

}  // namespace

PlanCandidates plan_window(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const Window&>(*requests.front().operation);
  const conv::Layer& layer = op.layer();
  // Only the product's kernel takes fp8, and it is always the better one for a flat layer.
  const bool is_product =
      layer.type == ElementType::Fp8 || (conv::is_flat(layer) && conv::is_worth_expanding(layer));
  std::vector<conv::RankedCandidate> ranked;
  if (!is_product) {
    ranked = windowed_candidates(op, target);
  }
  if (is_product || conv::is_worth_expanding(layer)) {
    std::ranges::move(conv::product_candidates(op, target), std::back_inserter(ranked));
  }
  const double proportion = within_limit(op.attributes().search, target).memory_proportion;
  const Bytes bound = bytes_allowed(proportion, target.machine.tile.memory);
  std::ranges::stable_sort(ranked, {}, [&](const conv::RankedCandidate& plan) {
    return std::pair(std::max(plan.candidate.estimate.temp_bytes, bound), plan.cycles);
  });
  PlanCandidates candidates;
  for (conv::RankedCandidate& plan : ranked) {
    candidates.push_back(std::move(plan.candidate));
  }
  return candidates;
}

}  // namespace tilesim::compiler
