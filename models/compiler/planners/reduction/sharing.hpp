#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "models/kernels/reduce_function.hpp"
#include "models/kernels/reduction_region.hpp"

/// How one tile's regions are divided among its workers.
namespace tilesim::compiler::reduction {

/// The part of a stage that a vertex does. A stage has one or two compute sets.
enum class Pass : std::uint8_t {
  Only,    ///< From the stage's input to its output, in the first compute set.
  First,   ///< From the input to partials, in the first compute set.
  Second,  ///< From those partials to the output, in the second.
};

/// One worker's regions.
struct Share {
  Pass pass{};
  std::vector<kernels::ReductionRegion> regions;
};

struct SharingRules {
  kernels::ReduceFunction function{};
  ElementType input{};
  ElementType partials{};
  ElementType output{};
  Count quota = 0;           ///< The workers that may be used.
  bool cut_columns = false;  ///< Wide regions are first cut by column among the workers.
  Bytes tile_memory;
};

/// The workers that a group of `members` may use, when `requests` merge into `groups`.
Count worker_quota(Count members, Count requests, Count groups, Count workers);

/// Divides a tile's regions among its workers. `new_partials` makes a variable of a given size, to
/// hold results between the two compute sets.
std::vector<Share> share_work(std::vector<kernels::ReductionRegion> regions,
                              const SharingRules& rules,
                              const std::function<VariableId(Count)>& new_partials);

}  // namespace tilesim::compiler::reduction
