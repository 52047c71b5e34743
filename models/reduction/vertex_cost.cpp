#include <bit>

#include "models/reduction/cost.hpp"
#include "models/vertices/general_reduction.hpp"

// The figures are those of PopLibs's cycle estimators.
namespace tilesim::reduction {
namespace {

Count scale_price(const ReduceParameters& parameters) {
  constexpr Count loading = 2;
  return parameters.scale ? loading : 0;
}

/// Per block of outputs.
Count update_price(const ReduceParameters& parameters) {
  constexpr Count floats = 2;
  constexpr Count halves = 4;
  if (!parameters.update) {
    return 0;
  }
  return parameters.output == ElementType::Half ? halves : floats;
}

/// Integers are priced as if they had the floats' assembly.
Count priced_lanes(const ReduceParameters& parameters) {
  return lanes_of(parameters.input == ElementType::Half ? ElementType::Half : ElementType::Float);
}

Count continuous_price(const ReductionRegion& region, const ReduceParameters& parameters) {
  constexpr Count fixed = 17;
  constexpr Count per_output = 12;
  constexpr Count log_add_per_element = 20;
  const Count loop = parameters.function == ReduceFunction::LogAdd
                         ? region.inner * log_add_per_element
                         : ceil_div(region.inner, priced_lanes(parameters));
  // The vertex stores its count less one, and the estimator takes that for the count.
  const Count outputs = region.width - 1;
  return fixed + outputs * (per_output + update_price(parameters) + loop);
}

Count single_input_price(const ReductionRegion& region) {
  constexpr Count fixed = 17;
  constexpr Count unrolled = 4;
  constexpr Count per_turn = 2;
  return fixed + region.inner / unrolled * per_turn + region.inner % unrolled;
}

Count strided_block_price(const ReduceParameters& parameters) {
  constexpr Count float_sum = 8;
  constexpr Count half_sum = 11;
  constexpr Count half_to_float_sum = 10;
  constexpr Count float_extreme = 7;
  constexpr Count half_extreme = 11;
  const bool halves = parameters.input == ElementType::Half;
  if (is_extreme(parameters.function)) {
    return halves ? half_extreme : float_extreme;
  }
  // The estimator forgets the stores of a half square_add, which leaves the floats' figure.
  if (!halves || parameters.function == ReduceFunction::SquareAdd) {
    return float_sum;
  }
  return parameters.output == ElementType::Half ? half_sum : half_to_float_sum;
}

Count strided_price(const ReductionRegion& region, const ReduceParameters& parameters) {
  constexpr Count fixed = 16;
  constexpr Count per_group = 2;
  constexpr Count float_log_add_row = 23;
  constexpr Count half_log_add_row = 13;
  Count per_row = 1;
  if (parameters.function == ReduceFunction::LogAdd) {
    per_row = parameters.input == ElementType::Half ? half_log_add_row : float_log_add_row;
  }
  const Count groups = region.regular()->groups;
  const Count per_block = strided_block_price(parameters) + update_price(parameters) +
                          groups * per_group + region.rows() * per_row;
  return fixed + (groups > 1 ? 1 : 0) + region.width / priced_lanes(parameters) * per_block;
}

struct GeneralPrices {
  Count region;
  Count block;
  Count row;
};

GeneralPrices general_prices(const ReduceParameters& parameters) {
  constexpr GeneralPrices float_sum{28, 11, 9};
  constexpr GeneralPrices half_sum{30, 15, 9};
  constexpr GeneralPrices half_to_float_sum{30, 11, 9};
  constexpr GeneralPrices float_other{26, 8, 6};
  constexpr GeneralPrices half_other{28, 12, 6};
  if (parameters.input != ElementType::Half) {
    return is_sum(parameters.function) ? float_sum : float_other;
  }
  if (!is_sum(parameters.function)) {
    return half_other;
  }
  return parameters.output == ElementType::Half ? half_sum : half_to_float_sum;
}

Count general_price(const ReductionTask& task) {
  constexpr Count fixed = 33;
  constexpr Count per_slice = 10;
  constexpr Count leftover_setup = 7;
  constexpr Count leftover_row = 6;
  const ReduceParameters& parameters = task.parameters;
  const GeneralPrices prices = general_prices(parameters);
  const Count lanes = priced_lanes(parameters) * (is_sum(parameters.function) ? 2 : 1);
  Count cycles = fixed;
  for (const ReductionRegion& region : task.regions) {
    const GeneralShape shape = GeneralShape::of(region);
    const Count per_pass = update_price(parameters) + shape.slices * per_slice;
    const Count blocks = shape.width / lanes * (prices.block + per_pass + shape.rows * prices.row);
    const Count leftovers = std::popcount(static_cast<std::uint64_t>(shape.width % lanes)) *
                            (leftover_setup + per_pass + shape.rows * leftover_row);
    cycles += shape.regions * (prices.region + blocks + leftovers);
  }
  return cycles;
}

Count guessed_price(const ReductionTask& task) {
  constexpr Count fixed = 31;
  constexpr Count per_region = 8;
  constexpr Count per_slice = 22;
  constexpr Count logical_element = 25;
  constexpr Count log_add_element = 36;
  const Count per_element =
      task.parameters.function == ReduceFunction::LogAdd ? log_add_element : logical_element;
  Count cycles = fixed;
  for (const ReductionRegion& region : task.regions) {
    const GeneralShape shape = GeneralShape::of(region);
    cycles +=
        shape.regions * (per_region + shape.slices * per_slice) + region.elements() * per_element;
  }
  return cycles;
}

Count unscaled_price(const ReductionTask& task) {
  const ReduceParameters& parameters = task.parameters;
  switch (task.kind) {
    case Specialisation::Continuous:
      return continuous_price(task.regions.front(), parameters);
    case Specialisation::SingleInput:
      return single_input_price(task.regions.front());
    case Specialisation::Strided:
    case Specialisation::StridedOuter:
      return strided_price(task.regions.front(), parameters);
    default:
      const bool guessed =
          parameters.input == ElementType::Bool || parameters.function == ReduceFunction::LogAdd;
      return guessed ? guessed_price(task) : general_price(task);
  }
}

/// It counts every output, and what finishing one really takes.
Count corrected_continuous(const ReductionRegion& region, const ReduceParameters& parameters) {
  constexpr Count fixed = 6;
  constexpr Count float_output = 12;
  constexpr Count half_output = 20;
  constexpr Count ragged_ends = 6;
  constexpr Count integer_element = 3;
  constexpr Count log_add_element = 20;
  const Count lanes = priced_lanes(parameters);
  Count loop = region.inner / lanes + (region.inner % lanes != 0 ? ragged_ends * lanes / 4 : 0);
  if (parameters.function == ReduceFunction::LogAdd || !is_floating(parameters.input)) {
    loop = region.inner * (is_floating(parameters.input) ? log_add_element : integer_element);
  }
  const Count finish = parameters.input == ElementType::Half ? half_output : float_output;
  return fixed + region.width * (finish + update_price(parameters) + loop);
}

/// The vendor allows 6 cycles too many to enter, and 2 for each block.
Count corrected_strided(const ReductionRegion& region, ReduceParameters parameters) {
  constexpr Count entry_excess = 6;
  constexpr Count block_excess = 2;
  if (parameters.function == ReduceFunction::SquareAdd) {
    parameters.function = ReduceFunction::Add;
  }
  return strided_price(region, parameters) - entry_excess -
         region.width / priced_lanes(parameters) * block_excess;
}

/// The vendor has one price for a row, whatever its width and alignment.
Count corrected_general(const ReductionTask& task) {
  constexpr Count entry_excess = 9;
  constexpr Count misaligned_row = 4;
  constexpr Count narrow_row_excess = 2;
  const ReduceParameters& parameters = task.parameters;
  if (!is_floating(parameters.input) || parameters.function == ReduceFunction::LogAdd) {
    return guessed_price(task);
  }
  const bool halves = parameters.input == ElementType::Half;
  const Count lanes = priced_lanes(parameters) * (is_sum(parameters.function) ? 2 : 1);
  Count cycles = general_price(task) - entry_excess;
  for (const ReductionRegion& region : task.regions) {
    const GeneralShape shape = GeneralShape::of(region);
    const bool is_aligned =
        shape.rows == shape.slices || fills(parameters.input, shape.width, vector_word_bytes);
    const Count of_halves = is_aligned ? 0 : misaligned_row;
    const Count of_floats = is_sum(parameters.function) ? -narrow_row_excess : -1;
    const Count per_row = shape.width / lanes * (halves ? of_halves : of_floats) -
                          shape.width % 2 * narrow_row_excess;
    cycles += shape.regions * shape.rows * per_row;
  }
  return cycles;
}

}  // namespace

Count corrected_vertex(const ReductionTask& task) {
  const Count scale = scale_price(task.parameters);
  switch (task.kind) {
    case Specialisation::Continuous:
    case Specialisation::SingleInput:
      return scale + corrected_continuous(task.regions.front(), task.parameters);
    case Specialisation::Strided:
    case Specialisation::StridedOuter:
      return scale + corrected_strided(task.regions.front(), task.parameters);
    default:
      return scale + corrected_general(task);
  }
}

Count estimate_vertex(const ReductionTask& task) {
  return unscaled_price(task) + scale_price(task.parameters);
}

}  // namespace tilesim::reduction
