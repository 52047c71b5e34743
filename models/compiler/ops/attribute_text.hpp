#pragma once

#include <optional>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "models/compiler/ops/search_options.hpp"
#include "models/core/element_type.hpp"

namespace tilesim::compiler {

/// Writes an op's attributes as "key=value, key=value".
class AttributeText {
 public:
  template <class Value>
  AttributeText& add(std::string_view key, const Value& value) {
    m_text += fmt::format("{}{}={}", m_text.empty() ? "" : ", ", key, value);
    return *this;
  }
  AttributeText& add(std::string_view key, ElementType type) { return add(key, name_of(type)); }
  AttributeText& add(std::string_view key, CostModel model) { return add(key, name_of(model)); }

  /// Adds an optional value, if it is present.
  template <class Value>
  AttributeText& add(std::string_view key, const std::optional<Value>& value) {
    return value ? add(key, *value) : *this;
  }

  /// Adds a value only if it differs from `usual`.
  template <class Value>
  AttributeText& add_unless(std::string_view key, const Value& value, const Value& usual) {
    return value == usual ? *this : add(key, value);
  }

  /// Adds the cost model of an op whose default is the vendor's.
  AttributeText& add_cost_model(CostModel model) {
    return add_unless("cost_model", model, CostModel::Vendor);
  }

  AttributeText& add(const SearchOptions& options) {
    return add_unless("memory_proportion", options.memory_proportion, usual_memory_proportion)
        .add("partition", options.partition)
        .add_unless("plan_rank", options.rank, Count{0})
        .add_unless("cost_model", options.cost_model, CostModel::Corrected)
        .add_unless("wide_weight_loads", options.kernels.wide_weight_loads, false)
        .add_unless("fast_reduce", options.kernels.fast_reduce, false)
        .add_unless("staged_reduce", options.kernels.staged_reduce, true);
  }

  const std::string& text() const { return m_text; }

 private:
  std::string m_text;
};

}  // namespace tilesim::compiler
