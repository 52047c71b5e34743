#include "models/compiler/planners/planner.hpp"

#include "models/compiler/ops/window_gradient.hpp"
#include "models/compiler/planners/conv/as_product.hpp"
#include "models/compiler/planners/conv/bias.hpp"
#include "models/compiler/planners/conv/expansion.hpp"
#include "models/compiler/planners/conv/plan.hpp"
#include "models/compiler/planners/conv/pool_gradient.hpp"
#include "models/compiler/planners/conv/report.hpp"
#include "models/compiler/planners/conv/weights_gradient.hpp"
#include "models/compiler/planners/dense/narrow_weights.hpp"
#include "models/compiler/planners/dense/product_plan.hpp"
#include "models/compiler/planners/dense/report.hpp"
#include "models/compiler/planners/search_helpers.hpp"

namespace tilesim::compiler {
namespace {

/// The layer with the input type that the kernels use. An fp8 layer runs as half if the matrix unit
/// cannot take fp8.
conv::Layer as_kernels_run(conv::Layer layer, const dense::Product& types) {
  layer.type = types.input;
  return layer;
}

class WindowPlan final : public OpPlan {
 public:
  WindowPlan(const conv::Problem& problem, const dense::Product& types, const conv::Choice& choice,
             Estimate price, const PlanTarget& target)
      : m_plan(conv::plan(as_kernels_run(problem.layer, types), choice, target.tiles)) {
    OpLayouts& layouts = members.emplace_back(
        OpLayouts{{}, {m_plan.result}, facts_of(choice, problem.search.cost_model)});
    layouts.inputs.push_back(image_requirement(types.cast_from[0].has_value(), target.tiles));
    if (problem.layer.has_weights()) {
      layouts.inputs.push_back(
          {.layout = m_plan.weights, .priced = true, .padded = true, .is_cast_by_plan = true});
    }
    estimate = std::move(price);
    compute_sets = m_plan.compute_sets() + types.casts() * choice.rounds();
    notes = notes_of(types, problem.layer.type);
    shrinkable_bytes = estimate.temp_bytes;
    if (problem.has_bias) {
      m_bias.emplace(*this, result_of(problem.layer), target);
    }
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const StorageId storage = builder.tensor_storage(own.name);
    const Tensor& weights = own.inputs[m_plan.layer.has_weights() ? 1 : 0];
    const Tensor image = m_expansion ? Tensor{m_plan.halos, own.inputs[0].type,
                                              m_expansion->lower(own.inputs[0], builder).variables}
                                     : own.inputs[0];
    const Tensor result = conv::lower(m_plan, image, weights.variables, storage, builder);
    own.results = {m_bias ? m_bias->lower(result, own.inputs[2], storage, builder) : result};
  }

 private:
  InputRequirement image_requirement(bool is_cast, TileSet tiles) {
    const conv::Choice& choice = m_plan.tiling.choice();
    if (const std::optional<std::size_t> axis = choice.form.expanded_axis) {
      m_expansion.emplace(along_one_axis(m_plan.layer, *axis), share(m_plan.halos_as_windows()));
      return m_expansion->requirement(choice.kernel.input_grain, tiles);
    }
    InputRequirement image{.layout = m_plan.halos,
                           .padded = true,
                           .storage_layout = [this] { return m_plan.stored_image(); },
                           .phase = conv::phase::halo,
                           .is_cast_by_plan = true};
    if (!is_cast && may_gather_straight(m_plan.tiling.layer(), choice) &&
        has_few_users(m_plan.image_slices)) {
      image.gathered_layout = [this] { return m_plan.gathered_image(); };
    }
    return image;
  }

  conv::Plan m_plan;
  std::optional<conv::Expansion> m_expansion;
  std::optional<conv::Bias> m_bias;
};

std::vector<conv::RankedCandidate> windowed_candidates(const conv::Problem& problem,
                                                       const dense::Product& types,
                                                       const SearchOptions& options,
                                                       const PlanTarget& target) {
  constexpr Count channels_axis = 1;
  const conv::Layer layer = as_kernels_run(problem.layer, types);
  const dense::Prices products(
      types, target.machine, options.cost_model,
      dense::surroundings_of(target.neighbours, channels_axis, channels_axis));
  std::vector<conv::RankedCandidate> candidates;
  for (const conv::Choice& choice :
       conv::best_choices(layer, options.memory_proportion, products, target.machine,
                          target.tiles.size, problem.candidates)) {
    const conv::Price price(layer, choice, products, target.tiles.size);
    const auto make_plan = [problem, types, choice, estimate = price.estimate(), target] {
      return std::make_shared<WindowPlan>(problem, types, choice, estimate, target);
    };
    candidates.push_back({price.cycles(), {price.estimate(), make_plan}, price.widened_weights()});
  }
  return candidates;
}

/// The candidates of the windowed and the product form, best first.
std::vector<conv::RankedCandidate> ranked_candidates(const conv::Problem& problem,
                                                     const dense::Product& types,
                                                     const SearchOptions& options,
                                                     const PlanTarget& target) {
  const bool may_be_product = conv::is_worth_expanding(problem.layer);
  std::vector<conv::RankedCandidate> ranked;
  // For a flat layer the product form is always better, so the windowed form is not tried.
  if (!may_be_product || !conv::is_flat(conv::without_gaps(problem.layer))) {
    ranked = windowed_candidates(problem, types, options, target);
  }
  if (may_be_product) {
    std::ranges::move(conv::product_candidates(problem, types, options, target),
                      std::back_inserter(ranked));
  }
  const Bytes bound = bytes_allowed(options.memory_proportion, target.machine.tile.memory);
  // Plans within the bound come first, by cycles. The others follow, by memory.
  std::ranges::stable_sort(ranked, {}, [&](const conv::RankedCandidate& plan) {
    return std::pair(std::max(plan.candidate.estimate.temp_bytes, bound), plan.cycles);
  });
  return ranked;
}

PlanCandidates layer_candidates(const conv::Problem& problem, const PlanRequest& request,
                                const PlanTarget& target) {
  const conv::Layer& layer = problem.layer;
  const dense::Product types =
      dense::with_types({.output = layer.result_type(), .options = layer.options}, request,
                        problem.partials, target.machine);
  const auto needs_of_best = [&](const SearchOptions& options) {
    const conv::RankedCandidate best = ranked_candidates(problem, types, options, target).front();
    return dense::WideningNeeds{best.candidate.estimate.temp_bytes, best.widened_weights};
  };
  const SearchOptions options = dense::keeping_saving(within_limit(problem.search, target), types,
                                                      request, target, needs_of_best);
  PlanCandidates candidates;
  for (conv::RankedCandidate& plan : ranked_candidates(problem, types, options, target)) {
    candidates.push_back(std::move(plan.candidate));
  }
  return candidates;
}

}  // namespace

PlanCandidates plan_window(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const Window&>(*requests.front().operation);
  const WindowAttributes& window = op.attributes();
  return layer_candidates({op.layer(), window.search, window.partials, candidates_to_keep(op),
                           op.input_types().size() > 2},
                          requests.front(), target);
}

PlanCandidates plan_window_gradient(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const WindowGradient&>(*requests.front().operation);
  const WindowAttributes& window = op.attributes().window;
  conv::Problem problem{op.forward_layer(), window.search, window.partials, candidates_to_keep(op)};
  if (!problem.layer.has_weights()) {
    return conv::pool_gradient_candidates(problem, target);
  }
  if (op.is_of_weights()) {
    return conv::weights_gradient_candidates(problem, requests.front(), target);
  }
  problem.layer = problem.layer.transposed();
  return layer_candidates(problem, requests.front(), target);
}

}  // namespace tilesim::compiler
