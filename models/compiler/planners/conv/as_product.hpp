#pragma once

#include "models/compiler/planners/conv/choice.hpp"
#include "models/compiler/planners/dense/choice.hpp"
#include "models/compiler/planners/planner.hpp"

/// A convolution as a dense product. The batch and the image's positions flatten into m, and the
/// window's taps expand into k, beside the input channels.
namespace tilesim::compiler::conv {

/// A candidate, with the cycles by which it is ranked against those of the other form.
struct RankedCandidate {
  Cycles cycles;
  PlanCandidate candidate;
  Bytes widened_weights;  ///< See `dense::WideningNeeds`.
};

/// Whether a layer is *flat*: each pixel is in exactly one window, as with a 1 x 1 kernel. The
/// image can then be the product's operand with no expansion.
bool is_flat(const Layer& layer);

/// Whether the product form is worth pricing as well as the windowed kernels.
bool is_worth_expanding(const Layer& layer);

/// The best plans in product form. `types` is a product of which only the types are filled in.
std::vector<RankedCandidate> product_candidates(const Problem& problem, const dense::Product& types,
                                                const SearchOptions& options,
                                                const PlanTarget& target);

}  // namespace tilesim::compiler::conv
