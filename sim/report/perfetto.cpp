// The Chrome trace format, which Perfetto opens. A chip is a process, and a track is a thread.
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "models/core/wording.hpp"
#include "sim/report/json.hpp"
#include "sim/report/report.hpp"
#include "sim/report/tracks.hpp"

namespace tilesim::report {
namespace {

class TraceWriter {
 public:
  explicit TraceWriter(const run::Result& result)
      : m_result(result), m_details(*result.details), m_trace(m_details.trace) {}

  std::string write() && {
    for (const Track& track : tracks_of(m_result)) {
      add_statements(track);
    }
    add_movements();
    for (const auto& [tile, runs] : m_trace.tiles) {
      add_tile(tile, runs);
    }
    std::vector<std::string> notes = omissions_of(m_result);
    if (m_trace.tiles_cut_at) {
      notes.push_back(vcd_cut_text(m_trace));
    }
    add_notes(notes);
    return fmt::format(R"({{"displayTimeUnit":"ns","otherData":{},"traceEvents":[{}]}})"
                       "\n",
                       json_line({{"cut", !notes.empty()}, {"notes", notes}}), m_events);
  }

 private:
  using Lane = std::pair<Count, Count>;  ///< Process and thread.

  void add(const Json& event) { m_events += (m_events.empty() ? "\n" : ",\n") + json_line(event); }

  void add_fact(Lane lane, const char* name, const Json& arguments) {
    add({{"ph", "M"},
         {"name", name},
         {"pid", lane.first},
         {"tid", lane.second},
         {"args", arguments}});
  }

  /// The lane of a chip's named track, which is declared on first use. Ids start at 1, since
  /// Perfetto reserves 0.
  Lane lane_of(Count chip, const std::string& name) {
    const auto [entry, is_new] = m_lanes.try_emplace({chip, name}, std::ssize(m_lanes) + 1);
    const Lane lane{chip + 1, entry->second};
    if (is_new) {
      add_fact(lane, "process_name", {{"name", fmt::format("chip {}", chip)}});
      add_fact(lane, "thread_name", {{"name", name}});
      add_fact(lane, "thread_sort_index", {{"sort_index", lane.second}});
    }
    return lane;
  }

  /// Adds a span. Its ends are rounded to nanoseconds, as Perfetto's are, so that adjacent spans do
  /// not overlap.
  void add_span(Lane lane, std::string_view name, std::string_view category, hardware::Period time,
                Json arguments = Json::object()) {
    constexpr double nanoseconds_per_second = 1e9;
    constexpr double per_microsecond = 1e3;
    const double begin = std::round(m_result.machine.seconds(time.begin) * nanoseconds_per_second);
    const double end = std::round(m_result.machine.seconds(time.end) * nanoseconds_per_second);
    arguments["cycles"] = (time.end - time.begin).count();
    add({{"ph", "X"},
         {"name", name},
         {"cat", category},
         {"pid", lane.first},
         {"tid", lane.second},
         {"ts", begin / per_microsecond},
         {"dur", (end - begin) / per_microsecond},
         {"args", std::move(arguments)}});
  }

  void add_statements(const Track& track) {
    const Lane lane = lane_of(track.chip, track.name);
    for (const OpRun& run : track.ops) {
      add_span(lane, run.op, "op", m_trace.in_whole_run(run.time));
    }
    for (const hardware::StatementRun& run : track.statements) {
      const run::StatementLabel& label = m_details.label_of(run.chip, run.statement);
      add_span(lane, label.phase, hardware::tile_state_names.at(index(label.state)),
               m_trace.in_whole_run(run.time));
    }
  }

  /// Adds the transfers off the chip. Those that overlap on one link get a track each.
  void add_movements() {
    constexpr std::array links{"host link", "remote memory", "chip links"};
    std::vector<hardware::MovementRun> runs = m_trace.movements;
    std::erase_if(runs, [&](const hardware::MovementRun& run) {
      return run.time.begin >= m_trace.cut_at.value_or(m_trace.end);
    });
    std::ranges::stable_sort(runs, {},
                             [](const hardware::MovementRun& run) { return run.time.begin; });
    std::map<Lane, Cycles> free_from;
    for (const hardware::MovementRun& run : runs) {
      const std::string name = fmt::format("{} {}", links.at(index(run.medium)),
                                           run.direction == Direction::In ? "in" : "out");
      Lane lane = lane_of(run.chip, name);
      for (Count next = 2; free_from[lane] > run.time.begin; ++next) {
        lane = lane_of(run.chip, fmt::format("{} ({})", name, next));
      }
      free_from[lane] = run.time.end;
      add_span(lane, m_details.label_of(run.chip, run.statement).op, "movement",
               m_trace.in_whole_run(run.time), {{"bytes", run.bytes.count()}});
    }
  }

  void add_tile(Count tile, std::span<const hardware::StateRun> runs) {
    const Count chip = tile / m_result.machine.tiles;
    const Lane lane = lane_of(chip, fmt::format("tile {}", tile % m_result.machine.tiles));
    for (const hardware::StateRun& run : runs) {
      const run::StatementLabel& label = m_details.label_of(chip, run.statement);
      add_span(lane, hardware::tile_state_names.at(index(run.state)), "tile",
               m_trace.in_whole_run(run.time), {{"op", label.op}, {"phase", label.phase}});
    }
  }

  void add_notes(std::span<const std::string> notes) {
    for (const hardware::Skip& skip : m_trace.skips) {
      add_span(lane_of(0, "fast-forward"), counted(skip.count, skip.unit) + " like those before",
               "note", m_trace.period_of(skip));
    }
    for (const std::string& note : notes) {
      add_span(lane_of(0, "notes"), note, "note", {{}, m_trace.end_of_whole_run()});
    }
  }

  const run::Result& m_result;
  const run::Details& m_details;
  const hardware::Trace& m_trace;
  std::map<std::pair<Count, std::string>, Count> m_lanes;
  std::string m_events;
};

}  // namespace

std::string perfetto_trace(const run::Result& result) {
  ensure(result.details.has_value(), "a trace needs a run with RunOptions::details");
  return TraceWriter(result).write();
}

}  // namespace tilesim::report
