#include "models/compiler/planners/reduction/group.hpp"
#include "models/compiler/planners/reduction/jobs.hpp"
#include "models/compiler/planners/reduction/local_regions.hpp"
#include "models/core/random.hpp"
#include "models/core/stretches.hpp"
#include "models/fabric/fabric.hpp"

namespace tilesim::reduction {
namespace {

/// How the partials lie between two stages.
struct Spread {
  Count fan_in = 0;  ///< The largest.
  Count partials = 0;
  Count tiles_used = 0;
  bool has_lone_partial = false;  ///< Some tile holds exactly one.
};

std::vector<Count> elements_per_tile(const Draft& draft, std::span<const Span> spans) {
  std::vector<Count> counts(draft.machine().tiles);
  for (const Span& span : spans) {
    counts[index(draft[span.variable].tile)] += span.columns.size();
  }
  return counts;
}

Spread spread_of(const Draft& draft, std::span<const Span> partials,
                 std::span<const Strip> strips) {
  Spread spread{.fan_in = std::ranges::max(strips, {}, &Strip::depth).depth};
  for (const Count count : elements_per_tile(draft, partials)) {
    spread.partials += count;
    spread.tiles_used += count > 0 ? 1 : 0;
    spread.has_lone_partial = spread.has_lone_partial || count == 1;
  }
  return spread;
}

bool needs_middle_stage(const Spread& spread, Count columns, Count tiles) {
  return !is_shallow_and_wide(spread.fan_in, spread.tiles_used, tiles) &&
         spread.partials > deepest_final_stage * columns;
}

class StagePlanner {
 public:
  StagePlanner(Draft& draft, Group group)
      : m_draft(draft),
        m_group(std::move(group)),
        m_contract(*m_group.contract),
        m_function(m_contract.function),
        m_type(m_contract.input.element) {}

  GroupPlan run() && {
    std::vector<LocalRegion> regions = local_regions(m_draft, m_group.input);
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
    regions = {};
    for (Count number = 0; !next_stage(number); ++number) {
    }
    return std::move(m_plan);
  }

 private:
  StageSetup setup(std::string name, ElementType output) const {
    return {std::move(name), m_function,   m_type, m_contract.in_vertex_type(),
            output,          m_group.quota};
  }

  /// The last stage scales and updates. `first` is whether it is also the first.
  StageSetup last_setup(std::string name, bool first) const {
    StageSetup last = setup(std::move(name), m_contract.output_type());
    last.first = first;
    last.cut_columns = true;
    last.scale = m_group.scale;
    last.update = m_contract.update;
    return last;
  }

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
      std::vector<ReductionRegion> bound;
      for (const LocalRegion& local : on_tile) {
        const Interval columns = local.placement.columns;
        for (const Span& span : outputs_of(local)) {
          const Interval part = intersection(columns, span.columns);
          bound.push_back(
              local.region.columns({part.begin - columns.begin, part.end - columns.begin}));
          bound.back().output = span.variable;
          bound.back().output_offset = span.region(part).offset;
        }
      }
      stage.reduce_on(tile_of(on_tile.front()), std::move(bound));
    });
  }

  void local_stage(std::span<const LocalRegion> regions) {
    StageSetup first = setup("local", m_contract.in_vertex_type());
    first.first = true;
    first.cut_columns = true;
    const std::vector<Span> outputs =
        place(m_draft, placements_of(regions), first.output, Role::Partials);
    Stage stage(m_draft, first);
    reduce_locally(stage, regions, [&](const LocalRegion& local) {
      return std::span(outputs).subspan(&local - regions.data(), 1);
    });
    std::move(stage).finish(m_plan.rounds);
    take_partials(outputs, first.output);
    m_function = on_partials(m_function);
  }

  /// Every column lies on one tile.
  void finish_on_tiles(std::span<const LocalRegion> regions) {
    std::vector<Placement> placements = placements_of(regions);
    std::ranges::sort(placements, {}, &Placement::columns);
    if (m_group.output.empty() && are_stranded_in_words(placements)) {
      create_output(in_whole_words(placements));
    }
    Stage stage(m_draft, last_setup("local", true));
    const std::vector<Span> results = results_on(placements, stage);
    reduce_locally(stage, regions, [&](const LocalRegion& local) {
      return spans_over(results, local.placement.columns);
    });
    finish(std::move(stage));
  }

  /// Whether each tile would hold one output that is narrower than a word.
  bool are_stranded_in_words(std::span<const Placement> placements) const {
    std::vector<bool> used(m_draft.machine().tiles);
    for (const Placement& placement : placements) {
      used[index(placement.tile)] = true;
    }
    return size_of(m_contract.output_type()) < word_bytes && m_group.columns > 1 &&
           std::ranges::count(used, true) == m_group.columns;
  }

  std::vector<Placement> in_whole_words(std::span<const Placement> placements) const {
    const Count per_word = word_bytes / size_of(m_contract.output_type());
    std::vector<Placement> words;
    for (Count begin = 0; begin < m_group.columns; begin += per_word) {
      words.push_back(
          {{begin, std::min(begin + per_word, m_group.columns)}, placements[begin].tile});
    }
    return words;
  }

  void create_output(std::span<const Placement> placements) {
    m_plan.output = place(m_draft, placements, m_contract.output_type(), Role::Operand);
    for (const Span& span : m_plan.output) {
      append(m_group.output, span);
    }
  }

  /// Where the last stage's vertices write, if they run on these tiles: in the output if it lies
  /// there, and otherwise in a stand-in that is moved afterwards.
  std::vector<Span> results_on(std::span<const Placement> placements, Stage& stage) {
    if (m_group.output.empty()) {
      create_output(placements);
    }
    if (already_placed(m_draft, placements, m_group.output)) {
      return m_group.output;
    }
    std::vector<Span> results;
    for (const Span& span : place(m_draft, placements, m_contract.output_type(), Role::Partials)) {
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

  /// Returns whether it was the final one.
  bool next_stage(Count number) {
    const std::vector<Strip> strips = strips_of(m_partials);
    const Spread spread = spread_of(m_draft, m_partials, strips);
    const bool middle = needs_middle_stage(spread, m_group.columns, m_draft.tiles().size);
    const auto owns_lone_output = [&] {
      return std::ranges::count(elements_per_tile(m_draft, m_group.output), 1) > 0;
    };
    if (m_type == ElementType::Half && is_sum(m_function) &&
        (spread.has_lone_partial || (!middle && owns_lone_output()))) {
      cast_partials();
    }
    if (middle) {
      middle_stage(strips, number);
    } else {
      final_stage(strips, spread.fan_in);
    }
    return !middle;
  }

  /// A lone half cannot travel without a copy at the far end. A float can.
  void cast_partials() {
    const std::vector<Span> floats = place(m_draft, reduction::placements_of(m_draft, m_partials),
                                           ElementType::Float, Role::Partials);
    Round round{"cast"};
    for (std::size_t i = 0; i < floats.size(); ++i) {
      const Interval columns = floats[i].columns;
      round.tasks.push_back(
          {m_draft[floats[i].variable].tile,
           ExpressionTask{m_partials[i].region(columns), floats[i].region(columns), m_type,
                          ElementType::Float}});
    }
    m_plan.rounds.push_back(std::move(round));
    take_partials(floats, ElementType::Float);
  }

  void middle_stage(std::span<const Strip> strips, Count number) {
    // Reductions of other shapes start elsewhere, so that no tile collects all their state.
    const Count first_tile = RandomKey(number)
                                 .with(m_contract.rows())
                                 .with(m_group.columns)
                                 .with(index(m_contract.function))
                                 .below(m_draft.tiles().size);
    const std::vector<Job> jobs =
        middle_jobs(strips, m_draft.tiles(), first_tile, m_function, m_type);
    std::vector<Placement> placements;
    placements.reserve(jobs.size());
    for (const Job& job : jobs) {
      placements.push_back(job.placement);
    }
    const ElementType type = m_contract.inter_tile_type();
    const std::vector<Span> outputs = place(m_draft, placements, type, Role::Partials);
    Stage stage(m_draft, setup("middle", type));
    run_jobs(m_draft, stage, jobs, m_partials, outputs, std::nullopt);
    std::move(stage).finish(m_plan.rounds);
    take_partials(outputs, type);
    m_function = on_partials(m_function);
  }

  void final_stage(std::span<const Strip> strips, Count fan_in) {
    Stage stage(m_draft, last_setup("final", false));
    const std::vector<Span> results = results_on(final_placements(fan_in), stage);
    const std::vector<Job> jobs = final_jobs(strips, reduction::placements_of(m_draft, results));
    std::vector<Span> outputs;
    outputs.reserve(jobs.size());
    for (const Job& job : jobs) {
      const Interval columns = job.placement.columns;
      const Region region = spans_over(results, columns).front().region(columns);
      outputs.push_back({columns, region.variable, region.offset});
    }
    run_jobs(m_draft, stage, jobs, m_partials, outputs, grain_of(m_function, m_type));
    finish(std::move(stage));
  }

  /// An output that is placed already is reduced where it lies, or else evenly and then copied.
  std::vector<Placement> final_placements(Count fan_in) const {
    const TileSet tiles = m_draft.tiles();
    const Count columns = m_group.columns;
    if (m_group.output.empty()) {
      return on_consecutive_tiles(linear_output_parts(columns, m_contract.output_type(), tiles),
                                  tiles);
    }
    constexpr Count balanced_grain = 8;
    const Count balanced = balanced_grain * ceil_div(ceil_div(columns, balanced_grain), tiles.size);
    const Count most = std::ranges::max(elements_per_tile(m_draft, m_group.output));
    const Machine& machine = m_draft.machine();
    const auto exchanging = [&](Count elements) {
      return (make_fabric(machine)->streaming(bytes_of(m_type, elements)) + machine.sync.cycles)
          .count();
    };
    const auto reducing = [&](Count outputs) {
      return fan_in * ceil_div(outputs, lanes_of(m_type));
    };
    // The vendor leaves the fan-in out of the first exchange.
    if (exchanging(most) + reducing(most) <
        exchanging(balanced * fan_in) + reducing(balanced) + exchanging(most)) {
      return reduction::placements_of(m_draft, m_group.output);
    }
    std::vector<Interval> parts;
    for (Count begin = 0; begin < columns; begin += balanced) {
      parts.push_back({begin, std::min(begin + balanced, columns)});
    }
    return on_consecutive_tiles(parts, tiles);
  }

  Draft& m_draft;
  Group m_group;
  const Contract& m_contract;
  GroupPlan m_plan;
  std::vector<Copy> m_output_moves;

  // What the next stage reduces.
  ReduceFunction m_function;
  ElementType m_type;
  std::vector<Span> m_partials;
};

}  // namespace

GroupPlan plan_stages(Draft& draft, Group group) {
  return StagePlanner(draft, std::move(group)).run();
}

}  // namespace tilesim::reduction
