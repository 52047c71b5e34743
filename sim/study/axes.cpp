#include "sim/study/axes.hpp"

#include <cmath>
#include <set>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "sim/input/csv.hpp"
#include "sim/input/files.hpp"
#include "sim/input/yaml.hpp"

namespace tilesim {
namespace {

const Words key_roots{workload_key, machine_key, label_key, "params",  "tensors",
                      "ops",        "outputs",   "run",     "measured"};

std::string_view root_of(std::string_view key) {
  return key.substr(0, key.find('.'));
}

bool is_key(std::string_view key) {
  return std::ranges::count(key_roots, root_of(key)) > 0;
}

void check_key(const std::string& key, const Origin& origin) {
  if (!is_key(key)) {
    throw InputError(origin, fmt::format("'{}' is no key that a study can set", key),
                     "start it as for --set, as in params.n or machine.tiles; " +
                         suggestion(root_of(key), key_roots));
  }
}

void move_to(Setting& setting, const Origin& origin) {
  setting.origin = origin;
  for (Setting& child : setting.children) {
    move_to(child, origin);
  }
}

/// A list or a map is YAML. Anything else is text, as a spreadsheet shows it.
Setting cell_value(const std::string& key, const std::string& cell, const Origin& row) {
  Setting value = Setting::scalar(cell, row);
  if (key != label_key && (cell.starts_with('[') || cell.starts_with('{') || cell == "null")) {
    value = parse_yaml(cell, Origin::of(row.text()));
    move_to(value, row);
  }
  return value;
}

Choice row_choice(const CsvRow& header, const CsvRow& row) {
  if (header.cells.size() > 1 && !row.has_separator) {
    throw InputError(row.origin, fmt::format("'{}' stands alone, like a remark", row.cells.front()),
                     "remove the line, or give it a cell for each key");
  }
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    if (!row.cells[i].empty() && (i >= header.cells.size() || header.cells[i].empty())) {
      throw InputError(row.origin,
                       fmt::format("cell {}, '{}', has no key above it", i + 1, row.cells[i]),
                       "head its column, or put a cell that holds a separator in double quotes");
    }
  }
  Choice choice;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    if (!row.cells[i].empty()) {
      choice.push_back({header.cells[i], cell_value(header.cells[i], row.cells[i], row.origin)});
    }
  }
  return choice;
}

/// A spreadsheet's last row, which says so and sums a column of the rows above.
bool is_total(const CsvRow& row, std::span<const CsvRow> above) {
  constexpr long double rounding = 1e-9;
  if (above.size() < 2 || !boost::istarts_with(row.cells.front(), "total")) {
    return false;
  }
  for (std::size_t column = 1; column < row.cells.size(); ++column) {
    long double sum = 0;
    for (const CsvRow& other : above) {
      sum += column < other.cells.size() ? parse_number(other.cells[column]).value_or(0) : 0;
    }
    if (std::abs(parse_number(row.cells[column]).value_or(0) - sum) < rounding * sum) {
      return true;
    }
  }
  return false;
}

std::vector<Choice> table_choices(const Field& file) {
  const std::vector<CsvRow> rows = read_csv(path_in(file), file.origin(), [](const CsvRow& row) {
    return std::ranges::any_of(row.cells, is_key);
  });
  if (rows.empty()) {
    throw InputError(
        Origin::of(path_in(file).string(), 1), "no row of the table holds keys",
        "head its columns as for --set, in small letters, as in params.n or machine.tiles");
  }
  const CsvRow& header = rows.front();
  std::set<std::string_view> seen;
  for (const std::string& key : header.cells) {
    if (key.empty()) {
      continue;
    }
    check_key(key, header.origin);
    if (!seen.insert(key).second) {
      throw InputError(header.origin, fmt::format("the key '{}' is repeated", key),
                       "keep one of the two columns");
    }
  }
  std::vector<Choice> choices;
  std::span<const CsvRow> body = std::span(rows).subspan(1);
  if (!body.empty() && is_total(body.back(), body.first(body.size() - 1))) {
    body = body.first(body.size() - 1);
  }
  for (const CsvRow& row : body) {
    if (row.cells != header.cells) {
      choices.push_back(row_choice(header, row));
    }
  }
  return choices;
}

std::vector<Choice> listed_choices(const Field& axis) {
  std::vector<Choice> choices;
  for (const Field& point : axis.items()) {
    if (!point.is_map()) {
      check_key(axis.key(), axis.origin());
    }
    Choice& choice = choices.emplace_back();
    for (const Setting& entry : point.setting().children) {
      check_key(entry.key, entry.origin);
      choice.push_back({entry.key, entry});
    }
  }
  return choices;
}

bool is_table(const Field& axis) {
  return axis.is_map() && axis.key().find('.') == std::string::npos &&
         (!is_key(axis.key()) || axis.find("file"));
}

/// An axis that is named `machine` or `run` may still be one of points.
bool holds_points(const Field& axis) {
  const auto is_point = [](const Setting& item) {
    return std::ranges::any_of(item.children, [](const Setting& entry) {
      return entry.key == label_key || (is_key(entry.key) && root_of(entry.key) != entry.key);
    });
  };
  return axis.is_list() && std::ranges::any_of(axis.setting().children, is_point);
}

}  // namespace

std::vector<std::string> SweepAxis::keys() const {
  std::vector<std::string> all;
  for (const Choice& choice : choices) {
    for (const Override& change : choice) {
      if (std::ranges::count(all, change.path) == 0) {
        all.push_back(change.path);
      }
    }
  }
  return all;
}

SweepAxis read_sweep_axis(const Field& field) {
  SweepAxis axis{field.key(), {}};
  if (is_table(field)) {
    field.allow_only({"file"});
    axis.choices = table_choices(field.require("file", "name a CSV file, or list the points"));
  } else if (!is_key(axis.name) || holds_points(field)) {
    axis.choices = listed_choices(field);
  } else {
    for (const Field& value : field.is_map() ? std::vector{field} : field.items()) {
      axis.choices.push_back({{axis.name, value.setting()}});
    }
  }
  if (axis.choices.empty()) {
    field.refuse("the axis has no values", "give it one or more, or leave it out");
  }
  return axis;
}

}  // namespace tilesim
