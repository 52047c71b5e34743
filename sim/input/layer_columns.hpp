#pragma once

#include <map>

#include "sim/input/csv.hpp"

namespace tilesim::input {

/// What a column of a layer list holds.
enum class LayerColumn : std::uint8_t {
  Name,
  M,
  N,
  K,
  InputHeight,
  InputWidth,
  FilterHeight,
  FilterWidth,
  Channels,
  Filters,
  StrideHeight,
  StrideWidth,
  Groups,
  Batch,
  Sparsity,
  Dtype,
};

/// As messages call it.
std::string_view name_of(LayerColumn column);

/// Where each figure stands in the rows under one header.
struct LayerColumns {
  bool lists_convolutions = false;
  /// One column may serve both axes, as a stride does.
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

/// SCALE-Sim's order, for a list with no header. The first layer tells which kind it is.
LayerColumns columns_by_position(const CsvRow& first, std::span<const CsvRow> rows);

/// A cell's text before any #. A spreadsheet's error value is no remark, and is kept.
std::string without_remark(const std::string& cell);

/// How many of a row's cells hold numbers, or errors in place of them.
Count data_cells(const CsvRow& row);

}  // namespace tilesim::input
