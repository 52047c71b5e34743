#include "sim/study/tables.hpp"

#include <cmath>

#include <boost/algorithm/string.hpp>
#include <fmt/core.h>

#include "sim/input/formats/cells.hpp"
#include "sim/input/formats/files.hpp"
#include "sim/input/formats/yaml.hpp"

namespace tilesim::study {
namespace {

/// A heading in lower case and with _ for spaces, but for the name of a param, tensor, op or
/// output.
std::string key_of_heading(const std::string& heading) {
  std::string key = boost::to_lower_copy(heading);
  std::ranges::replace(key, ' ', '_');
  for (const std::string_view prefix :
       {"params.", "outputs.", "tensors.", "ops.", "measured.ops.", "given."}) {
    if (key.starts_with(prefix)) {
      const std::size_t length = key.find('.', prefix.size()) - prefix.size();
      key.replace(prefix.size(), length, heading.substr(prefix.size(), length));
    }
  }
  return key;
}

/// Whether a row is the header. A title may contain a word such as "Machine" too, so a key with
/// capitals counts only if it has a dot, or if the whole row looks like a header.
bool is_table_header(const input::CsvRow& row) {
  const auto is_heading = [](const std::string& cell) {
    return is_study_key(key_of_heading(cell));
  };
  const auto is_surely_key = [&](const std::string& cell) {
    return is_study_key(cell) || (is_heading(cell) && cell.find('.') != std::string::npos);
  };
  const auto belongs_in_header = [&](const std::string& cell) {
    return cell.empty() || is_heading(cell) || input::heads_remarks(cell);
  };
  return std::ranges::any_of(row.cells, is_surely_key) ||
         (std::ranges::any_of(row.cells, is_heading) &&
          std::ranges::all_of(row.cells, belongs_in_header));
}

void move_to(input::Setting& setting, const Origin& origin) {
  setting.origin = origin;
  for (input::Setting& child : setting.children) {
    move_to(child, origin);
  }
}

/// Whether a key takes a list. "128,256" is then more likely a list without its brackets than one
/// number.
bool takes_list(const std::string& key) {
  static const Words keys{"shape",     "partition", "kernel", "strides",
                          "dilations", "pads",      "indices"};
  return std::ranges::count(keys, key.substr(key.rfind('.') + 1)) > 0;
}

/// A cell's value. A list or a map is parsed as YAML. Anything else is text or a number, as a
/// spreadsheet shows it.
input::Setting cell_value(const std::string& key, const std::string& cell,
                          const input::CsvRow& row) {
  if (key == label_key) {
    return input::Setting::scalar(cell, row.origin);
  }
  if (cell.starts_with('[') || cell.starts_with('{') || cell == "null") {
    input::Setting value = input::parse_yaml(cell, Origin::of(row.origin.text()));
    move_to(value, row.origin);
    return value;
  }
  return input::Setting::scalar(takes_list(key) ? cell : input::plain_number(cell, row, false),
                                row.origin);
}

/// Whether a row is a spreadsheet's total: its name says so, and it sums a column of the rows
/// above. If its name could also be a point's, it must sum every column in which it has a number.
bool is_total(const input::CsvRow& row, std::span<const input::CsvRow> above) {
  constexpr long double rounding = 1e-9;
  if (above.size() < 2 || !input::may_name_total(row.cells.front())) {
    return false;
  }
  const auto number_in = [](const input::CsvRow& any, std::size_t column) {
    return input::parse_number(input::plain_number(any.cell(column), any, false)).value_or(0);
  };
  bool has_sum = false;
  bool has_other_number = false;
  for (std::size_t column = 1; column < row.cells.size(); ++column) {
    long double sum = 0;
    for (const input::CsvRow& other : above) {
      sum += number_in(other, column);
    }
    if (std::abs(number_in(row, column) - sum) < rounding * sum) {
      has_sum = true;
    } else if (number_in(row, column) != 0) {
      has_other_number = true;
    }
  }
  return has_sum && (input::names_total(row.cells.front()) || !has_other_number);
}

/// What the columns of a table set.
class TableColumns {
 public:
  TableColumns(const input::CsvRow& header, std::span<const input::CsvRow> rows)
      : m_header(header) {
    std::vector<const input::CsvRow*> first_filled(header.cells.size());
    for (const input::CsvRow& row : rows) {
      first_filled.resize(std::max(first_filled.size(), row.cells.size()));
      for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (first_filled[column] == nullptr && !row.cells[column].empty()) {
          first_filled[column] = &row;
        }
      }
    }
    for (std::size_t column = 0; column < first_filled.size(); ++column) {
      add(column, first_filled[column]);
    }
  }

  /// The labels of the columns of remarks and scratch work.
  const std::vector<std::string>& left_out() const { return m_left_out; }

  /// Whether any column is more than a label.
  bool has_settings() const {
    return std::ranges::any_of(m_keys, [](const auto& entry) { return entry.second != label_key; });
  }

  Choice choice_in(const input::CsvRow& row) const {
    if (m_header.cells.size() > 1 && !row.has_separator) {
      throw InputError(row.origin,
                       fmt::format("'{}' stands alone, like a remark", row.cells.front()),
                       "remove the line, or give it a cell for each key");
    }
    Choice choice;
    for (const auto& [column, key] : m_keys) {
      if (!row.cell(column).empty()) {
        choice.push_back({key, cell_value(key, row.cell(column), row)});
      }
    }
    return choice;
  }

 private:
  /// Interprets one column. `filled` is the first row that has a value in it, or null.
  void add(std::size_t column, const input::CsvRow* filled) {
    const std::string& heading = m_header.cell(column);
    const std::string key = key_of_heading(heading);
    if (heading.empty() && filled == nullptr) {
      m_is_scratch = !m_keys.empty();
    } else if (!is_study_key(key) && (m_is_scratch || input::heads_remarks(heading))) {
      m_left_out.push_back(input::column_label(m_header, column));
    } else if (heading.empty()) {
      throw InputError(
          filled->origin,
          fmt::format("cell {}, '{}', has no key above it", column + 1, filled->cells[column]),
          "head its column, or put a cell that holds a separator in double quotes");
    } else {
      check_study_key(is_study_key(key) ? key : heading, m_header.origin);
      if (std::ranges::any_of(m_keys, [&](const auto& entry) { return entry.second == key; })) {
        throw InputError(m_header.origin, fmt::format("the key '{}' is repeated", key),
                         "keep one of the two columns");
      }
      m_keys.emplace(column, key);
    }
  }

  const input::CsvRow& m_header;
  std::map<std::size_t, std::string> m_keys;  ///< The key that each column sets.
  std::vector<std::string> m_left_out;
  /// Whether an empty, unnamed column came before, so that the rest are scratch work.
  bool m_is_scratch = false;
};

}  // namespace

void read_axis_table(const input::Field& file, SweepAxis& axis) {
  const input::CsvTable table =
      input::read_csv(input::path_in(file), file.origin(), is_table_header);
  if (table.rows.empty()) {
    throw InputError(Origin::of(input::path_in(file).string(), 1), "no row of the table holds keys",
                     "head its columns as for --set, as in params.n or machine.tiles");
  }
  const input::CsvRow& header = table.rows.front();
  const std::span<const input::CsvRow> body = std::span(table.rows).subspan(1);
  const TableColumns columns(header, body);
  std::vector<std::string> lines_left_out;
  std::vector<std::string> lines_of_labels;
  for (const input::CsvRow& title : table.titles) {
    lines_left_out.push_back(std::to_string(title.origin.line));
  }
  for (const input::CsvRow& row : body) {
    if (row.cells == header.cells) {
      continue;
    }
    const bool ends_in_total = &row == &body.back() && is_total(row, body.first(body.size() - 1));
    Choice choice = ends_in_total ? Choice{} : columns.choice_in(row);
    if (columns.has_settings() && choice.size() == 1 && choice.front().path == label_key) {
      lines_of_labels.push_back(std::to_string(row.origin.line));
    }
    if (choice.empty()) {
      lines_left_out.push_back(std::to_string(row.origin.line));
    } else {
      axis.choices.push_back(std::move(choice));
    }
  }
  if (!columns.left_out().empty()) {
    axis.notes.push_back(fmt::format("{}: columns of remarks or scratch work are left out: {}",
                                     file.text(), input::first_few(columns.left_out())));
  }
  if (!lines_of_labels.empty()) {
    axis.notes.push_back(
        fmt::format("{}: lines with only a label run as points that change nothing; remove any "
                    "that are titles: {}",
                    file.text(), input::first_few(lines_of_labels)));
  }
  if (!lines_left_out.empty()) {
    axis.notes.push_back(fmt::format("{}: lines of titles, remarks or totals are left out: {}",
                                     file.text(), input::first_few(lines_left_out)));
  }
}

}  // namespace tilesim::study
