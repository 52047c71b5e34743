#include <bit>

#include "models/compiler/planners/reduction/cost.hpp"
#include "models/kernels/general_reduction.hpp"

// The figures are worker cycles, from PopLibs's cycle estimators. The corrected prices adjust them
// to the counts of its assembly code. docs/reductions.md has a table of both.
namespace tilesim::compiler::reduction {
namespace {

Count scale_price(const kernels::ReduceParameters& parameters) {
  constexpr Count loading = 2;
  return parameters.scale ? loading : 0;
}

/// The cost of an update, for each block of outputs.
Count update_price(const kernels::ReduceParameters& parameters) {
  constexpr Count floats = 2;
  constexpr Count halves = 4;
  if (!parameters.update) {
    return 0;
  }
  return parameters.output == ElementType::Half ? halves : floats;
}

/// The elements in a vector. PopLibs prices integers as floats, although their code is scalar.
Count priced_lanes(const kernels::ReduceParameters& parameters) {
  return lanes_of(parameters.input == ElementType::Half ? ElementType::Half : ElementType::Float);
}

/// The cost of loading `vectors` vectors, and combining them with the result.
Count vectors_price(Count vectors, const kernels::ReduceParameters& parameters,
                    const TilePrices& tile) {
  const Count bytes = vectors * vector_word_bytes;
  return tile.reducing(kernels::is_sum(parameters.function) ? tile.accumulating(bytes)
                                                            : tile.streaming(bytes));
}

/// The slow instructions of `log_add`.
Count log_add_price(ElementType type, Count elements, const TilePrices& tile) {
  return tile.slow(SlowOp::Exp, type, elements) + tile.slow(SlowOp::Log, type, elements);
}

/// A compiled loop over a run of `log_add`, which works in floats.
Count scalar_log_add_price(Count elements, const TilePrices& tile) {
  constexpr Count bundles = 11;
  return elements * bundles + log_add_price(ElementType::Float, elements, tile);
}

Count continuous_price(const kernels::ReductionRegion& region,
                       const kernels::ReduceParameters& parameters, const TilePrices& tile) {
  constexpr Count fixed = 17;
  constexpr Count per_output = 12;
  const Count loop =
      parameters.function == kernels::ReduceFunction::LogAdd
          ? scalar_log_add_price(region.inner, tile)
          : vectors_price(ceil_div(region.inner, priced_lanes(parameters)), parameters, tile);
  // A quirk of PopLibs: the vertex stores the number of outputs minus one, and the estimator uses
  // that as the number.
  const Count outputs = region.width - 1;
  return fixed + outputs * (per_output + update_price(parameters) + loop);
}

Count single_input_price(const kernels::ReductionRegion& region, const TilePrices& tile) {
  constexpr Count fixed = 17;
  constexpr Count unrolled = 4;
  const Count tail = region.inner % unrolled;
  return fixed + tile.reducing(tile.accumulating((region.inner - tail) * word_bytes)) + tail;
}

/// The cost of starting and storing one block of outputs in a strided vertex.
Count strided_block_price(const kernels::ReduceParameters& parameters) {
  constexpr Count float_sum = 8;
  constexpr Count half_sum = 11;
  constexpr Count half_to_float_sum = 10;
  constexpr Count float_extreme = 7;
  constexpr Count half_extreme = 11;
  const bool halves = parameters.input == ElementType::Half;
  if (kernels::is_extreme(parameters.function)) {
    return halves ? half_extreme : float_extreme;
  }
  // PopLibs's estimator leaves out the stores of a half square_add, so it costs the same as floats.
  if (!halves || parameters.function == kernels::ReduceFunction::SquareAdd) {
    return float_sum;
  }
  return parameters.output == ElementType::Half ? half_sum : half_to_float_sum;
}

Count strided_price(const kernels::ReductionRegion& region,
                    const kernels::ReduceParameters& parameters, const TilePrices& tile) {
  constexpr Count fixed = 16;
  constexpr Count per_group = 2;
  constexpr Count log_add_row = 5;
  const Count rows = region.rows();
  const Count loop =
      parameters.function == kernels::ReduceFunction::LogAdd
          ? rows * (log_add_row + log_add_price(parameters.input, priced_lanes(parameters), tile))
          : vectors_price(rows, parameters, tile);
  const Count groups = region.regular()->groups;
  const Count per_block =
      strided_block_price(parameters) + update_price(parameters) + groups * per_group + loop;
  return fixed + (groups > 1 ? 1 : 0) + region.width / priced_lanes(parameters) * per_block;
}

/// The width of a block of a general vertex. The accumulators of a sum take two vectors at once.
Count vectors_per_block(const kernels::ReduceParameters& parameters) {
  return kernels::is_sum(parameters.function) ? 2 : 1;
}

/// The costs at each level of the loops of a general vertex.
struct GeneralPrices {
  Count region;
  Count block;
  Count row;  ///< For each row, apart from loading its vectors.
};

GeneralPrices general_prices(const kernels::ReduceParameters& parameters) {
  constexpr GeneralPrices float_sum{28, 11, 7};
  constexpr GeneralPrices half_sum{30, 15, 7};
  constexpr GeneralPrices half_to_float_sum{30, 11, 7};
  constexpr GeneralPrices float_other{26, 8, 5};
  constexpr GeneralPrices half_other{28, 12, 5};
  if (parameters.input != ElementType::Half) {
    return kernels::is_sum(parameters.function) ? float_sum : float_other;
  }
  if (!kernels::is_sum(parameters.function)) {
    return half_other;
  }
  return parameters.output == ElementType::Half ? half_sum : half_to_float_sum;
}

Count general_price(const kernels::ReductionTask& task, const TilePrices& tile) {
  constexpr Count fixed = 33;
  constexpr Count per_slice = 10;
  constexpr Count leftover_setup = 7;
  constexpr Count leftover_row = 6;
  const kernels::ReduceParameters& parameters = task.parameters;
  const GeneralPrices prices = general_prices(parameters);
  const Count vectors = vectors_per_block(parameters);
  const Count lanes = priced_lanes(parameters) * vectors;
  const Count per_row = prices.row + vectors_price(vectors, parameters, tile);
  Count cycles = fixed;
  for (const kernels::ReductionRegion& region : task.regions) {
    const kernels::GeneralShape shape = kernels::GeneralShape::of(region);
    const Count per_pass = update_price(parameters) + shape.slices * per_slice;
    const Count blocks = shape.width / lanes * (prices.block + per_pass + shape.rows * per_row);
    // Columns that do not fill a block take one pass for each bit that is set in their number.
    const Count leftovers = std::popcount(static_cast<std::uint64_t>(shape.width % lanes)) *
                            (leftover_setup + per_pass + shape.rows * leftover_row);
    cycles += shape.regions * (prices.region + blocks + leftovers);
  }
  return cycles;
}

/// The price of a general vertex that has no assembly code, for which PopLibs only guesses.
Count guessed_price(const kernels::ReductionTask& task, const TilePrices& tile) {
  constexpr Count fixed = 31;
  constexpr Count per_region = 8;
  constexpr Count per_slice = 22;
  constexpr Count logical_element = 25;
  constexpr Count log_add_bundles = 27;
  const Count log_add_element = log_add_bundles + log_add_price(ElementType::Float, 1, tile);
  const Count per_element = task.parameters.function == kernels::ReduceFunction::LogAdd
                                ? log_add_element
                                : logical_element;
  Count cycles = fixed;
  for (const kernels::ReductionRegion& region : task.regions) {
    const kernels::GeneralShape shape = kernels::GeneralShape::of(region);
    cycles +=
        shape.regions * (per_region + shape.slices * per_slice) + region.elements() * per_element;
  }
  return cycles;
}

Count unscaled_price(const kernels::ReductionTask& task, const TilePrices& tile) {
  const kernels::ReduceParameters& parameters = task.parameters;
  switch (task.kind) {
    case kernels::Specialisation::Continuous:
      return continuous_price(task.regions.front(), parameters, tile);
    case kernels::Specialisation::SingleInput:
      return single_input_price(task.regions.front(), tile);
    case kernels::Specialisation::Strided:
    case kernels::Specialisation::StridedOuter:
      return strided_price(task.regions.front(), parameters, tile);
    default:
      const bool guessed = parameters.input == ElementType::Bool ||
                           parameters.function == kernels::ReduceFunction::LogAdd;
      return guessed ? guessed_price(task, tile) : general_price(task, tile);
  }
}

/// Unlike PopLibs's estimate, this counts every output, at the cycles that the assembly takes.
Count corrected_continuous(const kernels::ReductionRegion& region,
                           const kernels::ReduceParameters& parameters, const TilePrices& tile) {
  constexpr Count fixed = 6;
  constexpr Count float_output = 12;
  constexpr Count half_output = 20;
  // The extra cost of a run that does not end on a whole vector.
  constexpr Count ragged_floats = 3;
  constexpr Count ragged_halves = 6;
  constexpr Count integer_element = 3;
  const Count lanes = priced_lanes(parameters);
  const bool halves = parameters.input == ElementType::Half;
  Count loop = vectors_price(region.inner / lanes, parameters, tile);
  if (region.inner % lanes != 0) {
    loop += halves ? ragged_halves : ragged_floats;
  }
  if (parameters.function == kernels::ReduceFunction::LogAdd) {
    loop = scalar_log_add_price(region.inner, tile);
  } else if (!is_floating(parameters.input)) {
    loop = region.inner * integer_element;
  }
  const Count finish = halves ? half_output : float_output;
  return fixed + region.width * (finish + update_price(parameters) + loop);
}

/// PopLibs's estimate is 6 cycles too high on entry, and 2 too high for each block.
Count corrected_strided(const kernels::ReductionRegion& region,
                        kernels::ReduceParameters parameters, const TilePrices& tile) {
  constexpr Count entry_excess = 6;
  constexpr Count block_excess = 2;
  if (parameters.function == kernels::ReduceFunction::SquareAdd) {
    parameters.function = kernels::ReduceFunction::Add;
  }
  return strided_price(region, parameters, tile) - entry_excess -
         region.width / priced_lanes(parameters) * block_excess;
}

/// The cycles to add to PopLibs's price of one row of a general vertex. That price ignores the
/// row's width and alignment.
Count row_correction(const kernels::GeneralShape& shape,
                     const kernels::ReduceParameters& parameters) {
  constexpr Count misaligned_halves = 4;
  constexpr Count float_sum_excess = 2;
  constexpr Count float_other_excess = 1;
  constexpr Count lone_column_excess = 2;
  const bool is_sum = kernels::is_sum(parameters.function);
  Count per_block = is_sum ? -float_sum_excess : -float_other_excess;
  if (parameters.input == ElementType::Half) {
    const bool is_aligned =
        shape.rows == shape.slices || fills(parameters.input, shape.width, vector_word_bytes);
    per_block = is_aligned ? 0 : misaligned_halves;
  }
  const Count blocks = shape.width / (priced_lanes(parameters) * vectors_per_block(parameters));
  return blocks * per_block - shape.width % 2 * lone_column_excess;
}

Count corrected_general(const kernels::ReductionTask& task, const TilePrices& tile) {
  constexpr Count entry_excess = 9;
  const kernels::ReduceParameters& parameters = task.parameters;
  if (!is_floating(parameters.input) || parameters.function == kernels::ReduceFunction::LogAdd) {
    return guessed_price(task, tile);
  }
  Count cycles = general_price(task, tile) - entry_excess;
  for (const kernels::ReductionRegion& region : task.regions) {
    const kernels::GeneralShape shape = kernels::GeneralShape::of(region);
    cycles += shape.regions * shape.rows * row_correction(shape, parameters);
  }
  return cycles;
}

}  // namespace

Count corrected_vertex(const kernels::ReductionTask& task, const TilePrices& tile) {
  const Count scale = scale_price(task.parameters);
  switch (task.kind) {
    case kernels::Specialisation::Continuous:
    case kernels::Specialisation::SingleInput:
      return scale + corrected_continuous(task.regions.front(), task.parameters, tile);
    case kernels::Specialisation::Strided:
    case kernels::Specialisation::StridedOuter:
      return scale + corrected_strided(task.regions.front(), task.parameters, tile);
    default:
      return scale + corrected_general(task, tile);
  }
}

Count estimate_vertex(const kernels::ReductionTask& task, const TilePrices& tile) {
  return unscaled_price(task, tile) + scale_price(task.parameters);
}

}  // namespace tilesim::compiler::reduction
