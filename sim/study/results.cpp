#include "sim/study/results.hpp"

#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/report/csv.hpp"
#include "sim/report/digest.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/page.hpp"
#include "sim/report/table.hpp"

namespace tilesim::study {
namespace {

/// The most points whose reports open within the page, which then takes some 7 MB. The rest link to
/// their files.
constexpr std::size_t most_digests = 5'000;

std::string csv_line(std::span<const std::string> cells) {
  std::vector<std::string> written;
  for (const std::string& cell : cells) {
    written.push_back(input::parse_number(cell) ? cell : report::csv_cell(cell));
  }
  return fmt::format("{}\n", fmt::join(written, ","));
}

/// The result columns after `status` and `reason`.
std::vector<std::string> figure_cells(const report::Json& report) {
  std::vector<std::string> cells;
  for (const auto& [column, pointer] : reported_figures()) {
    const report::Json::json_pointer figure(pointer);
    cells.push_back(report.contains(figure) ? report::json_line(report.at(figure)) : "");
  }
  return cells;
}

/// The swept keys that tell the points apart. A label stands for all the keys of its axis.
std::vector<std::string> identifying_keys(const Study& study) {
  std::vector<std::string> names;
  if (std::ranges::count(study.keys, label_key) > 0) {
    names.emplace_back(label_key);
  }
  for (const SweepAxis& axis : study.axes) {
    const std::vector<std::string> keys = axis.keys();
    if (std::ranges::count(keys, label_key) == 0 && axis.choices.size() > 1) {
      names.insert(names.end(), keys.begin(), keys.end());
    }
  }
  return names;
}

}  // namespace

std::vector<bool> pareto_front(std::span<const Cost> costs) {
  std::vector<std::size_t> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](std::size_t i) { return std::pair(costs[i].seconds, costs[i].other); };
  std::ranges::sort(order, {}, key);
  std::vector<bool> is_on_front(costs.size());
  std::optional<std::size_t> last;
  for (const std::size_t i : order) {
    is_on_front[i] = !last || costs[i].other < costs[*last].other || key(i) == key(*last);
    last = is_on_front[i] ? i : last;
  }
  return is_on_front;
}

std::vector<std::string> Results::header() const {
  std::vector<std::string> names = m_study.keys;
  for (const std::string_view name : result_columns()) {
    names.emplace_back(name);
  }
  std::ranges::transform(m_study.columns, std::back_inserter(names), &Formula::name);
  return names;
}

std::size_t Results::column_of(std::string_view name) const {
  const std::vector<std::string> names = header();
  return std::ranges::find(names, name) - names.begin();
}

void Results::add(const FinishedPoint& finished) {
  const auto& [number, point, outcome, report] = finished;
  std::vector<std::string> cells;
  for (const std::string& key : m_study.keys) {
    cells.push_back(point.text_of(key));
  }
  cells.emplace_back(status_names.at(index(outcome.status)));
  cells.push_back(outcome.reason);
  std::ranges::move(figure_cells(report), std::back_inserter(cells));
  const PointFigures figures(m_study, point, outcome.params, report);
  for (const std::optional<double> value : figures.columns()) {
    cells.push_back(value ? fmt::format("{}", *value) : "");
  }
  cells.shrink_to_fit();
  m_rows.push_back({number, outcome.status, std::move(cells)});
  if (!report.is_null() && m_rows.size() <= most_digests) {
    m_rows.back().digest = report::json_line(report::report_digest(report));
  }
  if (report.contains("notes") && !report["notes"].empty()) {
    if (m_noted.empty()) {
      report["notes"].front().get_to(m_first_note);
    }
    m_noted.push_back(number);
  }
  m_has_only_input_errors &= outcome.status != Status::Error || outcome.is_input_error;
}

std::string Results::csv() const {
  std::string text = csv_line(header());
  for (const Row& row : m_rows) {
    text += csv_line(row.cells);
  }
  return text;
}

std::vector<Count> Results::front_against(std::string_view cost) const {
  const std::size_t seconds = column_of("seconds");
  const std::size_t other = column_of(cost);
  std::vector<Cost> costs;
  std::vector<Count> points;
  for (const Row& row : m_rows) {
    if (row.status == Status::Ok && other < row.cells.size() && !row.cells[other].empty()) {
      costs.push_back({std::stod(row.cells[seconds]), std::stod(row.cells[other])});
      points.push_back(row.index);
    }
  }
  const std::vector<bool> is_on_front = pareto_front(costs);
  std::vector<Count> front;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (is_on_front[i]) {
      front.push_back(points[i]);
    }
  }
  return front;
}

std::string Results::page(const report::Json& search) const {
  report::Json data{{"title", m_study.file.filename().string()},
                    {"size", m_study.size()},
                    {"columns", header()},
                    {"keys", m_study.keys},
                    {"axes", report::Json::array()},
                    {"rows", report::Json::array()}};
  for (const SweepAxis& axis : m_study.axes) {
    data["axes"].push_back(
        {{"name", axis.name}, {"size", axis.choices.size()}, {"keys", axis.keys()}});
  }
  data["formulas"] = report::Json::array();
  for (const Formula& column : m_study.columns) {
    data["formulas"].push_back(report::Json::array({column.name, column.text}));
  }
  for (const auto& [number, status, cells, digest] : m_rows) {
    data["rows"].push_back(report::Json::array({number, cells, digest}));
  }
  data["fronts"]["peak_tile_bytes"] = front_against("peak_tile_bytes");
  for (const char* cost : {"area.mm2", "energy.joules", "energy.watts"}) {
    if (const std::vector<Count> front = front_against(cost); !front.empty()) {
      data["fronts"][cost] = front;
    }
  }
  data["search"] = search;
  return report::page_of(data, {"run_cards.js", "points.js", "point_report.js", "sweep_plot.js",
                                "front.js", "sweep.js"});
}

std::string Results::table() const {
  constexpr std::size_t most_rows = 40;
  constexpr std::size_t cell_width = 32;
  std::vector<std::string> names = identifying_keys(m_study);
  const std::size_t text_columns = names.size() + 1;  // The keys, and the status.
  names.insert(names.end(), {"status", "cycles", "peak_tile_bytes"});
  std::ranges::transform(m_study.columns, std::back_inserter(names), &Formula::name);

  std::vector<report::TableRow> rows(1 + std::min(m_rows.size(), most_rows));
  for (const std::string& name : names) {
    const bool is_figure = rows.front().size() >= text_columns;
    rows.front().push_back(report::printable(name, cell_width));
    for (std::size_t row = 1; row < rows.size(); ++row) {
      const std::string& cell = m_rows[row - 1].cells[column_of(name)];
      rows[row].push_back(is_figure && !cell.empty()
                              ? report::figure_text(std::strtod(cell.c_str(), nullptr))
                              : report::printable(cell, cell_width));
    }
  }
  const std::string text = report::table_text(
      rows, std::string(text_columns, '<') + std::string(names.size() - text_columns, '>'));
  return m_rows.size() > most_rows
             ? fmt::format("{}  and {} more\n", text, m_rows.size() - most_rows)
             : text;
}

std::string Results::tally() const {
  std::vector<std::string> parts;
  for (Count status = 0; status < std::ssize(status_names); ++status) {
    if (const Count count = count_of(id_at<Status>(status)); count > 0) {
      parts.push_back(fmt::format("{} {}", with_commas(count), status_names.at(status)));
    }
  }
  return fmt::format("{}{}{}", counted(size(), "point"), parts.empty() ? "" : ": ",
                     fmt::join(parts, ", "));
}

std::string Results::notes_line() const {
  constexpr std::size_t most_listed = 8;
  if (m_noted.empty()) {
    return "";
  }
  const auto listed = report::at_most(most_listed, m_noted);
  return fmt::format("Notes on {} ({}{}) are in points/INDEX/report.json. The first:\n  {}\n",
                     counted(std::ssize(m_noted), "point"), fmt::join(listed, ", "),
                     m_noted.size() > most_listed ? ", ..." : "", report::printable(m_first_note));
}

std::vector<std::string> Results::complaints() const {
  constexpr std::size_t most_errors = 3;
  std::vector<std::string> lines;
  for (const Row& row : m_rows) {
    if (row.status == Status::Error && lines.size() < most_errors) {
      lines.push_back(fmt::format("point {}: {}", row.index, row.cells[column_of("reason")]));
    }
  }
  for (const Formula& column : m_study.columns) {
    const std::size_t position = column_of(column.name);
    if (count_of(Status::Ok) > 0 &&
        std::ranges::all_of(m_rows, [&](const Row& row) { return row.cells[position].empty(); })) {
      lines.push_back(fmt::format(
          "{}: columns.{}: it has no value at any point; check its names against a report.json",
          column.origin.text(), column.name));
    }
  }
  return lines;
}

}  // namespace tilesim::study
