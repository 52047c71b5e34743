#pragma once

#include <string>
#include <string_view>

#include "sim/run/result.hpp"

/// docs/reports.md defines every figure.
namespace tilesim::report {

inline constexpr int report_version = 1;

/// The report's names for the causes of a gap, in the order of `Activity`.
inline constexpr auto gap_cause_names = std::to_array<std::string_view>(
    {"kernel_pricing", "rearranging", "exchange", "sync", "propagation", "imbalance"});

/// The text report, which fits on one screen. `title` names the workload.
std::string text_report(const run::Result& result, std::string_view title);

std::string json_report(const run::Result& result);

/// The text of ops.csv, with a row for each op.
std::string ops_csv(const run::Result& result);

/// The self-contained HTML page, with charts if the result has details. For a result that
/// overflows, `trial` may say what came of trying other settings.
std::string html_report(const run::Result& result, std::string_view title,
                        std::string_view trial = {});

/// The Perfetto trace and the VCD waveforms. Both need a result with details.
std::string perfetto_trace(const run::Result& result);
std::string vcd_dump(const run::Result& result);

/// A note on where the trace of the chosen tiles was cut short.
std::string vcd_cut_text(const hardware::Trace& trace);

/// The largest few users of a tile's memory, by family, with their sizes.
std::string memory_users_text(std::span<const MemoryUser> users);

/// Names the fullest tile, and its chip if a replica has several.
std::string fullest_tile_text(const run::MemoryResult& memory, const Machine& machine);

/// The error for a run or a plan that does not fit: the need, the limit and the largest users of
/// memory.
std::string overflow_message(const run::Result& result);

/// The cause of an overflow: what fills the memory, and the kind of change that would help.
std::string overflow_cause(const run::Result& result);

/// What settings that fit cost in time. `slowdown` is the ratio of their estimate to the run's.
std::string slowdown_message(double slowdown);

/// The error for a failed check, which names the first wrong output.
std::string check_message(std::span<const run::OutputCheck> checks);

}  // namespace tilesim::report
