#pragma once

#include <functional>

#include "models/compiler/planners/dense/choice.hpp"
#include "models/compiler/planners/planner.hpp"

/// Weights are stored in a narrow type to save memory. A tile that reads only its own weights would
/// lose that saving, and more, if it widened them all at once. It must take them in serial rounds.
namespace tilesim::compiler::dense {

/// The memory that a plan needs on its fullest tile.
struct WideningNeeds {
  Bytes temporaries;
  /// The temporaries that it would not have if the weights were stored wide.
  Bytes widened_weights;
};

/// A function that searches with some options, and returns what the best plan needs.
using NeedsOfBest = std::function<WideningNeeds(const SearchOptions&)>;

/// The options, with a bound on temporaries that keeps half of what the narrow type saves. They are
/// unchanged if the quickest plan does so already, if its weights are too few to matter, or if the
/// user has raised the bound. `product` gives the types.
SearchOptions keeping_saving(SearchOptions options, const Product& product,
                             const PlanRequest& request, const PlanTarget& target,
                             const NeedsOfBest& needs_of_best);

}  // namespace tilesim::compiler::dense
