// A value change dump (IEEE 1364), in which each chosen tile has a wire for each state.
#include <fmt/core.h>

#include "models/core/wording.hpp"
#include "sim/report/report.hpp"

namespace tilesim::report {
namespace {

struct StateChange {
  Cycles time;
  Count tile = 0;                            ///< The tile's position among the chosen tiles.
  std::optional<hardware::TileState> state;  ///< None while it is unknown.
};

/// The state changes in time order, with at most one per tile and time.
std::vector<StateChange> changes_of(const hardware::Trace& trace) {
  const Cycles end = trace.tiles_cut_at.value_or(trace.end);
  std::map<std::pair<Cycles, Count>, std::optional<hardware::TileState>> states;
  Count tile = 0;
  for (const auto& [number, runs] : trace.tiles) {
    states[{Cycles(0), tile}] = hardware::TileState::Idle;
    for (auto run = runs.begin(); run != runs.end() && run->time.begin < end; ++run) {
      const hardware::Period time =
          trace.in_whole_run({run->time.begin, std::min(run->time.end, end)});
      states[{time.begin, tile}] = run->state;
      states[{time.end, tile}] = hardware::TileState::Idle;
    }
    for (const hardware::Skip& skip : trace.skips) {
      if (const hardware::Period time = trace.period_of(skip); skip.at < end) {
        states[{time.begin, tile}] = std::nullopt;
        states.try_emplace({time.end, tile}, hardware::TileState::Idle);
      }
    }
    states[{trace.in_whole_run({end, end}).end, tile++}] = std::nullopt;
  }
  std::vector<StateChange> changes;
  changes.reserve(states.size());
  for (const auto& [key, state] : states) {
    changes.push_back({key.first, key.second, state});
  }
  return changes;
}

std::string wire_code(Count tile, std::size_t state) {
  return fmt::format("{}{}", hardware::tile_state_names.at(state).front(), tile);
}

std::string declarations(const hardware::Trace& trace, const Machine& machine) {
  std::string text = "$version tilesim $end\n$timescale 1 ps $end\n";
  for (const hardware::Skip& skip : trace.skips) {
    text += fmt::format("$comment the wires are x for {} like those before $end\n",
                        counted(skip.count, skip.unit));
  }
  if (trace.tiles_cut_at) {
    text += fmt::format("$comment {} $end\n", vcd_cut_text(trace));
  }
  Count tile = 0;
  for (const auto& [number, runs] : trace.tiles) {
    text += fmt::format("$scope module chip{}_tile{} $end\n", number / machine.tiles,
                        number % machine.tiles);
    for (std::size_t state = 0; state < hardware::tile_state_names.size(); ++state) {
      text += fmt::format("$var wire 1 {} {} $end\n", wire_code(tile, state),
                          hardware::tile_state_names.at(state));
    }
    text += "$upscope $end\n";
    ++tile;
  }
  return text + "$enddefinitions $end\n";
}

char level_of(std::size_t wire, std::optional<hardware::TileState> state) {
  if (!state) {
    return 'x';
  }
  return wire == static_cast<std::size_t>(*state) ? '1' : '0';
}

}  // namespace

std::string vcd_cut_text(const hardware::Trace& trace) {
  const hardware::Period rest = trace.in_whole_run({trace.tiles_cut_at.value(), trace.end});
  return fmt::format("the chosen tiles are cut at cycle {}", with_commas(rest.begin.count()));
}

std::string vcd_dump(const run::Result& result) {
  const hardware::Trace& trace = result.details->trace;
  std::string text = declarations(trace, result.machine);
  std::vector<std::optional<hardware::TileState>> states(trace.tiles.size());
  std::optional<Cycles> now;
  for (const auto& [time, tile, state] : changes_of(trace)) {
    if (std::exchange(now, time) != time) {
      text += fmt::format("#{:.0f}\n", result.machine.seconds(time) * picoseconds_per_second);
    }
    for (std::size_t wire = 0; wire < hardware::tile_state_names.size(); ++wire) {
      if (level_of(wire, state) != level_of(wire, states[tile])) {
        text += fmt::format("{}{}\n", level_of(wire, state), wire_code(tile, wire));
      }
    }
    states[tile] = state;
  }
  return text;
}

}  // namespace tilesim::report
