#include "sim/report/tracks.hpp"

#include <fmt/core.h>

#include "models/core/wording.hpp"

namespace tilesim::report {
namespace {

std::string name_of_set(TileSet tiles, const run::Result& result) {
  if (tiles == result.run.compute_tiles(result.machine)) {
    return "compute tiles";
  }
  if (tiles == result.run.io_tile_set(result.machine)) {
    return "IO tiles";
  }
  return tiles == result.machine.all_tiles()
             ? "all tiles"
             : fmt::format("tiles {}–{}", index(tiles.first), index(tiles.at(tiles.size - 1)));
}

}  // namespace

std::vector<Track> tracks_of(const run::Result& result) {
  const run::Details& details = *result.details;
  const hardware::Trace& trace = details.trace;
  std::map<std::tuple<Count, TileId, Count>, Track> by_set;
  for (const hardware::StatementRun& run : trace.statements) {
    if (run.time.begin < trace.cut_at.value_or(trace.end)) {
      const TileSet tiles = details.label_of(run.chip, run.statement).tiles;
      by_set.try_emplace({run.chip, tiles.first, tiles.size}, run.chip, name_of_set(tiles, result))
          .first->second.statements.push_back(run);
    }
  }
  std::vector<Track> tracks;
  for (auto& [set, track] : by_set) {
    std::ranges::stable_sort(track.statements, {},
                             [](const hardware::StatementRun& run) { return run.time.begin; });
    for (const hardware::StatementRun& run : track.statements) {
      const std::string& op = details.label_of(run.chip, run.statement).op;
      if (!track.ops.empty() && track.ops.back().op == op &&
          track.ops.back().time.end == run.time.begin &&
          std::ranges::count(trace.skips, run.time.begin, &hardware::Skip::at) == 0) {
        track.ops.back().time.end = run.time.end;
      } else if (!op.empty()) {
        track.ops.push_back({op, run.time});
      }
    }
    tracks.push_back(std::move(track));
  }
  return tracks;
}

std::vector<std::string> omissions_of(const run::Result& result) {
  const hardware::Trace& trace = result.details->trace;
  const Count working = std::ssize(result.details->labels) * result.run.replicas;
  std::vector<std::string> omissions;
  if (trace.chips < working) {
    omissions.push_back(
        fmt::format("cut to the first {} of {}", trace.chips, counted(working, "chip")));
  }
  if (trace.cut_at) {
    omissions.push_back(
        fmt::format("cut at cycle {}, after {}",
                    with_commas(trace.in_whole_run({*trace.cut_at, {}}).begin.count()),
                    counted(std::ssize(trace.statements) + std::ssize(trace.movements), "span")));
  }
  return omissions;
}

}  // namespace tilesim::report
