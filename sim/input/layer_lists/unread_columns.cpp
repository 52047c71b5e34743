#include "sim/input/layer_lists/unread_columns.hpp"

#include <regex>

#include <boost/algorithm/string.hpp>
#include <fmt/core.h>

#include "sim/input/formats/cells.hpp"

namespace tilesim::input {
namespace {

/// A property of a layer that a list cannot state.
struct UnreadProperty {
  std::regex headings;  ///< The headings of its column, as `plain_heading` gives them.
  std::regex defaults;  ///< The values that leave the layer as it is, in the same form.
  const char* remedy;
};

const std::vector<UnreadProperty>& unread_properties() {
  static const std::vector<UnreadProperty> properties{
      {std::regex("(auto)?pad(s|ding)?(mode|type)?"), std::regex("valid|none|no"),
       "include the padding in the input's size"},
      {std::regex("(layer|op|operator|conv)?(type|kind)|op|operator|operation"),
       std::regex("conv([12]d|olution(al)?)?|pointwise|gemm|matmul|fc|fullyconnected|linear|dense"),
       "list only products and convolutions, and give a depthwise one its groups"},
      {std::regex("(is)?(depthwise|transposed?conv|deconv)"), std::regex("no|n|false"),
       "list only plain convolutions, and give a depthwise one its groups"},
      {std::regex("(weights?)?density"), std::regex("dense|full"),
       "write N:M in a column headed Sparsity"},
      {std::regex("(num|n)?(repeats?|repetitions?|count|times|heads?|copies)"),
       std::regex("once|one"), "list each repeat as a layer, or use a batch column"},
  };
  return properties;
}

/// Whether text is a number with a sign or a word, such as x12, 1/4, 4k or "12 heads".
bool is_quantity(const std::string& text) {
  static const std::regex quantity("(x|\u00d7|\\*) ?\\d+|\\d+ ?/ ?\\d+|\\d[\\d.]*([km]| [a-z]+)");
  return std::regex_match(boost::to_lower_copy(text), quantity);
}

}  // namespace

void check_unread_cell(const std::string& heading, const std::string& cell, const Origin& origin) {
  // std::regex recurses for each letter, so it is given only the start of a long text.
  constexpr std::size_t longest_text = 64;
  const std::string name = plain_heading(heading.substr(0, longest_text));
  const std::string text = cell.substr(0, longest_text);
  if (heads_remarks(heading) || plain_heading(text).empty()) {
    return;
  }
  const auto refuse = [&](const char* remedy) {
    throw InputError(
        origin,
        fmt::format("the column '{}' is not read, and its '{}' may change the layer", heading,
                    cell),
        fmt::format("{}; if the column only describes the layers, head it Remarks", remedy));
  };
  for (const UnreadProperty& property : unread_properties()) {
    if (std::regex_match(name, property.headings) &&
        !std::regex_match(plain_heading(text), property.defaults)) {
      refuse(property.remedy);
    }
  }
  if (is_quantity(text)) {
    refuse("work it into the layer's sizes");
  }
}

}  // namespace tilesim::input
