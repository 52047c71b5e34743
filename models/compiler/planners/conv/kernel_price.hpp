#pragma once

#include <array>
#include <optional>

#include "models/compiler/planners/conv/choice.hpp"
#include "models/compiler/planners/dense/cost.hpp"

namespace tilesim::compiler::conv {

/// The rows and the columns of the result that a brick computes.
using BrickOutputs = std::array<Interval, 2>;

/// The kernel's cycles for a brick of `own` grains. Without the brick's `place`, it assumes that no
/// tap falls on a pad.
Cycles kernel_price(const Layer& layer, const kernels::WindowKernel& kernel, const Split& own,
                    const dense::Prices& products, const std::optional<BrickOutputs>& place = {});

/// A lower bound on `kernel_price`, for any brick with these channels and at least `positions`
/// positions.
Cycles least_kernel_price(const Layer& layer, const kernels::WindowKernel& kernel, const Split& own,
                          Count positions, const dense::Prices& products);

}  // namespace tilesim::compiler::conv
