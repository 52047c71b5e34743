#include "models/compiler/planners/cut_into.hpp"
#include "models/compiler/planners/reduction/group.hpp"
#include "models/compiler/planners/reduction/jobs.hpp"
#include "models/compiler/planners/reduction/local_regions.hpp"
#include "models/core/random.hpp"
#include "models/core/stretches.hpp"
#include "models/fabric/fabric.hpp"

namespace tilesim::compiler::reduction {
namespace {

/// Statistics of the partials between two stages, which decide what the next stage is.
struct PartialsSummary {
  Count fan_in = 0;  ///< The most partials that any column has.
  Count partials = 0;
  Count tiles_used = 0;
  bool has_lone_partial = false;  ///< Some tile holds exactly one partial.
};

std::vector<Count> elements_per_tile(const PlanBuilder& builder, std::span<const Span> spans) {
  std::vector<Count> counts(builder.machine().tiles);
  for (const Span& span : spans) {
    counts[index(builder[span.variable].tile)] += span.columns.size();
  }
  return counts;
}

PartialsSummary summary_of(const PlanBuilder& builder, std::span<const Span> partials,
                           std::span<const ColumnRange> column_ranges) {
  PartialsSummary summary{.fan_in = std::ranges::max(column_ranges, {}, &ColumnRange::depth).depth};
  for (const Count count : elements_per_tile(builder, partials)) {
    summary.partials += count;
    summary.tiles_used += count > 0 ? 1 : 0;
    summary.has_lone_partial = summary.has_lone_partial || count == 1;
  }
  return summary;
}

bool needs_middle_stage(const PartialsSummary& summary, Count columns, Count tiles) {
  return !is_shallow_and_wide(summary.fan_in, summary.tiles_used, tiles) &&
         summary.partials > deepest_final_stage * columns;
}

/// Chooses the stages of one group, in the order that docs/reductions.md gives.
class StagePlanner {
 public:
  StagePlanner(PlanBuilder& builder, Group group)
      : m_builder(builder),
        m_group(std::move(group)),
        m_contract(*m_group.contract),
        m_function(m_contract.function),
        m_type(m_contract.input.element) {}

  GroupPlan run() && {
    std::vector<LocalRegion> regions = local_regions(m_builder, m_group.input);
    Count held_columns = 0;
    Count held_elements = 0;
    for (const LocalRegion& local : regions) {
      held_columns += local.region.width;
      held_elements += local.region.elements();
    }
    if (held_columns == m_group.columns) {
      finish_on_tiles(regions);
      return std::move(m_plan);
    }
    if (held_elements > held_columns) {
      local_stage(regions);
    } else {
      m_partials = spans_of(m_group.input);
    }
    regions = {};  // They may be many, and the later stages do not need them.
    stages_across_tiles();
    return std::move(m_plan);
  }

 private:
  StageSetup setup(std::string name, ElementType output) const {
    return {.name = std::move(name),
            .function = m_function,
            .input = m_type,
            .partials = m_contract.in_vertex_type(),
            .output = output,
            .quota = m_group.quota};
  }

  /// The setup of the last stage, which applies the scale and the update. It may also be the first.
  StageSetup last_setup(std::string name, bool is_first) const {
    StageSetup last = setup(std::move(name), m_contract.output_type());
    last.is_first = is_first;
    last.cut_columns = true;
    last.scale = m_group.scale;
    last.update = m_contract.update;
    return last;
  }

  /// Makes the results of one stage the input of the next.
  void take_partials(std::span<const Span> spans, ElementType type) {
    m_partials.clear();
    for (const Span& span : spans) {
      append(m_partials, span);
    }
    m_type = type;
  }

  static std::vector<Placement> placements_of(std::span<const LocalRegion> regions) {
    std::vector<Placement> placements;
    placements.reserve(regions.size());
    for (const LocalRegion& local : regions) {
      placements.push_back(local.placement);
    }
    return placements;
  }

  /// `outputs_of` gives the spans that a region's results go to.
  template <class OutputsOf>
  static void reduce_locally(Stage& stage, std::span<const LocalRegion> regions,
                             const OutputsOf& outputs_of) {
    const auto tile_of = [](const LocalRegion& local) { return local.placement.tile; };
    for_each_stretch(regions, tile_of, [&](std::span<const LocalRegion> on_tile) {
      std::vector<kernels::ReductionRegion> with_outputs;
      for (const LocalRegion& local : on_tile) {
        const Interval columns = local.placement.columns;
        for (const Span& span : outputs_of(local)) {
          const Interval part = intersection(columns, span.columns);
          with_outputs.push_back(
              local.region.columns({part.begin - columns.begin, part.end - columns.begin}));
          with_outputs.back().output = span.variable;
          with_outputs.back().output_offset = span.region(part).offset;
        }
      }
      stage.reduce_on(tile_of(on_tile.front()), std::move(with_outputs));
    });
  }

  void local_stage(std::span<const LocalRegion> regions) {
    StageSetup first = setup("local", m_contract.in_vertex_type());
    first.is_first = true;
    first.cut_columns = true;
    const std::vector<Span> outputs =
        place(m_builder, placements_of(regions), first.output, Role::Partials);
    Stage stage(m_builder, first);
    reduce_locally(stage, regions, [&](const LocalRegion& local) {
      return std::span(outputs).subspan(&local - regions.data(), 1);
    });
    std::move(stage).finish(m_plan.rounds);
    take_partials(outputs, first.output);
    m_function = kernels::on_partials(m_function);
  }

  /// Plans the only stage of a reduction in which each column lies wholly on one tile.
  void finish_on_tiles(std::span<const LocalRegion> regions) {
    std::vector<Placement> placements = placements_of(regions);
    std::ranges::sort(placements, {}, &Placement::columns);
    if (m_group.output.empty() && has_one_subword_output_per_tile(placements)) {
      create_output(in_whole_words(placements));
    }
    Stage stage(m_builder, last_setup("local", true));
    const std::vector<Span> results = results_on(placements, stage);
    reduce_locally(stage, regions, [&](const LocalRegion& local) {
      return spans_over(results, local.placement.columns);
    });
    finish(std::move(stage));
  }

  /// Whether each tile would hold one output that is narrower than a word.
  bool has_one_subword_output_per_tile(std::span<const Placement> placements) const {
    std::vector<bool> used(m_builder.machine().tiles);
    for (const Placement& placement : placements) {
      used[index(placement.tile)] = true;
    }
    return size_of(m_contract.output_type()) < word_bytes && m_group.columns > 1 &&
           std::ranges::count(used, true) == m_group.columns;
  }

  /// Moves neighbouring outputs onto one tile, so that they fill a word. There is one placement for
  /// each column.
  std::vector<Placement> in_whole_words(std::span<const Placement> placements) const {
    const Count per_word = word_bytes / size_of(m_contract.output_type());
    std::vector<Placement> words;
    for (const Interval word : cut_into(m_group.columns, per_word)) {
      words.push_back({word, placements[word.begin].tile});
    }
    return words;
  }

  void create_output(std::span<const Placement> placements) {
    m_plan.output = place(m_builder, placements, m_contract.output_type(), Role::Operand);
    for (const Span& span : m_plan.output) {
      append(m_group.output, span);
    }
  }

  /// The spans to which the last stage writes, if it runs on these tiles. They are the output
  /// itself if that is on these tiles, and otherwise a temporary that is copied to it afterwards.
  std::vector<Span> results_on(std::span<const Placement> placements, Stage& stage) {
    if (m_group.output.empty()) {
      create_output(placements);
    }
    if (already_placed(m_builder, placements, m_group.output)) {
      return m_group.output;
    }
    std::vector<Span> results;
    for (const Span& span :
         place(m_builder, placements, m_contract.output_type(), Role::Partials)) {
      append(results, span);
    }
    if (m_contract.update) {
      stage.moves() = moves_between(m_group.output, results);
    }
    m_output_moves = moves_between(results, m_group.output);
    return results;
  }

  void finish(Stage stage) {
    std::move(stage).finish(m_plan.rounds);
    if (!m_output_moves.empty()) {
      m_plan.rounds.push_back({"output", std::move(m_output_moves)});
    }
  }

  /// Plans as many middle stages as the partials need, and then the final stage.
  void stages_across_tiles() {
    for (Count number = 0;; ++number) {
      const std::vector<ColumnRange> column_ranges = column_ranges_of(m_partials);
      const PartialsSummary summary = summary_of(m_builder, m_partials, column_ranges);
      const bool is_final = !needs_middle_stage(summary, m_group.columns, m_builder.tiles().size);
      if (m_type == ElementType::Half && kernels::is_sum(m_function) &&
          (summary.has_lone_partial || (is_final && has_lone_output()))) {
        cast_partials();
      }
      if (is_final) {
        final_stage(column_ranges, summary.fan_in);
        return;
      }
      middle_stage(column_ranges, number);
    }
  }

  /// Whether some tile holds exactly one element of the output.
  bool has_lone_output() const {
    return std::ranges::count(elements_per_tile(m_builder, m_group.output), 1) > 0;
  }

  /// Casts half partials to float. The exchange moves whole words, so a single half would need an
  /// extra copy on the receiving tile.
  void cast_partials() {
    const std::vector<Span> floats =
        place(m_builder, reduction::placements_of(m_builder, m_partials), ElementType::Float,
              Role::Partials);
    Round round{"cast"};
    for (std::size_t i = 0; i < floats.size(); ++i) {
      const Interval columns = floats[i].columns;
      round.tasks.push_back(
          {m_builder[floats[i].variable].tile,
           kernels::ExpressionTask{m_partials[i].region(columns), floats[i].region(columns), m_type,
                                   ElementType::Float}});
    }
    m_plan.rounds.push_back(std::move(round));
    take_partials(floats, ElementType::Float);
  }

  void middle_stage(std::span<const ColumnRange> column_ranges, Count number) {
    // The first tile depends on the shape, so that the vertex state of many reductions does not
    // pile up on the same tiles.
    const Count first_tile = RandomKey(number)
                                 .with(m_contract.rows())
                                 .with(m_group.columns)
                                 .with(index(m_contract.function))
                                 .below(m_builder.tiles().size);
    const std::vector<Job> jobs =
        middle_jobs(column_ranges, m_builder.tiles(), first_tile, m_function, m_type);
    std::vector<Placement> placements;
    placements.reserve(jobs.size());
    for (const Job& job : jobs) {
      placements.push_back(job.placement);
    }
    const ElementType type = m_contract.inter_tile_type();
    const std::vector<Span> outputs = place(m_builder, placements, type, Role::Partials);
    Stage stage(m_builder, setup("middle", type));
    run_jobs(m_builder, stage, jobs, m_partials, outputs, std::nullopt);
    std::move(stage).finish(m_plan.rounds);
    take_partials(outputs, type);
    m_function = kernels::on_partials(m_function);
  }

  void final_stage(std::span<const ColumnRange> column_ranges, Count fan_in) {
    Stage stage(m_builder, last_setup("final", false));
    const std::vector<Span> results = results_on(final_placements(fan_in), stage);
    const std::vector<Job> jobs =
        final_jobs(column_ranges, reduction::placements_of(m_builder, results));
    std::vector<Span> outputs;
    outputs.reserve(jobs.size());
    for (const Job& job : jobs) {
      const Interval columns = job.placement.columns;
      const Region region = spans_over(results, columns).front().region(columns);
      outputs.push_back({columns, region.variable, region.offset});
    }
    run_jobs(m_builder, stage, jobs, m_partials, outputs, grain_of(m_function, m_type));
    finish(std::move(stage));
  }

  /// The tiles of the final stage. If the output already has tiles, the stage runs either on those,
  /// or evenly over all tiles with a copy afterwards, whichever PopLibs's formula prices lower.
  std::vector<Placement> final_placements(Count fan_in) const {
    const TileSet tiles = m_builder.tiles();
    const Count columns = m_group.columns;
    if (m_group.output.empty()) {
      return on_consecutive_tiles(linear_output_parts(columns, m_contract.output_type(), tiles),
                                  tiles);
    }
    constexpr Count balanced_grain = 8;
    const Count balanced = balanced_grain * ceil_div(ceil_div(columns, balanced_grain), tiles.size);
    if (is_quicker_on_output_tiles(fan_in, balanced)) {
      return reduction::placements_of(m_builder, m_group.output);
    }
    return on_consecutive_tiles(cut_into(columns, balanced), tiles);
  }

  /// PopLibs's formula for that choice. `balanced` is a tile's columns, if they are spread evenly.
  bool is_quicker_on_output_tiles(Count fan_in, Count balanced) const {
    const Count most = std::ranges::max(elements_per_tile(m_builder, m_group.output));
    const Machine& machine = m_builder.machine();
    const auto exchanging = [&](Count elements) {
      const Cycles streaming = fabric::make_fabric(machine)->streaming(bytes_of(m_type, elements));
      return (machine.sync.cycles + streaming).count();
    };
    const auto reducing = [&](Count outputs) {
      return fan_in * ceil_div(outputs, lanes_of(m_type));
    };
    // The vendor leaves the fan-in out of the first exchange.
    return exchanging(most) + reducing(most) <
           exchanging(balanced * fan_in) + reducing(balanced) + exchanging(most);
  }

  PlanBuilder& m_builder;
  Group m_group;
  const Contract& m_contract;
  GroupPlan m_plan;
  std::vector<Copy> m_output_moves;

  // What the next stage reduces.
  kernels::ReduceFunction m_function;
  ElementType m_type;
  std::vector<Span> m_partials;
};

}  // namespace

GroupPlan plan_stages(PlanBuilder& builder, Group group) {
  return StagePlanner(builder, std::move(group)).run();
}

}  // namespace tilesim::compiler::reduction
