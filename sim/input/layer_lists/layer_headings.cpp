#include "sim/input/layer_lists/layer_headings.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/erase.hpp>
#include <fmt/format.h>

#include "sim/input/formats/cells.hpp"

namespace tilesim::input {
namespace {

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

/// How many of a row's cells name a size of one kind of layer.
Count named_sizes(const CsvRow& row, bool of_convolutions) {
  return std::ranges::count_if(row.cells, [&](const std::string& cell) {
    const Heading* heading = find_heading(cell, of_convolutions);
    return heading != nullptr && heading->column != LayerColumn::Name &&
           heading->column != LayerColumn::Dtype;
  });
}

}  // namespace

std::string_view name_of(LayerColumn column) {
  constexpr auto names = std::to_array<std::string_view>(
      {"name", "M", "N", "K", "input height", "input width", "filter height", "filter width",
       "channels", "filters", "stride", "stride width", "groups", "batch", "sparsity", "dtype"});
  return names.at(static_cast<std::size_t>(column));
}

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

bool names_several_sizes(const CsvRow& row) {
  return named_sizes(row, true) > 1 || named_sizes(row, false) > 1;
}

bool heads_convolutions(const CsvRow& header) {
  return named_sizes(header, true) >= named_sizes(header, false) + 2;
}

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

const Heading& s_as_stride() {
  static const Heading stride{std::regex("s"), LayerColumn::StrideHeight, LayerColumn::StrideWidth};
  return stride;
}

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

}  // namespace tilesim::input
