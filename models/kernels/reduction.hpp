#pragma once

#include <memory>

#include "models/kernels/reduce_function.hpp"
#include "models/kernels/reduction_region.hpp"
#include "models/program/vertex.hpp"

namespace tilesim::kernels {

/// The kinds of reduction vertex, each specialised for one arrangement of the partials.
enum class Specialisation : std::uint8_t {
  Continuous,     ///< Each output reduces one run, and the runs follow each other.
  SingleInput,    ///< One output, one run, no scale and no update.
  Strided,        ///< Vectors of outputs, over evenly spaced rows.
  StridedOuter,   ///< Like `Strided`, with the rows in evenly spaced groups.
  ScalarRegions,  ///< Any slices, one output at a time.
  General,        ///< Any slices, in vectors of outputs.
};

inline constexpr auto specialisation_names = std::to_array<std::string_view>(
    {"continuous", "single_input", "strided", "strided_outer", "scalar_regions", "general"});

/// The largest count that a vertex can hold, in its 16-bit fields.
inline constexpr Count largest_vertex_count = 65'535;

/// The task of one worker's reduction vertex. ScalarRegions and General take any regions. The other
/// kinds take one regular region, in the arrangement that they need.
struct ReductionTask {
  Specialisation kind{};
  ReduceParameters parameters;
  std::vector<ReductionRegion> regions;
};

std::unique_ptr<Vertex> make_vertex(ReductionTask task);

}  // namespace tilesim::kernels
