// The part of the Writer that turns its values into a workload.
#include <ranges>

#include "sim/input/onnx/writer.hpp"

namespace tilesim::input::onnx {
namespace {

/// The values that are read as indices, directly or through views and casts.
std::set<const Value*> indices_among(const Terms& needed) {
  std::set<const Value*> indices;
  for (const Value* value : std::views::reverse(needed)) {
    const bool keeps_values =
        value->kind == "cast" || (value->operation && value->operation->is_view());
    if (keeps_values && indices.contains(value)) {
      indices.insert(value->inputs.begin(), value->inputs.end());
    } else if ((value->kind == "gather" || value->kind == "scatter") && value->inputs.size() > 1) {
      indices.insert(value->inputs[1]);
    }
  }
  return indices;
}

Literal tensor_keys(const Value& value, bool is_index, Literal::Entries source) {
  Literal::Entries keys{{"shape", value.shape()}, {"dtype", name_of(value.type.element)}};
  keys.insert(keys.end(), value.keys.begin(), value.keys.end());
  if (const std::optional<Constant>& constant = value.stored()) {
    source.emplace_back("constant", value.name);
    keys.emplace_back("weight", true);
    if (is_floating(value.type.element) && !constant->is_learnt) {
      keys.emplace_back("frozen", true);
    }
    // A value that the type cannot hold stays in the model, so that reading it reports that.
    const bool is_number = constant->fill && holds(value.type.element, *constant->fill);
    keys.emplace_back("data", is_number ? Literal(*constant->fill) : Literal::map(source));
  } else if (!value.given && !is_floating(value.type.element) && !is_index) {
    keys.emplace_back("data", 1);  // It is most likely a mask, which random integers would spoil.
  }
  return Literal::map(keys);
}

Literal op_keys(const Value& value, Literal::Entries source) {
  std::vector<std::string> inputs;
  std::ranges::transform(value.inputs, std::back_inserter(inputs), &Value::name);
  if (value.kind == top_k_indices) {
    inputs.front() += ".indices";
    return Literal::map(
        {{"name", value.name}, {"op", "reshape"}, {"inputs", inputs}, {"shape", value.shape()}});
  }
  Literal::Entries keys{{"name", value.name}, {"op", value.kind}, {"inputs", inputs}};
  if (value.weights == nullptr) {
    keys.insert(keys.end(), value.keys.begin(), value.keys.end());
    return Literal::map(keys);
  }
  source.emplace_back("constant", value.weights->name);
  for (const auto& key : value.keys) {
    (key.first == "transposed" ? source : keys).push_back(key);
  }
  keys.emplace_back("weights", Literal::map(source));
  if (const std::optional<Constant>& stored = value.weights->stored();
      stored && !stored->is_learnt) {
    keys.emplace_back("frozen", true);
  }
  return Literal::map(keys);
}

}  // namespace

Terms Writer::needed_by(const Terms& outputs) {
  std::set<Term> unlisted;
  for (Terms open = outputs; !open.empty();) {
    Term term = open.back();
    open.pop_back();
    if (unlisted.insert(term).second) {
      open.insert(open.end(), term->inputs.begin(), term->inputs.end());
    }
  }
  // They keep their order, but a rewritten op may read values that were added after it.
  const auto is_unlisted = [&](Term term) { return unlisted.contains(term); };
  Terms needed;
  for (Value& value : m_values) {
    for (Terms open{&value}; is_unlisted(&value);) {
      const Terms& inputs = open.back()->inputs;
      if (const auto input = std::ranges::find_if(inputs, is_unlisted); input != inputs.end()) {
        open.push_back(*input);
      } else {
        unlisted.erase(needed.emplace_back(open.back()));
        open.pop_back();
      }
    }
  }
  return needed;
}

Setting Writer::document(const Terms& outputs, const Literal::Entries& source) {
  Literal::Entries tensors;
  std::vector<Literal> ops;
  const Terms needed = needed_by(outputs);
  const std::set<const Value*> indices = indices_among(needed);
  for (const Value* value : needed) {
    if (value->kind.empty()) {
      tensors.emplace_back(value->name, tensor_keys(*value, indices.contains(value), source));
    } else {
      ops.push_back(op_keys(*value, source));
    }
  }
  std::vector<std::string> names;
  std::ranges::transform(outputs, std::back_inserter(names), &Value::name);
  return Literal::map({{"tensors", Literal::map(tensors)}, {"ops", ops}, {"outputs", names}})
      .at(m_origin);
}

}  // namespace tilesim::input::onnx
