#include <numeric>
#include <queue>

#include "models/compiler/planners/reduction/jobs.hpp"
#include "models/core/stretches.hpp"

namespace tilesim::compiler::reduction {
namespace {

/// Finds the span that supplies each row of an interval of columns. Intervals must be asked for in
/// ascending order, and each must have the same depth throughout.
class RowSweep {
 public:
  struct Segment {
    Count row;
    const Span* span;
  };

  RowSweep(const PlanBuilder& builder, std::span<const Span> spans) : m_builder(builder) {
    m_waiting.reserve(spans.size());
    for (const Span& span : spans) {
      m_waiting.push_back(&span);
    }
    std::ranges::stable_sort(m_waiting, {}, [](const Span* span) { return span->columns.begin; });
  }

  std::span<const Segment> segments(Interval columns, Interval rows) {
    if (columns != m_columns) {
      advance_to(columns);
    }
    return {std::ranges::lower_bound(m_segments, rows.begin, {}, &Segment::row),
            std::ranges::lower_bound(m_segments, rows.end, {}, &Segment::row)};
  }

 private:
  /// Takes the next waiting span, if it begins before `column`. Otherwise null.
  const Span* next_before(Count column) {
    const bool found = m_next < m_waiting.size() && m_waiting[m_next]->columns.begin < column;
    return found ? m_waiting[m_next++] : nullptr;
  }

  void advance_to(Interval columns) {
    m_columns = columns;
    std::erase_if(m_open, [&](const Span* span) { return span->columns.end <= columns.begin; });
    const auto tile_of = [&](const Span* span) { return m_builder[span->variable].tile; };
    while (const Span* span = next_before(columns.begin + 1)) {
      m_open.push_back(span);
    }
    if (!std::ranges::is_sorted(m_open, {}, tile_of)) {
      std::ranges::stable_sort(m_open, {}, tile_of);
    }

    assign_rows();
  }

  /// Gives each open span a row. A span that starts inside the columns takes over the row of one
  /// that ends there.
  void assign_rows() {
    using EndAndRow = std::pair<Count, Count>;
    std::priority_queue<EndAndRow, std::vector<EndAndRow>, std::greater<>> ending;
    m_segments.clear();
    const auto add = [&](Count row, const Span* span) {
      m_segments.push_back({row, span});
      if (span->columns.end < m_columns.end) {
        ending.emplace(span->columns.end, row);
      }
    };
    for (const Span* span : m_open) {
      add(std::ssize(m_segments), span);
    }
    while (const Span* span = next_before(m_columns.end)) {
      const Count row = ending.top().second;
      ending.pop();
      add(row, span);
      m_open.push_back(span);
    }
    if (!std::ranges::is_sorted(m_segments, {}, &Segment::row)) {
      std::ranges::stable_sort(m_segments, {}, &Segment::row);
    }
  }

  const PlanBuilder& m_builder;
  std::vector<const Span*> m_waiting;  ///< All the spans, by their first column.
  std::size_t m_next = 0;
  std::vector<const Span*> m_open;  ///< The spans that overlap the current columns.
  Interval m_columns;
  std::vector<Segment> m_segments;
};

/// The buffer in which a job's tile receives the job's rows.
struct ReceiveBuffer {
  kernels::RegularPartials rows;
  bool regular = false;
};

/// Lays out one tile's receive buffer. `own` are the indices of its jobs. Regular jobs lie side
/// by side in one matrix, and any others one after another.
void lay_out(PlanBuilder& builder, std::span<const Job> jobs, std::span<const Count> own,
             ElementType type, std::optional<Count> regular_grain,
             std::vector<ReceiveBuffer>& buffers) {
  const Job& first = jobs[own.front()];
  const auto width_of = [&](Count job) { return jobs[job].placement.columns.size(); };
  const auto can_be_regular = [&](Count job) {
    return regular_grain && jobs[job].rows == first.rows && width_of(job) % *regular_grain == 0;
  };
  const bool regular = std::ranges::all_of(own, can_be_regular);
  const Count per_vector = elements_per_vector(type);
  Count total_width = 0;
  for (const Count job : own) {
    total_width += width_of(job);
  }
  Count next = 0;
  for (const Count job : own) {
    const Count depth = jobs[job].rows.size();
    const Count own_stride = width_of(job) == 1 ? 1 : round_up(width_of(job), per_vector);
    buffers[job] = {{{}, next, depth, regular ? total_width : own_stride}, regular};
    next += regular ? width_of(job) : round_up(depth * own_stride, per_vector);
  }
  const Count elements = regular ? total_width * first.rows.size() : next;
  const VariableId variable = builder.add({first.placement.tile, type, elements, Role::Received});
  for (const Count job : own) {
    buffers[job].rows.variable = variable;
  }
}

kernels::ReductionRegion region_of(const Job& job, const ReceiveBuffer& buffer,
                                   const Span& output) {
  const kernels::RegularPartials& rows = buffer.rows;
  kernels::ReductionRegion region{output.variable, output.offset, job.placement.columns.size(), 1,
                                  rows};
  if (!buffer.regular) {
    region.partials = kernels::IrregularPartials{
        {rows.variable, rows.offset, region.width, rows.outer, rows.stride}};
  }
  return region;
}

void add_moves(std::vector<Copy>& moves, const Job& job, const ReceiveBuffer& buffer,
               RowSweep& sweep) {
  const Interval columns = job.placement.columns;
  const bool has_padding = !buffer.regular && buffer.rows.stride > columns.size();
  for (const RowSweep::Segment& segment : sweep.segments(columns, job.rows)) {
    const Span row{columns, buffer.rows.variable,
                   buffer.rows.offset + (segment.row - job.rows.begin) * buffer.rows.stride};
    const Interval part = intersection(columns, segment.span->columns);
    moves.push_back(
        {segment.span->region(part), row.region(part), has_padding && part.end == columns.end});
  }
}

}  // namespace

void run_jobs(PlanBuilder& builder, Stage& stage, std::span<const Job> jobs,
              std::span<const Span> partials, std::span<const Span> outputs,
              std::optional<Count> regular_grain) {
  Count rows = 0;
  for (const Job& job : jobs) {
    rows += job.rows.size();
  }
  check_parts(rows);
  stage.moves().reserve(stage.moves().size() + rows);

  const auto tile_of = [&](Count job) { return jobs[job].placement.tile; };
  std::vector<Count> by_tile(jobs.size());
  std::iota(by_tile.begin(), by_tile.end(), 0);
  std::ranges::stable_sort(by_tile, {}, tile_of);
  const ElementType type = builder[partials.front().variable].type;
  std::vector<ReceiveBuffer> buffers(jobs.size());
  for_each_stretch(std::span(by_tile), tile_of, [&](std::span<const Count> own) {
    lay_out(builder, jobs, own, type, regular_grain, buffers);
    std::vector<kernels::ReductionRegion> regions;
    regions.reserve(own.size());
    for (const Count job : own) {
      regions.push_back(region_of(jobs[job], buffers[job], outputs[job]));
    }
    stage.reduce_on(tile_of(own.front()), std::move(regions));
  });

  RowSweep sweep(builder, partials);
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    add_moves(stage.moves(), jobs[job], buffers[job], sweep);
  }
}

}  // namespace tilesim::compiler::reduction
