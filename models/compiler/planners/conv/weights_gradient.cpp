#include "models/compiler/planners/conv/weights_gradient.hpp"

#include <algorithm>

#include "models/compiler/planners/conv/as_product.hpp"
#include "models/compiler/planners/conv/cost.hpp"
#include "models/compiler/planners/conv/expansion.hpp"
#include "models/compiler/planners/dense/product_plan.hpp"
#include "models/compiler/planners/dense/report.hpp"
#include "models/compiler/planners/search_helpers.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler::conv {
namespace {

/// The numbers of equal parts, down and across, into which the window is cut. To save memory, the
/// parts are expanded and multiplied one at a time.
using TapRounds = std::array<Count, 2>;

/// The ways to cut the window, with the fewest rounds first.
std::vector<TapRounds> tap_rounds_to_try(const Layer& layer) {
  std::vector<TapRounds> options{{1, 1}};
  for (std::size_t axis = 0; axis < layer.slides.size() && !is_flat(layer); ++axis) {
    const Count taps = layer.slides.at(axis).taps;
    TapRounds rounds = options.back();
    for (rounds.at(axis) = 2; rounds[0] * rounds[1] <= dense::most_rounds; ++rounds.at(axis)) {
      if (taps % rounds.at(axis) == 0) {
        options.push_back(rounds);
      }
    }
  }
  return options;
}

/// The layer with only the taps of one round. The rounds go through the window row by row.
Layer taps_of_round(Layer layer, TapRounds rounds, Count round) {
  const TapRounds position{round / rounds[1], round % rounds[1]};
  for (std::size_t axis = 0; axis < rounds.size(); ++axis) {
    kernels::Slide& slide = layer.slides.at(axis);
    slide.taps /= rounds.at(axis);
    slide.pad_before -= position.at(axis) * slide.taps * slide.dilation;
    slide.pad_after = slide.place_of(slide.output - 1, slide.taps - 1) + 1 - slide.input;
  }
  return layer;
}

/// Converts a layout of [groups, m, k] to the axes that an `Expansion` fills.
Layout positions_as_windows(const Layer& layer, Layout operand) {
  const auto& [down, across] = layer.slides;
  const Shape split{layer.groups, down.taps,   across.taps,  layer.inputs,
                    layer.batch,  down.output, across.output};
  return unfolded(std::move(operand), split, std::array<Count, 7>{4, 0, 3, 5, 1, 6, 2});
}

/// Converts a layout of [groups, n, k] to the axes of the layer's result.
Layout positions_as_result(const Layer& layer, Layout operand) {
  const auto& [down, across] = layer.slides;
  Layout split = reshaped(std::move(operand),
                          {layer.groups, layer.outputs, layer.batch, down.output, across.output});
  return reshaped(transposed(std::move(split), std::array<Count, 5>{2, 0, 1, 3, 4}),
                  result_of(layer).shape);
}

/// Converts each round's layout of [groups, m, n] to the weights' own axes, and joins the rounds.
Layout products_as_weights(const Layer& round, TapRounds rounds, Layout product) {
  const auto& [down, across] = round.slides;
  Layout split = reshaped(std::move(product),
                          {round.groups, down.taps, across.taps, round.inputs, round.outputs});
  const Layout part =
      reshaped(transposed(std::move(split), std::array<Count, 5>{0, 4, 3, 1, 2}),
               {round.groups * round.outputs, round.inputs, down.taps, across.taps});
  const Layout row = concatenated(std::vector<const Layout*>(rounds[1], &part), 3);
  return concatenated(std::vector<const Layout*>(rounds[0], &row), 2);
}

/// The price of expanding the image. It arrives with its channels innermost, so the receivers
/// transpose it.
CopyPrice price_of_transposing(const Layer& layer, Bytes stored, const dense::Prices& prices) {
  const ExchangePrices& exchange = prices.exchange_prices();
  const Cycles copying =
      prices.model() == CostModel::Vendor
          ? exchange.copying_elements(stored.count() / size_of(layer.type), layer.type, true)
          : exchange.copying_in_pieces(stored, vector_word_bytes);
  return {exchange.fixed() + exchange.streaming(stored), copying};
}

Estimate estimate_in_rounds(const Layer& layer, TapRounds rounds, const dense::Prices& prices,
                            const dense::Choice& choice) {
  Estimate product = prices.estimate(choice);
  if (is_flat(layer)) {
    return product;
  }
  const Bytes stored = prices.stored_bytes_of_a(choice);
  Breakdown round;
  price_of_transposing(layer, stored, prices)
      .add_to(round, phase::expand, prices.exchange_prices());
  round.add(product.cycles);
  Estimate estimate{{}, stored + std::max(product.temp_bytes, stored)};
  estimate.cycles.add(round, rounds[0] * rounds[1]);
  return estimate;
}

class WeightsGradientPlan final : public dense::ProductPlan {
 public:
  WeightsGradientPlan(const Layer& layer, TapRounds rounds, const dense::Prices& prices,
                      const dense::Choice& choice, const PlanTarget& target)
      : ProductPlan(prices, choice, layer.type, target), m_layer(layer) {
    const auto as_dy = [this](Layout operand) {
      return positions_as_result(m_layer, std::move(operand));
    };
    const Layer round = taps_of_round(layer, rounds, 0);
    members.push_back({{image_requirement(rounds, target.tiles), take_requirement(Side::B, as_dy)},
                       {share(products_as_weights(round, rounds, take_result()))},
                       facts_of(prices.product(), choice, prices.model())});
    PlanFacts& facts = members.front().facts;
    facts.emplace(facts.begin(), "form", std::string(is_flat(layer) ? "flat" : "expanded"));
    facts.emplace_back("serial_taps", std::vector{rounds[0], rounds[1]});
    estimate = estimate_in_rounds(layer, rounds, prices, choice);
    compute_sets *= rounds[0] * rounds[1];
    shrinkable_bytes = estimate.temp_bytes;
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const StorageId storage = builder.tensor_storage(own.name);
    std::vector<VariableId> sums;
    const auto add_product = [&](const Tensor& windows) {
      std::ranges::copy(multiply({windows, own.inputs[1]}, storage, builder),
                        std::back_inserter(sums));
    };
    if (m_expansions.empty()) {
      add_product(own.inputs[0]);
    }
    for (const Expansion& expansion : m_expansions) {
      add_product(expansion.lower(own.inputs[0], builder));
    }
    own.results = {{members.front().results.front(), m_layer.result_type(), std::move(sums)}};
  }

 private:
  InputRequirement image_requirement(TapRounds rounds, TileSet tiles) {
    if (is_flat(m_layer)) {
      return take_requirement(Side::A, [this](Layout operand) {
        return reshaped(positions_as_windows(m_layer, std::move(operand)), image_shape(m_layer));
      });
    }
    const SharedLayout windows =
        share(positions_as_windows(taps_of_round(m_layer, rounds, 0), take_layout(Side::A)));
    for (Count round = 0; round < rounds[0] * rounds[1]; ++round) {
      m_expansions.emplace_back(taps_of_round(m_layer, rounds, round), windows);
    }
    return m_expansions.front().requirement(product_plan().tiling.choice().kernel.k_grain, tiles);
  }

  Layer m_layer;
  std::vector<Expansion> m_expansions;  ///< One for each round. A flat layer has none.
};

dense::Prices prices_of_round(const Problem& problem, TapRounds rounds, const PlanRequest& request,
                              const PlanTarget& target) {
  constexpr Count filters_axis = 0;
  constexpr Count channels_axis = 1;
  const Layer round = taps_of_round(problem.layer, rounds, 0);
  const dense::Product sizes{
      .groups = round.groups,
      .m = round.inputs * round.taps(),
      .k = element_count({round.batch, round.slides[0].output, round.slides[1].output}),
      .n = round.outputs,
      .output = round.result_type(),
      .options = round.options};
  dense::Surroundings surroundings =
      dense::surroundings_of(target.neighbours, channels_axis, filters_axis);
  // Both operands have their channels innermost, and the product needs the positions there.
  surroundings.is_a_computed = surroundings.is_b_computed = true;
  return {dense::with_types(sizes, request, problem.partials, target.machine), target.machine,
          problem.search.cost_model, surroundings};
}

/// The options with the memory bound lowered by the size of the expanded image, but by at most
/// half.
SearchOptions beside_expansion(SearchOptions options, const dense::Product& product,
                               const PlanTarget& target) {
  const Bytes expanded =
      bytes_of(product.input, element_count({product.groups, product.m, product.k}));
  const Count on_a_tile = expanded.count() / target.tiles.size;
  const double share =
      static_cast<double>(on_a_tile) / static_cast<double>(target.machine.tile.memory.count());
  options.memory_proportion -= std::min(share, options.memory_proportion / 2);
  return options;
}

}  // namespace

PlanCandidates weights_gradient_candidates(const Problem& problem, const PlanRequest& request,
                                           const PlanTarget& target) {
  const Layer& layer = problem.layer;
  const SearchOptions options = within_limit(problem.search, target);
  const Bytes bound = bytes_allowed(options.memory_proportion, target.machine.tile.memory);
  const auto bytes_or_bound = [&](const PlanCandidate& plan) {
    return std::max(plan.estimate.temp_bytes, bound);
  };
  PlanCandidates candidates;
  for (const TapRounds rounds : tap_rounds_to_try(layer)) {
    const dense::Prices prices = prices_of_round(problem, rounds, request, target);
    const SearchOptions own =
        is_flat(layer) ? options : beside_expansion(options, prices.product(), target);
    for (const dense::Choice& choice :
         best_choices(prices, own, target.machine, target.tiles.size, problem.candidates)) {
      const auto make_plan = [layer, rounds, prices, choice, target] {
        return std::make_shared<WeightsGradientPlan>(layer, rounds, prices, choice, target);
      };
      candidates.push_back({estimate_in_rounds(layer, rounds, prices, choice), make_plan});
    }
    std::ranges::stable_sort(candidates, {}, bytes_or_bound);
    if (bytes_or_bound(candidates.front()) == bound) {
      break;  // More rounds would only add cycles.
    }
  }
  return candidates;
}

}  // namespace tilesim::compiler::conv
