#include "models/compiler/planners/reduction/operands.hpp"

#include <numeric>

#include "models/kernels/strided_reduction.hpp"

namespace tilesim::compiler::reduction {
namespace {

/// A general vertex keeps a slice's length in 14 bits.
constexpr Count longest_slice = (1 << 14) - 1;

std::vector<Region> partials_of(const kernels::ReductionRegion& region) {
  if (const kernels::RegularPartials* rows = region.regular()) {
    return {Region::strided(rows->variable, rows->offset,
                            {{rows->groups, rows->outer_stride},
                             {rows->outer, rows->stride},
                             {region.row_length(), 1}})};
  }
  std::vector<Region> parts;
  for (const kernels::Slices& run : std::get<kernels::IrregularPartials>(region.partials)) {
    parts.push_back(run.region());
  }
  return parts;
}

/// Whether two regions are plain runs, and the second starts where the first ends.
bool continues_run(const Region& first, const Region& second) {
  return first.loops.empty() && second.loops.empty() && first.variable == second.variable &&
         first.end() == second.offset;
}

/// The region's partials in regular form, if a single stride can describe them.
std::optional<kernels::RegularPartials> as_strided(const kernels::ReductionRegion& region) {
  if (const kernels::RegularPartials* rows = region.regular()) {
    return *rows;
  }
  const auto& slices = std::get<kernels::IrregularPartials>(region.partials);
  const kernels::Slices& run = slices.front();
  if (slices.size() > 1 || (run.count > 1 && run.length != region.width)) {
    return std::nullopt;
  }
  return kernels::RegularPartials{run.variable, run.offset, region.rows(),
                                  run.count > 1 ? run.stride : region.width};
}

/// Appends slices, cutting any that is too long for a vertex at multiples of `unit`.
void append_short_slices(kernels::IrregularPartials& slices, const kernels::Slices& run,
                         Count unit) {
  const Count length = longest_slice / unit * unit;
  if (run.length <= longest_slice || length == 0) {
    slices.push_back(run);
    return;
  }
  for (Count slice = 0; slice < run.count; ++slice) {
    const Count start = run.offset + slice * run.stride;
    const Count rest = run.length % length;
    slices.push_back({run.variable, start, length, run.length / length, length});
    if (rest > 0) {
      slices.push_back({run.variable, start + run.length - rest, rest});
    }
  }
}

/// Rewrites one task's regions into the form that its vertex needs, and adds the copies that takes.
class OperandPreparer {
 public:
  OperandPreparer(PlanBuilder& builder, Round& round, TileId tile,
                  const kernels::ReductionTask& task)
      : m_builder(builder),
        m_round(round),
        m_tile(tile),
        m_kind(task.kind),
        m_parameters(task.parameters) {}

  void prepare(std::vector<kernels::ReductionRegion>& regions) {
    if (m_kind == kernels::Specialisation::General ||
        m_kind == kernels::Specialisation::ScalarRegions) {
      cut_wide_regions(regions);
      for (kernels::ReductionRegion& region : regions) {
        region.partials = usable_slices(region);
      }
    } else {
      const bool strided = m_kind == kernels::Specialisation::Strided ||
                           m_kind == kernels::Specialisation::StridedOuter;
      regions.front() = strided ? as_one_matrix(regions) : as_one_run(regions);
      regions.resize(1);
    }
    for (kernels::ReductionRegion& region : regions) {
      align_output(region);
    }
  }

 private:
  VariableId aligned_temporary(ElementType type, Count elements) {
    return m_builder.add({m_tile, type, elements, Role::Aligned});
  }

  bool is_aligned(Count offset) const {
    return fills(m_parameters.input, offset, vector_word_bytes);
  }

  /// Copies the parts end to end into a new temporary.
  VariableId gather(std::vector<Region> parts) {
    Count elements = 0;
    for (const Region& part : parts) {
      elements += part.elements();
    }
    const VariableId variable = aligned_temporary(m_parameters.input, elements);
    Count offset = 0;
    for (Region& part : parts) {
      const Count size = part.elements();
      m_round.gathers.push_back({std::move(part), {variable, offset, size}});
      offset += size;
    }
    return variable;
  }

  /// Joins the regions for a continuous vertex, whose partials must be one aligned run.
  kernels::ReductionRegion as_one_run(std::span<const kernels::ReductionRegion> regions) {
    const kernels::ReductionRegion& first = regions.front();
    kernels::ReductionRegion joined{.output = first.output,
                                    .output_offset = first.output_offset,
                                    .inner = first.elements() / first.width,
                                    .partials = {}};
    std::vector<Region> parts;
    for (const kernels::ReductionRegion& region : regions) {
      joined.width += region.width;
      for (Region& part : partials_of(region)) {
        if (!parts.empty() && continues_run(parts.back(), part)) {
          parts.back().run += part.run;
        } else {
          parts.push_back(std::move(part));
        }
      }
    }
    const bool usable = parts.size() == 1 && parts[0].loops.empty() && is_aligned(parts[0].offset);
    joined.partials = usable ? kernels::RegularPartials{parts[0].variable, parts[0].offset}
                             : kernels::RegularPartials{gather(std::move(parts))};
    return joined;
  }

  /// Joins the regions for a strided vertex, whose rows must be aligned and evenly spaced.
  kernels::ReductionRegion as_one_matrix(std::span<const kernels::ReductionRegion> regions) {
    kernels::ReductionRegion joined = regions.front();
    for (const kernels::ReductionRegion& region : regions.subspan(1)) {
      joined.width += region.width;
    }
    const std::optional<kernels::RegularPartials> rows = as_strided(joined);
    if (rows && is_aligned(rows->offset) &&
        kernels::encode_strided(*rows, joined.width, m_parameters.input)) {
      joined.partials = *rows;
      return joined;
    }
    kernels::RegularPartials gathered{gather(partials_of(joined)), 0, joined.rows(), joined.width};
    if (rows && m_kind == kernels::Specialisation::StridedOuter) {
      gathered.outer = rows->outer;
      gathered.groups = rows->groups;
      gathered.outer_stride = rows->outer * joined.width;
    }
    joined.partials = gathered;
    return joined;
  }

  /// Cuts regions whose rows are longer than a slice may be. One that exceeds the tile's memory is
  /// left whole, since the run will be refused.
  void cut_wide_regions(std::vector<kernels::ReductionRegion>& regions) const {
    // A multiple of every grain, so that the rest of the region stays aligned.
    const Count widest = longest_slice + 1 - 2 * vector_word_bytes;
    for (std::size_t i = 0; i < regions.size(); ++i) {
      const Bytes bytes = bytes_of(m_parameters.input, regions[i].elements());
      if (regions[i].inner == 1 && regions[i].width > longest_slice &&
          bytes <= m_builder.machine().tile.memory) {
        regions.push_back(regions[i].columns({widest, regions[i].width}));
        regions[i] = regions[i].columns({0, widest});
      }
    }
  }

  /// A region's slices, copied where necessary. Vector code needs each slice aligned, but scalar
  /// code takes any.
  kernels::IrregularPartials usable_slices(kernels::ReductionRegion& region) {
    kernels::IrregularPartials slices = region.slices();
    region.inner = region.width == 1 ? 1 : region.inner;
    const bool in_vectors =
        m_kind == kernels::Specialisation::General && is_floating(m_parameters.input);
    const Count lanes = lanes_of(m_parameters.input);
    kernels::IrregularPartials usable;
    for (kernels::Slices& run : slices) {
      if (in_vectors && !(is_aligned(run.offset) && (run.count == 1 || is_aligned(run.stride)))) {
        const Count stride = round_up(run.length, lanes);
        const kernels::Slices aligned{aligned_temporary(m_parameters.input, run.count * stride), 0,
                                      run.length, run.count, stride};
        m_round.gathers.push_back({run.region(), aligned.region()});
        run = aligned;
      }
      append_short_slices(usable, run, std::lcm(region.row_length(), lanes));
    }
    return usable;
  }

  /// Two workers must never share a word, since a narrower store rewrites all of it.
  void align_output(kernels::ReductionRegion& region) {
    const bool in_vectors =
        m_kind == kernels::Specialisation::General && is_floating(m_parameters.output);
    if (fills(m_parameters.output, region.output_offset,
              in_vectors ? vector_word_bytes : word_bytes)) {
      return;
    }
    const Region wanted = region.outputs();
    region.output = aligned_temporary(m_parameters.output, region.width);
    region.output_offset = 0;
    if (m_parameters.update) {
      m_round.gathers.push_back({wanted, region.outputs()});
    }
    m_round.scatters.push_back({region.outputs(), wanted});
  }

  PlanBuilder& m_builder;
  Round& m_round;
  TileId m_tile;
  kernels::Specialisation m_kind;
  kernels::ReduceParameters m_parameters;
};

}  // namespace

void add_task(PlanBuilder& builder, Round& round, TileId tile, kernels::ReductionTask task) {
  OperandPreparer(builder, round, tile, task).prepare(task.regions);
  round.tasks.push_back({tile, std::move(task)});
}

}  // namespace tilesim::compiler::reduction
