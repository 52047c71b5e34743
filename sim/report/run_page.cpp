// The data of report.html: the JSON report, and what its pictures need beside that.
#include <cmath>

#include <nlohmann/json.hpp>

#include "sim/input/machine/keys.hpp"
#include "sim/report/chip_loads.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/limit.hpp"
#include "sim/report/page.hpp"
#include "sim/report/report.hpp"
#include "sim/report/tracks.hpp"
#include "sim/report/user_families.hpp"

namespace tilesim::report {
namespace {

/// For each tile state, its whole percentage of each item's cycles. Unused states are left out.
Json shares_json(std::span<const hardware::StateCycles> items) {
  Json by_state = Json::object();
  for (std::size_t state = 0; state < hardware::tile_state_names.size(); ++state) {
    std::vector<long> shares;
    for (const hardware::StateCycles& item : items) {
      const double share = ratio(item.cycles.at(state).count(), item.total().count());
      shares.push_back(std::lround(percent * share));
    }
    if (std::ranges::any_of(shares, std::identity{})) {
      by_state[std::string(hardware::tile_state_names.at(state))] = shares;
    }
  }
  return by_state;
}

/// A track's op runs. If there are more than `most`, only the longest are kept.
Json op_runs_json(std::vector<OpRun> runs, std::size_t most) {
  const auto length = [](const OpRun& run) { return run.time.end - run.time.begin; };
  std::ranges::stable_sort(runs, std::greater{}, length);
  runs.resize(std::min(runs.size(), most));
  std::ranges::sort(runs, {}, [](const OpRun& run) { return run.time.begin; });
  Json list = Json::array();
  for (const OpRun& run : runs) {
    list.push_back(
        {{"op", run.op}, {"begin", run.time.begin.count()}, {"end", run.time.end.count()}});
  }
  return list;
}

/// When each turn of the step loop begins on chip 0.
Json turns_json(const run::Details& details) {
  Json turns = Json::array();
  for (const hardware::StatementRun& run : details.trace.statements) {
    const run::StatementLabel& label = details.label_of(run.chip, run.statement);
    if (run.chip == 0 && label.op.empty() && label.phase == "step") {
      turns.push_back(run.time.begin.count());
    }
  }
  return turns;
}

Json timeline_json(const run::Result& result) {
  constexpr std::size_t most_op_runs = 10'000;
  const hardware::Trace& trace = result.details->trace;
  const std::vector<Track> tracks = tracks_of(result);
  Json json{{"end", trace.end.count()}, {"bin", trace.bin_cycles.count()},
            {"skips", Json::array()},   {"omissions", omissions_of(result)},
            {"tracks", Json::array()},  {"bands", Json::array()}};
  json["turns"] = turns_json(*result.details);
  for (const auto& [at, cycles, count, unit] : trace.skips) {
    json["skips"].push_back(
        {{"at", at.count()}, {"cycles", cycles.count()}, {"count", count}, {"unit", unit}});
  }
  for (const Track& track : tracks) {
    json["tracks"].push_back({{"chip", track.chip},
                              {"name", track.name},
                              {"runs", op_runs_json(track.ops, most_op_runs / tracks.size())}});
  }
  if (std::ranges::any_of(tracks, [&](const Track& track) {
        return track.ops.size() > most_op_runs / tracks.size();
      })) {
    json["omissions"].push_back("cut to its longest ops");
  }
  for (const hardware::Band& band : trace.bands) {
    json["bands"].push_back({{"chip", band.chip},
                             {"first", index(band.tiles.first)},
                             {"size", band.tiles.size},
                             {"io", band.tiles == result.run.io_tile_set(result.machine)},
                             {"shares", shares_json(band.bins)}});
  }
  return json;
}

/// Live memory over the program. If there are too many moments, each interval keeps its fullest.
Json live_json(const run::Result& result) {
  constexpr Count most_points = 2'000;
  const run::Details& details = *result.details;
  const Count chip = index(result.simulation->memory.fullest_tile) / result.machine.tiles;
  const Count moments = std::ssize(details.live);
  const Count stride = ceil_div(moments, most_points);
  Json points = Json::array();
  for (Count first = 0; first < moments; first += stride) {
    const auto stretch = std::span(details.live).subspan(first, std::min(stride, moments - first));
    const auto moment = std::ranges::max_element(stretch, {}, &run::LiveMoment::on_fullest_tile);
    const run::StatementLabel label =
        moment->statement ? details.label_of(chip, *moment->statement) : run::StatementLabel{};
    points.push_back({{"moment", first + (moment - stretch.begin())},
                      {"op", label.op},
                      {"phase", label.phase},
                      {"fullest", moment->on_fullest_tile.count()},
                      {"mean", moment->on_chip.count() / result.machine.tiles}});
  }
  return points;
}

void add_pictures(Json& data, const run::Result& result) {
  constexpr Count most_mapped_tiles = 1 << 17;
  const run::Simulation& simulation = *result.simulation;
  const std::span tiles = simulation.profile.tiles;
  const Count room = most_mapped_tiles / result.machine.tiles * result.machine.tiles;
  const Count mapped = std::min(std::ssize(tiles), room);
  data["heat"] = {{"chips", mapped / result.machine.tiles},
                  {"working_chips", std::ssize(tiles) / result.machine.tiles},
                  {"shares", shares_json(tiles.first(mapped))}};
  data["timeline"] = timeline_json(result);
  data["live"] = live_json(result);
}

Json users_json(std::span<const MemoryUser> users) {
  constexpr std::size_t most_users = 10;
  Json list = Json::array();
  const std::vector<UserFamily> families = user_families(users);
  for (const UserFamily& family : at_most(most_users, families)) {
    list.push_back(
        {{"name", family.name + family.members_text()}, {"bytes", family.bytes.count()}});
  }
  return list;
}

Json chips_json(const run::Result& result) {
  Json list = Json::array();
  for (const ChipLoad& load : chip_loads(result)) {
    list.push_back({{"work", load.work.count()},
                    {"io", load.io.count()},
                    {"link", load.link.count()},
                    {"busy", load.busy.count()},
                    {"flops", load.flops}});
  }
  return list;
}

/// An op's gap by phase and then by cause, without the zeros. A simulated op has every phase that
/// its estimate has.
Json phase_gaps_json(const compiler::Breakdown& simulated, const compiler::Breakdown& estimated) {
  Json by_phase = Json::object();
  for (const compiler::PhaseCycles& phase : simulated.phases()) {
    for (Count cause = 0; cause < activity_count; ++cause) {
      const auto activity = id_at<Activity>(cause);
      const Cycles gap = simulated.of(phase.name, activity) - estimated.of(phase.name, activity);
      if (gap != Cycles(0)) {
        by_phase[phase.name][std::string(gap_cause_names.at(cause))] = gap.count();
      }
    }
  }
  return by_phase;
}

void add_findings(Json& data, const run::Result& result) {
  for (std::size_t i = 0; i < result.ops.size(); ++i) {
    data["report"]["ops"][i]["phase_gaps"] =
        phase_gaps_json(result.simulation->ops[i].cycles, result.ops[i].estimate.cycles);
  }
  const Limit limit = limit_of(result);
  data["limit"] = {{"cause", limit.cause}, {"keys", limit.keys}};
  data["chips"] = chips_json(result);
  data["users"] = users_json(result.simulation->memory.users);
}

}  // namespace

std::string html_report(const run::Result& result, std::string_view title, std::string_view trial) {
  Json data{{"title", title}, {"report", report_document(result)}};
  data["report"].erase("schedule");
  for (const input::MachineKey& key : input::machine_keys()) {
    data["machine"].push_back(
        {{"key", key.path}, {"value", key.text(result.machine)}, {"meaning", key.meaning}});
  }
  if (result.overflows()) {
    data["overflow"] = {
        {"message", overflow_message(result)}, {"cause", overflow_cause(result)}, {"trial", trial}};
  }
  if (result.simulation) {
    add_findings(data, result);
  }
  if (result.details) {
    add_pictures(data, result);
  }
  return page_of(data,
                 {"run_cards.js", "bottleneck.js", "timeline.js", "heat_map.js", "memory.js",
                  "overflow.js", "training.js", "energy.js", "plan_terms.js", "ops.js", "run.js"});
}

}  // namespace tilesim::report
