#include "sim/input/layer_lists/layer_columns.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "sim/input/formats/cells.hpp"
#include "sim/input/layer_lists/unread_columns.hpp"

namespace tilesim::input {
namespace {

/// The pair of height and width that a column belongs to, if any.
std::optional<std::pair<LayerColumn, LayerColumn>> height_and_width_of(LayerColumn column) {
  using enum LayerColumn;
  for (const auto& axes : {std::pair(InputHeight, InputWidth), std::pair(FilterHeight, FilterWidth),
                           std::pair(StrideHeight, StrideWidth)}) {
    if (column == axes.first || column == axes.second) {
      return axes;
    }
  }
  return std::nullopt;
}

std::vector<LayerColumn> missing_sizes(const LayerColumns& columns) {
  std::vector<LayerColumn> missing = columns.required();
  std::erase_if(missing, [&](LayerColumn size) { return columns.positions.contains(size); });
  return missing;
}

/// Gives the columns of one header their meanings, from left to right.
class HeaderReader {
 public:
  HeaderReader(const CsvRow& header, std::span<const CsvRow> rows)
      : m_header(header),
        m_rows(rows),
        m_columns{heads_convolutions(header)},
        m_has_s_for_stride(has_s_for_stride(header)) {}

  /// Whether the known headings cover every required size. Unlike `read`, it never throws.
  bool names_every_size() && {
    for (std::size_t column = 0; column < m_header.cells.size(); ++column) {
      if (const Heading* heading = heading_at(column)) {
        assign(*heading, column);
      }
    }
    return missing_sizes(m_columns).empty();
  }

  LayerColumns read() && {
    const std::vector<std::vector<const CsvRow*>> filled = filled_rows();
    std::vector<std::size_t> scratch;
    bool is_scratch = false;
    for (std::size_t column = 0; column < filled.size(); ++column) {
      if (filled[column].empty() && m_header.cell(column).empty()) {
        is_scratch = missing_sizes(m_columns).empty();
      } else if (is_scratch) {
        scratch.push_back(column);
      } else if (const Heading* heading = heading_at(column)) {
        add_known(*heading, column, filled[column]);
      } else {
        add_unknown(column, filled[column]);
      }
    }
    add_scratch(scratch, filled);
    if (m_first_column &&
        !m_columns.positions.try_emplace(LayerColumn::Name, *m_first_column).second) {
      add_remarks(*m_first_column, filled[*m_first_column]);
    }
    if (const std::vector<LayerColumn> missing = missing_sizes(m_columns); !missing.empty()) {
      throw InputError(m_header.origin,
                       fmt::format("the header has no column for {}", name_of(missing.front())),
                       known_columns());
    }
    return std::move(m_columns);
  }

 private:
  const Heading* heading_at(std::size_t column) const {
    if (m_has_s_for_stride && plain_heading(m_header.cell(column)) == "s") {
      return &s_as_stride();
    }
    return find_heading(m_header.cell(column), m_columns.lists_convolutions);
  }

  static std::string known_columns() {
    return "name the columns M, N and K, or input height, input width, filter height, filter "
           "width, channels, filters and stride";
  }

  /// For each column, the rows that have a value in it. Comment lines do not count.
  std::vector<std::vector<const CsvRow*>> filled_rows() const {
    std::vector<std::vector<const CsvRow*>> filled(m_header.cells.size());
    for (const CsvRow& row : m_rows) {
      if (row.cells.front().starts_with('#') && data_cells(row) == 0) {
        continue;
      }
      filled.resize(std::max(filled.size(), row.cells.size()));
      for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (!without_remark(row.cells[column]).empty() || (column == 0 && !row.cells[0].empty())) {
          filled[column].push_back(&row);
        }
      }
    }
    return filled;
  }

  /// Gives a column the meaning of its heading. Returns false if other columns have that meaning
  /// already.
  bool assign(const Heading& heading, std::size_t column) {
    std::map<LayerColumn, std::size_t>& positions = m_columns.positions;
    const auto axes = height_and_width_of(heading.column);
    const auto [earlier, is_first_use] = m_first_uses.try_emplace(&heading, column);
    if (!is_first_use) {
      // A heading that appears twice in a row is the height and then the width, as in SCALE-Sim's
      // own lists.
      const bool is_pair =
          axes && earlier->second + 1 == column &&
          (heading.also || !positions.contains(axes->first) || !positions.contains(axes->second));
      if (is_pair) {
        positions[axes->first] = earlier->second;
        positions[axes->second] = column;
      }
      return is_pair;
    }
    if (heading.also) {
      const bool is_height = positions.try_emplace(heading.column, column).second;
      const bool is_width = positions.try_emplace(*heading.also, column).second;
      return is_height || is_width;
    }
    // A heading for one axis takes over from one that served both.
    const bool is_shared = axes && positions.contains(axes->first) &&
                           positions.contains(axes->second) &&
                           positions[axes->first] == positions[axes->second];
    if (positions.contains(heading.column) && !is_shared) {
      return false;
    }
    positions[heading.column] = column;
    return true;
  }

  void add_remarks(std::size_t column, std::span<const CsvRow* const> rows) {
    for (const CsvRow* row : rows) {
      check_unread_cell(m_header.cell(column), without_remark(row->cells[column]), row->origin);
    }
    m_columns.remarks.push_back(column_label(m_header, column));
  }

  /// Records the columns after an empty one, which are ignored as scratch work. Refuses one that
  /// gives a size which no other column does, since the user may have meant it to count.
  void add_scratch(std::span<const std::size_t> columns,
                   std::span<const std::vector<const CsvRow*>> filled) {
    // Convolutions often have their equivalent products worked out beside them. That N is no batch.
    const auto has = [&](const char* name) {
      return std::ranges::any_of(columns, [&](std::size_t column) {
        return plain_heading(m_header.cell(column)) == name;
      });
    };
    const bool has_products = has("m") && has("n") && has("k");
    for (const std::size_t column : columns) {
      const Heading* heading = heading_at(column);
      const bool is_product_size = has_products && plain_heading(m_header.cell(column)) == "n";
      if (heading != nullptr && heading->column != LayerColumn::Name && !is_product_size &&
          !filled[column].empty() && !m_columns.positions.contains(heading->column)) {
        throw InputError(m_header.origin,
                         fmt::format("{} stands after an empty column, among the scratch work",
                                     column_label(m_header, column)),
                         "remove the empty column to use it, or rename it to leave it out");
      }
      m_columns.scratch.push_back(column_label(m_header, column));
    }
  }

  void add_known(const Heading& heading, std::size_t column, std::span<const CsvRow* const> rows) {
    m_has_passed_first_column = true;
    if (heading.column != LayerColumn::Name) {
      check_no_multiplier(m_header, column);
    }
    if (assign(heading, column)) {
      return;
    }
    if (heading.column != LayerColumn::Name) {
      throw InputError(m_header.origin,
                       fmt::format("{} is a second column for {}", column_label(m_header, column),
                                   name_of(heading.column)),
                       "keep one of the two, or " + known_columns());
    }
    add_remarks(column, rows);
  }

  void add_unknown(std::size_t column, std::span<const CsvRow* const> rows) {
    const auto data = std::ranges::find_if(rows, [&](const CsvRow* row) {
      return looks_like_data(without_remark(row->cells[column]));
    });
    const bool is_first = !std::exchange(m_has_passed_first_column, true);
    if (is_first && (data == rows.end() || heads_row_numbers(column))) {
      m_first_column = column;
    } else if (data == rows.end()) {
      add_remarks(column, rows);
    } else if (!is_unnamed_sparsity(**data, column)) {
      refuse_data(**data, column);
    } else {
      m_columns.positions[LayerColumn::Sparsity] = column;
    }
  }

  bool heads_row_numbers(std::size_t column) const {
    static const Words headings{"",    "no",      "nr",          "index",
                                "idx", "layerno", "layernumber", "layerindex"};
    return std::ranges::count(headings, plain_heading(m_header.cell(column))) > 0;
  }

  /// SCALE-Sim reads N:M after the sizes, whether or not the header mentions it.
  bool is_unnamed_sparsity(const CsvRow& row, std::size_t column) const {
    return m_header.cell(column).empty() && row.cells[column].find(':') != std::string::npos &&
           !m_columns.positions.contains(LayerColumn::Sparsity);
  }

  [[noreturn]] void refuse_data(const CsvRow& row, std::size_t column) const {
    const std::string leave_out = "to leave it out, move it to the end, after an empty column";
    if (m_header.cell(column).empty()) {
      throw InputError(
          row.origin,
          fmt::format("column {} holds '{}', and has no heading", column + 1, row.cells[column]),
          "head it, and put a number such as 1,024 in double quotes; " + leave_out);
    }
    throw InputError(m_header.origin,
                     fmt::format("the column '{}' is not known, and holds '{}' on line {}",
                                 m_header.cell(column), row.cells[column], row.origin.line),
                     known_columns() + ", with batch, groups or sparsity if needed; " + leave_out);
  }

  const CsvRow& m_header;
  std::span<const CsvRow> m_rows;
  LayerColumns m_columns;
  bool m_has_s_for_stride;
  std::map<const Heading*, std::size_t> m_first_uses;
  bool m_has_passed_first_column = false;
  /// A first column with no known heading. It names the layers, unless another column does.
  std::optional<std::size_t> m_first_column;
};

}  // namespace

std::vector<LayerColumn> LayerColumns::required() const {
  using enum LayerColumn;
  if (!lists_convolutions) {
    return {M, N, K};
  }
  return {InputHeight, InputWidth, FilterHeight, FilterWidth, Channels, Filters};
}

std::string LayerColumns::text(const CsvRow& row, LayerColumn column) const {
  const auto found = positions.find(column);
  if (found == positions.end()) {
    return "";
  }
  const std::string& cell = row.cell(found->second);
  return column == LayerColumn::Name ? cell : without_remark(cell);
}

bool is_layer_header(const CsvRow& row) {
  return row.cells.size() > 1 && data_cells(row) == 0 && names_several_sizes(row);
}

bool is_complete_layer_header(const CsvRow& row) {
  return is_layer_header(row) && HeaderReader(row, {}).names_every_size();
}

LayerColumns columns_by_header(const CsvRow& header, std::span<const CsvRow> rows) {
  return HeaderReader(header, rows).read();
}

LayerColumns columns_by_position(const CsvRow& first, std::span<const CsvRow> rows) {
  static const std::vector<std::string> product{"M", "N", "K"};
  static const std::vector<std::string> convolution{"H", "W", "R", "S", "C", "F", "stride"};
  const auto is_size = [](const std::string& cell) {
    return looks_like_data(without_remark(cell)) && cell.find(':') == std::string::npos;
  };
  const auto after_first = std::span(first.cells).subspan(1);
  const auto sizes = static_cast<std::size_t>(std::ranges::find_if_not(after_first, is_size) -
                                              after_first.begin());
  CsvRow header{first.origin, sizes > product.size() + 1 ? convolution : product};
  const bool is_nameless = is_size(first.cells.front()) && sizes + 1 == header.cells.size();
  if (!is_nameless) {
    header.cells.insert(header.cells.begin(), "name");
  }
  return columns_by_header(header, rows);
}

std::string without_remark(const std::string& cell) {
  return is_spreadsheet_error(cell) ? cell : boost::trim_copy(cell.substr(0, cell.find('#')));
}

Count data_cells(const CsvRow& row) {
  return std::ranges::count_if(
      row.cells, [](const std::string& cell) { return looks_like_data(without_remark(cell)); });
}

}  // namespace tilesim::input
