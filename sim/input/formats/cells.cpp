#include "sim/input/formats/cells.hpp"

#include <regex>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

namespace tilesim::input {
namespace {

/// std::regex recurses for each letter, so it is not given text too long to be a number.
bool cell_matches(const std::string& cell, const std::regex& pattern) {
  constexpr std::size_t longest_number = 40;
  return cell.size() <= longest_number && std::regex_match(cell, pattern);
}

/// Whether a number's one comma or point may mark either thousands or a fraction.
bool is_ambiguous_number(const std::string& cell, char separator, bool is_whole) {
  static const std::regex with_point(R"([1-9]\d{0,2}\.\d{3})");
  static const std::regex with_comma(R"([1-9]\d{0,2},\d{3})");
  // Spreadsheets separate cells by semicolons where the comma is the decimal mark, and there a
  // point marks thousands.
  if (cell_matches(cell, with_point)) {
    return is_whole || separator == ';';
  }
  return separator == ';' && cell_matches(cell, with_comma) && (!is_whole || cell.ends_with("000"));
}

}  // namespace

std::string plain_heading(std::string_view heading) {
  std::string plain =
      boost::to_lower_copy(std::string(heading.substr(0, heading.find_first_of("(["))));
  std::erase_if(plain, !boost::is_alnum());
  return plain;
}

bool heads_remarks(const std::string& heading) {
  static const Words headings{"remark",  "remarks",  "note",        "notes",
                              "comment", "comments", "description", "source"};
  return std::ranges::count(headings, plain_heading(heading)) > 0;
}

bool names_total(const std::string& name) {
  static const Words names{"total", "totals", "subtotal", "grandtotal"};
  return std::ranges::count(names, plain_heading(name)) > 0;
}

bool may_name_total(const std::string& name) {
  return names_total(name) || boost::istarts_with(name, "total ") || plain_heading(name) == "sum";
}

bool is_spreadsheet_error(const std::string& cell) {
  static const std::regex error(R"(#(N/A|N/D|NV|##+|[^ ]+[!?])|Err:\d+)");
  return cell_matches(cell, error);
}

bool looks_like_data(const std::string& cell) {
  static const std::regex figures("[-+(\\[]?\\d([\\d.,:x' ]|\u00d7|\u202f|\u2019)*([%)\\]]|AM)?");
  return parse_number(cell) || cell_matches(cell, figures) || is_spreadsheet_error(cell);
}

std::string plain_number(const std::string& cell, const CsvRow& row, bool is_whole) {
  static const std::regex grouped("-?[1-9]\\d{0,2}(([,' ]|\u202f|\u2019)\\d{3})+(\\.\\d+)?");
  static const std::regex decimal_comma(R"(-?\d+,\d+([eE][-+]?\d+)?)");
  if (boost::all(cell, boost::is_digit())) {
    return cell;  // Most cells are so, and the patterns are slow.
  }
  if (is_ambiguous_number(cell, row.separator, is_whole)) {
    throw InputError(row.origin, fmt::format("'{}' may have thousands or a fraction", cell),
                     is_whole ? "write it in digits alone"
                              : "write thousands in digits alone, or add a 0 to the fraction");
  }
  std::string plain = cell;
  if (cell_matches(cell, grouped)) {
    std::erase_if(plain, !boost::is_any_of("-.0123456789"));
  } else if (row.separator != ',' && cell_matches(cell, decimal_comma)) {
    std::ranges::replace(plain, ',', '.');
  }
  return plain;
}

std::string first_few(std::span<const std::string> items) {
  constexpr std::size_t most_shown = 5;
  const std::size_t shown = std::min(items.size(), most_shown);
  const std::string text = fmt::to_string(fmt::join(items.first(shown), ", "));
  return shown == items.size() ? text : fmt::format("{} and {} more", text, items.size() - shown);
}

std::string column_label(const CsvRow& header, std::size_t column) {
  return header.cell(column).empty() ? fmt::format("column {}", column + 1)
                                     : fmt::format("'{}'", header.cell(column));
}

}  // namespace tilesim::input
