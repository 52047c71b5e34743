#include "models/compiler/planners/dense/narrow_weights.hpp"

#include <algorithm>

namespace tilesim::compiler::dense {
namespace {

/// The bytes that the narrow operands save on each tile, over all the ops that share this plan.
Bytes saving_of(ElementType kernel_type, const PlanRequest& request, const PlanTarget& target) {
  Bytes saved;
  for (const std::size_t operand : {0, 1}) {
    const Count elements = request.operation->input_types()[operand].elements() / target.tiles.size;
    saved +=
        std::max(bytes_of(kernel_type, elements) - bytes_of(request.stored_type(operand), elements),
                 Bytes(0));
  }
  return saved * std::max<Count>(target.neighbours.ops, 1);
}

}  // namespace

SearchOptions keeping_saving(SearchOptions options, const Product& product,
                             const PlanRequest& request, const PlanTarget& target,
                             const NeedsOfBest& needs_of_best) {
  // Rounds cost time and code. They are not worth it for a widened copy that fits this many times
  // into a tile's memory.
  constexpr Count negligible_copies_in_memory = 64;
  constexpr double ample_proportion = 1000;
  const bool wants_quickest = options.memory_proportion > usual_memory_proportion;
  if (product.casts() == 0 || options.cost_model == CostModel::Vendor || wants_quickest) {
    return options;
  }
  // The bound is worked out from the plan that ignores memory. A larger tile then never gets a
  // tighter bound than a smaller one.
  SearchOptions ample = options;
  ample.memory_proportion = ample_proportion;
  ample.is_bound_firm = true;
  const WideningNeeds quickest = needs_of_best(ample);
  const Bytes memory = target.machine.tile.memory;
  if (quickest.widened_weights * negligible_copies_in_memory < memory) {
    return options;
  }
  const Bytes allowed(saving_of(product.input, request, target).count() / 2);
  if (quickest.widened_weights > allowed) {
    const Bytes bound = quickest.temporaries - quickest.widened_weights + allowed;
    options.memory_proportion =
        std::min(options.memory_proportion,
                 static_cast<double>(bound.count()) / static_cast<double>(memory.count()));
  }
  return options;
}

}  // namespace tilesim::compiler::dense
