// Each partial goes to the tile that holds its place in y, and is summed there. Rows differ in
// their *depth*, which is how many tiles touch them. As in PopLibs, those of one depth merge into
// one reduction, and all the reductions share an exchange and a compute set.
#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/reduction/specialise.hpp"
#include "models/compiler/planners/sparse/cost.hpp"
#include "models/compiler/planners/static_sparse/plan.hpp"
#include "models/core/stretches.hpp"
#include "models/kernels/elementwise.hpp"

namespace tilesim::compiler::static_sparse {
namespace {

/// Consecutive addresses of the result that lie in one buffer, and have one depth.
struct Segment {
  Interval addresses;
  Count buffer = 0;
  Count depth = 0;
  Region outputs{};
  /// Where its partials land, as [depth, addresses]. A lone partial lands in the outputs.
  Region received{};
};

/// For each row, the number of a part's tiles that touch it.
std::vector<Count> depths_of(const StaticLayer& planned, Count part) {
  std::vector<Count> depths(planned.matrix.pattern.rows());
  for (const Share& share : planned.shares_of_part(part)) {
    for (const Count row : share.rows) {
      ++depths[row];
    }
  }
  return depths;
}

std::vector<Segment> segments_of(const Plan& plan) {
  const Count last_part = std::ssize(plan.planned.partition.parts) - 1;
  const std::vector<Count> usual = depths_of(plan.planned, 0);
  const std::vector<Count> last = depths_of(plan.planned, last_part);
  std::vector<Segment> segments;
  const auto add = [&](Interval addresses, Count depth) {
    plan.result.for_each_holder(addresses, [&](Count buffer, Interval held) {
      if (segments.empty() || segments.back().buffer != buffer || segments.back().depth != depth) {
        segments.push_back({held, buffer, depth});
      }
      segments.back().addresses.end = held.end;
    });
  };
  for (Count row = 0; row < std::ssize(usual); ++row) {
    const Interval of_last = plan.line(row, last_part);
    if (last_part > 0) {
      add({plan.line(row, 0).begin, of_last.begin}, usual[row]);
    }
    add(of_last, last[row]);
  }
  return segments;
}

/// Makes `next` one more run of `copy`, if its source follows on and the runs land evenly spaced.
bool extend(Copy& copy, const Copy& next) {
  Region& to = copy.to;
  const Count runs = to.runs();
  const Count stride = runs > 1 ? to.loops.front().stride : next.to.offset - to.offset;
  if (next.from.variable != copy.from.variable || next.from.offset != copy.from.end() ||
      next.to.variable != to.variable || next.to.run != to.run || stride <= 0 ||
      next.to.offset != to.offset + runs * stride) {
    return false;
  }
  copy.from.run += next.from.run;
  to.loops = {{runs + 1, stride}};
  return true;
}

class SumWriter {
 public:
  SumWriter(const Plan& plan, std::span<const VariableId> result, Builder& builder)
      : m_plan(plan),
        m_type(plan.planned.layer.data),
        m_builder(builder),
        m_segments(segments_of(plan)) {
    place_segments(result);
  }

  void send(std::span<const VariableId> partials) {
    const std::span<const TileJob> jobs = m_plan.planned.jobs;
    auto variable = partials.begin();
    for_each_stretch(jobs, &TileJob::part, [&](std::span<const TileJob> of_part) {
      std::vector<Count> sent(m_plan.planned.matrix.pattern.rows());  // By row.
      for (const TileJob& job : of_part) {
        Region source{*variable++};
        for (const Count row : job.share->rows) {
          const Interval addresses = m_plan.line(row, job.part);
          send_row(source, addresses, sent[row]++);
          source.offset += addresses.size();
        }
      }
    });
    Router router(m_builder);
    router.add_wave(std::move(m_copies));
    std::move(router).emit(sparse::phase::reduce, sparse::phase::reduce);
  }

  void sum() {
    std::vector<Launch> launches;
    for_each_stretch(std::span(m_segments), &Segment::buffer, [&](std::span<const Segment> own) {
      const TileId tile = m_plan.tiles.at(own.front().buffer);
      for (kernels::ReductionTask& task : reductions_of(own)) {
        launches.push_back({tile, kernels::make_vertex(std::move(task))});
      }
      for (const Segment& segment : own) {
        if (segment.depth == 0) {
          launches.push_back(
              {tile, kernels::make_vertex(kernels::FillTask{segment.outputs, m_type})});
        }
      }
    });
    m_builder.compute(sparse::phase::reduce, std::move(launches));
  }

 private:
  void place_segments(std::span<const VariableId> result) {
    std::optional<StorageId> storage;
    std::vector<std::optional<VariableId>> received(result.size());
    for (Segment& segment : m_segments) {
      const Count buffer = segment.buffer;
      const Count offset = segment.addresses.begin - m_plan.result.addresses[buffer].begin;
      segment.outputs = {result[buffer], offset, segment.addresses.size()};
      segment.received = segment.outputs;
      if (segment.depth < 2) {
        continue;
      }
      if (!storage) {
        storage = m_builder.temporary_storage("received", Purpose::ExchangeBuffer);
      }
      if (!received[buffer]) {
        received[buffer] = m_builder.add_variable(m_plan.tiles.at(buffer), m_type, 0, *storage);
      }
      segment.received = m_builder.extend(*received[buffer], segment.depth * segment.outputs.run);
    }
  }

  /// Sends the partials that begin at `source`. They are number `level` among the partials of their
  /// row.
  void send_row(const Region& source, Interval addresses, Count level) {
    const auto end_of = [](const Segment& segment) { return segment.addresses.end; };
    auto segment = std::ranges::upper_bound(m_segments, addresses.begin, {}, end_of);
    for (; segment != m_segments.end() && segment->addresses.begin < addresses.end; ++segment) {
      const Interval common = intersection(addresses, segment->addresses);
      const Count place = level * segment->outputs.run + common.begin - segment->addresses.begin;
      add_copy({{source.variable, source.offset + common.begin - addresses.begin, common.size()},
                {segment->received.variable, segment->received.offset + place, common.size()}});
    }
  }

  /// Adds a copy, or extends the previous one. Copies are joined only to keep their list short, and
  /// so never into one that would have to be unpacked.
  void add_copy(Copy copy) {
    const bool may_join =
        !m_copies.empty() && m_builder.fabric().sends_runs_of(bytes_of(m_type, copy.to.run));
    if (!may_join || !extend(m_copies.back(), copy)) {
      m_copies.push_back(std::move(copy));
    }
  }

  /// The vertices of one tile, whose workers take even shares of the outputs that need a sum.
  std::vector<kernels::ReductionTask> reductions_of(std::span<const Segment> segments) const {
    std::vector<Count> widths;
    for (const Segment& segment : segments) {
      widths.push_back(segment.depth > 1 ? segment.outputs.run : 0);
    }
    const std::vector<RunPiece> pieces =
        split_runs(widths, {lanes_of(m_type), m_builder.machine().tile.workers});
    const reduction::Selection selection{{kernels::ReduceFunction::Add, m_type, m_type}};
    std::vector<kernels::ReductionTask> tasks;
    for_each_stretch(std::span(pieces), &RunPiece::part, [&](std::span<const RunPiece> of_worker) {
      std::vector<kernels::ReductionRegion> regions;
      for (const RunPiece& piece : of_worker) {
        regions.push_back(region_of(segments[piece.run]).columns(piece.elements));
      }
      std::ranges::move(reduction::specialise(std::move(regions), selection),
                        std::back_inserter(tasks));
    });
    return tasks;
  }

  static kernels::ReductionRegion region_of(const Segment& segment) {
    const Region& outputs = segment.outputs;
    return {.output = outputs.variable,
            .output_offset = outputs.offset,
            .width = outputs.run,
            .partials = kernels::RegularPartials{segment.received.variable, segment.received.offset,
                                                 segment.depth, outputs.run}};
  }

  const Plan& m_plan;
  ElementType m_type;
  Builder& m_builder;
  std::vector<Segment> m_segments;
  std::vector<Copy> m_copies;
};

}  // namespace

void lower_sum(const Plan& plan, std::span<const VariableId> partials,
               std::span<const VariableId> result, Builder& builder) {
  SumWriter writer(plan, result, builder);
  writer.send(partials);
  writer.sum();
}

bool needs_sum(const StaticLayer& planned) {
  const auto has_other_depth = [&](Count part) {
    return std::ranges::any_of(depths_of(planned, part), [](Count depth) { return depth != 1; });
  };
  return has_other_depth(0) || has_other_depth(std::ssize(planned.partition.parts) - 1);
}

}  // namespace tilesim::compiler::static_sparse
