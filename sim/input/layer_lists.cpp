#include "sim/input/layer_lists.hpp"

#include <cmath>
#include <ranges>
#include <regex>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "models/core/limits.hpp"
#include "models/tensor/shape.hpp"
#include "sim/input/csv.hpp"
#include "sim/input/literal.hpp"

namespace tilesim {
namespace {

const Words product_columns{"M", "N", "K"};
const Words convolution_columns{"input height", "input width", "filter height", "filter width",
                                "channels",     "filters",     "stride"};

bool is_remark(const CsvRow& row) {
  return row.cells.front().starts_with('#');
}

/// A title, or a spreadsheet's workings in its spare columns.
bool has_no_sizes(const CsvRow& row) {
  return std::ranges::all_of(
      row.cells | std::views::drop(1) | std::views::take(product_columns.size()),
      [](const std::string& cell) { return cell.empty() || cell.starts_with('#'); });
}

/// A layer whose cells are parted otherwise would pass for a title.
void check_title(const CsvRow& row) {
  const auto is_separator = [](char letter) {
    return letter == ',' || letter == ';' || letter == '\t';
  };
  const std::string& text = row.cells.front();
  if (std::ranges::count_if(text, is_separator) >= std::ssize(product_columns) &&
      std::ranges::count_if(text, boost::algorithm::is_digit()) >= std::ssize(product_columns)) {
    throw InputError(row.origin, "its cells are not separated as the header's are",
                     "use one separator throughout, or start a remark with #");
  }
}

Count leading_numbers(const CsvRow& row) {
  const auto cells = std::span(row.cells).subspan(1);
  return std::ranges::find_if_not(
             cells, [](const std::string& cell) { return parse_number(cell).has_value(); }) -
         cells.begin();
}

class LayerListReader {
 public:
  LayerListReader(CsvRow header, const CsvRow& first, ElementType type)
      : m_header(std::move(header)), m_type(type) {
    m_columns = lists_convolutions(first) ? convolution_columns : product_columns;
  }

  void add(const CsvRow& row) {
    if (is_remark(row) || row.cells == m_header.cells) {
      return;
    }
    if (has_no_sizes(row)) {
      check_title(row);
      return;
    }
    m_row = &row;
    m_name =
        row.cells.front().empty() ? fmt::format("line {}", row.origin.line) : row.cells.front();
    const std::string given = m_name;
    while (!m_names.insert(m_name).second) {
      m_name = fmt::format("{} ({})", given, ++m_repeats[given] + 1);
    }
    std::vector<Count> sizes;
    for (std::size_t i = 0; i < m_columns.size(); ++i) {
      sizes.push_back(size_in(1 + i, m_columns[i]));
    }
    if (boost::istarts_with(given, "total") && m_ops.size() > 1 && sizes.front() == m_first_sum) {
      return;
    }
    m_first_sum = checked_sum(m_first_sum, sizes.front());
    if (m_columns == product_columns) {
      check_is_product(row);
      add_product(sizes[0], sizes[1], sizes[2]);
    } else {
      blaming(row.origin, m_name, [&] { add_convolution(sizes); });
    }
  }

  Literal document() const {
    return Literal::map({{"tensors", Literal::map(m_tensors)},
                         {"ops", m_ops},
                         {"run", Literal::map({{"isolate", true}})}});
  }

 private:
  /// A row that is short or has a word in it is reported as the kind that its header promises.
  bool lists_convolutions(const CsvRow& first) const {
    const Count numbers = leading_numbers(first);
    if (has_wide_header() && heads(1, "M") && heads(2, "N") && heads(3, "K")) {
      return false;
    }
    return numbers >= std::ssize(convolution_columns) ||
           (numbers != std::ssize(product_columns) && has_wide_header()) ||
           (numbers > std::ssize(product_columns) && !heads(1, "M"));
  }

  bool has_wide_header() const { return m_header.cells.size() > convolution_columns.size(); }

  void check_is_product(const CsvRow& row) const {
    if (leading_numbers(row) >= std::ssize(convolution_columns) &&
        !(has_wide_header() && heads(1, "M"))) {
      throw InputError(row.origin, m_name + " has a convolution's sizes, in a list of products",
                       "give each kind a file of its own");
    }
  }

  bool heads(std::size_t column, const char* start) const {
    return column < m_header.cells.size() && boost::istarts_with(m_header.cells[column], start);
  }

  /// Without its remark. Empty if the row has nothing there.
  std::string cell(std::size_t column) const {
    const std::string text = column < m_row->cells.size() ? m_row->cells[column] : "";
    return boost::trim_copy(text.substr(0, text.find('#')));
  }

  Count size_in(std::size_t column, std::string_view meaning) const {
    const std::string subject = fmt::format("{}: {}", m_name, meaning);
    if (cell(column).empty()) {
      throw InputError(m_row->origin, subject + " is missing",
                       fmt::format("after the name, give {}", fmt::join(m_columns, ", ")));
    }
    if (!parse_number(cell(column))) {
      throw InputError(m_row->origin, fmt::format("{} is '{}'", subject, cell(column)),
                       "write a whole number, in digits alone");
    }
    const Setting size = Literal(cell(column)).at(m_row->origin);
    return Field(size, subject).integer(1, limits::tensor_elements);
  }

  /// The column after the sizes is the batch if its header says so. The next may hold N:M.
  Count batch() const {
    const std::size_t column = 1 + m_columns.size();
    return heads(column, "batch") && !cell(column).empty() ? size_in(column, "batch") : 1;
  }

  /// None if the layer is dense.
  std::optional<std::vector<Count>> sparsity() const {
    const std::size_t column = m_columns.size() + (heads(1 + m_columns.size(), "batch") ? 2 : 1);
    const std::string text = cell(column);
    if (text.empty() || (text.find(':') == std::string::npos && !heads(column, "spars"))) {
      return std::nullopt;
    }
    // A spreadsheet takes 2:4 for a time, and saves 02:04:00.
    static const std::regex ratio(R"((\d{1,6}) *: *(\d{1,6})(:00)?( AM)?)");
    constexpr std::size_t longest = 32;
    std::smatch parts;
    if (text.size() > longest || !std::regex_match(text, parts, ratio) ||
        std::stol(parts[1]) > std::stol(parts[2]) || std::stol(parts[1]) == 0) {
      throw InputError(m_row->origin, fmt::format("{}: '{}' is no sparsity", m_name, text),
                       "write N:M, as in 2:4, with N from 1 to M");
    }
    const std::vector<Count> keep{std::stol(parts[1]), std::stol(parts[2])};
    return keep[0] < keep[1] ? std::optional(keep) : std::nullopt;
  }

  std::string add_tensor(const char* role, const Shape& shape, bool is_weight) {
    const Literal tensor =
        Literal::map({{"shape", shape}, {"dtype", name_of(m_type)}, {"weight", is_weight}});
    return m_tensors
        .emplace_back(fmt::format("{}/{}", m_name, role), Literal(tensor.at(m_row->origin)))
        .first;
  }

  void add_op(const char* kind, const std::vector<std::string>& inputs, Literal::Entries keys) {
    keys.insert(keys.begin(), {{"name", m_name}, {"op", kind}, {"inputs", inputs}});
    m_ops.emplace_back(Literal::map(keys).at(m_row->origin));
  }

  void add_product(Count m, Count n, Count k) {
    const std::string input = add_tensor("input", {checked_product(m, batch()), k}, false);
    if (const auto keep = sparsity()) {
      add_op("sparse_fc", {input},
             {{"weights", Literal::map({{"shape", Shape{n, k}}, {"keep", *keep}})}});
    } else {
      add_op("matmul", {input, add_tensor("weights", {k, n}, true)}, {});
    }
  }

  void add_convolution(std::span<const Count> sizes) {
    const Count channels = sizes[4];
    const Count filters = sizes[5];
    const Count stride = sizes[6];
    // SCALE-Sim rounds the output's size up, so the last window may need pads.
    std::vector<Count> pads{0, 0};
    Count positions = 1;
    for (const std::size_t axis : {0, 1}) {
      const Count room = sizes[axis] - sizes[2 + axis];
      if (room < 0) {
        throw InputError("its filter is larger than its input",
                         "include the padding in the input's size");
      }
      pads.push_back(round_up(room, stride) - room);
      positions = checked_product(positions, ceil_div(room, stride) + 1);
    }
    const Count groups = m_row->cells.front().find("DP") != std::string::npos ? channels : 1;
    if (sparsity() && groups > 1) {
      throw InputError("a depthwise layer cannot be sparse",
                       "make it 1:1, or take DP out of its name");
    }
    if (sparsity()) {
      add_product(positions, filters, element_count({sizes[2], sizes[3], channels}));
      return;
    }
    add_op("conv",
           {add_tensor("input", {batch(), channels, sizes[0], sizes[1]}, false),
            add_tensor("weights",
                       {checked_product(filters, groups), channels / groups, sizes[2], sizes[3]},
                       true)},
           {{"strides", stride}, {"pads", pads}, {"groups", groups}});
  }

  CsvRow m_header;
  ElementType m_type;
  Words m_columns;
  std::set<std::string> m_names;
  std::map<std::string, Count> m_repeats;
  Literal::Entries m_tensors;
  std::vector<Literal> m_ops;
  Count m_first_sum = 0;  ///< Of the first column, by which a row of totals is known.

  // The row being added.
  const CsvRow* m_row = nullptr;
  std::string m_name;
};

}  // namespace

Setting read_layer_list(const std::filesystem::path& path, const Origin& named_at,
                        ElementType type) {
  const std::vector<CsvRow> all = read_csv(path, named_at, [](const CsvRow& row) {
    return row.cells.size() > product_columns.size() && !is_remark(row);
  });
  const bool has_header = !all.empty() && leading_numbers(all.front()) == 0;
  const std::span<const CsvRow> rows = std::span(all).subspan(has_header ? 1 : 0);
  const auto is_layer = [&](const CsvRow& row) {
    return !has_no_sizes(row) && !is_remark(row) && !(has_header && row.cells == all.front().cells);
  };
  const auto first = std::ranges::find_if(rows, is_layer);
  const Origin origin = Origin::of(path.string(), 1);
  if (first == rows.end()) {
    throw InputError(
        origin, "it lists no layer",
        "below a header, give each a name and M, N, K, or a convolution's seven sizes");
  }
  if (std::ranges::count_if(rows, is_layer) > limits::listed_layers) {
    throw InputError(
        origin,
        fmt::format("the list is past the limit of {}", counted(limits::listed_layers, "layer")),
        "split it");
  }
  LayerListReader reader(has_header ? all.front() : CsvRow{}, *first, type);
  for (const CsvRow& row : rows) {
    reader.add(row);
  }
  return reader.document().at(origin);
}

}  // namespace tilesim
