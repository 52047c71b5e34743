#include "models/kernels/strided_reduction.hpp"

#include "models/core/errors.hpp"

namespace tilesim::kernels {
namespace {

constexpr std::size_t width_field = 0;
constexpr std::size_t outer_field = 1;
constexpr std::size_t stride_field = 2;
constexpr std::size_t groups_field = 3;
constexpr std::size_t gap_field = 4;

}  // namespace

std::optional<StridedFields> encode_strided(const RegularPartials& partials, Count width,
                                            ElementType input) {
  const Count lanes = lanes_of(input);
  const Count stride = partials.outer > 1 ? partials.stride : width;
  const Count gap = partials.groups > 1 ? partials.outer_stride - (partials.outer - 1) * stride : 0;
  if (width % lanes != 0 || stride % lanes != 0 || gap % lanes != 0) {
    return std::nullopt;
  }
  const std::array values{width / lanes - 1, partials.outer - 1, stride / lanes,
                          partials.groups - 1, gap / lanes};
  StridedFields fields;
  for (const Count value :
       std::span(values).first(partials.groups > 1 ? values.size() : groups_field)) {
    if (value < 0 || value > largest_vertex_count) {
      return std::nullopt;
    }
    fields.push_back(static_cast<std::uint16_t>(value));
  }
  return fields;
}

StridedReduction::StridedReduction(const ReductionTask& task) : ReductionVertex(task) {
  ensure(task.regions.size() == 1 && task.regions.front().regular() != nullptr &&
             task.regions.front().inner == 1,
         "a strided reduction needs one regular region");
  const ReductionRegion& region = task.regions.front();
  const std::optional<StridedFields> fields =
      encode_strided(*region.regular(), region.width, task.parameters.input);
  if (!fields || (fields->size() > groups_field) != (task.kind == Specialisation::StridedOuter)) {
    throw InternalError("a strided reduction's shape does not fit its fields");
  }
  m_fields = *fields;
  m_input = region.regular()->variable;
  m_input_offset = region.regular()->offset;
  m_output = region.output;
  m_output_offset = region.output_offset;
}

StridedReduction::Decoded StridedReduction::decode() const {
  const Count lanes = lanes_of(parameters().input);
  Decoded shape{.width = (m_fields[width_field] + 1) * lanes,
                .outer = m_fields[outer_field] + 1,
                .stride = m_fields[stride_field] * lanes};
  if (m_fields.size() > groups_field) {
    shape.groups = m_fields[groups_field] + 1;
    shape.gap = m_fields[gap_field] * lanes;
  }
  return shape;
}

Bytes StridedReduction::state_bytes() const {
  constexpr Count three_pointers = 12;
  return with_scale(three_pointers + std::ssize(m_fields) * Count{sizeof(std::uint16_t)});
}

void StridedReduction::for_each_operand(const OperandVisitor& visit) const {
  const Decoded shape = decode();
  const Count outer_stride = (shape.outer - 1) * shape.stride + shape.gap;
  visit(Region::strided(
            m_input, m_input_offset,
            {{shape.groups, outer_stride}, {shape.outer, shape.stride}, {shape.width, 1}}),
        Access::Read);
  visit({m_output, m_output_offset, shape.width}, output_access());
  visit_scale(visit);
}

/// The bundles to set up and store one vector of outputs.
Count StridedReduction::block_bundles() const {
  constexpr Count floats = 6;
  constexpr Count half_sum = 9;
  constexpr Count half_to_float_sum = 8;
  constexpr Count half_extreme = 10;
  if (!reads_halves()) {
    return floats;
  }
  if (is_extreme(parameters().function)) {
    return half_extreme;
  }
  return writes_halves() ? half_sum : half_to_float_sum;
}

Work StridedReduction::work(const WorkContext& /*context*/) const {
  constexpr Count entry = 10;
  constexpr Count group_bundles = 2;
  constexpr Count log_add_row_bundles = 5;  // Nine a row, of which four are slow instructions.
  const Decoded shape = decode();
  const Count lanes = lanes_of(parameters().input);
  const Count rows = shape.groups * shape.outer;
  const Count per_row = parameters().function == ReduceFunction::LogAdd ? log_add_row_bundles : 0;
  const Count outer_entry = kind() == Specialisation::StridedOuter ? 1 : 0;
  return {.blocks = {{.overhead = entry + outer_entry + scale_bundles()},
                     {.times = shape.width / lanes,
                      .overhead = block_bundles() + update_bundles() +
                                  shape.groups * group_bundles + rows * per_row,
                      .demand = demand_of(rows * lanes)}}};
}

void StridedReduction::run(TileMemory& memory, const WorkContext& /*context*/) const {
  const Decoded shape = decode();
  const Elements input = memory[m_input];
  const Reducer reducer(parameters(), memory, m_output);
  std::vector<double> results(shape.width, reducer.start());
  Count row = m_input_offset;
  for (Count group = 0; group < shape.groups; ++group) {
    for (Count p = 0; p < shape.outer; ++p) {
      reducer.combine_row(results, input, row);
      row += p + 1 < shape.outer ? shape.stride : shape.gap;
    }
  }
  for (Count column = 0; column < shape.width; ++column) {
    reducer.store(m_output_offset + column, results[column]);
  }
}

}  // namespace tilesim::kernels
