#include "sim/input/layer_lists/layer_lists.hpp"

#include <regex>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "models/core/limits.hpp"
#include "sim/input/formats/cells.hpp"
#include "sim/input/layer_lists/layer_columns.hpp"
#include "sim/input/layer_lists/listed_layers.hpp"

namespace tilesim::input {
namespace {

constexpr Count fewest_sizes = 3;  // A product's M, N and K.

using Sizes = std::map<LayerColumn, Count>;

bool starts_with_hash(const CsvRow& row) {
  return row.cells.front().starts_with('#') && !is_spreadsheet_error(row.cells.front());
}

bool is_remark(const CsvRow& row) {
  return starts_with_hash(row) && data_cells(row) == 0;
}

bool looks_like_layer(const CsvRow& row) {
  return data_cells(row) >= fewest_sizes - 1;
}

/// Whether a row is as wide as a header, although its headings may be unknown.
bool may_be_header(const CsvRow& row) {
  if (is_remark(row)) {
    return is_complete_layer_header(row);
  }
  const Count filled = std::ssize(row.cells) - std::ranges::count(row.cells, "");
  return is_layer_header(row) || (data_cells(row) == 0 && filled > fewest_sizes);
}

/// Refuses a title that is really a layer whose cells have a different separator.
void check_title(const CsvRow& row) {
  const std::string text = without_remark(row.cells.front());
  std::vector<std::string> words;
  boost::split(words, text, boost::is_any_of(",;\t| "), boost::token_compress_on);
  if (!std::ranges::search_n(words, fewest_sizes, true, {}, looks_like_data).empty()) {
    throw InputError(row.origin, "its cells are not separated as the other rows' are",
                     "use one separator throughout, or start a remark with #");
  }
}

/// Reads the figures of one row.
class LayerRow {
 public:
  LayerRow(const CsvRow& row, const LayerColumns& columns)
      : m_row(row), m_columns(columns), m_name(columns.text(row, LayerColumn::Name)) {
    if (m_name.empty()) {
      m_name = fmt::format("line {}", row.origin.line);
    }
  }

  /// Whether the row is a title: it has a single cell of text, or nothing in the columns of sizes.
  bool is_title() const {
    const bool has_figure = std::ranges::any_of(m_columns.positions, [&](const auto& entry) {
      return entry.first != LayerColumn::Name && has(entry.first);
    });
    return !has_figure || (m_row.cells.size() == 1 && data_cells(m_row) == 0);
  }

  /// Whether the name contains DP, SCALE-Sim's mark for a depthwise layer. A stated number of
  /// groups overrides it.
  bool is_depthwise_by_name() const {
    return m_columns.lists_convolutions && !has(LayerColumn::Groups) &&
           m_name.find("DP") != std::string::npos;
  }

  /// The sizes that every layer has, as the row gives them.
  Sizes sizes() const {
    Sizes sizes;
    for (const LayerColumn column : m_columns.required()) {
      sizes[column] = size(column);
    }
    return sizes;
  }

  ListedLayer layer() const {
    using enum LayerColumn;
    ListedLayer layer = m_columns.lists_convolutions ? convolution() : product();
    layer.batch = has(Batch) ? size(Batch) : 1;
    layer.keep = sparsity();
    if (has(Dtype)) {
      const Setting type = Setting::scalar(m_columns.text(m_row, Dtype), m_row.origin);
      layer.type = Field(type, m_name + ": dtype").element_type();
    }
    return layer;
  }

 private:
  bool has(LayerColumn column) const { return !m_columns.text(m_row, column).empty(); }

  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const {
    throw InputError(m_row.origin, fmt::format("{}: {}", m_name, problem), remedy);
  }

  Count size(LayerColumn column) const {
    const std::string text = plain_number(m_columns.text(m_row, column), m_row, true);
    if (text.empty()) {
      refuse(fmt::format("{} is missing", name_of(column)), "give every layer all of its sizes");
    }
    if (!parse_number(text)) {
      refuse(fmt::format("{} is '{}'", name_of(column), text),
             "write a whole number, or remove the row");
    }
    const Setting number = Setting::scalar(text, m_row.origin);
    return Field(number, fmt::format("{}: {}", m_name, name_of(column)))
        .integer(1, limits::tensor_elements);
  }

  ListedLayer product() const {
    using enum LayerColumn;
    ListedLayer layer{m_name, m_row.origin};
    layer.axes[0].input = size(M);
    layer.filters = size(N);
    layer.channels = size(K);
    if (has(Groups) && size(Groups) > 1) {
      refuse("a product has no groups", "list each group's product, or use a batch column");
    }
    return layer;
  }

  ListedLayer convolution() const {
    using enum LayerColumn;
    ListedLayer layer{m_name, m_row.origin};
    auto& [down, across] = layer.axes;
    down.input = size(InputHeight);
    across.input = size(InputWidth);
    down.filter = size(FilterHeight);
    across.filter = size(FilterWidth);
    layer.channels = size(Channels);
    layer.filters = size(Filters);
    down.stride = m_columns.positions.contains(StrideHeight) ? size(StrideHeight) : 1;
    across.stride = has(StrideWidth) ? size(StrideWidth) : down.stride;
    layer.groups = has(Groups) ? size(Groups) : 1;
    if (is_depthwise_by_name()) {
      layer.groups = layer.channels;
      layer.filters = checked_product(layer.filters, layer.channels);
    }
    return layer;
  }

  /// The N and M of an N:M sparsity, or nothing if the layer is dense.
  std::optional<std::vector<Count>> sparsity() const {
    const std::string text = m_columns.text(m_row, LayerColumn::Sparsity);
    if (text.empty()) {
      return std::nullopt;
    }
    // A spreadsheet takes 2:4 for a time, and saves 02:04:00.
    static const std::regex ratio(R"((\d{1,6}) *: *(\d{1,6})(:00)?( AM)?)");
    constexpr std::size_t longest = 32;
    std::smatch parts;
    if (text.size() > longest || !std::regex_match(text, parts, ratio) ||
        std::stol(parts[1]) > std::stol(parts[2]) || std::stol(parts[1]) == 0) {
      refuse(fmt::format("'{}' is no sparsity", text), "write N:M, as in 2:4, with N from 1 to M");
    }
    const std::vector<Count> keep{std::stol(parts[1]), std::stol(parts[2])};
    return keep[0] < keep[1] ? std::optional(keep) : std::nullopt;
  }

  const CsvRow& m_row;
  const LayerColumns& m_columns;
  std::string m_name;
};

/// Gathers the layers of a file, and what the report should say about the rest of it.
class LayerListReader {
 public:
  /// A file may hold several tables, each under its own header.
  void add_tables(std::span<const CsvRow> rows) {
    const auto first_layer = std::ranges::find_if(rows, looks_like_layer);
    auto header = std::find_if(rows.begin(), first_layer, is_complete_layer_header);
    if (header == first_layer) {
      header = std::find_if(rows.begin(), first_layer, may_be_header);
    }
    std::for_each(rows.begin(), header, [&](const CsvRow& row) { add_title(row); });
    while (header != rows.end()) {
      const auto end = std::find_if(header + 1, rows.end(), is_complete_layer_header);
      const bool has_header = header != first_layer;
      const std::span<const CsvRow> body(has_header ? header + 1 : header, end);
      add_table(has_header ? columns_by_header(*header, body) : columns_by_position(*header, body),
                body);
      header = end;
    }
  }

  void add_title(const CsvRow& row) {
    if (!is_remark(row)) {
      check_title(row);
    }
    // A remark with as many cells as a layer may be one whose name starts with #.
    if (!is_remark(row) || std::ssize(row.cells) > fewest_sizes) {
      m_titles.push_back(std::to_string(row.origin.line));
    }
  }

  const std::vector<ListedLayer>& layers() const { return m_layers; }

  std::vector<std::string> notes(const std::string& file) const {
    std::vector<std::string> notes;
    const auto add = [&](std::string_view text, std::span<const std::string> items) {
      if (!items.empty()) {
        notes.push_back(fmt::format("{}: {}: {}", file, text, first_few(items)));
      }
    };
    add("columns after an empty one are left out as scratch work", m_scratch);
    add("columns that hold no sizes are left out", m_remarks);
    add("lines that hold no layer's sizes are left out", m_titles);
    add("lines of totals are left out", m_totals);
    add("lines that start with # but have sizes run as layers", m_hashed);
    add("layers with DP in their names run as depthwise", m_depthwise);
    return notes;
  }

 private:
  void add_table(const LayerColumns& columns, std::span<const CsvRow> rows) {
    std::ranges::copy(columns.scratch, std::back_inserter(m_scratch));
    std::ranges::copy(columns.remarks, std::back_inserter(m_remarks));
    for (const CsvRow& row : rows) {
      const LayerRow figures(row, columns);
      if (is_remark(row) || figures.is_title()) {
        add_title(row);
        continue;
      }
      ListedLayer layer = figures.layer();
      const Sizes sizes = figures.sizes();
      if (is_total(layer, sizes)) {
        m_totals.push_back(std::to_string(row.origin.line));
        continue;
      }
      if (starts_with_hash(row)) {
        m_hashed.push_back(std::to_string(row.origin.line));
      }
      if (figures.is_depthwise_by_name()) {
        m_depthwise.push_back(layer.name);
      }
      add_layer(std::move(layer));
      for (const auto& [column, size] : sizes) {
        m_sums[column] = checked_sum(m_sums[column], size);
      }
    }
  }

  /// Whether a row is a total: its name says so, and each size is the sum of the layers above.
  bool is_total(const ListedLayer& layer, const Sizes& sizes) const {
    const bool is_sum = std::ranges::includes(m_sums, sizes);
    if (!names_total(layer.name)) {
      return is_sum && m_layers.size() > 1 && may_name_total(layer.name);
    }
    if (!is_sum) {
      throw InputError(layer.origin,
                       fmt::format("'{}' is not the total of the layers above", layer.name),
                       "remove the row, or rename it if it is a layer");
    }
    return true;
  }

  void add_layer(ListedLayer layer) {
    if (std::ssize(m_layers) == limits::listed_layers) {
      throw InputError(
          layer.origin,
          fmt::format("the list is past the limit of {}", counted(limits::listed_layers, "layer")),
          "split it");
    }
    const std::string given = layer.name;
    while (!m_names.insert(layer.name).second) {
      layer.name = fmt::format("{} ({})", given, ++m_name_repeats[given] + 1);
    }
    m_layers.push_back(std::move(layer));
  }

  std::vector<ListedLayer> m_layers;
  std::set<std::string> m_names;
  std::map<std::string, Count> m_name_repeats;
  Sizes m_sums;

  // The columns, line numbers and layers that each note lists.
  std::vector<std::string> m_scratch;
  std::vector<std::string> m_remarks;
  std::vector<std::string> m_titles;
  std::vector<std::string> m_totals;
  std::vector<std::string> m_hashed;
  std::vector<std::string> m_depthwise;
};

}  // namespace

LayerList read_layer_list(const std::filesystem::path& path, const Origin& named_at,
                          std::optional<ElementType> type) {
  const CsvTable table = read_csv(path, named_at, [](const CsvRow& row) {
    return may_be_header(row) || looks_like_layer(row);
  });
  LayerListReader reader;
  for (const CsvRow& row : table.titles) {
    reader.add_title(row);
  }
  reader.add_tables(table.rows);
  const Origin origin = Origin::of(path.string(), 1);
  if (reader.layers().empty()) {
    throw InputError(origin, "it lists no layer",
                     "below a header, give each a name and M, N, K, or a convolution's seven "
                     "sizes, separated by commas, semicolons or tabs");
  }
  return {workload_of(reader.layers(), type).at(origin), reader.notes(path.filename().string())};
}

}  // namespace tilesim::input
