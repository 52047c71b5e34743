#pragma once

#include "sim/run/result.hpp"

/// The tables of the text report.
namespace tilesim::report {

inline constexpr std::size_t op_name_width = 24;

/// A table with a row per op, its repeats merged. If there are many, only the longest get rows.
std::string ops_table(const run::Result& result);

/// A row per kind of transfer, after an empty line. Nothing if there are none.
std::string transfers_table(const run::Result& result);

/// The largest few causes of a gap, as text.
std::string causes_text(const run::Gap& gap);

}  // namespace tilesim::report
