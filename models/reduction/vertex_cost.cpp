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

}  // namespace

Count estimate_vertex(const ReductionTask& task) {
  return unscaled_price(task) + scale_price(task.parameters);
}

}  // namespace tilesim::reduction
