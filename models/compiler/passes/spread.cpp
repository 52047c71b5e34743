#include "models/compiler/passes/spread.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "models/compiler/passes/chain_cutter.hpp"
#include "models/compiler/passes/op_chain_training.hpp"
#include "models/compiler/passes/spread_ops.hpp"
#include "models/core/limits.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

/// Chooses how many chips a chain takes, and where it is cut.
class AutomaticPlacer {
 public:
  AutomaticPlacer(OpChain chain, const Graph& graph, const RunSettings& run, const Machine& machine)
      : m_chain(std::move(chain)),
        m_graph(graph),
        m_run(run),
        m_machine(machine),
        m_pins(pinned_chips(m_chain, graph)),
        m_blocks(ChainCutter(m_chain, {}).blocks()) {}

  /// The number of chips to use: the number that was asked for, or else the fewest that fit. Empty
  /// if the chain does not fit.
  std::optional<Count> fitting_chips() const {
    const std::optional<Count> asked = m_run.place.chips;
    // More stages also mean more state, so a number of chips may fit although a larger one does
    // not. That rules out a binary search.
    for (Count chips = asked.value_or(fewest_chips()); chips <= asked.value_or(most_chips());
         ++chips) {
      if (ChainCutter(m_chain, target_for(chips)).fits()) {
        return chips;
      }
    }
    return std::nullopt;
  }

  SpreadChoice choose() && {
    check_request();
    const std::optional<Count> fitting = fitting_chips();
    CutTarget target = target_for(fitting.value_or(m_run.place.chips.value_or(fewest_chips())));
    // A workload that cannot fit is spread so that it overflows least. The run then reports by how
    // much.
    constexpr double room_step = 1.05;
    while (!ChainCutter(m_chain, target).fits()) {
      target.room *= room_step;
    }
    if (target.chips > 1) {
      estimate_times(m_chain, m_graph, m_run, m_machine);
    }
    Spread summary{best_shares(target), fitting.has_value()};
    summary.note = note_on(summary.shares);
    return {placements_for(summary.shares, m_chain, m_graph, m_run.place.mode), summary};
  }

 private:
  bool is_pipeline() const { return m_run.place.mode == PlaceMode::Stages; }

  double chip_room() const {
    const Bytes on_tile = std::max(m_machine.tile.memory - m_machine.overhead.stack, Bytes(1));
    return static_cast<double>(on_tile.count()) *
           static_cast<double>(m_run.compute_tiles(m_machine).size);
  }

  Count most_chips() const {
    const Count in_machine = m_run.place.machine_chips.value_or(limits::chips) / m_run.replicas;
    return std::min({m_blocks, std::max<Count>(in_machine, 1),
                     limits::simulated_tiles / m_machine.tiles,
                     is_pipeline() ? limits::pipeline_stages : limits::chips});
  }

  /// A lower bound on the chips: enough for the pinned ops and for one copy of each tensor, but no
  /// more than `most_chips`.
  Count fewest_chips() const {
    double bytes = 0;
    for (const ChainItem& item : m_chain) {
      for (const ResidentUse& use : item.residents) {
        bytes += use.previous_reader ? 0 : static_cast<double>(use.bytes.count());
      }
    }
    const Count for_pins = std::ranges::max(m_pins).value_or(0) + 1;
    const auto for_tensors = static_cast<Count>(std::ceil(bytes / chip_room()));
    return std::min(std::max(for_pins, for_tensors), most_chips());
  }

  std::vector<Count> in_flight_on(Count chips) const {
    if (!is_pipeline()) {
      return {};
    }
    return m_run.train ? micro_batches_held(m_run.train->pipeline, chips)
                       : std::vector<Count>(chips, chips);
  }

  /// The target for a number of chips. Pins that contradict the chain's order are left out here,
  /// and are applied after the cuts are chosen.
  CutTarget target_for(Count chips) const {
    CutTarget target{chips, in_flight_on(chips), chip_room(), m_pins};
    if (!ChainCutter(m_chain, target).has_stretch_for_each()) {
      target.pins = {};
    }
    return target;
  }

  void check_request() const {
    const std::optional<Count> chips = m_run.place.chips;
    if (!chips) {
      return;
    }
    if (*chips > m_blocks) {
      throw InputError(
          m_run.place.chips_origin,
          fmt::format("run.chips_per_replica: {} cannot all have work, since the ops form only {}",
                      counted(*chips, "chip"), counted(m_blocks, "block")),
          fmt::format("use {} or fewer. No cut may fall within a group, between the parts of an "
                      "op, or between the ops on one piece of state",
                      m_blocks));
    }
    for (const Op& op : m_graph.ops) {
      if (const Count chip = op.requested.chip.value_or(op.requested.stage.value_or(0));
          chip >= *chips) {
        throw InputError(
            op.origin,
            fmt::format("ops.{}: it asks for chip {}, but run.chips_per_replica is {}", op.name,
                        chip, *chips),
            fmt::format("set its chip below {}, or raise run.chips_per_replica", *chips));
      }
    }
  }

  /// The limits on cuts that are worth trying, strictest first. Each pairs a depth of nested
  /// repeats with a bound on crossing bytes. There is one bound for each power of two that occurs.
  std::vector<ChainCut> cut_limits() const {
    constexpr Count deepest = 2;
    std::map<int, Bytes, std::greater<>> crossings;
    std::set<Count> depths;
    for (const ChainItem& item : m_chain) {
      const auto bytes = static_cast<std::uint64_t>(item.cut.crossing.count());
      Bytes& most = crossings[std::countl_zero(bytes)];
      most = std::max(most, item.cut.crossing);
      depths.insert(item.cut.repeats < deepest ? item.cut.repeats : INT64_MAX);
    }
    std::vector<ChainCut> found;
    for (const Count depth : depths) {
      for (const auto& [leading_zeros, bytes] : crossings) {
        found.push_back({true, depth, bytes});
      }
    }
    return found;
  }

  /// The cost of a placement: the slowest chip's time, plus that of the largest copy between chips.
  /// A cut through a repeat stops it from sharing code, and so is charged 5% more.
  double cost_of(std::span<const ChipShare> shares, Cycles time) const {
    constexpr double cost_within_repeat = 1.05;
    ChainCut worst;
    for (const ChipShare& share : shares) {
      worst.repeats = std::max(worst.repeats, m_chain[share.items.begin].cut.repeats);
      worst.crossing = std::max(worst.crossing, m_chain[share.items.begin].cut.crossing);
    }
    const Cycles turn = time + m_machine.cycles_of(worst.crossing, m_machine.link.bandwidth);
    return static_cast<double>(turn.count()) * std::pow(cost_within_repeat, worst.repeats);
  }

  std::vector<ChipShare> best_shares(const CutTarget& target) const {
    std::vector<ChipShare> best;
    double least_cost = HUGE_VAL;
    for (const ChainCut& limit : cut_limits()) {
      const ChainCutter cutter(m_chain, target, limit);
      if (!cutter.fits()) {
        continue;
      }
      const Cycles time = cutter.least_time();
      std::vector<ChipShare> shares = cutter.shares(time);
      if (const double cost = cost_of(shares, time); cost < least_cost) {
        least_cost = cost;
        best = std::move(shares);
      }
    }
    return best;
  }

  std::string note_on(std::span<const ChipShare> shares) const {
    constexpr std::size_t most_named = 8;
    const std::string chosen =
        fmt::format("run.place spread the ops over {}",
                    counted(std::ssize(shares), is_pipeline() ? "stage" : "chip"));
    if (shares.size() == 1) {
      return "run.place put all the ops on one chip";
    }
    std::vector<std::string> firsts;
    for (const ChipShare& share : shares.first(std::min(shares.size(), most_named))) {
      firsts.push_back(m_graph[m_chain[share.items.begin].ops.front()].name);
    }
    return fmt::format("{}, which begin at {}{}", chosen, fmt::join(firsts, ", "),
                       shares.size() > most_named ? " and so on" : "");
  }

  OpChain m_chain;
  const Graph& m_graph;
  const RunSettings& m_run;
  const Machine& m_machine;
  /// For each item, the chip that the user has pinned it to.
  std::vector<std::optional<Count>> m_pins;
  Count m_blocks;  ///< The number of allowed cuts, plus one.
};

}  // namespace

SpreadChoice choose_spread(const Graph& graph, const RunSettings& run, const Machine& machine) {
  if (graph.ops.empty()) {
    return {};
  }
  OpChain chain = chain_of(graph, run);
  AutomaticPlacer keeping_state(with_state_together(chain, graph), graph, run, machine);
  // Without a pipeline, several chips can each keep a copy of some state, if nothing else fits.
  if (run.place.mode == PlaceMode::Chips && !keeping_state.fitting_chips()) {
    return AutomaticPlacer(std::move(chain), graph, run, machine).choose();
  }
  return std::move(keeping_state).choose();
}

Graph spread(Graph graph, const std::vector<Placement>& placements) {
  for (std::size_t op = 0; op < placements.size(); ++op) {
    graph.ops[op].requested = placements[op];
  }
  return graph;
}

}  // namespace tilesim::compiler
