#pragma once

#include <string>
#include <string_view>

#include "sim/run/result.hpp"

/// docs/reports.md defines every figure.
namespace tilesim {

inline constexpr int report_version = 1;

/// In the order of `Activity`.
inline constexpr auto gap_cause_names = std::to_array<std::string_view>(
    {"kernel_pricing", "rearranging", "exchange", "sync", "propagation", "imbalance"});

/// One screen, for people. `title` names the workload.
std::string text_report(const Result& result, std::string_view title);

std::string json_report(const Result& result);

/// A row per op.
std::string ops_csv(const Result& result);

/// One file, with pictures if the result has details.
std::string html_report(const Result& result, std::string_view title);

/// These need a result with details.
std::string perfetto_trace(const Result& result);
std::string vcd_dump(const Result& result);

/// For a trace whose chosen tiles were cut: where.
std::string vcd_cut_text(const Trace& trace);

/// The largest few, with their sizes.
std::string tenants_text(std::span<const Tenant> tenants);

/// With its chip, if a replica has several.
std::string fullest_tile_text(const MemoryResult& memory, const Machine& machine);

/// For a run or a plan that does not fit: the need, the limit and the largest tenants.
std::string overflow_message(const Result& result);

/// For the same: what fills the memory, and the kind of change that would relieve it.
std::string overflow_cause(const Result& result);

/// For a result whose check failed: the first output that is wrong.
std::string check_message(std::span<const OutputCheck> checks);

}  // namespace tilesim
