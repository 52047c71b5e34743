#pragma once

#include "sim/input/formats/csv.hpp"

/// What the cells of a table mean, as people and spreadsheets write them.
namespace tilesim::input {

/// A heading's letters and digits in lower case, without anything in brackets: "Num. Filters (K)"
/// gives "numfilters".
std::string plain_heading(std::string_view heading);

/// Whether a heading says that its column is for people to read, as Remarks and Notes do.
bool heads_remarks(const std::string& heading);

/// Whether a row's name is that of a total and nothing else, as "Grand total:" is.
bool names_total(const std::string& name);

/// Whether a row's name could be that of a total, as "Total cycles" and "Sum" could. A row of data
/// may have such a name too.
bool may_name_total(const std::string& name);

/// Whether a cell is a spreadsheet's error value, such as #REF! or #N/A.
bool is_spreadsheet_error(const std::string& cell);

/// Whether a cell holds a number in any spelling, a pair such as 2:4 or 3x3, or an error value.
bool looks_like_data(const std::string& cell);

/// A number without its thousands separators, and with a decimal point in place of a decimal
/// comma. Other text is returned as it is. Refuses a number that can be read in two ways.
/// `is_whole` says that the number cannot have a fraction.
std::string plain_number(const std::string& cell, const CsvRow& row, bool is_whole);

/// The first few items and a count of the rest, as in "a, b and 3 more".
std::string first_few(std::span<const std::string> items);

/// A column's name in messages: its heading in quotes, or its number if it has none.
std::string column_label(const CsvRow& header, std::size_t column);

}  // namespace tilesim::input
