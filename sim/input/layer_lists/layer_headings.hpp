#pragma once

#include <optional>
#include <regex>

#include "sim/input/formats/csv.hpp"

/// The vocabulary of layer lists: the columns, and the many ways in which people head them.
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

/// A column's name in messages.
std::string_view name_of(LayerColumn column);

/// One meaning of a heading.
struct Heading {
  std::regex spellings;  ///< Matched against what `plain_heading` gives.
  LayerColumn column;
  std::optional<LayerColumn> also{};  ///< The matching width, for a heading that serves both axes.
};

/// The known heading that a text spells, or null.
const Heading* find_heading(const std::string& text, bool of_convolutions);

/// Whether a row names at least two sizes of a product, or two of a convolution.
bool names_several_sizes(const CsvRow& row);

/// Whether a header is for convolutions. M, N and K occur in both kinds of list, so it must name at
/// least two sizes that only a convolution has.
bool heads_convolutions(const CsvRow& header);

/// Whether the column S is the stride. It is usually the filter's width, beside R for its height.
/// It is the stride if there is no R, and another column gives the filter's width.
bool has_s_for_stride(const CsvRow& header);
/// The meaning of S in such a header.
const Heading& s_as_stride();

/// Refuses a heading such as "K (x1024)". Brackets are otherwise ignored, as they usually hold a
/// unit.
void check_no_multiplier(const CsvRow& header, std::size_t column);

}  // namespace tilesim::input
