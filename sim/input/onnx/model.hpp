#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "models/core/errors.hpp"
#include "models/tensor/array.hpp"

/// An ONNX file's contents, without protobuf.
namespace tilesim::input::onnx {

/// The element type for one of ONNX's codes. A double becomes a float. Throws an InputError for a
/// type that tilesim lacks.
ElementType element_type_of(Count code);

/// The type in which constants are held and folded.
constexpr ElementType widened(ElementType type) {
  return is_floating(type) ? ElementType::Float : type;
}

/// Whether every element of an array passes a test.
template <class Test>
bool all_values(const Array& values, const Test& test) {
  for (Count i = 0, size = values.size(); i < size; ++i) {
    if (!test(values.get(i))) {
      return false;
    }
  }
  return true;
}

/// Whether all the elements of an array are equal.
inline bool is_uniform(const Array& values) {
  const double first = values.size() > 0 ? values.get(0) : 0;
  return all_values(values, [first](double value) { return value == first; });
}

struct StoredTensor {
  std::string name;
  TensorType type;
  bool has_inline_values = true;  ///< False if its values are in an external file, or missing.
  /// Reads its values, in their `widened` type. Throws an InputError if it cannot.
  std::function<Array()> values;
};

struct Subgraph;

struct Attribute {
  std::vector<Count> integers{};
  std::vector<double> reals{};
  std::string text{};
  std::optional<StoredTensor> tensor{};
  std::vector<std::string> texts{};
  std::shared_ptr<const Subgraph> graph{};
};

using Attributes = std::map<std::string, Attribute, std::less<>>;

struct Node {
  std::string name;  ///< The node's name, or else that of its first output.
  std::string type;
  std::string domain;  ///< Empty for the standard one.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  Attributes attributes;
  Count opset = 0;  ///< The opset of the model, or of the local function that it comes from.
};

/// A branch of an If, or the body of a Loop. It may also read the values of the graphs around it.
struct Subgraph {
  std::vector<std::string> inputs;
  std::vector<StoredTensor> initializers;
  std::vector<Node> nodes;
  std::vector<std::string> outputs;
};

/// Visits each node, and then those of its subgraphs.
void for_each_node(const std::vector<Node>& nodes, const std::function<void(const Node&)>& visit);

struct Dimension {
  Count size = 0;
  std::string symbol;  ///< For a symbolic dimension, the param that gives its size.
};

struct GraphInput {
  std::string name;
  ElementType type{};
  std::optional<std::vector<Dimension>> shape;
};

struct Model {
  Count opset = 0;
  std::vector<GraphInput> inputs;  ///< The inputs that have no initializer.
  std::vector<StoredTensor> initializers;
  std::vector<Node> nodes;  ///< With each call of a local function replaced by its body.
  std::vector<std::string> outputs;
};

Model read_model(const std::filesystem::path& path, const Origin& named_at);

/// Reads a .pb file that holds one tensor.
StoredTensor read_tensor_file(const std::filesystem::path& path, const Origin& named_at);

}  // namespace tilesim::input::onnx
