#pragma once

#include "sim/run/result.hpp"

/// The tables of the text report.
namespace tilesim {

inline constexpr std::size_t op_name_width = 24;

/// A row per op, with its repeats. Of many, the longest.
std::string ops_table(const Result& result);

/// A row per kind of transfer, after an empty line. Nothing if there are none.
std::string transfers_table(const Result& result);

/// The few causes that open a gap most.
std::string causes_text(const Gap& gap);

}  // namespace tilesim
