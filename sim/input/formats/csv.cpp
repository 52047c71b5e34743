#include "sim/input/formats/csv.hpp"

#include <memory>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <csv.h>
#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/formats/files.hpp"

namespace tilesim::input {
namespace {

/// Gathers what libcsv finds, and counts the lines.
struct RowCollector {
  Origin next;
  char separator = ',';
  std::vector<CsvRow> rows{};
  std::vector<std::string> cells{};
  int lines = 0;  ///< Line breaks inside the quoted cells of the current row.
  int last_end = 0;

  static void on_cell(void* text, std::size_t size, void* self) {
    auto& collector = *static_cast<RowCollector*>(self);
    std::string cell(std::string_view(static_cast<const char*>(text), size));
    collector.lines += static_cast<int>(std::ranges::count(cell, '\n'));
    boost::algorithm::replace_all(cell, "\u00a0", " ");
    collector.cells.push_back(boost::algorithm::trim_copy(cell));
  }

  static void on_row(int end, void* self) {
    auto& collector = *static_cast<RowCollector*>(self);
    const bool ends_crlf = collector.cells.empty() && end == '\n' && collector.last_end == '\r';
    collector.last_end = end;
    std::vector<std::string> cells = std::exchange(collector.cells, {});
    const bool has_separator = cells.size() > 1;
    while (!cells.empty() && cells.back().empty()) {
      cells.pop_back();
    }
    if (!cells.empty()) {
      collector.rows.push_back(
          {collector.next, std::move(cells), has_separator, collector.separator});
    }
    collector.next.line += std::exchange(collector.lines, 0) + (ends_crlf ? 0 : 1);
  }
};

std::vector<CsvRow> parse_csv(std::string_view text, char separator, const Origin& origin) {
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  RowCollector collector{origin, separator};
  csv_parse(&parser, text.data(), text.size(), RowCollector::on_cell, RowCollector::on_row,
            &collector);
  csv_fini(&parser, RowCollector::on_cell, RowCollector::on_row, &collector);
  return std::move(collector.rows);
}

}  // namespace

const std::string& CsvRow::cell(std::size_t column) const {
  static const std::string empty;
  return column < cells.size() ? cells[column] : empty;
}

CsvTable read_csv(const std::filesystem::path& path, const Origin& named_at,
                  const std::function<bool(const CsvRow&)>& is_header) {
  constexpr std::string_view byte_order_mark = "\ufeff";
  const Origin origin = Origin::of(path.string(), 1);
  const std::string bytes = read_text(path, named_at);
  if (bytes.find('\0') != std::string::npos) {
    throw InputError(origin, "this is not UTF-8 text", "save it as CSV UTF-8");
  }
  if (std::ranges::count_if(bytes, boost::algorithm::is_any_of(",;\t\r\n")) > limits::csv_cells) {
    throw InputError(origin,
                     fmt::format("the file is past the limit of {} and line ends",
                                 counted(limits::csv_cells, "separator")),
                     "split it, or delete its empty rows and columns");
  }
  const std::string_view text = std::string_view(bytes).substr(
      bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  CsvTable best;
  for (const char separator : {',', ';', '\t'}) {
    const std::vector<CsvRow> rows = parse_csv(text, separator, origin);
    const auto header = std::ranges::find_if(rows, is_header);
    if (header != rows.end() &&
        (best.rows.empty() || header->cells.size() > best.rows.front().cells.size())) {
      best = {{rows.begin(), header}, {header, rows.end()}};
    }
  }
  return best;
}

}  // namespace tilesim::input
