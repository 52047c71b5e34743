#include "sim/input/layer_columns.hpp"

#include <regex>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "sim/input/cells.hpp"
#include "sim/input/unread_columns.hpp"

namespace tilesim::input {
namespace {

/// The spellings of one heading, as `plain_heading` gives them.
struct Heading {
  std::regex spellings;
  LayerColumn column;
  std::optional<LayerColumn> also{};  ///< The matching width, for a heading that serves both axes.
};

const std::vector<Heading>& known_headings(bool of_convolutions) {
  using enum LayerColumn;
  static const auto with_common = [](std::vector<Heading> headings) {
    headings.push_back(
        {std::regex("l|(layer|op|operator|gemm|conv)?(name|id)?|layers|label"), Name});
    headings.push_back({std::regex("b|bs|batch(es|size)?"), Batch});
    headings.push_back({std::regex("g|(num|numberof|n)?groups?|groupcount"), Groups});
    headings.push_back({std::regex("nm|(nm)?spars(e|ity)(ratio|nm)?"), Sparsity});
    headings.push_back({std::regex("(d|data|elem|element)type|precision"), Dtype});
    return headings;
  };
  static const std::string input = "(ifmap|ifm|input|in|image|i)";
  static const std::string filter = "(filter|filt|kernel|weight|f|k)";
  static const std::string count = "(num|numof|numberof|noof|no|n)?";
  static const std::string channels = "(channels?|chans?|ch|c)";
  static const std::vector<Heading> products = with_common({
      {std::regex("(gemm|dim|size)?m(dim|size)?"), M},
      {std::regex("(gemm|dim|size)?n(dim|size)?"), N},
      {std::regex("(gemm|dim|size)?k(dim|size)?"), K},
  });
  static const std::vector<Heading> convolutions = with_common({
      {std::regex(input + "?(height|h|rows)|hin"), InputHeight},
      {std::regex(input + "?(width|w|cols|columns)|win"), InputWidth},
      {std::regex(input + "size"), InputHeight, InputWidth},
      {std::regex(filter + "(height|h|rows)|r"), FilterHeight},
      {std::regex(filter + "(width|w|cols|columns)|s"), FilterWidth},
      {std::regex(filter + "size|kernel"), FilterHeight, FilterWidth},
      {std::regex(count + input + "?" + channels + "(in)?"), Channels},
      {std::regex(count + "filters?|" + count + "kernels|filtercount|[fkm]"), Filters},
      {std::regex(count + "(ofmap|ofm|output|out|o)" + channels + "|" + channels + "out"), Filters},
      {std::regex("strides?(height|h|y|rows?|1)|(height|h|y|row|vertical)strides?|sh"),
       StrideHeight},
      {std::regex("strides?(width|w|x|cols?|2)|(width|w|x|col|column|horizontal)strides?|sw"),
       StrideWidth},
      {std::regex("strides?"), StrideHeight, StrideWidth},
      {std::regex("n"), Batch},
  });
  return of_convolutions ? convolutions : products;
}

/// The known heading that a text spells, or null.
const Heading* find_heading(const std::string& text, bool of_convolutions) {
  constexpr std::size_t longest_heading = 64;
  if (text.size() > longest_heading || plain_heading(text).empty()) {
    return nullptr;
  }
  // Brackets may hold the axis, as in "Stride (W)", or a mere unit, as in "Height (px)".
  const std::string with_brackets = plain_heading(boost::erase_all_copy(text, "("));
  for (const std::string& spelling : {with_brackets, plain_heading(text)}) {
    for (const Heading& heading : known_headings(of_convolutions)) {
      if (std::regex_match(spelling, heading.spellings)) {
        return &heading;
      }
    }
  }
  return nullptr;
}

/// Refuses a heading such as "K (x1024)". Brackets are otherwise ignored, as they usually hold a
/// unit.
void check_no_multiplier(const CsvRow& header, std::size_t column) {
  static const std::regex multiplier(
      "[(\\[] *(x|\u00d7|\\*|/) *\\d|\\d *(x|\u00d7|k) *[)\\]]|\\d{3}|\\d[e^]\\d|thousand|million",
      std::regex::icase);
  if (std::regex_search(header.cell(column), multiplier)) {
    throw InputError(header.origin,
                     fmt::format("the heading '{}' has a multiplier", header.cell(column)),
                     "write the sizes in full, and remove it");
  }
}

/// How many of a row's cells name a size of one kind of layer.
Count named_sizes(const CsvRow& row, bool of_convolutions) {
  return std::ranges::count_if(row.cells, [&](const std::string& cell) {
    const Heading* heading = find_heading(cell, of_convolutions);
    return heading != nullptr && heading->column != LayerColumn::Name &&
           heading->column != LayerColumn::Dtype;
  });
}

/// Whether a header is for convolutions. M, N and K occur in both kinds of list, so it must name at
/// least two sizes that only a convolution has.
bool heads_convolutions(const CsvRow& header) {
  return named_sizes(header, true) >= named_sizes(header, false) + 2;
}

/// The pair of height and width that a column belongs to, if any.
std::optional<std::pair<LayerColumn, LayerColumn>> axes_of(LayerColumn column) {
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

/// Whether the column S is the stride. It is usually the filter's width, beside R for its height.
/// It is the stride if there is no R, and another column gives the filter's width.
bool has_s_for_stride(const CsvRow& header) {
  const auto is_r = [](const std::string& cell) { return plain_heading(cell) == "r"; };
  const auto is_other_width = [](const std::string& cell) {
    const Heading* heading = find_heading(cell, true);
    return heading != nullptr && plain_heading(cell) != "s" &&
           heading->also.value_or(heading->column) == LayerColumn::FilterWidth;
  };
  return heads_convolutions(header) && std::ranges::none_of(header.cells, is_r) &&
         std::ranges::any_of(header.cells, is_other_width);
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
    static const Heading stride{std::regex("s"), LayerColumn::StrideHeight,
                                LayerColumn::StrideWidth};
    if (m_has_s_for_stride && plain_heading(m_header.cell(column)) == "s") {
      return &stride;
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
    const auto axes = axes_of(heading.column);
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
    m_has_column = true;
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
    const bool is_first = !std::exchange(m_has_column, true);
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
  bool m_has_column = false;
  /// A first column with no known heading. It names the layers, unless another column does.
  std::optional<std::size_t> m_first_column;
};

}  // namespace

std::string_view name_of(LayerColumn column) {
  constexpr auto names = std::to_array<std::string_view>(
      {"name", "M", "N", "K", "input height", "input width", "filter height", "filter width",
       "channels", "filters", "stride", "stride width", "groups", "batch", "sparsity", "dtype"});
  return names.at(static_cast<std::size_t>(column));
}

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
  return row.cells.size() > 1 && data_cells(row) == 0 &&
         std::max(named_sizes(row, true), named_sizes(row, false)) > 1;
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
