#pragma once

#include <map>

#include "sim/input/layer_lists/layer_headings.hpp"

namespace tilesim::input {

/// The meaning of each column under one header.
struct LayerColumns {
  bool lists_convolutions = false;
  /// The position of each column. A height and a width may share one, as strides often do.
  std::map<LayerColumn, std::size_t> positions{};
  std::vector<std::string> scratch{};  ///< The labels of the columns after an empty, unnamed one.
  std::vector<std::string> remarks{};  ///< The labels of the other columns that are not read.

  /// The sizes that every layer must have.
  std::vector<LayerColumn> required() const;

  /// A row's text in a column, without any remark after #. Empty if there is no such column.
  std::string text(const CsvRow& row, LayerColumn column) const;
};

/// Whether a row holds no data, and names at least two sizes of a layer.
bool is_layer_header(const CsvRow& row);

/// Whether a row holds no data, and names every size that a layer needs.
bool is_complete_layer_header(const CsvRow& row);

/// Refuses a header that lacks a size, and a column of numbers that it does not explain.
LayerColumns columns_by_header(const CsvRow& header, std::span<const CsvRow> rows);

/// The columns of a list that has no header, in SCALE-Sim's order. The number of sizes in the first
/// row tells products from convolutions.
LayerColumns columns_by_position(const CsvRow& first, std::span<const CsvRow> rows);

/// A cell's text before any #. A spreadsheet's error value is no remark, and is kept.
std::string without_remark(const std::string& cell);

/// How many of a row's cells hold numbers, or errors in place of them.
Count data_cells(const CsvRow& row);

}  // namespace tilesim::input
