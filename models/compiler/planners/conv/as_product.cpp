#include "models/compiler/planners/conv/as_product.hpp"

#include <algorithm>

#include "models/compiler/planners/conv/bias.hpp"
#include "models/compiler/planners/conv/cost.hpp"
#include "models/compiler/planners/conv/expansion.hpp"
#include "models/compiler/planners/conv/plan.hpp"
#include "models/compiler/planners/dense/product_plan.hpp"
#include "models/compiler/planners/dense/report.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler::conv {
namespace {

/// Converts a layout of [groups, m, k] to [batch, groups, channels, rows, taps down, columns, taps
/// across], less the axes of size 1.
Layout operand_as_windows(const Layer& layer, Layout operand) {
  const auto& [down, across] = layer.slides;
  const Shape split{layer.groups, layer.batch, down.output, across.output,
                    down.taps,    across.taps, layer.inputs};
  return unfolded(std::move(operand), split, std::array<Count, 7>{1, 0, 6, 2, 4, 3, 5});
}

/// Converts a layout of [groups, n, k] to the weights' own axes.
Layout operand_as_weights(const Layer& layer, Layout operand) {
  const auto& [down, across] = layer.slides;
  const Shape split{layer.groups, layer.outputs, down.taps, across.taps, layer.inputs};
  return reshaped(unfolded(std::move(operand), split, std::array<Count, 5>{0, 1, 4, 2, 3}),
                  {layer.groups * layer.outputs, layer.inputs, down.taps, across.taps});
}

/// Converts a layout of [groups, m, n] to the result's own axes.
Layout product_as_result(const Layer& layer, Layout product) {
  const auto& [down, across] = layer.slides;
  const Shape split{layer.groups, layer.batch, down.output, across.output, layer.outputs};
  return reshaped(unfolded(std::move(product), split, std::array<Count, 5>{1, 0, 4, 2, 3}),
                  result_of(layer).shape);
}

/// The part of the expanded image that one tile stores. It is a range of the tile's slice, which is
/// ordered by block of k, then by position, and then within the block.
ExpandedShare expanded_share(const Layer& layer, const dense::Product& product,
                             const dense::Choice& choice, Bytes stored) {
  const auto& [down, across] = layer.slides;
  const Count block = choice.kernel.k_grain;
  const Count blocks = std::max<Count>(stored.count() / (block * size_of(layer.type)), 1);
  const Count positions = std::min(blocks, ceil_div(product.m, choice.partition().front()));
  const Count taps = ceil_div(ceil_div(blocks, positions) * block, layer.inputs) + 1;
  return {stored,
          block,
          {ceil_div(positions, across.output), std::min(positions, across.output)},
          {std::min(ceil_div(taps, across.taps) + 1, down.taps), std::min(taps, across.taps)}};
}

Estimate estimate_as_product(const Layer& layer, const dense::Prices& prices,
                             const dense::Choice& choice, Count tiles) {
  Estimate product = prices.estimate(choice);
  if (layer.spread() > 1) {
    price_of_spreading(layer, choice.kernel.column_grain, tiles, prices)
        .add_to(product.cycles, phase::spread, prices.exchange_prices());
  }
  if (is_flat(without_gaps(layer))) {
    return product;
  }
  const Bytes stored = prices.stored_bytes_of_a(choice);
  Estimate estimate{{}, product.temp_bytes + stored};
  price_of_expanding(layer, expanded_share(layer, prices.product(), choice, stored), tiles, prices)
      .add_to(estimate.cycles, phase::expand, prices.exchange_prices());
  estimate.cycles.add(product.cycles);
  return estimate;
}

class ProductFormPlan final : public dense::ProductPlan {
 public:
  ProductFormPlan(const Problem& problem, const dense::Prices& prices, const dense::Choice& choice,
                  const PlanTarget& target)
      : ProductPlan(prices, choice, problem.layer.type, target),
        m_layer(without_gaps(problem.layer)) {
    const auto as_weights = [this](Layout operand) {
      return as_given_weights(m_layer, operand_as_weights(m_layer, std::move(operand)));
    };
    m_result = share(product_as_result(m_layer, take_result()));
    if (problem.layer.spread() > 1) {
      m_spreading.emplace(problem.layer, choice.kernel.column_grain, target.tiles);
    }
    members.push_back({{image_requirement(target.tiles), take_requirement(Side::B, as_weights)},
                       {m_spreading ? m_spreading->result() : m_result},
                       facts_of(prices.product(), choice, prices.model())});
    PlanFacts& facts = members.front().facts;
    facts.emplace(facts.begin(), "form", std::string(is_flat(m_layer) ? "flat" : "expanded"));
    estimate = estimate_as_product(problem.layer, prices, choice, target.tiles.size);
    shrinkable_bytes = prices.footprint(choice, target.tiles.size);
    if (problem.has_bias) {
      m_bias.emplace(*this, result_of(m_layer), target);
    }
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const StorageId storage = builder.tensor_storage(own.name);
    const Tensor image = m_expansion ? m_expansion->lower(own.inputs[0], builder) : own.inputs[0];
    const StorageId sums = m_spreading ? builder.temporary_storage("sums") : storage;
    Tensor result{m_result, m_layer.result_type(), multiply({image, own.inputs[1]}, sums, builder)};
    if (m_spreading) {
      result = m_spreading->lower(result, storage, builder);
    }
    own.results = {m_bias ? m_bias->lower(result, own.inputs[2], storage, builder) : result};
  }

 private:
  InputRequirement image_requirement(TileSet tiles) {
    if (is_flat(m_layer)) {
      return take_requirement(Side::A, [this](Layout operand) {
        return reshaped(operand_as_windows(m_layer, std::move(operand)), image_shape(m_layer));
      });
    }
    m_expansion.emplace(m_layer, share(operand_as_windows(m_layer, take_layout(Side::A))));
    return m_expansion->requirement(product_plan().tiling.choice().kernel.k_grain, tiles);
  }

  Layer m_layer;
  std::optional<Spreading> m_spreading;
  std::optional<Expansion> m_expansion;  ///< Empty for a flat layer.
  SharedLayout m_result;
  std::optional<Bias> m_bias;
};

}  // namespace

bool is_flat(const Layer& layer) {
  return layer.has_weights() && std::ranges::all_of(layer.slides, [](const kernels::Slide& slide) {
           const bool is_dense = slide.dilation == 1 || slide.taps == 1;
           const bool adjoin = slide.stride == slide.taps || slide.output == 1;
           const bool is_plain = slide.spread == 1 && (!slide.is_flipped || slide.taps == 1);
           return is_dense && adjoin && is_plain && slide.pad_before == 0 && slide.pad_after == 0 &&
                  slide.output * slide.taps == slide.input;
         });
}

bool is_worth_expanding(const Layer& layer) {
  const bool is_depthwise = layer.groups > 1 && layer.inputs == 1;
  const Layer packed = without_gaps(layer);
  return layer.has_weights() && !is_depthwise && packed.spread() == 1 &&
         (is_flat(packed) || has_few_copies(packed));
}

std::vector<RankedCandidate> product_candidates(const Problem& problem, const dense::Product& types,
                                                const SearchOptions& options,
                                                const PlanTarget& target) {
  constexpr Count channels_axis = 1;
  constexpr Count columns_axis = 3;
  const Layer layer = without_gaps(problem.layer);
  dense::Product product = types;
  product.groups = layer.groups;
  product.m = element_count({layer.batch, layer.slides[0].output, layer.slides[1].output});
  product.k = checked_product(layer.inputs, layer.taps());
  product.n = layer.outputs;
  dense::Surroundings surroundings =
      dense::surroundings_of(target.neighbours, columns_axis, channels_axis);
  surroundings.is_a_computed = surroundings.is_a_computed || !is_flat(layer);
  // Transposed weights must be copied from the forward op's layout, just as a computed operand is.
  surroundings.is_b_computed = surroundings.is_b_computed || layer.is_transposed;
  const dense::Prices prices(product, target.machine, options.cost_model, surroundings);
  // The estimate's `expand` phase has the copy into an expanded image, so the ranking must not
  // count that copy again. The windowed form is ranked in the same way.
  surroundings.is_a_computed = surroundings.is_a_computed && is_flat(layer);
  const dense::Prices ranking(product, target.machine, options.cost_model, surroundings);

  std::vector<RankedCandidate> candidates;
  for (const dense::Choice& choice :
       best_choices(prices, options, target.machine, target.tiles.size, problem.candidates)) {
    Estimate estimate = estimate_as_product(problem.layer, prices, choice, target.tiles.size);
    const Cycles cycles = ranking.cycles(choice) + estimate.cycles.of(phase::expand);
    const auto make_plan = [problem, prices, choice, target] {
      return std::make_shared<ProductFormPlan>(problem, prices, choice, target);
    };
    candidates.push_back(
        {cycles, {std::move(estimate), make_plan}, prices.widened_weights(choice)});
  }
  return candidates;
}

}  // namespace tilesim::compiler::conv
